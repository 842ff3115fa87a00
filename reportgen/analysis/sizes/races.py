"""The handicaps of all pairs, on each problem and over all, with comparisons that lie alike run side by side."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
from scipy.special import ndtri

from reportgen.analysis.sizes.lineup import TO_LOSE, TO_WIN, Lineup
from reportgen.analysis.sizes.scores import Bounds, Scores
from reportgen.settings import Settings
from reportgen.stats.relabelling.handicap import Race, handicap
from reportgen.stats.relabelling.stratified import strata_of
from reportgen.tasks import Tasks

_SCORES_A_HEAT = 150_000
_HEATS_AT_ONCE = 64
_SECONDS_A_SCORE = 5e-7


@dataclass(frozen=True, kw_only=True)
class Entries:
    """All problems' scores of one kind, for `sides` (2 * pairs, 2): each pair, and then each with its sides swapped.

    The first of two sides is to win. `is_compared`, `marks` and the flags of `Scores` are (2 * pairs, problems).
    `starts` has a last axis for the side, and indexes the flat arrays `likely` and `possible`. `timeouts` is
    (problems, algorithms).
    """

    lineup: Lineup
    sides: np.ndarray
    is_compared: np.ndarray
    marks: np.ndarray
    has_forced_ties: np.ndarray
    is_passed: np.ndarray
    starts: np.ndarray
    timeouts: np.ndarray
    largest_finite: float
    likely: np.ndarray
    possible: np.ndarray


def entries_of(scores: Sequence[Scores], lineup: Lineup, pairs: np.ndarray) -> Entries:
    sides = np.concatenate([pairs, pairs[:, ::-1]])
    columns, marks = np.empty((len(scores), len(sides)), int), np.empty((len(scores), len(sides)))
    timeouts = np.empty(lineup.places.shape)
    for problem, (own, places) in enumerate(zip(scores, lineup.places, strict=True)):
        first, second = places[sides].T
        # An algorithm with no result here is judged in its rival's own column, and lasts as long as any.
        columns[problem] = own.columns[np.where(first < 0, second, first), second]
        timeouts[problem] = np.where(places < 0, own.timeouts.max(), own.timeouts[places])
        marks[problem] = np.append(own.marks, np.nan)[columns[problem]]
    has_runs = (lineup.id_codes[TO_WIN][:, sides[:, 0]] > 0) & (lineup.id_codes[TO_LOSE][:, sides[:, 1]] > 0)
    heights = np.array([len(rows) for rows in lineup.rows])
    sizes = heights * [len(own.marks) for own in scores]
    column_starts = (2 * (sizes.cumsum() - sizes))[:, None] + columns * heights[:, None]
    starts = column_starts[:, :, None] + lineup.firsts[:, sides] + sizes[:, None, None] * np.array([TO_WIN, TO_LOSE])
    possible = _flat_scores([own.possible for own in scores], lineup)
    is_exact = all(own.likely is own.possible for own in scores)
    return Entries(
        lineup=lineup,
        sides=sides,
        is_compared=(has_runs & (columns >= 0)).T,
        marks=marks.T,
        has_forced_ties=_flags_of_sides([own.has_forced_ties for own in scores], lineup, sides),
        is_passed=_flags_of_sides([own.is_passed for own in scores], lineup, sides),
        starts=starts.swapaxes(0, 1),
        timeouts=timeouts,
        largest_finite=scores[0].largest_finite,
        likely=possible if is_exact else _flat_scores([own.likely for own in scores], lineup),
        possible=possible,
    )


def _flags_of_sides(flags: Sequence[np.ndarray | None], lineup: Lineup, sides: np.ndarray) -> np.ndarray:
    """Each problem's `flags` (algorithms, algorithms) as (2 * pairs, problems)."""
    of_sides = np.zeros((len(sides), len(flags)), bool)
    for problem, own in enumerate(flags):
        if own is not None and own.any():
            first, second = lineup.places[problem, sides].T
            of_sides[:, problem] = own[first, second] & (first >= 0) & (second >= 0)
    return of_sides


def _flat_scores(bounds: Sequence[Bounds], lineup: Lineup) -> np.ndarray:
    """In order of problem, bound, column and row."""
    parts = [
        np.where(rows < 0, np.inf, np.array(own).swapaxes(1, 2)[:, :, rows]).ravel()
        for own, rows in zip(bounds, lineup.rows, strict=True)
    ]
    return np.concatenate(parts)


