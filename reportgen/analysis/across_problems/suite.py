"""Who is better on average over these problems: a permutation test of the runs within each problem."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.analysis.across_problems.suite_merits import (
    Contest,
    Stratum,
    problem_strata,
    windows_of,
)
from reportgen.analysis.align.grid import OVERRUN
from reportgen.analysis.verdicts.comparisons import pairs_to_compare
from reportgen.model.overall import SuiteComparison, Window
from reportgen.model.samples import Samples
from reportgen.model.verdicts import Verdict
from reportgen.settings import Settings
from reportgen.stats.adjust import holm
from reportgen.stats.relabelling.stratified import Merits, strata_of, stratified_lead
from reportgen.stats.relabelling.stratified_p import stratified_p
from reportgen.tasks import Tasks

_SECONDS_A_CELL = 1.5e-7
_STRATA_A_ROUND = 15_000
_FEWEST_PAIRS_A_ROUND = 50  # Each round sends all problems to the workers again.


@dataclass(frozen=True, kw_only=True)
class _Side:
    """One contest on all its problems. `scales` divide their efforts."""

    contest: Contest
    strata: list[Stratum]
    scales: list[float]

    @property
    def has_runs_to_compare(self) -> bool:
        """Whether there are several problems, of which at least half have more than one run of some side."""
        repeated = sum(max(map(len, stratum.ids)) > 1 for stratum in self.strata)
        return len(self.strata) > 1 and 2 * repeated >= len(self.strata)


@dataclass(frozen=True, kw_only=True)
class _TestedSide:
    """What is kept of a `_Side`. `p` and `chances` are as from `contest_p`."""

    contest: Contest
    p: np.ndarray
    chances: np.ndarray
    passed_on: int
    efforts: np.ndarray  # (problems, 2): each one's first and last common effort, on the common axis.


def suite_of(
    problems: Sequence[Samples],
    algorithms: tuple[str, ...],
    scales: np.ndarray,
    settings: Settings,
    tasks: Tasks,
    metrics: int = 1,
) -> tuple[SuiteComparison, ...]:
    """Each pair in each window. A pair with one run a problem has none, since its runs show nothing of their spread."""
    if len(problems) < 2 or all(samples.counts.max() == 1 for samples in problems):
        return ()
    windows, tested = windows_of(problems), list[_TestedSide]()
    test = partial(_test_side, windows=len(windows), settings=settings)
    for names in _rounds(algorithms, len(problems), settings.focus):
        sides = _sides(problems, names, scales, settings, tasks)
        tested += tasks.map(test, sides, "Over these problems", len(sides) * 0.001)
        del sides  # before those of the next round are made
    if not tested:
        return ()
    p = np.reshape([side.p for side in tested], (-1, 2, len(windows)))
    return tuple(
        comparison
        for for_a, for_b, own_p in zip(tested[::2], tested[1::2], holm_over_pairs(p, metrics), strict=True)
        for comparison in _comparisons((for_a, for_b), windows, own_p, settings.alpha)
    )


def holm_over_pairs(p: np.ndarray, metrics: int) -> np.ndarray:
    """Holm's method on each pair's smallest p. Its other p-values, on the two further axes, get the same factor.

    The report's `metrics` have equal shares of the level.
    """
    smallest = p.min(axis=(1, 2))
    # Holm's factor for a pair is the number of pairs whose p is no smaller.
    factor = len(smallest) - np.searchsorted(np.sort(smallest), smallest)
    return np.asarray(np.minimum(np.maximum(p * factor[:, None, None], holm(smallest)[:, None, None]) * metrics, 1))


def _rounds(algorithms: tuple[str, ...], problems: int, focus: str | None) -> Iterator[list[Contest]]:
    """The pairs, a part at a time, since the merits of all pairs on all problems would fill the memory."""
    names = [(algorithms[a], algorithms[b]) for a, b in pairs_to_compare(algorithms, focus).tolist()]
    step = max(_STRATA_A_ROUND // (2 * problems), _FEWEST_PAIRS_A_ROUND)
    return (names[start : start + step] for start in range(0, len(names), step))


def _sides(
    problems: Sequence[Samples], names: Sequence[Contest], scales: np.ndarray, settings: Settings, tasks: Tasks
) -> list[_Side]:
    """The side of a and then that of b, for each of the pairs `names` that has runs to compare."""
    cells = sum(samples.main.scores.size / len(samples.algorithms) for samples in problems) * 2 * len(names)
    rank = partial(problem_strata, settings=settings, wanted={*names, *((b, a) for a, b in names)})
    by_problem = tasks.map(rank, problems, "Over these problems", cells * _SECONDS_A_CELL)
    places: dict[Contest, list[int]] = defaultdict(list)
    for place, strata in enumerate(by_problem):
        for contest, stratum in strata.items():
            if stratum.merits.size:  # Paired runs may have no partner.
                places[contest].append(place)

    def side(contest: Contest) -> _Side:
        own = places[contest]
        return _Side(contest=contest, strata=[by_problem[place][contest] for place in own], scales=scales[own].tolist())

    pairs = [(side((a, b)), side((b, a))) for a, b in names]
    return [own for pair in pairs if all(each.has_runs_to_compare for each in pair) for own in pair]


def _test_side(side: _Side, windows: int, settings: Settings) -> _TestedSide:
    p, chances = contest_p(side.contest, side.strata, windows, settings)
    return _TestedSide(
        contest=side.contest,
        p=p,
        chances=chances,
        passed_on=sum(stratum.is_passed for stratum in side.strata),
        efforts=np.array([stratum.efforts for stratum in side.strata]) / np.array(side.scales)[:, None],
    )


def contest_p(
    contest: Contest, problems: Sequence[Stratum], windows: int, settings: Settings
) -> tuple[np.ndarray, np.ndarray]:
    """For each window, the p of the claim that the contender wins, and the mean chance that its run does."""
    leads = np.sum([stratum.leads[:windows] for stratum in problems], axis=0)
    chances = (0.5 + leads / (2 * len(problems))).round(9)
    if (chances <= 0.5).all():
        return np.ones(windows), chances
    merits = Merits(*np.concatenate([stratum.merits[:, :windows] for stratum in problems], axis=-1))
    strata = strata_of(
        [stratum.ids[0] for stratum in problems],
        [stratum.ids[1] for stratum in problems],
        independent=settings.independent,
        paired=settings.paired,
        deterministic=[name in settings.deterministic_names for name in contest],
    )
    z = np.where(chances > 0.5, stratified_lead(merits, strata).z.round(8), 0)
    return stratified_p(merits.among_all, strata, z, settings.seed), chances


def _comparisons(
    sides: tuple[_TestedSide, _TestedSide], windows: Sequence[Window], p: np.ndarray, alpha: float
) -> Iterator[SuiteComparison]:
    """`p` (sides, windows) is adjusted over the pairs. The figures are those of the side that fares better."""
    chances = np.array([side.chances for side in sides])
    for place, window in enumerate(windows):
        favours_b = (-p[1, place], chances[1, place]) > (-p[0, place], chances[0, place])
        passed = None if window is Window.AXIS else _passed_side(sides, chances[:, place])
        if passed is not None:
            favours_b = passed == 0  # The chance of the side that goes on is that of the last common effort.
        own_p, chance, side = float(p[:, place].min()), float(chances[int(favours_b), place]), sides[int(favours_b)]
        favoured_side = Verdict.B if favours_b else Verdict.A
        efforts = side.efforts
        effort_from, effort_to = _span(efforts, window)
        starts_differ, ends_differ = (np.fmin.reduce(efforts) * OVERRUN < np.fmax.reduce(efforts)).tolist()
        yield SuiteComparison(
            a=sides[0].contest[0],
            b=sides[0].contest[1],
            window=window,
            effort_from=effort_from,
            effort_to=effort_to,
            starts_differ=starts_differ,
            ends_differ=ends_differ,
            problems=len(efforts),
            prob_a_better=round(1 - chance, 9) if favours_b else chance,
            p=own_p,
            verdict=favoured_side if own_p <= alpha else Verdict.UNDECIDED,
            passed_on=side.passed_on,
            passed_lead="" if passed is None else sides[passed].contest[0],
        )


def _passed_side(sides: tuple[_TestedSide, _TestedSide], chances: np.ndarray) -> int | None:
    """The side that stops early while ahead, and of whose lead nothing stands at its rival's end."""
    for own, rival in (0, 1), (1, 0):
        if sides[own].passed_on > sides[rival].passed_on and chances[own] <= 0.5 and chances[rival] < 0.5:
            return own
    return None


def _span(efforts: np.ndarray, window: Window) -> tuple[float, float]:
    """The efforts that a window covers on any problem. The end has none where the problems end at different ones."""
    first, last = float(np.fmin.reduce(efforts[:, 0])), float(np.fmax.reduce(efforts[:, 1]))
    if window is not Window.END:
        return first, last
    return (np.nan, np.nan) if (efforts[:, 1] < last).any() else (last, last)
