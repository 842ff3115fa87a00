"""Whether lower or higher is better on each problem. Without evidence, or against it, this asks."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.problem import Problem
from reportgen.model.records import Note
from reportgen.model.units import unit_of
from reportgen.readers.base import Log
from reportgen.readers.normalise.merge import Merged, Variation
from reportgen.readers.phrases import first_few, shell_option
from reportgen.readers.vocabulary.columns import words_of
from reportgen.readers.vocabulary.quantities import named_maximize, turns_meaning
from reportgen.settings import Settings
from reportgen.text.lists import prose_list
from reportgen.text.names import values_of

_BOTH = ({"minimize": True}, {"maximize": True})
_REMEDY = "Add --minimize if lower is better, or --maximize if higher is."
# So many steps, or so many runs from start to end, hardly all go one way by chance.
_CLEAR_STEPS, _CLEAR_RUNS = 8, 6


@dataclass(frozen=True, kw_only=True)
class Trend:
    """How the finite values of some runs move: steps down and up, and runs that end below and above their start."""

    falls: int
    rises: int
    runs_down: int
    runs_up: int

    @property
    def one_way(self) -> bool | None:
        """Whether the values rise, if every step goes the same way."""
        return self.rises > 0 if bool(self.rises) != bool(self.falls) else None

    @property
    def clear_way(self) -> bool | None:
        """Whether the values rise, if many steps all go one way, or many runs all end on one side of their start."""
        if self.one_way is not None and self.rises + self.falls >= _CLEAR_STEPS:
            return self.one_way
        is_clear = bool(self.runs_up) != bool(self.runs_down) and self.runs_up + self.runs_down >= _CLEAR_RUNS
        return self.runs_up > 0 if is_clear else None

    @property
    def steady_way(self) -> bool | None:
        """Whether the values rise, if every step goes the same way and that way is also clear."""
        return self.one_way if self.one_way == self.clear_way else None


def moves_of_runs(value: np.ndarray, starts: np.ndarray) -> pd.DataFrame:
    """The fields of a `Trend` for each run. `starts` indexes each run's first record."""
    finite = np.isfinite(value)
    within = np.concatenate([[False], finite[1:] & finite[:-1]])
    within[starts] = False
    falls, rises = within.copy(), within
    falls[1:] &= value[1:] < value[:-1]
    rises[1:] &= value[1:] > value[:-1]
    first, last = value[starts], value[np.append(starts[1:], len(value)) - 1]
    counts = {name: np.add.reduceat(steps, starts, dtype=int) for name, steps in (("falls", falls), ("rises", rises))}
    return pd.DataFrame(counts | {"runs_down": last < first, "runs_up": last > first})


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """All that speaks for a direction on one problem."""

    problem: Problem
    by_column: bool | None
    by_format: bool | None
    unit: str
    trend: Trend

    def stated_direction(self, value: str) -> tuple[bool | None, str]:
        """Whether a column, the format, the unit or the name says to maximise, and which."""
        if self.by_column is not None:
            return self.by_column, "a column of directions"
        if self.by_format is not None:
            return self.by_format, "the log format"
        if (unit := unit_of(self.unit)) and not turns_meaning(value):
            return unit.maximize, "its unit"
        return named_maximize(value), "the name"


def stated_directions(study: Merged) -> tuple[dict[str, bool], dict[str, str]]:
    """Whether to maximise on each problem by a column that says min or max, and that column with its role."""
    for label in study.labels:
        if all(re.fullmatch("(min|max)(imi[sz](e|ation))?", cell.lower()) for cell in label.values):
            variation = study.variation(label)
            is_named = {"sense", "direction", "goal", "objective", "optimization"} & set(words_of(label.name))
            if variation == Variation.PROBLEM or (variation == Variation.NOTHING and is_named):
                cells = study.levels(label)[["problem", "level"]].drop_duplicates().to_numpy()
                ways = {problem: label.values[level].lower().startswith("max") for problem, level in cells}
                return ways, {label.name: "direction"}
    return {}, {}


def evidence_of(
    logs: Sequence[Log],
    runs: pd.DataFrame,
    problems: Sequence[Problem],
    moves: pd.DataFrame,
    units: Mapping[str, str],
    by_column: Mapping[str, bool],
) -> list[Evidence]:
    by_format: dict[str, bool | None] = {}
    for problem, place in runs[["problem", "log"]].drop_duplicates().itertuples(index=False):
        if (stated := logs[place].maximize) is not None and by_format.setdefault(problem, stated) != stated:
            by_format[problem] = None
    # A search's last trial may well be worse than its first, which says nothing against the direction that it states.
    is_search = np.array([log.exact and log.track == "best" and log.maximize is not None for log in logs])[runs["log"]]
    moves = moves.assign(runs_down=moves["runs_down"] & ~is_search, runs_up=moves["runs_up"] & ~is_search)
    trends = moves.groupby(runs["problem"].to_numpy()).sum().to_dict("index")
    return [
        Evidence(
            problem=each,
            by_column=by_column.get(each.name),
            by_format=by_format.get(each.name),
            unit=units.get(each.name, ""),
            trend=Trend(**trends[each.name]),
        )
        for each in problems
    ]


def directions(
    evidence: Sequence[Evidence], value: str, settings: Settings, source: str
) -> tuple[dict[str, bool], Note]:
    """Whether to maximise on each problem, and a note with the reason."""
    given = _given_directions([each.problem for each in evidence], value, settings)
    rest = [each for each in evidence if each.problem.name not in given]
    if settings.minimize or settings.maximize or not rest:
        _check_one_direction(evidence, {each.problem.name for each in rest}, value, settings.maximize, source)
        maximize = {each.problem.name: settings.maximize for each in rest} | given
        return maximize, _note(maximize, value, "as the author states")
    inferred, reason = _inferred_directions(rest, value, source)
    return inferred | given, _note(inferred | given, value, f"{reason}, or as the author states" if given else reason)


