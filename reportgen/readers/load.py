"""Inputs to `Records`."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256

import pandas as pd

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.records import Input, Records
from reportgen.readers.normalise.annotate import annotated
from reportgen.readers.normalise.records import normalised
from reportgen.readers.normalise.spellings import check_spellings
from reportgen.readers.registry import Reading, read_inputs
from reportgen.readers.tables import read_frame
from reportgen.settings import Settings


def reading(inputs: Sequence[str] | pd.DataFrame, settings: Settings) -> Reading:
    if not isinstance(inputs, pd.DataFrame):
        return read_inputs(inputs, settings)
    logs = read_frame(inputs, settings)
    digest = sha256(b"".join(pd.util.hash_pandas_object(log.rows, index=False).to_numpy().tobytes() for log in logs))
    return Reading(logs, (Input("DataFrame", logs[0].format, 1, digest.hexdigest()),), ())


def records_of(read: Reading, settings: Settings) -> Records:
    logs = sorted((log for log in read.logs if len(log)), key=lambda log: log.source)
    if not logs:
        raise ReportgenError("The inputs hold no runs.", "Check the paths, and any --where or --exclude.")
    records = normalised(logs, settings)
    for name in set(settings.deterministic) - set(records.algorithms):
        raise ReportgenError(
            f"--deterministic: no algorithm is called '{name}'.", closest_names(name, records.algorithms)
        )
    records = annotated(replace(records, notes=records.notes + read.notes, inputs=read.inputs), settings)
    check_spellings(records)
    return records
