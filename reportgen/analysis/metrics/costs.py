"""The time and memory of runs: described beside the value, or compared as metrics of their own."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.analysis.runs import found_unfinished
from reportgen.model.records import Cause, Note, Records, Status

COST_COLUMNS = ["problem", "algorithm", "runs", "min", "median", "max", "metric"]
_RUN = ["problem", "algorithm", "run"]


def costs_table(records: Records, runs: pd.DataFrame, effort_is_cost: bool) -> pd.DataFrame:
    """Each described cost on each problem, over the runs that ended well. `runs` is the table of that name."""
    costs = records.costs
    if effort_is_cost and not records.design.has_effort_axis:
        costs = {records.design.effort_name: runs["effort"], **costs}
    compared = {each.label.casefold() for each in records.metrics}
    is_counted = (runs["status"] == Status.OK) & (runs["copy_of"] == "")
    tables = []
    for name, amounts in costs.items():
        if name.casefold() not in compared:
            own = runs.assign(amount=amounts)[is_counted & np.isfinite(amounts)]
            cells = own.groupby(["problem", "algorithm"], sort=False)["amount"]
            tables.append(
                cells.agg(runs="size", min="min", median="median", max="max").reset_index().assign(metric=name)
            )
    tables = [table for table in tables if len(table)]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COST_COLUMNS)


def with_costs_of_whole_runs(records: Records, names_cost: Callable[[str], bool]) -> Records:
    """A run that broke down or was cut short used little, so what it would have used is not known."""
    costs = [each for each in records.metrics if names_cost(each.metric.name) and not each.design.has_effort_axis]
    if not records.further or not costs:
        return records
    lost = pd.MultiIndex.from_frame(pd.concat([_lost_runs(each) for each in records.metrics]))

    def without_lost_runs(cost: Records) -> Records:
        runs, status = cost.runs, cost.runs["status"]
        is_lost = pd.MultiIndex.from_frame(runs[_RUN]).isin(lost) & (status != Status.NO_RESULT).to_numpy()
        # A run that timed out has shown that it needs more time than any other.
        is_lost &= (runs["cause"] != Cause.TIMEOUT).to_numpy()
        if cost not in costs or not is_lost.any():
            return cost
        text = f"A run that failed or did not finish has no result for {cost.label}, since stopping early saves it."
        return replace(
            cost,
            runs=runs.assign(
                status=status.mask(is_lost, Status.NO_RESULT.value), cause=runs["cause"].mask(is_lost, "")
            ),
            value=np.where(is_lost, np.nan, cost.value),
            notes=(*cost.notes, Note("costs", text)),
        )

    return records.with_each(without_lost_runs)


def _lost_runs(records: Records) -> pd.DataFrame:
    runs = records.runs
    is_lost = runs["status"] != Status.OK
    if not records.further:  # A gap in a further metric says nothing of how the run ended.
        is_lost &= runs["status"] != Status.NO_RESULT
    return runs.loc[is_lost | found_unfinished(records, records.settings), _RUN]
