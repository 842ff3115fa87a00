"""Each comparison's verdicts gathered along the axis: who leads where, and how the runs end."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise, product, takewhile
from statistics import median

import numpy as np
import pandas as pd

from reportgen.analysis.align.alignment import OVERRUN
from reportgen.analysis.align.samples import DIGITS, EXACT_INTEGERS
from reportgen.analysis.per_problem.efforts import effort_ratio, if_much_more
from reportgen.analysis.verdicts.claims import smallest_p
from reportgen.model.analysis import Lead, Means, Moment, Pair, Passing
from reportgen.model.overall import OverallLead
from reportgen.model.samples import EXACT_TEST, ProblemResult, Verdict
from reportgen.stats.describe import dominance

_DOMINANCE = {1: "a", -1: "b", 0: "equal", 2: "cross"}
_SIDES: dict[int, int] = {Verdict.A: 1, Verdict.B: -1}
_CLEARLY_STEADIER = 1.5
_FAR = 4  # grid points


def pairs_of(result: ProblemResult) -> tuple[Pair, ...]:
    p = smallest_p(result.comparisons).tolist()
    return tuple(_pair(result, pair, p_grid) for pair, p_grid in enumerate(p))


def turns(sides: Sequence[int]) -> list[tuple[int, list[int]]]:
    """The points at which each side (1 or -1) wins, cut wherever the other takes over."""
    won = [point for point, side in enumerate(sides) if side]
    return [(side, list(points)) for side, points in groupby(won, sides.__getitem__)]


def _pair(result: ProblemResult, pair: int, p_grid: float) -> Pair:
    samples, found = result.samples, result.comparisons
    (a, b), last = found.pairs[pair].tolist(), int(found.last[pair])
    verdicts, leans = found.verdict[pair].tolist(), found.lean[pair].tolist()
    claimed = turns([_SIDES.get(verdict, 0) for verdict in verdicts])
    shown = bool(claimed)
    # Suggestive leads come and go by chance, so each side's count as one.
    phases = claimed or [
        (side, [i for i, lean in enumerate(leans) if lean == side]) for side in dict.fromkeys(leans) if side
    ]
    passing = _passing(result, pair)
    leads = tuple(_lead(result, pair, side, points, shown, passing) for side, points in phases)
    if shown:
        outcome = "both" if len(phases) > 1 else "a" if phases[0][0] == 1 else "b"
    else:
        states = set(verdicts)
        order = (Verdict.SUGGESTIVE, Verdict.UNDECIDED, Verdict.IDENTICAL, Verdict.UNOBSERVED)
        outcome = next(state for state in order if state in states).name.lower()

    before = None
    if outcome == "suggestive":
        start = phases[0][1][0]
        decades = [
            i for i in range(start) if verdicts[i] == Verdict.UNDECIDED and math.log10(samples.efforts[i]) % 1 == 0
        ]
        before = _moment(result, pair, phases[0][0], decades[-1]) if decades else None
    value, at = samples.measures.get("value"), samples.shown
    # What is left of a distribution says nothing about its shape, nor that two are alike.
    complete = not any(samples.algorithms[side] in samples.unknown for side in (a, b))
    compares = complete and value is not None and value.can_lose[a, at] and value.can_lose[b, at]
    ends = [value.scores[samples.rows(side), at] for side in (a, b)] if value and compares else []
    effects, margin = result.effects, result.effects.margin[pair]
    on_a_share = any(claims[pair, last] for name, claims in found.claims.items() if name != "value")
    close = complete and -margin <= effects.shift_low[pair] and effects.shift_high[pair] <= margin and not on_a_share
    return Pair(
        samples.problem.name,
        samples.algorithms[a],
        samples.algorithms[b],
        outcome,
        leads,
        p_grid,
        _moment(result, pair, 1, last) if last >= 0 else None,
        Verdict(verdicts[last] if last >= 0 else Verdict.UNOBSERVED).name.lower(),
        before,
        _DOMINANCE[dominance(*ends)] if ends else "",
        _steadier(result, a, b) if ends and not shown else None,
        _means_against_ranks(result, pair) if value else None,
        (float(effects.prob_low[pair]), float(effects.prob_high[pair])),
        None if math.isnan(margin) else bool(close),
        passing,
        samples.tied_on_success and all(result.summary["solved"][i, last] == samples.counts[i] for i in (a, b)),
    )


def _passing(result: ProblemResult, pair: int) -> Passing | None:
    samples, found = result.samples, result.comparisons
    members = found.pairs[pair].tolist()
    side = int(samples.horizons[members[1]] > samples.horizons[members[0]])
    stopped, going = members[1 - side], members[side]
    if not samples.horizons[stopped] * OVERRUN < samples.horizons[going]:
        return None
    later = np.flatnonzero(samples.main.can_lose[going] & (samples.efforts > samples.horizons[stopped])).tolist()
    ahead = list(takewhile(lambda point: found.edges[side, pair, point] > 0, reversed(later)))
    if not ahead or samples.main.can_lose[stopped, ahead[0]]:
        return None
    return Passing(samples.algorithms[stopped], samples.algorithms[going], float(samples.efforts[ahead[-1]]))


def main_stretch(points: list[int]) -> list[int]:
    """`points` without a few that lie far from the rest, and would stretch a span into saying too much."""
    cuts = [0, *(i for i in range(1, len(points)) if points[i] - points[i - 1] > _FAR), len(points)]
    longest = max((points[start:end] for start, end in pairwise(cuts)), key=len)
    return longest if 4 * len(longest) >= 3 * len(points) else points


def _moment(result: ProblemResult, pair: int, side: int, point: int) -> Moment:
    """The pair at one grid point, by the measure that is claimed there, else the one that speaks most for `side`."""
    samples, found = result.samples, result.comparisons
    own, other = found.pairs[pair].tolist()[::side]
    raw = {name: found.tests[f"{EXACT_TEST[name]}_p_{'a' if side > 0 else 'b'}"][pair, point] for name in found.claims}
    claimed = [name for name, claims in found.claims.items() if claims[pair, point]]
    tested = [name for name, p in raw.items() if not math.isnan(p)] or list(raw)
    measure = claimed[0] if claimed else min(tested, key=raw.__getitem__) if found.lean[pair, point] else tested[0]
    prob = found.tests["paired_a_better" if "paired_a_better" in found.tests else "prob_a_better"][pair, point]
    if measure == "value" and samples.main_name == "success":
        prob = found.tests["prob_a_better_value"][pair, point]
    solved, feasible, counts = result.summary["solved"], result.summary["feasible"], samples.counts
    return Moment(
        point,
        float(samples.efforts[point]),
        measure,
        float(prob if side > 0 else 1 - prob),
        float(raw[measure]),
        float(found.tests["p_grid"][pair, point]),
        (int(solved[own, point]), int(solved[other, point])) if "success" in samples.measures else None,
        (int(counts[own]), int(counts[other])),
        (int(feasible[own, point]), int(feasible[other, point])) if "feasible" in samples.measures else None,
        sum(len(samples.left_out.get(samples.algorithms[i], ())) for i in (own, other)),
    )


def _lead(result: ProblemResult, pair: int, side: int, every: list[int], shown: bool, passing: Passing | None) -> Lead:
    points = main_stretch(every)
    samples, found = result.samples, result.comparisons
    winner, loser = found.pairs[pair].tolist()[::side]
    chances = found.tests["prob_a_better"][pair]
    edges = (side * (chances - 0.5)).tolist()
    last = int(found.last[pair])
    # Of equally clear points, the latest at which both were still running.
    best = _moment(result, pair, side, max(points, key=lambda point: (edges[point], point <= last, point)))
    typical = found.tests.get("paired_a_better", found.tests["prob_a_better"])[pair].tolist()
    prob = median(typical[point] for point in points)
    return Lead(
        samples.algorithms[winner],
        samples.algorithms[loser],
        shown,
        float(samples.efforts[points[0]]),
        float(samples.efforts[points[-1]]),
        len(points) / (points[-1] - points[0] + 1),
        len(points),
        best.prob if best.measure != samples.main_name else prob if side > 0 else 1 - prob,
        best,
        passing.effort if passing and passing.stopped == samples.algorithms[winner] else None,
        len(points) < len(every),
        if_much_more(effort_ratio(samples, winner, loser)),
    )


def _steadier(result: ProblemResult, a: int, b: int) -> str | None:
    summary, at = result.summary, result.samples.shown
    widths = [float(summary["q3"][i, at]) - float(summary["q1"][i, at]) for i in (a, b)]
    if min(result.samples.counts[[a, b]]) < 4 or not all(map(math.isfinite, widths)):
        return None
    if max(widths) > _CLEARLY_STEADIER * min(widths):
        return result.samples.algorithms[a if widths[0] < widths[1] else b]
    return ""


def _means_against_ranks(result: ProblemResult, pair: int) -> Means | None:
    """The last point with a claim on value, or a suggestive end, at which the favoured side's mean is no better."""
    found, samples = result.comparisons, result.samples
    lean, last = found.claims["value"][pair].copy(), found.last[pair]
    if last >= 0 and found.verdict[pair, last] == Verdict.SUGGESTIVE and samples.main_name == "value":
        lean[last] = found.lean[pair, last]
    means = result.summary["mean"][found.pairs[pair]]
    size = np.abs(means).max(axis=0)
    scale = size * np.where((size >= 10.0**DIGITS) & (size <= EXACT_INTEGERS), np.finfo(float).eps, 10.0**-DIGITS)
    against = np.flatnonzero(
        (lean != 0) & (lean * samples.metric.sign * found.tests["mean_difference"][pair] >= -scale)
    )
    if not len(against):
        return None
    point, side = int(against[-1]), int(lean[against[-1]])
    if side * (found.tests["prob_a_better"][pair, point] - 0.5) <= 0 and samples.main_name == "value":
        return None  # The lead is in successes, and the ranks of the values agree with their means.
    own, other = found.pairs[pair].tolist()[::side]
    mean, middle, low, high = (
        tuple(result.summary[name][[own, other], point].tolist()) for name in ("mean", "median", "min", "max")
    )
    moment, ranges = _moment(result, pair, side, point), tuple(zip(low, high, strict=True))
    return Means(samples.algorithms[own], samples.algorithms[other], moment, mean, middle, ranges)


