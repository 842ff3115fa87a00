"""Several metrics: the readers make logs once for each, with the options that are about it."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from reportgen.errors import Options, ReportgenError, closest_names
from reportgen.model.records import Note, Records, natural_order
from reportgen.readers.base import AbsentMetric, Request, SeveralMetrics
from reportgen.readers.phrases import first_values, quoted_list, shell_option
from reportgen.readers.vocabulary.columns import RANK, key
from reportgen.readers.vocabulary.quantities import named_maximize, names_cost, names_count_of_work
from reportgen.settings import Settings
from reportgen.text.names import stands_for

MOST_METRICS = 20

Read = Callable[[Request], Records]


def read_metrics(read: Read, request: Request) -> Records:
    """The main metric's records, with those of the further metrics and efforts."""
    settings = request.settings
    try:
        return _read_all(read, request)
    except AbsentMetric:
        if len(settings.value) > 1 or len(settings.effort) > 1:
            # A heading may hold a comma itself, as in "time, s".
            typed = {"value": settings.value, "effort": settings.effort}
            whole = {option: [", ".join(names)] for option, names in typed.items() if names}
            with suppress(AbsentMetric):
                return _read_all(read, replace(request, settings=settings.with_options(whole)))
        raise


def _read_all(read: Read, request: Request) -> Records:
    settings = request.settings
    if len(settings.value) > 1:
        metrics, requests = _read_each(read, request, settings.value, are_chosen=True)
    else:
        requests = [replace(request, settings=_settings_of(settings.main_value, settings))]
        try:
            metrics = [read(requests[0])]
        except SeveralMetrics:
            metrics, requests = _read_offered(read, request)
    metrics += [_on_further_axis(read, requests[0], effort) for effort in settings.effort[1:]]
    _check_distinct(metrics, settings)
    _check_tracks(settings, [name for each in requests for name in (each.entry, each.settings.main_value) if name])
    return replace(metrics[0], further=tuple(metrics[1:]), settings=settings)


def _read_offered(read: Read, request: Request) -> tuple[list[Records], list[Request]]:
    """All metrics that the logs hold. Reading some of them can bring further ones to light."""
    names: list[str] = []
    while names != (names := _in_order_of_interest(request.metrics)):
        metrics, requests = _read_each(read, request, names, are_chosen=False)
    text = f"All {len(names)} metrics in the logs are compared, and the main one is {metrics[0].label}."
    hint = "All metrics in the logs are compared. To choose among them, use --value."
    metrics[0] = replace(metrics[0], notes=(*metrics[0].notes, Note("metrics", text, hint=hint)))
    return metrics, requests


def _in_order_of_interest(names: Collection[str]) -> list[str]:
    """Usual results first and costs last, so that the order of the rows does not choose the main metric."""
    distinct = {name.casefold(): name for name in natural_order(names)}.values()
    return sorted(distinct, key=lambda name: (names_cost(name), RANK.get(key(name), len(RANK))))


def _read_each(
    read: Read, request: Request, names: Sequence[str], are_chosen: bool
) -> tuple[list[Records], list[Request]]:
    if len(names) > MOST_METRICS:
        raise ReportgenError(
            f"There are {len(names):,} metrics, and a report compares at most {MOST_METRICS}.",
            f"Choose among them, as in {shell_option('value', names[0])}.",
            suggestions=[{"value": (name,)} for name in names[:MOST_METRICS]],
            candidates={"metrics": first_values(names, 40)},
        )
    metrics: list[Records] = []
    requests, undirected = [], []
    for name in names:
        own = _request_for(name, names, request, are_chosen)
        if metrics and metrics[0].design.has_traces:
            own = replace(own, shared_effort=_effort_column(metrics[0]))
        requests.append(own)
        try:
            metrics.append(_with_own_advice(read(own), name))
        except ReportgenError as error:
            if not any("minimize" in suggestion for suggestion in error.suggestions):
                raise _about_metric(error, name, names, are_chosen) from None
            undirected.append(name)
    if undirected:
        raise _question_about_directions(undirected, names, are_chosen)
    return metrics, requests


def _request_for(name: str, names: Sequence[str], request: Request, are_chosen: bool) -> Request:
    settings = _settings_of(name, request.settings)
    directions = _directions_of(name, names, settings, is_main=are_chosen and name == names[0])
    settings = replace(settings, value=(name,) if are_chosen else settings.value or (name,)).with_options(directions)
    others = frozenset(names) - {name}
    return replace(request, settings=settings, entry=None if are_chosen else name, other_metrics=others)


