"""The values that are compared: one for each effort of a run, in the problem's direction, best so far or as logged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.model.design import Design, StudyKind
from reportgen.model.problem import Problem
from reportgen.model.records import Note
from reportgen.readers.base import Log
from reportgen.readers.normalise.direction import directions, evidence_of, moves_of_runs, usual_direction
from reportgen.readers.normalise.merge import Merged
from reportgen.readers.normalise.tracking import follow_runs, sampled_notes, spacing_notes, tracking
from reportgen.readers.vocabulary.quantities import names_logarithm
from reportgen.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Values:
    runs: pd.DataFrame
    effort: np.ndarray
    value: np.ndarray
    design: Design
    problems: tuple[Problem, ...]
    notes: list[Note]


def compared_values(
    study: Merged,
    design: Design,
    problems: Sequence[Problem],
    logs: Sequence[Log],
    units: Mapping[str, str],
    stated: Mapping[str, bool],
    settings: Settings,
) -> Values:
    runs, effort = study.runs, study.columns["effort"]
    value = study.column_or_nan("value")
    is_fresh = _is_first_at_its_effort(effort, study.starts)
    signs = np.ones(len(runs), np.int8)
    worsens = False
    notes: list[Note] = []
    if design.has_values:
        moves = moves_of_runs(_mid_ranges(value, is_fresh), study.starts)
        evidence = evidence_of(logs, runs, problems, moves, units, stated)
        maximize, note = directions(evidence, design.metric.name, settings, logs[0].source)
        design, problems = _with_directions(design, problems, maximize)
        signs[runs["problem"].map(maximize).to_numpy(bool)] = -1
        worsens = bool(np.where(signs < 0, moves["falls"], moves["rises"]).any())
        value, floor_notes = _with_floor(value, study, signs, design)
        notes += [note, *floor_notes]
    if design.has_values and design.has_traces:
        track, note = tracking(logs, design.metric.name, design.effort_name, worsens, settings)
        notes.append(note)
        if track == "current":
            design = replace(design, kind=StudyKind.LEARNING_CURVES)
    if not is_fresh.all():
        value = _one_for_each_effort(value, is_fresh, study.each_record(signs), design)
        runs = runs.assign(records=np.add.reduceat(is_fresh, study.starts, dtype=int))
        effort = effort[is_fresh]
    values = Values(runs=runs, effort=effort, value=value, design=design, problems=tuple(problems), notes=notes)
    return _along_traces(values, signs, worsens, logs, settings) if design.has_traces else values


def _is_first_at_its_effort(effort: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """For each record, whether it is the first of its run at that effort."""
    is_first = np.ones(len(effort), bool)
    is_first[1:] = effort[1:] > effort[:-1]
    is_first[starts] = True
    return is_first


def _with_directions(
    design: Design, problems: Sequence[Problem], maximize: Mapping[str, bool]
) -> tuple[Design, list[Problem]]:
    """The metric takes the usual direction, and only a problem that differs states its own."""
    usual = usual_direction(maximize)
    problems = [replace(each, maximize=None if maximize[each.name] == usual else not usual) for each in problems]
    return design.with_metric(maximize=usual), problems


def _along_traces(logged: Values, signs: np.ndarray, worsens: bool, logs: Sequence[Log], settings: Settings) -> Values:
    """The values as they are tracked along each run. `signs` is -1 for each run that maximises, and else 1."""
    design, effort = logged.design, logged.effort
    is_exact = [log.exact for log in logs]
    sign = np.repeat(signs, logged.runs["records"])
    diverges = design.has_values and not (worsens or settings.track or any(is_exact))
    scores, runs = follow_runs(effort, _scores(logged.value, sign), logged.runs, design, diverges, is_exact, settings)
    value = np.multiply(scores, sign, out=scores) if design.has_values else logged.value
    notes = [*logged.notes, *sampled_notes(runs)]
    if worsens and not design.is_learning_curve and not any(is_exact):
        is_settled = bool(settings.track or all(log.track for log in logs))
        notes += spacing_notes(runs, effort, value != logged.value, logs[0].source, is_settled)
    return replace(logged, runs=runs, value=value, notes=notes)


def _scores(value: np.ndarray, sign: np.ndarray) -> np.ndarray:
    scores = value * sign
    scores[~np.isfinite(scores)] = np.inf
    return scores


def _mid_ranges(value: np.ndarray, is_fresh: np.ndarray) -> np.ndarray:
    """`value` with each repeated effort at its mid-range, so that the order of such rows says nothing."""
    if is_fresh.all():
        return value
    starts = np.flatnonzero(is_fresh)
    with np.errstate(invalid="ignore"):
        middle = np.minimum.reduceat(value, starts) / 2 + np.maximum.reduceat(value, starts) / 2
    return np.repeat(middle, np.diff(starts, append=len(value)))


def _one_for_each_effort(value: np.ndarray, is_fresh: np.ndarray, sign: np.ndarray, design: Design) -> np.ndarray:
    """Of a run's values at one effort, a search keeps the best, and in a learning curve the later one stands.

    Where most efforts have several, those are the episodes of one evaluation, and their mean counts.
    """
    starts = np.flatnonzero(is_fresh)
    sizes = np.diff(starts, append=len(value))
    if not design.is_learning_curve:
        best = np.minimum.reduceat(_scores(value, sign), starts)
        return np.where(np.isfinite(best), best * sign[starts], value[starts])
    with np.errstate(invalid="ignore", over="ignore"):
        return np.add.reduceat(value, starts) / sizes if np.median(sizes) > 1 else value[starts + sizes - 1]


def _with_floor(value: np.ndarray, study: Merged, signs: np.ndarray, design: Design) -> tuple[np.ndarray, list[Note]]:
    """The logarithm of a zero error is minus infinity, which is the best result and no divergence."""
    if not (is_zero := value == -np.inf).any():
        return value, []
    finite = value[np.isfinite(value)]
    is_zero &= study.each_record(signs > 0)
    if not is_zero.any() or not (names_logarithm(design.metric.name) or (len(finite) and np.median(finite) < 0)):
        return value, []
    floor = np.floor(finite.min(initial=0)) - 1
    text = f"A value of minus infinity is the best there can be. It counts as {floor:g}, below all others."
    return np.where(is_zero, floor, value), [Note("floor", text)]
