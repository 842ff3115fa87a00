"""Whether the runs of an earlier report can stand beside these."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.analysis.baseline.history import final_scores
from reportgen.analysis.baseline.names import new_names
from reportgen.analysis.runs import found_unfinished
from reportgen.errors import ReportgenError
from reportgen.model.design import Design, Metric
from reportgen.model.problem import Problem
from reportgen.model.records import COST, Baseline, Note, Records, Status, natural_order
from reportgen.model.units import conversion_factor
from reportgen.option_values import Effort
from reportgen.settings import Settings

_DIRECTION_OPTIONS = "--minimize, --maximize or --directions"


@dataclass(frozen=True, kw_only=True)
class _Aspect:
    """Something on which both reports must agree, and the `options` that set it."""

    name: str
    now: str
    before: str
    options: str


@dataclass(frozen=True, kw_only=True)
class EarlierReport:
    """`name` is what a report calls it, and `path` what an error does."""

    name: str
    path: str
    records: Records


def with_baseline(records: Records, report: EarlierReport) -> Records:
    def with_own(metric: Records) -> Records:
        notes = tuple(note for note in metric.notes if note.kind != "baseline")
        if before := _runs_to_compare(metric, records, report):
            baseline = Baseline(name=report.name, records=before, budget=before.settings.budget)
            return replace(metric, baseline=baseline, notes=notes)
        note = Note("baseline", f"The baseline has no {metric.label}, so that metric is not compared with it.")
        return replace(metric, baseline=None, notes=(*notes, note))

    return replace(records.with_each(with_own), colour_order=_colour_order(records, report.records))


def _colour_order(records: Records, before: Records) -> tuple[str, ...]:
    """The baseline's algorithms in the order in which they got their colours, under today's names."""
    shown = [before.settings.names.get(name, name) for name in before.settings.order]
    earlier = [
        *before.colour_order,
        *shown,
        *natural_order(name for each in before.metrics for name in each.algorithms),
    ]
    names = new_names(records)
    return tuple(dict.fromkeys(names.get(name, name) for name in earlier))


def with_history(records: Records, reports: Iterable[EarlierReport], settings: Settings) -> Records:
    """The reports are taken one at a time, since each may be large."""
    scores: dict[str, list[pd.DataFrame]] = defaultdict(list)
    for report in reports:
        for metric in records.metrics:
            if before := _runs_to_compare(metric, records, report):
                own = final_scores(before, settings)
                scores[metric.label].append(own.assign(place=len(scores[metric.label]), report=report.name))
    tables = {label: pd.concat(frames, ignore_index=True) for label, frames in scores.items()}
    return records.with_each(lambda metric: replace(metric, history=tables.get(metric.label)))


def _runs_to_compare(metric: Records, main: Records, report: EarlierReport) -> Records | None:
    """An earlier report must have the main metric, and may lack any other."""
    before = _counterpart(metric, report.records, main.settings.names)
    if before is None and metric is not main:
        return None
    return _comparable_records(replace(metric, settings=main.settings), before or report.records, report.path)


def _budget_for(metric: Records, main: Records) -> Effort | None:
    """A report's `--budget` is about its main axis."""
    is_on_main_axis = metric.design.has_effort_axis and metric.design.effort_name == main.design.effort_name
    return main.settings.budget if is_on_main_axis else None


def _counterpart(records: Records, earlier: Records, names: Mapping[str, str]) -> Records | None:
    """The earlier report's records of this metric on this axis, if it has them."""

    def is_called(before: str, now: str) -> bool:
        return names.get(before, before).casefold() == now.casefold()

    def is_same_metric(before: Records) -> bool:
        """Alone, a time is called by its unit, and among several metrics by its heading."""
        pairs = [(before.metric.name, records.metric.name)]
        pairs += [(_heading(before), records.metric.name), (before.metric.name, _heading(records))]
        return any(is_called(*pair) for pair in pairs)

    same_metric = [each for each in earlier.metrics if is_same_metric(each)]
    same_axis = [each for each in same_metric if is_called(each.design.effort_name, records.design.effort_name)]
    matches = same_axis or ([] if records.on_further_axis else same_metric)
    if not matches:
        costs = [name for name in earlier.costs if is_called(name, records.metric.name)]
        return (
            _cost_as_metric(earlier, costs[0], records.design) if costs and not records.design.has_effort_axis else None
        )
    settings = replace(earlier.settings, budget=_budget_for(matches[0], earlier))
    design = matches[0].design.with_metric(name=records.metric.name)
    return replace(matches[0], design=design, further=(), on_further_axis=records.on_further_axis, settings=settings)