def _settings_of(name: str | None, settings: Settings) -> Settings:
    """The settings with one effort, and the last entry of `--track` that is about this metric or about all."""
    entries = [entry.rpartition("=") for entry in settings.track]
    tracks = [track for glob, _, track in entries if not glob or (name and stands_for(glob, name))]
    return replace(settings, effort=settings.effort[:1], track=tuple(tracks[-1:]))


def _directions_of(name: str, names: Sequence[str], settings: Settings, is_main: bool) -> Options:
    """The options that give one metric its direction. Entries about problems are about the first metric only.

    `--minimize` or `--maximize` covers all metrics, unless a name says the opposite. Then it is the main metric's.
    """
    given = settings.directions.items()
    of_problems = {glob: way for glob, way in given if not any(stands_for(glob, each) for each in names)}
    options: dict[str, object] = {"directions": of_problems if name == names[0] else {}}
    if own := [way for glob, way in given if stands_for(glob, name)]:
        return options | {"minimize": own[-1] == "min", "maximize": own[-1] == "max"}
    undirected = [each for each in names if not any(stands_for(glob, each) for glob in settings.directions)]
    ways = {False if names_count_of_work(each) else named_maximize(each) for each in undirected}
    if not is_main and (not settings.maximize) in ways:
        return options | {"minimize": False, "maximize": False}
    return options


def _with_own_advice(records: Records, name: str) -> Records:
    """Among several metrics, `--directions` is the way to turn one round."""
    notes = list(records.notes)
    for flag, way in ("--minimize", "min"), ("--maximize", "max"):
        own = shell_option("directions", f"{name}={way}")
        notes = [replace(note, hint=note.hint.replace(f"add {flag}.", f"add {own}.")) for note in notes]
    return replace(records, notes=tuple(notes))


def _effort_column(records: Records) -> str | None:
    return next((column.name for column in records.columns if column.role == "effort"), None)


def _about_metric(error: ReportgenError, name: str, names: Sequence[str], are_chosen: bool) -> ReportgenError:
    """The error, with what it says of results or of tracking confined to this metric."""
    if error.problem == "No run has a result.":
        error = ReportgenError(f"No run has a result for '{name}'.", "Check the logs, or leave it out of --value.")
    if any("track" in suggestion for suggestion in error.suggestions):
        error.suggestions = tuple({"track": (f"{name}={each['track']}",)} for each in error.suggestions)
        error.remedy += f" For this metric alone, write {shell_option('track', f'{name}=current')}."
        if not are_chosen:
            error.remedy += f" Or choose among the metrics {quoted_list(names, MOST_METRICS)} with --value."
    return error


def _question_about_directions(undirected: Sequence[str], names: Sequence[str], are_chosen: bool) -> ReportgenError:
    suggestions: list[Options] = [{"directions": dict.fromkeys(undirected, way)} for way in ("min", "max")]
    remedy = f"Say it for each, as in {shell_option('directions', f'{undirected[0]}=min')} or =max."
    if not are_chosen:
        remedy += f" Or choose among the metrics {quoted_list(names, MOST_METRICS)} with --value."
        if directed := tuple(name for name in names if name not in undirected):
            suggestions.insert(0, {"value": directed})
    problem = f"The logs do not settle whether lower or higher is better for {quoted_list(undirected, MOST_METRICS)}."
    return ReportgenError(problem, remedy, suggestions=suggestions)


def _on_further_axis(read: Read, main: Request, effort: str) -> Records:
    records = read(replace(main, settings=replace(main.settings, effort=(effort,))))
    if not records.design.has_effort_axis:
        problem = f"--effort names several axes, but each run has one result, so '{effort}' is no axis."
        raise ReportgenError(problem, "To compare what the runs used, name it with --value, after the main metric.")
    return replace(records, on_further_axis=True)


def _check_distinct(metrics: Sequence[Records], settings: Settings) -> None:
    """In a wide table `--value` only names the cells, unless the headings tell several metrics apart."""
    for place, records in enumerate(metrics):
        for other in metrics[:place]:
            if records.design == other.design:
                raise AbsentMetric(f"The metric '{records.label}' is named twice.", "Name each once.")
            if settings.wide and np.array_equal(records.value, other.value, equal_nan=True):
                raise AbsentMetric("This wide table holds one metric.", "Give --value one name.")


def _check_tracks(settings: Settings, names: Sequence[str]) -> None:
    for glob in filter(None, (entry.rpartition("=")[0] for entry in settings.track)):
        if not any(stands_for(glob, name) for name in names):
            remedy = closest_names(glob, dict.fromkeys(names)) if names else "Name the metrics with --value."
            raise ReportgenError(f"--track: no metric is called '{glob}'.", remedy)
