"""How the permutation test relabels the runs of one pair."""

from dataclasses import dataclass

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.model.samples import Samples
from reportgen.settings import Settings
from reportgen.stats.relabelling.arrangements import Arrangements


@dataclass(frozen=True, kw_only=True)
class TwoSamples:
    """Labels are permuted over all runs, with those of b first if `b_comes_first`."""

    arrangements: Arrangements
    b_comes_first: bool


@dataclass(frozen=True, kw_only=True)
class Couples:
    """Labels are swapped within couples: run `of_a[i]` of a meets run `of_b[i]` of b.

    With `one_sample`, one side is the same deterministic run in every couple, and only the signs count.
    """

    arrangements: Arrangements
    of_a: np.ndarray
    of_b: np.ndarray
    one_sample: bool


def run_keys(samples: Samples) -> list[bytes]:
    """For each run, all that the tests see of it."""
    parts = [part for measure in samples.measures.values() for part in (measure.scores, measure.best_possible_scores)]
    return [row.tobytes() for row in np.concatenate(parts, axis=1)]


def relabelling_of(
    samples: Samples, a: int, b: int, keys: list[bytes], settings: Settings
) -> TwoSamples | Couples | None:
    """The runs' `keys` set their order, so that the draws meet the same runs whatever anything is called.

    There is no relabelling where every paired run lacks a result on one side.
    """
    keys_a, keys_b = keys[samples.rows(a)], keys[samples.rows(b)]
    na, nb = len(keys_a), len(keys_b)
    a_is_fixed = samples.algorithms[a] in settings.deterministic_names and len(set(keys_a)) == 1
    b_is_fixed = samples.algorithms[b] in settings.deterministic_names and len(set(keys_b)) == 1
    if a_is_fixed != b_is_fixed:
        sample = np.arange(nb if a_is_fixed else na)
        fixed = np.zeros_like(sample)
        of_a, of_b = (fixed, sample) if a_is_fixed else (sample, fixed)
        return Couples(
            arrangements=Arrangements(len(sample), None, settings.seed), of_a=of_a, of_b=of_b, one_sample=True
        )
    if not settings.paired:
        b_comes_first = keys_a > keys_b
        arrangements = Arrangements(na + nb, nb if b_comes_first else na, settings.seed)
        return TwoSamples(arrangements=arrangements, b_comes_first=b_comes_first)
    _, of_a, of_b = np.intersect1d(samples.runs[samples.rows(a)], samples.runs[samples.rows(b)], return_indices=True)
    if not len(of_a):
        _check_shared_ids(samples, a, b)
        return None
    couples = [(keys_a[i], keys_b[j]) for i, j in zip(of_a.tolist(), of_b.tolist(), strict=True)]
    couples = min(couples, [(second, first) for first, second in couples], key=sorted)
    order = sorted(range(len(couples)), key=couples.__getitem__)
    arrangements = Arrangements(len(order), None, settings.seed)
    return Couples(arrangements=arrangements, of_a=of_a[order], of_b=of_b[order], one_sample=False)


def _check_shared_ids(samples: Samples, a: int, b: int) -> None:
    ids_a, ids_b = ({*samples.runs[samples.rows(i)], *samples.left_out.get(samples.algorithms[i], ())} for i in (a, b))
    if not ids_a & ids_b:
        where = f" on '{samples.problem.name}'" if samples.problem.name else ""
        raise ReportgenError(
            f"'{samples.algorithms[a]}' and '{samples.algorithms[b]}' share no run id{where}.",
            "Name the column of shared seeds or instances with --run, or drop --paired.",
        )
