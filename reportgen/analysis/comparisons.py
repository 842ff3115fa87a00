"""Every test for every pair of one problem. Claims come later, since their threshold spans the report."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.model.samples import Comparisons, Evidence, Measure, Samples, Verdict
from reportgen.settings import Settings
from reportgen.stats.arrangements import ENUMERABLE, Arrangements
from reportgen.stats.brunner_munzel import brunner_munzel
from reportgen.stats.mann_whitney import mann_whitney
from reportgen.stats.permutation import step_down
from reportgen.stats.proportions import proportion_tests
from reportgen.stats.ranks import RankSums, rank_sums
from reportgen.stats.t_tests import welch

TOO_FEW_FOR_THE_AXIS = 252  # arrangements of five runs against five
_BATCH_CELLS = 250_000


@dataclass(frozen=True)
class _Contest:
    """One measure for a batch of pairs with equal run counts. Index 0 is "a is better" and 1 is "b is better".

    `sides` holds the samples (runs, pairs, efforts) that each direction compares, and `sums` their ranks.
    `allowed` (2, pairs, efforts) says where that direction may be claimed.
    """

    a: np.ndarray
    b: np.ndarray
    plain: RankSums
    sides: tuple[tuple[np.ndarray, np.ndarray], ...]
    sums: tuple[RankSums, ...]
    allowed: np.ndarray
    both_observed: np.ndarray


def tested_pairs(algorithms: tuple[str, ...], focus: str | None) -> np.ndarray:
    pairs = combinations(range(len(algorithms)), 2)
    return np.array([(a, b) for a, b in pairs if focus in (None, algorithms[a], algorithms[b])], int).reshape(-1, 2)


def compared(samples: Samples, pairs: np.ndarray, settings: Settings, thorough: bool = False) -> Comparisons:
    """With `thorough`, up to 200,000 arrangements are enumerated where no random draw reaches the maximum."""
    shape = (len(pairs), len(samples.efforts))
    tests: dict[str, np.ndarray] = defaultdict(lambda: np.full(shape, np.nan))
    evidence = {
        name: Evidence(np.full(shape, np.nan), np.zeros(shape, np.int8), np.zeros(shape, bool))
        for name in samples.measures
    }
    verdict, lean = np.zeros((2, *shape), np.int8)
    last, deciding = np.zeros((2, len(pairs)), int)
    floor, saturated = np.ones(len(pairs)), np.zeros(len(pairs), bool)
    trace_keys = [
        b"".join(part[samples.rows(i)].tobytes() for m in samples.measures.values() for part in (m.scores, m.hopes))
        for i in range(len(samples.algorithms))
    ]
    for batch in _batches(samples, pairs):
        contests = {name: _contest(samples, measure, pairs[batch]) for name, measure in samples.measures.items()}
        columns, verdict[batch], lean[batch] = _raw_tests(contests, samples.metric.sign, settings.alpha)
        for name, column in columns.items():
            tests[name][batch] = column
        both = next(iter(contests.values())).both_observed
        last[batch] = np.where(both.any(axis=1), shape[1] - 1 - both[:, ::-1].argmax(axis=1), -1)

        allowed = np.stack([contest.allowed for contest in contests.values()])
        merits = np.stack([sign * c.sums[side].merits for c in contests.values() for side, sign in enumerate((1, -1))])
        merits = merits.reshape(*allowed.shape, -1)
        p = np.full(allowed.shape, np.nan)
        for i, pair in enumerate(batch.tolist()):
            a, b = pairs[pair]
            weigh, arrangements = _design(samples, a, b, trace_keys[a] > trace_keys[b], settings)
            active = allowed[:, :, i]
            if arrangements.total <= TOO_FEW_FOR_THE_AXIS:
                ending = [np.flatnonzero(contest.both_observed[i])[-1:] for contest in contests.values()]
                active = active & np.array([np.isin(np.arange(shape[1]), point) for point in ending])[:, None]
            hypotheses = weigh(merits[:, :, i][active])
            result = step_down(hypotheses, arrangements)
            if result.saturated and arrangements.total <= ENUMERABLE:
                saturated[pair] = not thorough
                if thorough:
                    result = step_down(hypotheses, Arrangements(arrangements.size, arrangements.first, 0, ENUMERABLE))
            p[:, :, i][active] = result.p
            deciding[pair] = active.any(axis=(0, 1)).sum()
            floor[pair] = min(1.0, 2 / arrangements.total)
            if settings.paired:
                wins = np.sign(weigh(next(iter(contests.values())).plain.merits.reshape(*both.shape, -1)[i]))
                tests["paired_a_better"][pair] = (wins.mean(axis=1) + 1) / 2
        for (name, contest), (p_a, p_b) in zip(contests.items(), p, strict=True):
            found = evidence[name]
            found.p[batch] = np.fmin(p_a, p_b)
            found.lean[batch] = np.sign(np.nan_to_num(p_b, nan=1) - np.nan_to_num(p_a, nan=1))
            found.confirmed[batch] = _confirmed(contest, (p_a, p_b), settings)
    tests["p_grid"] = np.fmin.reduce([found.p for found in evidence.values()])
    return Comparisons(pairs, dict(tests), evidence, verdict, lean, {}, last, deciding, floor, saturated)


def _batches(samples: Samples, pairs: np.ndarray) -> Iterator[np.ndarray]:
    """Indexes of pairs with the same run counts, which one vectorised call can test."""
    alike = defaultdict(list)
    for pair, counts in enumerate(samples.counts[pairs].tolist()):
        alike[tuple(counts)].append(pair)
    for counts, members in alike.items():
        size = max(1, _BATCH_CELLS // (sum(counts) * len(samples.efforts)))
        yield from (np.array(members[start : start + size]) for start in range(0, len(members), size))


def _contest(samples: Samples, measure: Measure, pairs: np.ndarray) -> _Contest:
    first, second = pairs.T
    rows_a, rows_b = (np.arange(samples.counts[side[0]])[:, None] + samples.bounds[side] for side in (first, second))
    a, b = measure.scores[rows_a], measure.scores[rows_b]
    plain = rank_sums(a, b)
    sides, sums = ((a, b), (a, b)), (plain, plain)
    if measure.hopes is not measure.scores:
        sides = ((a, measure.hopes[rows_b]), (measure.hopes[rows_a], b))
        sums = (rank_sums(*sides[0]), rank_sums(*sides[1]))
    usable, observed = measure.usable, measure.observed
    allowed = np.stack([usable[first] & observed[second], usable[second] & observed[first]])
    return _Contest(a, b, plain, sides, sums, allowed, observed[first] & observed[second])


def _success_tests(a: np.ndarray, b: np.ndarray) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    return proportion_tests((a == 0).sum(axis=0), len(a), (b == 0).sum(axis=0), len(b))


def _raw_tests(
    contests: dict[str, _Contest], sign: float, alpha: float
) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]:
    """The columns of `tests.csv`, with the verdict and lean that hold where no claim will be made."""
    main = next(iter(contests.values()))
    shape = main.both_observed.shape
    columns: dict[str, np.ndarray] = {}
    hints, tied = np.ones((2, *shape)), np.ones(shape, bool)
    for name, contest in contests.items():
        a, b, exact = contest.a, contest.b, contest.sums[0] is contest.plain
        found = {"prob_a_better" if contest is main else f"prob_a_better_{name}": contest.plain.prob_a_better}
        if name == "value":
            t = welch(a.reshape(len(a), -1), b.reshape(len(b), -1), 1 - alpha)
            tails = {"mann_whitney": mann_whitney(contest.plain), "welch": (t.p_less, t.p_greater)}
            low, high = (t.low, t.high)[:: int(sign)]
            differences = {"": t.difference, "_low": low, "_high": high}
            found |= {f"mean_difference{part}": sign * value + 0.0 for part, value in differences.items()}
            hint = tails["mann_whitney"] if exact else [mann_whitney(contest.sums[side])[side] for side in (0, 1)]
        else:
            tails = _success_tests(a, b)
            hint = tails["boschloo"] if exact else [_success_tests(*contest.sides[s])["boschloo"][s] for s in (0, 1)]
        found |= {f"{test}_p_{side}": p for test, both in tails.items() for side, p in zip("ab", both, strict=True)}
        # A run with no record yet has no value to test; one that has stopped has its last.
        lead = contest.plain.lead.reshape(shape)
        applies = np.logical_or.accumulate(contest.both_observed, axis=1) & contest.allowed.any(axis=0)
        applies |= (contest.allowed[0] & (lead > 0)) | (contest.allowed[1] & (lead < 0))
        columns |= {key: np.where(applies, column.reshape(shape), np.nan) for key, column in found.items()}
        hints = np.fmin(hints, np.where(contest.allowed, np.reshape(hint, hints.shape), 1))
        tied &= (contest.plain.sd.reshape(shape) == 0) | ~contest.both_observed
    suggestive = 2 * hints.min(axis=0) < alpha
    verdict = np.select(
        [suggestive, ~main.both_observed, tied], [Verdict.SUGGESTIVE, Verdict.UNOBSERVED, Verdict.IDENTICAL]
    )
    return columns, verdict, np.where(suggestive, np.sign(hints[1] - hints[0]), 0)


def _design(
    samples: Samples, a: int, b: int, swap: bool, settings: Settings
) -> tuple[Callable[[np.ndarray], np.ndarray], Arrangements]:
    """How this pair's runs are relabelled, and the map from their merits to what is summed.

    `swap` puts b's runs first, so that the draws meet the same runs whatever the algorithms are called.
    """
    na, nb = samples.counts[[a, b]].tolist()
    if not settings.paired:
        if swap:
            return lambda rows: -np.roll(rows, nb, axis=1), Arrangements(na + nb, nb, settings.seed)
        return lambda rows: rows, Arrangements(na + nb, na, settings.seed)
    _, own, other = np.intersect1d(samples.runs[samples.rows(a)], samples.runs[samples.rows(b)], return_indices=True)
    if not len(own):
        where = f" on '{samples.problem.name}'" if samples.problem.name else ""
        raise ReportgenError(
            f"'{samples.algorithms[a]}' and '{samples.algorithms[b]}' share no run id{where}.",
            "Name the column of shared seeds or instances with --run, or drop --paired.",
        )
    order = np.argsort(other if swap else own)
    return lambda rows: rows[:, own[order]] - rows[:, na + other[order]], Arrangements(len(own), None, settings.seed)


def _confirmed(contest: _Contest, p: tuple[np.ndarray, np.ndarray], settings: Settings) -> np.ndarray:
    """Where a small permutation p survives Brunner and Munzel's test. A paired lead is studentised already."""
    confirmed = np.zeros(p[0].shape, bool)
    for (a, b), side in zip(contest.sides, p, strict=True):
        small = side <= settings.alpha
        if small.any():
            confirmed[small] = settings.paired or brunner_munzel(a[:, small], b[:, small]) <= settings.alpha
    return confirmed