def _heading(records: Records) -> str:
    """That of the only column of values, or else the metric's name."""
    headings = [column.name for column in records.columns if column.role == "value"]
    return headings[0] if len(headings) == 1 and not records.further else records.metric.name


def _cost_as_metric(earlier: Records, cost: str, design: Design) -> Records:
    """A cost that the earlier report only described, as one value for each run that ended well."""
    used, runs = earlier.costs[cost].to_numpy(), earlier.runs
    is_known = (
        (runs["status"] == Status.OK).to_numpy() & np.isfinite(used) & ~found_unfinished(earlier, earlier.settings)
    )
    status = np.where(is_known, Status.OK.value, Status.NO_RESULT.value)
    final = {"records": 1, "solved": np.nan, "solved_at": np.inf, "feasible_at": np.nan, "sampled": False, "cause": ""}
    return replace(
        earlier,
        runs=runs.drop(columns=[COST + name for name in earlier.costs]).assign(status=status, **final),
        effort=earlier.last_efforts,
        value=np.where(is_known, used, np.nan),
        design=design.with_metric(unit=""),
        problems=tuple(Problem(problem.name) for problem in earlier.problems),
        settings=replace(earlier.settings, budget=None),
        further=(),
    )


def _comparable_records(records: Records, earlier: Records, name: str) -> Records:
    """`earlier` in the unit of `records`. A report of something else is refused."""
    for aspect in (*_directions(records, earlier), *_design_aspects(records, earlier)):
        if aspect.now.casefold() != aspect.before.casefold():
            raise _refusal(aspect, name)
    unit, earlier_unit = records.design.metric.unit, earlier.design.metric.unit
    if not unit or not earlier_unit or unit == earlier_unit:
        return earlier
    factor = conversion_factor(earlier_unit, unit)
    if factor is None:
        raise _refusal(_Aspect(name="unit", now=unit, before=earlier_unit, options="the column of units"), name)
    return replace(earlier, value=earlier.value * factor, design=earlier.design.with_metric(unit=unit))


def _design_aspects(records: Records, earlier: Records) -> Iterator[_Aspect]:
    now, before, names = records.design.to_json(), earlier.design.to_json(), records.settings.names
    for name, key, options in ("effort unit", "effort", "--effort"), ("value", "value", "--value"):
        display_name = names.get(before[key], before[key])
        yield _Aspect(name=name, now=now[key] or "none", before=display_name or "none", options=options)
    yield _Aspect(name="kind of study", now=now["kind"], before=before["kind"], options="--effort and --solved")
    yield _Aspect(name="tracking", now=now["track"], before=before["track"], options="--track")


def _directions(records: Records, earlier: Records) -> Iterator[_Aspect]:
    """Both reports' directions on each problem that they share, or as a whole if they share none."""
    names = new_names(records)
    before = {names.get(problem.name, problem.name): earlier.metric_of(problem) for problem in earlier.problems}
    shared = [problem for problem in records.problems if problem.name in before]
    for problem in shared:
        name = f"direction on '{problem.name}'" if len(records.problems) > 1 else "direction"
        yield _direction(name, records.metric_of(problem), before[problem.name])
    if not shared:
        yield _direction("direction", records.metric, earlier.metric)


def _direction(name: str, now: Metric, before: Metric) -> _Aspect:
    words = {True: "higher is better", False: "lower is better"}
    return _Aspect(name=name, now=words[now.maximize], before=words[before.maximize], options=_DIRECTION_OPTIONS)


def _refusal(aspect: _Aspect, report: str) -> ReportgenError:
    problem = (
        f"Its {aspect.name} ({aspect.before}) differs from that of these runs ({aspect.now}), "
        "so they cannot be compared."
    )
    return ReportgenError(problem, f"Use a report of the same benchmark, or check {aspect.options}.", report)
