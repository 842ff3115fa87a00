"""The readings of several metrics as views of the same runs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.model.records import COST, Column, Records, Status, natural_order
from reportgen.readers.base import KEYS
from reportgen.readers.normalise.known import BEST_KNOWN, OPTIMUM, known_of_one_metric, without_placeholders
from reportgen.readers.normalise.merge import CELL
from reportgen.readers.vocabulary.quantities import names_cost

_WITHOUT_RESULT = {
    "records": 1,
    "solved": np.nan,
    "solved_at": np.inf,
    "best_at": np.nan,
    "sampled": False,
    "copy_of": "",
    "status": Status.NO_RESULT.value,
    "cause": "",
    "ended_well": False,
}


def as_one_study(records: Records) -> Records:
    # Only the metric that the known values are about can show whether they are placeholders.
    records = known_of_one_metric(records).with_each(without_placeholders)
    if not records.further:
        return records
    metrics = [_with_absent_runs(each, records.metrics) for each in records.metrics]
    main, further = metrics[0], [_as_further_metric(each, metrics[0]) for each in metrics[1:]]
    columns = [column for each in metrics for column in each.columns]
    compared = {column.name: column for role in ("effort", "value") for column in columns if column.role == role}
    known = {column.name: column for column in columns if column.role in (BEST_KNOWN, OPTIMUM)}
    values = [COST + column.name for column in compared.values()]
    return replace(
        main,
        runs=main.runs.drop(columns=values, errors="ignore"),
        columns=_listing(main.columns, compared | known),
        further=tuple(further),
    )


def _listing(columns: Sequence[Column], compared: dict[str, Column]) -> tuple[Column, ...]:
    """The main metric's listing, in which the other metrics' columns are no longer unused."""
    roles = {column.name: column for column in columns}
    for name, column in compared.items():
        if name not in roles or roles[name].role not in ("value", "status", "violation", "solved"):
            roles[name] = column
    return tuple(sorted(roles.values(), key=lambda column: column.role.startswith("not")))


def _as_further_metric(records: Records, main: Records) -> Records:
    """A run repeats another only if the main metric says so too: many runs take the same memory."""
    runs = records.runs.drop(columns=[COST + name for name in records.costs])
    copy_in_main = runs[KEYS].merge(main.runs[[*KEYS, "copy_of"]], how="left")["copy_of"]
    runs["copy_of"] = runs["copy_of"].mask((copy_in_main == "").to_numpy(), "")
    has_copies = (runs["copy_of"] != "").any()
    notes = [note for note in records.notes if note.kind != "copies" or has_copies]
    return _without_idle_effort(replace(records, runs=runs, notes=tuple(notes), columns=(), inputs=()))


def _without_idle_effort(records: Records) -> Records:
    """More effort buys no saving of time or memory, so a win on a cost needs no caution about it."""
    if records.design.has_effort_axis or not names_cost(records.metric.name):
        return records
    return replace(
        records,
        design=replace(records.design, effort_name=""),
        effort=np.full(len(records.effort), np.nan),
        notes=tuple(note for note in records.notes if note.kind != "effort"),
    )


def _with_absent_runs(records: Records, metrics: Sequence[Records]) -> Records:
    """A run that logged only other metrics has no result on this one, and must not vanish from it."""
    absent = pd.concat([_absent_runs(records.runs, other.runs) for other in metrics]).drop_duplicates()
    if absent.empty:
        return records
    feasible_at = np.inf if records.runs["feasible_at"].notna().any() else np.nan
    runs = pd.concat([records.runs, absent.assign(**_WITHOUT_RESULT, feasible_at=feasible_at)], ignore_index=True)
    order = np.lexsort([pd.Index(natural_order(runs[key])).get_indexer(runs[key]) for key in reversed(KEYS)])
    record_order = np.argsort(np.repeat(np.argsort(order), runs["records"]), kind="stable")
    efforts = np.full(len(absent), 0.0 if records.design.has_effort_axis else np.nan)
    return replace(
        records,
        runs=runs.iloc[order].reset_index(drop=True),
        effort=np.append(records.effort, efforts)[record_order],
        value=np.append(records.value, np.full(len(absent), np.nan))[record_order],
    )


def _absent_runs(own: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    """The runs of `others` that `own` lacks, where both have runs of that algorithm and problem under the same ids."""
    is_shared = pd.MultiIndex.from_frame(others[KEYS]).isin(pd.MultiIndex.from_frame(own[KEYS]))
    shares_ids = others.assign(is_shared=is_shared).groupby(CELL)["is_shared"].transform("any")
    return others.loc[shares_ids & ~is_shared & (others["copy_of"] == ""), KEYS]
