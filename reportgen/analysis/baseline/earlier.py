"""Whether the runs of an earlier report can stand beside these."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from reportgen.analysis.baseline.history import new_names
from reportgen.errors import ReportgenError
from reportgen.model.design import Metric
from reportgen.model.records import Records
from reportgen.model.units import conversion_factor

_DIRECTION_OPTIONS = "--minimize, --maximize or --directions"


@dataclass(frozen=True, kw_only=True)
class _Aspect:
    """Something on which both reports must agree, and the `options` that set it."""

    name: str
    now: str
    before: str
    options: str


def comparable_records(records: Records, earlier: Records, name: str) -> Records:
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
