"""Inputs to `Records`."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from hashlib import sha256
from typing import Any

import pandas as pd

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.records import Input, Records
from reportgen.readers.base import Request
from reportgen.readers.discovery.pattern_use import for_cells
from reportgen.readers.metrics import read_metrics
from reportgen.readers.normalise.annotate import annotate_records
from reportgen.readers.normalise.costs import with_effort_as_value
from reportgen.readers.normalise.one_study import as_one_study
from reportgen.readers.normalise.published import published_rows, selected_rows
from reportgen.readers.normalise.records import normalise
from reportgen.readers.normalise.selection import Selection
from reportgen.readers.normalise.spellings import check_spellings
from reportgen.readers.phrases import quoted_list
from reportgen.readers.questions import read_or_ask
from reportgen.readers.registry import Reading, opened_inputs
from reportgen.readers.tables import read_frame
from reportgen.settings import Settings


def load_records(inputs: Sequence[str] | pd.DataFrame, settings: Settings) -> Records:
    """The runs of the inputs, or an error with all that is open about them."""
    return read_or_ask(partial(_records, inputs, {}), settings)


def _records(inputs: Sequence[str] | pd.DataFrame, parsed: dict[Hashable, Any], settings: Settings) -> Records:
    request = Request(settings, parsed=parsed)
    # This comes first, since --where may name a published algorithm.
    selected_rows(published_rows(settings) or (), request)
    is_frame = isinstance(inputs, pd.DataFrame)
    with nullcontext(partial(_frame_reading, inputs)) if is_frame else opened_inputs(inputs, request) as read:
        records = read_metrics(partial(_one_metric, read), request)
    _check_all_matched(records, request)
    records = annotate_records(as_one_study(records), settings)
    check_spellings(records)
    return records


def _one_metric(read: Callable[[Request], Reading], request: Request) -> Records:
    reading = read(request)
    if request.entry is None and not request.other_metrics and len(set(map(str.casefold, request.metrics))) > 1:
        request.chosen_metric(request.metrics, "")  # Each file may hold one metric, and not the same.
    selection = Selection(request.settings.where, reading.request)
    logs = sorted(filter(len, map(selection.of_log, filter(len, reading.logs))), key=lambda log: log.source.split("/"))
    selection.check_all_matched()
    if not logs:
        raise ReportgenError("The inputs hold no runs.", "Check the paths, and any --where or --exclude.")
    if request.other_metrics:
        logs = list(map(with_effort_as_value, logs))
    records = normalise(logs, reading.request)
    return replace(records, notes=records.notes + reading.notes, inputs=reading.inputs)


def selected_records(records: Records, conditions: Sequence[str]) -> Records:
    """The runs of a stored report that meet these conditions, and those of its baseline."""
    if not conditions:
        return records
    selection = Selection(conditions, Request(records.settings))
    records = records.with_each(selection.of_records)
    selection.check_all_matched()
    if not len(records.runs):
        raise ReportgenError("--where leaves no runs.", "Widen it.")
    records = replace(records, further=tuple(each for each in records.further if len(each.runs)))
    return records.with_each(selection.of_baseline)


def selected_baseline(records: Records) -> Records:
    """`records` with its baseline narrowed by the `--where` that chose its own runs."""
    return records.with_each(Selection(records.settings.where, Request(records.settings)).of_baseline)


def _frame_reading(frame: pd.DataFrame, request: Request) -> Reading:
    if request.settings.exclude:
        raise ReportgenError("--exclude is about files, and this is a DataFrame.", "Drop --exclude.")
    logs = read_frame(frame, for_cells(request))
    digest = sha256(b"".join(pd.util.hash_pandas_object(log.rows, index=False).to_numpy().tobytes() for log in logs))
    return Reading(
        logs=logs,
        inputs=(Input(name="DataFrame", format=logs[0].format, files=1, sha256=digest.hexdigest()),),
        notes=(),
        request=request,
    )


def _check_all_matched(records: Records, request: Request) -> None:
    """An option that changed nothing must not seem to have worked."""
    settings = request.settings
    for name in sorted(set(settings.deterministic) - set(records.algorithms)):
        remedy = closest_names(name, records.algorithms)
        raise ReportgenError(f"--deterministic: no algorithm is called '{name}'.", remedy)
    for glob in settings.ignore:
        if ("ignore", glob) not in request.matched:
            remedy = closest_names(glob, [column.name for column in records.columns])
            raise ReportgenError(f"--ignore: no column matches '{glob}'.", remedy)
    if settings.ok and not any(option == "ok" for option, _ in request.matched):
        remedy = "Check the spelling, and name the column of outcomes with --status."
        raise ReportgenError(f"--ok: no run ended with {quoted_list(settings.ok)}.", remedy)
