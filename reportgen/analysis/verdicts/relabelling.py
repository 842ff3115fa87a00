"""How the permutation test relabels the runs of one pair."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.model.samples import Samples
from reportgen.settings import Settings
from reportgen.stats.arrangements import Arrangements


@dataclass(frozen=True, kw_only=True)
class Relabelling:
    """`summands` maps centred ranks (hypotheses, runs of a and then b) to what the `arrangements` sum."""

    summands: Callable[[np.ndarray], np.ndarray]
    arrangements: Arrangements


def run_keys(samples: Samples) -> list[bytes]:
    """For each run, all that the tests see of it."""
    parts = [part for measure in samples.measures.values() for part in (measure.scores, measure.best_possible_scores)]
    return [row.tobytes() for row in np.concatenate(parts, axis=1)]


def relabelling_of(samples: Samples, a: int, b: int, keys: list[bytes], settings: Settings) -> Relabelling | None:
    """The runs' `keys` set their order, so that the draws meet the same runs whatever anything is called.

    There is no relabelling where every paired run lacks a result on one side.
    """
    keys_a, keys_b = keys[samples.rows(a)], keys[samples.rows(b)]
    na, nb = len(keys_a), len(keys_b)
    if not settings.paired:
        if keys_a > keys_b:
            arrangements = Arrangements(na + nb, nb, settings.seed)
            return Relabelling(summands=lambda ranks: -np.roll(ranks, nb, axis=1), arrangements=arrangements)
        return Relabelling(summands=lambda ranks: ranks, arrangements=Arrangements(na + nb, na, settings.seed))
    _, own, other = np.intersect1d(samples.runs[samples.rows(a)], samples.runs[samples.rows(b)], return_indices=True)
    if not len(own):
        _check_shared_ids(samples, a, b)
        return None
    couples = [(keys_a[i], keys_b[j]) for i, j in zip(own.tolist(), other.tolist(), strict=True)]
    couples = min(couples, [(second, first) for first, second in couples], key=sorted)
    order = sorted(range(len(couples)), key=couples.__getitem__)
    return Relabelling(
        summands=lambda ranks: ranks[:, own[order]] - ranks[:, na + other[order]],
        arrangements=Arrangements(len(own), None, settings.seed),
    )


def _check_shared_ids(samples: Samples, a: int, b: int) -> None:
    ids_a, ids_b = ({*samples.runs[samples.rows(i)], *samples.left_out.get(samples.algorithms[i], ())} for i in (a, b))
    if not ids_a & ids_b:
        where = f" on '{samples.problem.name}'" if samples.problem.name else ""
        raise ReportgenError(
            f"'{samples.algorithms[a]}' and '{samples.algorithms[b]}' share no run id{where}.",
            "Name the column of shared seeds or instances with --run, or drop --paired.",
        )
