"""The data of a report in an older format, brought to the present one. The folder itself is never changed."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.model.design import Design, metric_label
from reportgen.model.records import Cause, Status


@dataclass(frozen=True, kw_only=True)
class StoredData:
    """The files of `data/` or `data/baseline/`. Of the records, only the efforts and values are read."""

    study: dict[str, Any]
    runs: pd.DataFrame
    records: pd.DataFrame
    history: pd.DataFrame | None

    @property
    def descriptions(self) -> list[dict[str, Any]]:
        """That of each metric, the main one first."""
        return [self.study, *self.study["further"]]


def migrate(data: StoredData, version: int) -> StoredData:
    return _from_version_1(data) if version == 1 else data


def _from_version_1(data: StoredData) -> StoredData:
    """Version 1 has one metric, which its tables do not name."""
    design = Design.from_json(data.study["metric"])
    runs = data.runs if "status" in data.runs else _with_statuses(data, design)
    label = metric_label(design, on_further_axis=False)
    return StoredData(
        study={"columns": []}
        | data.study
        | {"on_further_axis": False, "run_columns": list(runs), "further": [], "colour_order": []},
        runs=runs.assign(metric=label),
        records=data.records,
        history=None if data.history is None else data.history.assign(effort=np.nan, metric=label),
    )


def _with_statuses(data: StoredData, design: Design) -> pd.DataFrame:
    """Reports of reportgen 0.1.0 hold no statuses: the only failure that they know is a value that has diverged."""
    last_values = data.records["value"].to_numpy()[data.runs["records"].cumsum() - 1]
    diverged = ~np.isfinite(last_values) & design.has_values
    return data.runs.assign(
        status=np.where(diverged, Status.FAILED, Status.OK),
        cause=np.where(diverged, Cause.DIVERGED, Cause.NONE),
        feasible_at=np.nan,
    )