def problem_handicaps(entries: Entries, settings: Settings, tasks: Tasks) -> np.ndarray:
    """The estimate and the lower limit on each problem, as (2, 2 * pairs, problems); NaN where there is none."""
    lineup, handicaps = entries.lineup, np.full((2, *entries.is_compared.shape), np.nan)
    rows, problems = np.nonzero(entries.is_compared)
    # On one problem, the ids of unpaired runs mean nothing.
    kinds = np.arange(len(lineup.ids)) if settings.paired else np.array([len(ids) for ids in lineup.ids])
    first, second = entries.sides[rows].T
    own = 2 * kinds[lineup.id_codes[TO_WIN, problems, first]] + lineup.is_deterministic[first]
    other = 2 * kinds[lineup.id_codes[TO_LOSE, problems, second]] + lineup.is_deterministic[second]
    keys = own * (other.max(initial=0) + 1) + other
    order = keys.argsort(kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(order) else []
    heats = (heat for alike in groups for heat in _heats(entries, rows[alike], problems[alike, None], settings))
    handicaps[:, rows[order], problems[order]] = _run_heats(heats, tasks)
    return handicaps


def typical_handicaps(entries: Entries, is_wanted: np.ndarray, settings: Settings, tasks: Tasks) -> np.ndarray:
    """The estimate and the lower limit over all problems, as (2, 2 * pairs), for the pairs that are wanted."""
    lineup, handicaps = entries.lineup, np.full((2, len(entries.sides)), np.nan)
    alike = defaultdict(list)
    for row in np.flatnonzero(np.tile(is_wanted, 2)).tolist():
        sides = entries.sides[row]
        id_codes = lineup.id_codes[[TO_WIN, TO_LOSE], :, sides] * entries.is_compared[row]
        alike[id_codes.tobytes(), lineup.is_deterministic[sides].tobytes()].append(row)

    def heats() -> Iterator[_Heat]:
        for rows in alike.values():
            problems = np.tile(np.flatnonzero(entries.is_compared[rows[0]]), (len(rows), 1))
            yield from _heats(entries, np.array(rows), problems, settings)

    handicaps[:, list(chain.from_iterable(alike.values()))] = _run_heats(heats(), tasks)
    return handicaps


@dataclass(frozen=True, kw_only=True)
class _Heat:
    """The comparisons of one task. Where the scores are in doubt, the estimate comes from the `likely` ones."""

    race: Race
    likely: np.ndarray | None
    critical_z: float


def _heats(entries: Entries, rows: np.ndarray, problems: np.ndarray, settings: Settings) -> Iterator[_Heat]:
    """For `rows` of `entries` whose runs lie alike on their `problems` (rows, problems), in their order."""
    lineup, sides = entries.lineup, entries.sides[rows]
    ids_a, ids_b = (
        [lineup.ids[code] for code in lineup.id_codes[role, problems[0], sides[0, role]].tolist()]
        for role in (TO_WIN, TO_LOSE)
    )
    deterministic = lineup.is_deterministic[sides[0]].tolist()
    strata = strata_of(
        ids_a, ids_b, independent=settings.independent, paired=settings.paired, deterministic=deterministic
    )
    counts = strata.runs.ravel()
    within_side = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    step = max(_SCORES_A_HEAT // len(within_side), 1)
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        starts = entries.starts[rows[part, None], problems[part]]
        runs = np.repeat(starts.reshape(len(starts), -1), counts, axis=1) + within_side
        timeouts = entries.timeouts[problems[part, :, None], sides[part, None]]
        race = Race(
            scores=entries.possible[runs], timeouts=timeouts, strata=strata, largest_finite=entries.largest_finite
        )
        likely = None if entries.likely is entries.possible else entries.likely[runs]
        yield _Heat(race=race, likely=likely, critical_z=-ndtri(settings.alpha / 2))


def _run_heats(heats: Iterator[_Heat], tasks: Tasks) -> np.ndarray:
    """The estimates and lower limits of all their comparisons, as (2, comparisons). Only a few are held at a time."""
    handicaps = [np.empty((2, 0))]
    while some := list(islice(heats, _HEATS_AT_ONCE)):
        seconds = sum(heat.race.scores.size for heat in some) * _SECONDS_A_SCORE
        handicaps += tasks.map(_handicaps, some, "", seconds)
    return np.hstack(handicaps)


def _handicaps(heat: _Heat) -> np.ndarray:
    estimate, low = handicap(heat.race, heat.critical_z)
    if heat.likely is not None:
        estimate = handicap(replace(heat.race, scores=heat.likely), None).estimate
    return np.array([estimate, low])