def claims_table(results: Sequence[ProblemResult]) -> pd.DataFrame:
    """A row for each unbroken span of efforts with one winner; `p_grid` is the largest in the span."""
    rows = []
    for result in results:
        samples, found = result.samples, result.comparisons
        efforts = samples.efforts.tolist()
        for measure, claims in found.claims.items():
            for pair, side, first, last in spans(claims):
                winner, loser = (samples.algorithms[i] for i in found.pairs[pair].tolist()[::side])
                p = found.evidence[measure].p[pair, first : last + 1].max()
                rows.append((samples.problem.name, winner, loser, measure, efforts[first], efforts[last], p))
    return pd.DataFrame(rows, columns=["problem", "winner", "loser", "measure", "effort_from", "effort_to", "p_grid"])


def spans(sides: np.ndarray) -> Iterable[tuple[int, int, int, int]]:
    """(row, side, first, last) for each unbroken stretch of 1 or -1 in the rows of `sides`."""
    padded = np.zeros((len(sides), sides.shape[1] + 2), np.int8)
    padded[:, 1:-1] = sides
    rows, firsts = np.nonzero((sides != 0) & (sides != padded[:, :-2]))
    lasts = np.nonzero((sides != 0) & (sides != padded[:, 2:]))[1]
    return zip(rows.tolist(), sides[rows, firsts].tolist(), firsts.tolist(), lasts.tolist(), strict=True)


