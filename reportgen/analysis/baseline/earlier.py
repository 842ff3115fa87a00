"""Whether the runs of an earlier report can stand beside these."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.analysis.baseline.history import new_names
from reportgen.errors import ReportgenError
from reportgen.model.records import Records
from reportgen.model.units import conversion_factor

_BETTER = ("lower is better", "higher is better")
_DIRECTION_OPTIONS = "--minimize, --maximize or --directions"


def comparable_records(records: Records, earlier: Records, name: str) -> Records:
    """`earlier` in the unit of `records`. A report of something else is refused."""
    now, then, names = records.design.to_json(), earlier.design.to_json(), records.settings.names
    for what, here, there, options in (
        *_directions(records, earlier),
        ("effort unit", now["effort"] or "none", names.get(then["effort"], then["effort"]) or "none", "--effort"),
        ("value", now["value"] or "none", names.get(then["value"], then["value"]) or "none", "--value"),
        ("kind of study", now["kind"], then["kind"], "--effort and --solved"),
        ("tracking", now["track"], then["track"], "--track"),
    ):
        if here.casefold() != there.casefold():
            raise _refusal(what, here, there, options, name)
    if not now["unit"] or not then["unit"] or now["unit"] == then["unit"]:
        return earlier
    if (factor := conversion_factor(then["unit"], now["unit"])) is None:
        raise _refusal("unit", now["unit"], then["unit"], "the column of units", name)
    return replace(earlier, value=earlier.value * factor, design=earlier.design.with_metric(unit=now["unit"]))


def _directions(records: Records, earlier: Records) -> Iterator[tuple[str, str, str, str]]:
    """Both reports' directions on each problem that they share, or as a whole if they share none."""
    names = new_names(records)
    before = {names.get(problem.name, problem.name): earlier.metric_of(problem) for problem in earlier.problems}
    shared = [problem for problem in records.problems if problem.name in before]
    for problem in shared:
        what = f"direction on '{problem.name}'" if len(records.problems) > 1 else "direction"
        yield (
            what,
            _BETTER[records.metric_of(problem).maximize],
            _BETTER[before[problem.name].maximize],
            _DIRECTION_OPTIONS,
        )
    if not shared:
        yield "direction", _BETTER[records.metric.maximize], _BETTER[earlier.metric.maximize], _DIRECTION_OPTIONS


def _refusal(what: str, here: str, there: str, remedy: str, name: str) -> ReportgenError:
    problem = f"Its {what} ({there}) differs from that of these runs ({here}), so they cannot be compared."
    return ReportgenError(problem, f"Use a report of the same benchmark, or check {remedy}.", name)
