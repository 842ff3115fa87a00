"""Every test for every pair of one problem. Claims come later, since their threshold spans the report."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from reportgen.analysis.align.windows import DENSER
from reportgen.analysis.batches import batches
from reportgen.errors import ReportgenError
from reportgen.model.samples import Comparisons, Evidence, Measure, Samples, Verdict
from reportgen.settings import Settings
from reportgen.stats.arrangements import ENUMERABLE, Arrangements
from reportgen.stats.brunner_munzel import brunner_munzel
from reportgen.stats.mann_whitney import mann_whitney
from reportgen.stats.permutation import step_down
from reportgen.stats.power import effective_tests
from reportgen.stats.proportions import proportion_tests
from reportgen.stats.ranks import RankSums, rank_sums
from reportgen.stats.t_tests import welch

TOO_FEW_FOR_THE_AXIS = 252  # arrangements of five runs against five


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
    """With `thorough`, up to 200,000 arrangements are enumerated where next to no draw reaches the maximum."""
    shape = (len(pairs), len(samples.efforts))
    tests: dict[str, np.ndarray] = defaultdict(lambda: np.full(shape, np.nan))
    evidence = {
        name: Evidence(np.full(shape, np.nan), np.zeros(shape, np.int8), np.zeros(shape, bool))
        for name in samples.measures
    }
    verdict, lean = np.zeros((2, *shape), np.int8)
    last, deciding = np.zeros((2, len(pairs)), int)
    floor, saturated = np.ones(len(pairs)), np.zeros(len(pairs), bool)
    trials, edges, keys = np.ones(len(pairs)), np.empty((2, *shape)), _trace_keys(samples)
    for batch, *rows in batches(samples.bounds, pairs, shape[1]):
        contests = {name: _contest(measure, pairs[batch], *rows) for name, measure in samples.measures.items()}
        columns, verdict[batch], lean[batch] = _raw_tests(contests, samples.metric.sign, settings.alpha)
        for name, column in columns.items():
            tests[name][batch] = column
        main = next(iter(contests.values()))
        last[batch] = _last(main.both_observed)
        chances = [main.sums[0].prob_a_better - 0.5, 0.5 - main.sums[1].prob_a_better]
        edges[:, batch] = np.reshape(chances, (2, -1, shape[1]))
        series = [
            c.plain.centred_ranks.reshape(len(batch), shape[1], -1) * c.both_observed[:, :, None]
            for c in contests.values()
        ]
        trials[batch] = effective_tests(np.concatenate(series, axis=1), settings.alpha)

        # Each has the axes measure, direction, pair and effort; `centred_ranks` has the runs as well.
        allowed = np.stack([contest.allowed for contest in contests.values()])
        centred_ranks = np.stack(
            [sign * c.sums[side].centred_ranks for c in contests.values() for side, sign in enumerate((1, -1))]
        )
        centred_ranks = centred_ranks.reshape(*allowed.shape, -1)
        p = np.full(allowed.shape, np.nan)
        for i, pair in enumerate(batch.tolist()):
            a, b = pairs[pair]
            if not (design := _design(samples, a, b, keys, settings)):
                continue
            weigh, arrangements = design
            active = allowed[:, :, i]
            if arrangements.total <= TOO_FEW_FOR_THE_AXIS:
                observed = np.array([contest.both_observed[i] for contest in contests.values()])
                active = active & _last_common(samples, a, b, observed)[:, None]
            hypotheses = weigh(centred_ranks[:, :, i][active])
            result = step_down(hypotheses, arrangements)
            if result.saturated and arrangements.total <= ENUMERABLE:
                saturated[pair] = not thorough
                if thorough:
                    result = step_down(hypotheses, replace(arrangements, seed=0, limit=ENUMERABLE))
            floor[pair] = min(1.0, 2 / arrangements.total)
            # Between snapshots the two directions rank different values, so one alone can fall below the floor.
            p[:, :, i][active] = np.maximum(result.p, floor[pair])
            deciding[pair] = active.any(axis=(0, 1)).sum()
            if settings.paired:
                wins = np.sign(weigh(main.plain.centred_ranks.reshape(len(batch), shape[1], -1)[i]))
                tests["paired_a_better"][pair] = (wins.mean(axis=1) + 1) / 2
        evenly = _evenly_logged(samples, pairs[batch], *rows)
        for (name, contest), (p_a, p_b) in zip(contests.items(), p, strict=True):
            found = evidence[name]
            found.p[batch] = np.fmin(p_a, p_b)
            found.lean[batch] = np.sign(np.nan_to_num(p_b, nan=1) - np.nan_to_num(p_a, nan=1))
            found.confirmed[batch] = _confirmed(contest, (p_a, p_b), evenly, settings)
            if settings.paired and contest is main:
                # A few large differences must not outvote most pairs.
                found.confirmed[batch] &= found.lean[batch] * (tests["paired_a_better"][batch] - 0.5) > 0
    tests["p_grid"] = np.fmin.reduce([found.p for found in evidence.values()])
    return Comparisons(pairs, dict(tests), evidence, verdict, lean, {}, last, deciding, floor, saturated, trials, edges)


def _last(flags: np.ndarray) -> np.ndarray:
    """The place of the last true flag in each row, or -1."""
    return np.where(flags, np.arange(flags.shape[1]), -1).max(axis=1)


def _last_common(samples: Samples, a: int, b: int, observed: np.ndarray) -> np.ndarray:
    """Flags, like `observed` (measures, efforts), for the last effort to which both algorithms ran.

    One that has solved every run is observed for longer, but by then the slower one may have caught up.
    """
    running = observed & (samples.efforts <= samples.horizons[[a, b]].min())
    last = np.where(running.any(axis=1), _last(running), observed.argmax(axis=1))
    return observed & (np.arange(len(samples.efforts)) == last[:, None])


def _trace_keys(samples: Samples) -> list[bytes]:
    """For each run, all that the tests see of it."""
    parts = [part for measure in samples.measures.values() for part in (measure.scores, measure.best_possible_scores)]
    return [row.tobytes() for row in np.concatenate(parts, axis=1)]


def _contest(measure: Measure, pairs: np.ndarray, rows_a: np.ndarray, rows_b: np.ndarray) -> _Contest:
    first, second = pairs.T
    a, b = measure.scores[rows_a], measure.scores[rows_b]
    plain = rank_sums(a, b)
    sides, sums = ((a, b), (a, b)), (plain, plain)
    if measure.best_possible_scores is not measure.scores:
        sides = ((a, measure.best_possible_scores[rows_b]), (measure.best_possible_scores[rows_a], b))
        sums = (rank_sums(*sides[0]), rank_sums(*sides[1]))
    usable, observed = measure.can_win, measure.can_lose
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
            hint = np.array(tails["mann_whitney"])
            for side in () if exact else (0, 1):
                # The opponent's hopes can only weaken a lead, so only a lead that is significant is tested again.
                hint[side] = mann_whitney(contest.sums[side], 2 * hint[side] < alpha)[side]
        else:
            tails = _success_tests(a, b)
            hint = np.array(
                tails["boschloo"] if exact else [_success_tests(*contest.sides[s])["boschloo"][s] for s in (0, 1)]
            )
            if name == "feasible":
                tails = {f"feasible_{test}": tails[test] for test in ("boschloo", "fisher")}
        found |= {f"{test}_p_{side}": p for test, both in tails.items() for side, p in zip("ab", both, strict=True)}
        # A run with no record yet has no value to test; one that has stopped has its last.
        lead = contest.plain.lead.reshape(shape)
        applies = np.logical_or.accumulate(contest.both_observed, axis=1) & contest.allowed.any(axis=0)
        applies |= contest.both_observed | (contest.allowed[0] & (lead > 0)) | (contest.allowed[1] & (lead < 0))
        columns |= {key: np.where(applies, column.reshape(shape), np.nan) for key, column in found.items()}
        hints = np.fmin(hints, np.where(contest.allowed, np.reshape(hint, hints.shape), 1))
        tied &= (contest.plain.sd.reshape(shape) == 0) | ~contest.both_observed
    suggestive = 2 * hints.min(axis=0) < alpha
    verdict = np.select(
        [suggestive, ~main.both_observed, tied], [Verdict.SUGGESTIVE, Verdict.UNOBSERVED, Verdict.IDENTICAL]
    )
    return columns, verdict, np.where(suggestive, np.sign(hints[1] - hints[0]), 0)


def _design(
    samples: Samples, a: int, b: int, keys: Sequence[bytes], settings: Settings
) -> tuple[Callable[[np.ndarray], np.ndarray], Arrangements] | None:
    """How this pair's runs are relabelled, and the map from their centred_ranks to what is summed.

    The runs' `keys` set their order, so that the draws meet the same runs whatever anything is called. There is no
    design where every paired run lacks a result on one side.
    """
    na, nb = samples.counts[[a, b]].tolist()
    keys_a, keys_b = list(keys[samples.rows(a)]), list(keys[samples.rows(b)])
    if not settings.paired:
        if keys_a > keys_b:
            return lambda rows: -np.roll(rows, nb, axis=1), Arrangements(na + nb, nb, settings.seed)
        return lambda rows: rows, Arrangements(na + nb, na, settings.seed)
    _, own, other = np.intersect1d(samples.runs[samples.rows(a)], samples.runs[samples.rows(b)], return_indices=True)
    if not len(own):
        ids_a, ids_b = (
            {*samples.runs[samples.rows(i)], *samples.left_out.get(samples.algorithms[i], ())} for i in (a, b)
        )
        if ids_a & ids_b:
            return None
        where = f" on '{samples.problem.name}'" if samples.problem.name else ""
        raise ReportgenError(
            f"'{samples.algorithms[a]}' and '{samples.algorithms[b]}' share no run id{where}.",
            "Name the column of shared seeds or instances with --run, or drop --paired.",
        )
    couples = [(keys_a[i], keys_b[j]) for i, j in zip(own.tolist(), other.tolist(), strict=True)]
    couples = min(couples, [(second, first) for first, second in couples], key=sorted)
    order = sorted(range(len(couples)), key=couples.__getitem__)
    return lambda rows: rows[:, own[order]] - rows[:, na + other[order]], Arrangements(len(own), None, settings.seed)


def _evenly_logged(samples: Samples, pairs: np.ndarray, rows_a: np.ndarray, rows_b: np.ndarray) -> np.ndarray:
    """For each direction, a p-value from equally many records where one side's windows hold far more; elsewhere 0."""
    p = np.zeros((2, len(pairs), len(samples.efforts)))
    if windows := samples.windows:
        uneven = windows.records[pairs].max(axis=1) >= DENSER * windows.records[pairs].min(axis=1)
        sums = rank_sums(windows.scores[rows_a][:, uneven], windows.scores[rows_b][:, uneven])
        p[:, uneven] = np.minimum(2 * np.array(mann_whitney(sums)), 1)
    return p


def _confirmed(
    contest: _Contest, p: tuple[np.ndarray, np.ndarray], evenly: np.ndarray, settings: Settings
) -> np.ndarray:
    """Where a small permutation p survives Brunner and Munzel's test. A paired lead is studentised already.

    Unequal spread gets a fresh chance at every effort, so that test's p is raised by the factor that looking at the
    whole axis cost the rank test. With equal spreads the two tests agree, and this costs next to no power.
    """
    confirmed = np.zeros(p[0].shape, bool)
    for side, (a, b) in enumerate(contest.sides):
        small = p[side] <= settings.alpha
        if settings.paired or not small.any():
            confirmed |= small & (evenly[side] <= settings.alpha)
            continue
        raw = np.maximum(2 * mann_whitney(contest.sums[side], small)[side][small.ravel()], np.finfo(float).tiny)
        factor = np.clip(p[side][small] / raw, 1, small.shape[1])
        guard = np.maximum(brunner_munzel(a[:, small], b[:, small]), evenly[side][small])
        confirmed[small] = factor * guard <= settings.alpha
    return confirmed