def _given_directions(problems: Sequence[Problem], value: str, settings: Settings) -> dict[str, bool]:
    """Those of `--directions`, where a later glob overrules an earlier one."""
    given: dict[str, bool] = {}
    for glob, direction in settings.directions.items():
        members = [problem.name for problem in problems if settings.matches(glob, problem.name, problem.function)]
        if not members and not (glob == value or fnmatchcase(value, glob)):
            names = [problem.name for problem in problems]
            raise ReportgenError(f"--directions: no problem matches '{glob}'.", closest_names(glob, names))
        given |= dict.fromkeys(members or [problem.name for problem in problems], direction == "max")
    return given


def _check_one_direction(
    evidence: Sequence[Evidence], covered: set[str], value: str, maximize: bool, source: str
) -> None:
    """Where the problems plainly differ, the option for one direction must not cover those of the other."""
    ways = {}
    for each in evidence:
        stated, by = each.stated_direction(value)
        if each.trend.one_way is not None and each.trend.clear_way is not None:
            ways[each.problem.name] = each.trend.one_way
        elif stated is not None and by != "the name":
            ways[each.problem.name] = stated
    against = [name for name, way in ways.items() if way != maximize and name in covered]
    if against and len(set(ways.values())) > 1:
        higher = [name for name, way in ways.items() if way]
        lower = [name for name, way in ways.items() if not way]
        word = "min" if maximize else "max"
        raise ReportgenError(
            f"By their units, directions or traces, higher is better on {first_few(higher)}, "
            f"but lower on {first_few(lower)}.",
            f"Give problems their own direction, as in {shell_option('directions', f'{against[0]}={word}')}.",
            source,
            suggestions=[{"directions": dict.fromkeys(against, word)}],
        )


def _inferred_directions(evidence: Sequence[Evidence], value: str, source: str) -> tuple[dict[str, bool], str]:
    whole = _total_trend([each.trend for each in evidence])
    common_way = whole.one_way if whole.one_way is not None else whole.clear_way
    stated = {each.problem.name: each.stated_direction(value) for each in evidence}
    is_uniform = len({way for way, _ in stated.values()}) == 1
    maximize, reasons = {}, []
    for each in evidence:
        way, by = stated[each.problem.name]
        if way is None:
            way = _way_of_traces(each.trend, whole)
            by = "the one way in which each trace moves"
        else:
            opposite = not way
            if each.trend.clear_way == opposite or (is_uniform and common_way == opposite):
                raise _contradiction(each, value, source, is_everywhere=common_way == opposite)
        if way is None:
            raise _no_evidence(value, source, has_several_problems=len(evidence) > 1)
        maximize[each.problem.name] = way
        reasons.append(by)
    return maximize, f"judging by {first_few(list(dict.fromkeys(reasons)))}"


def _total_trend(trends: Sequence[Trend]) -> Trend:
    return Trend(
        falls=sum(trend.falls for trend in trends),
        rises=sum(trend.rises for trend in trends),
        runs_down=sum(trend.runs_down for trend in trends),
        runs_up=sum(trend.runs_up for trend in trends),
    )


def _way_of_traces(own: Trend, whole: Trend) -> bool | None:
    """Whether the values rise, if every step of the study goes one way, or every step on this problem clearly does."""
    if whole.one_way is not None:
        return whole.one_way
    return own.steady_way


def _no_evidence(value: str, source: str, has_several_problems: bool) -> ReportgenError:
    remedy = _REMEDY
    if has_several_problems:
        remedy += " Where problems differ, add --directions GLOB=min or =max."
    problem = f"Nothing says whether a lower or a higher '{value}' is better."
    return ReportgenError(problem, remedy, source, suggestions=_BOTH)


def _contradiction(evidence: Evidence, value: str, source: str, is_everywhere: bool) -> ReportgenError:
    name = evidence.problem.name
    way, by = evidence.stated_direction(value)
    better, move = ("higher", "fall") if way else ("lower", "rise")
    problem = f"Judging by {by}, a {better} '{value}' is better, but the traces {move}"
    # The direction in which the traces move is suggested first.
    if is_everywhere or not name:
        return ReportgenError(f"{problem}.", _REMEDY, source, suggestions=_BOTH if way else _BOTH[::-1])
    words = ("min", "max") if way else ("max", "min")
    return ReportgenError(
        f"{problem} on '{name}'.",
        f"Say which it is there with {shell_option('directions', f'{name}=min')} or =max, or for all problems with "
        "--minimize or --maximize.",
        source,
        suggestions=[{"directions": {name: word}} for word in words],
    )


def usual_direction(maximize: Mapping[str, bool]) -> bool:
    counts = Counter(maximize.values())
    return counts[True] > counts[False]


def _note(maximize: Mapping[str, bool], value: str, reason: str) -> Note:
    usual = usual_direction(maximize)
    better, other, reverse = ("Higher", "lower", "--minimize") if usual else ("Lower", "higher", "--maximize")
    opening = f"{better} {values_of(value)} are better"
    if exceptions := [name for name, way in maximize.items() if way != usual]:
        return Note("direction", f"{opening}, but {other} ones on {prose_list(exceptions, most=9)}, {reason}.")
    is_guess = reason.startswith("judging") and reason != "judging by the log format"
    hint = f"{better} {values_of(value)} are taken to be better. To reverse this, add {reverse}."
    return Note("direction", f"{opening}, {reason}.", hint=hint if is_guess else "")