def standings_table(pairs: Iterable[Pair], algorithms: Sequence[str]) -> pd.DataFrame:
    counts: dict[tuple[str, str], list[int]] = {}
    for pair in pairs:
        row = counts.setdefault((pair.a, pair.b), [0] * 5)
        row[{"a": 0, "b": 1}.get(pair.end_verdict, 2)] += 1
        row[3] += pair.outcome in ("a", "both")
        row[4] += pair.outcome in ("b", "both")
    place = {name: i for i, name in enumerate(algorithms)}
    rows = [(a, b, *counts[a, b]) for a, b in sorted(counts, key=lambda names: (place[names[0]], place[names[1]]))]
    return pd.DataFrame(rows, columns=["a", "b", "wins", "losses", "undecided", "ever_wins", "ever_loses"])


def possible_losses(results: Iterable[ProblemResult]) -> Iterator[tuple[str, str]]:
    """An algorithm and a rival, for each open comparison in which it trails if its unknown results are worst."""
    for result in (result for result in results if result.samples.unknown):
        samples, found = result.samples, result.comparisons
        yield from product(samples.absent, samples.algorithms)
        for pair, last in enumerate(found.last.tolist()):
            a, b = (samples.algorithms[i] for i in found.pairs[pair])
            for side, (name, rival) in enumerate([(a, b), (b, a)]):
                trails = name in samples.unknown and found.edges[side, pair, last] < 0
                if trails and found.verdict[pair, last] not in _SIDES:
                    yield name, rival


def leader_of(standings: pd.DataFrame, over_problems: Iterable[OverallLead], losses: Iterable[tuple[str, str]]) -> str:
    """Of those unbeaten over problems, who has the best balance of wins at the end, then along the way; or "".

    It must stay ahead even if its share of the possible `losses` is real.
    """
    balance: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2, int))
    for a, b, won, lost, _, ever_won, ever_lost in standings.itertuples(index=False):
        balance[a] += won - lost, ever_won - ever_lost
        balance[b] -= won - lost, ever_won - ever_lost
    beaten = {lead.loser for lead in over_problems if lead.at_end}

    def score(name: str) -> tuple[int, ...]:
        return name not in beaten, *balance[name].tolist()

    best = max(balance, key=score, default="")
    for name, rival in losses:
        if name == best:
            balance[name] -= 1
            balance[rival] += 1
    return best if all(score(name) < score(best) for name in balance if name != best) else ""
