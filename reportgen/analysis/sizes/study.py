"""Which sizes a study has, and all of them as one table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.analysis.align.lost_runs import counted_runs
from reportgen.analysis.sizes.clocks import allow_for_clocks
from reportgen.analysis.sizes.crossings import crossing_times
from reportgen.analysis.sizes.final_values import as_logarithms, final_scores
from reportgen.analysis.sizes.lineup import lineup_of
from reportgen.analysis.sizes.races import entries_of
from reportgen.analysis.sizes.solve_times import Times, solve_times, solving_of, time_scores
from reportgen.analysis.sizes.table import join_rows, size_rows
from reportgen.analysis.verdicts.comparisons import pairs_to_compare
from reportgen.model.records import Records
from reportgen.model.samples import Columns, Samples
from reportgen.model.sizes import SIZE_COLUMNS, SizeKind, Sizes
from reportgen.model.units import unit_of
from reportgen.settings import Settings
from reportgen.tasks import Tasks


def sizes_of(
    records: Records, problems: Sequence[Samples], settings: Settings, tasks: Tasks, *, names_time: bool
) -> Sizes:
    """`names_time` says that the value's name is that of a time, which makes final values solve times."""
    are_solve_times = records.design.is_solved_or_not or _values_are_times(records, problems, names_time)
    logged = [solve_times(samples) for samples in problems] if are_solve_times else []
    pairs, parts = pairs_to_compare(records.algorithms, settings.focus), list[Columns]()
    # Each rival brings a level, at which every run gets a time. With a focus, a few at a time keep the memory linear.
    for part in np.array_split(pairs, len(pairs) // 64 + 1 if settings.focus else 1):
        efforts = _efforts_to_goal(records, problems, logged, {records.algorithms[i] for i in part.flat}, settings)
        times = list(efforts) if records.design.has_effort_axis else logged
        parts += _rows_by_kind(records, problems, times, part, settings, tasks)
    return Sizes(
        table=_table(join_rows(parts), records, problems) if parts else pd.DataFrame(columns=list(SIZE_COLUMNS)),
        are_solve_times=are_solve_times,
        solving=solving_of(problems, logged, records.algorithms) if are_solve_times else {},
    )


def _efforts_to_goal(
    records: Records, problems: Sequence[Samples], solve_times: Sequence[Times], wanted: set[str], settings: Settings
) -> Iterator[Times]:
    """Each problem's `solve_times` or, without those, the times at which its traces cross a level."""
    every_traces = (counted for each in records.traces() if (counted := counted_runs(each, settings)))
    for place, (traces, samples) in enumerate(zip(every_traces, problems, strict=True)):
        yield allow_for_clocks(solve_times[place] if solve_times else crossing_times(traces, samples, wanted), traces)


def _values_are_times(records: Records, problems: Sequence[Samples], names_time: bool) -> bool:
    unit = unit_of(records.metric.unit)
    if records.design.has_effort_axis or not (unit.is_time if unit else names_time):
        return False
    return not any(samples.metric.maximize or (samples.values < 0).any() for samples in problems)


def _rows_by_kind(
    records: Records,
    problems: Sequence[Samples],
    times: Sequence[Times],
    pairs: np.ndarray,
    settings: Settings,
    tasks: Tasks,
) -> Iterator[Columns]:
    if not len(pairs):
        return
    lineup, signs = lineup_of(problems, records.algorithms, settings), np.array([own.metric.sign for own in problems])
    has_typical = np.full(len(pairs), len(problems) > 1)
    finals = [final_scores(samples) for samples in problems] if records.design.has_values else []
    if times:
        tick = _shortest_time(records.effort if records.design.has_effort_axis else records.value)
        scores = [time_scores(own, samples, tick) for own, samples in zip(times, problems, strict=True)]
        if not records.design.has_effort_axis:  # The times are the final values.
            scores = [
                replace(own, has_forced_ties=final.has_forced_ties) for own, final in zip(scores, finals, strict=True)
            ]
        yield size_rows(SizeKind.SPEEDUP, entries_of(scores, lineup, pairs), signs, has_typical, settings, tasks)
    if not finals:
        return
    differences = entries_of(finals, lineup, pairs)
    yield size_rows(SizeKind.DIFFERENCE, differences, signs, np.zeros_like(has_typical), settings, tasks)
    if times and not records.design.has_effort_axis:
        return  # The speed-up is the ratio.
    ratios = entries_of([as_logarithms(*each) for each in zip(finals, problems, strict=True)], lineup, pairs)
    # A typical ratio must leave out no problem for its values, and must mean the same on all.
    is_complete = (ratios.is_compared == differences.is_compared).all(axis=1)
    is_mixed = (ratios.is_compared & (signs > 0)).any(axis=1) & (ratios.is_compared & (signs < 0)).any(axis=1)
    has_typical &= (is_complete & ~is_mixed).reshape(2, -1).all(axis=0)
    yield size_rows(SizeKind.RATIO, ratios, signs, has_typical, settings, tasks)


def _shortest_time(times: np.ndarray) -> float:
    shortest = float(times.min(where=times > 0, initial=np.inf))
    return shortest if shortest < np.inf else 1.0


def _table(rows: Columns, records: Records, problems: Sequence[Samples]) -> pd.DataFrame:
    """The code -1, for all problems or neither algorithm, becomes an empty name."""
    order = np.lexsort([rows[name] for name in ("kind", "b", "a", "problem")])
    names = dict.fromkeys(("a", "b", "interval_favours"), np.array([*records.algorithms, ""], object))
    names["problem"] = np.array([*(samples.problem.name for samples in problems), ""], object)
    names["kind"] = np.array([kind.value for kind in SizeKind], object)
    columns = {name: rows[name][order] for name in SIZE_COLUMNS}
    return pd.DataFrame(columns | {name: names[name][columns[name]] for name in names})
