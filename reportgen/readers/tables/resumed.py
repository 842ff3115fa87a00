"""Jobs that were resumed, and wrote on in the same table or began another. Their later records stand."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from reportgen.readers.base import KEYS, Log
from reportgen.readers.tables.numbers import columns_of
from reportgen.readers.tables.table import Batch, Table
from reportgen.readers.trackers.table.attempts import steps_go_on
from reportgen.readers.trackers.table.records import RESUMED

_RAY_TUNE = ("trial_id", "training_iteration", "iterations_since_restore")


def without_superseded_rows(table: Table) -> Table:
    """When Ray Tune restores or retries a trial, it appends the iterations that the trial does again."""
    if not set(table.header).issuperset(_RAY_TUNE):
        return table
    places = [table.header.index(name) for name in _RAY_TUNE[:2]]
    trials, iterations = map(columns_of(table, places).names.__getitem__, places)
    if len(trials.names) != 1 or not all(map(str.isdecimal, iterations.names)):
        return table
    numbers = np.array(iterations.names, float)[iterations.codes]
    stands = np.append(numbers[:-1] < np.minimum.accumulate(numbers[::-1])[::-1][1:], True)
    if stands.all():
        return table

    def batches() -> Iterator[Batch]:
        start = 0
        for batch in table.batches():
            yield batch.kept(stands[start : start + len(batch)])
            start += len(batch)

    return replace(table, batches=batches, notes=(*table.notes, RESUMED)).with_fresh_start()


def with_resumptions_joined(logs: Sequence[Log], given_names: Sequence[str]) -> list[Log]:
    """Logs of one run are joined if each begins where another had got to. `given_names` has each one's NAME."""
    runs = defaultdict(list)
    for place, (log, given) in enumerate(zip(logs, given_names, strict=True)):
        is_one_trace = log.named_runs and "effort" in log.columns and len(log.stretches["run"]) == 1
        runs[(given, *(log.names(role)[0] for role in KEYS)) if is_one_trace else (place,)].append(log)
    return [log for parts in runs.values() for log in (_one_if_resumed(parts) if len(parts) > 1 else parts)]


def _one_if_resumed(parts: Sequence[Log]) -> Sequence[Log]:
    ordered = sorted(parts, key=lambda log: log.columns["effort"].min())
    steps = [np.sort(log.columns["effort"]) for log in ordered]
    is_alike = len({(frozenset(log.columns), log.value, log.effort, log.units is None) for log in parts}) == 1
    return [reduce(_joined_log, ordered)] if is_alike and all(map(steps_go_on, steps, steps[1:])) else parts


def _joined_log(earlier: Log, later: Log) -> Log:
    earlier = earlier.with_rows(earlier.columns["effort"] < later.columns["effort"].min())

    def joined_columns(one: Mapping[str, Any], other: Mapping[str, Any]) -> dict[str, Any]:
        return {name: _joined_cells(cells, other[name]) for name, cells in one.items() if name in other}

    return replace(
        later,
        columns=joined_columns(earlier.columns, later.columns),
        labels=joined_columns(earlier.labels, later.labels),
        run_parts=joined_columns(earlier.run_parts, later.run_parts),
        costs=joined_columns(earlier.costs, later.costs),
        problem_facts=joined_columns(earlier.problem_facts, later.problem_facts),
        units=None if later.units is None else _joined_cells(earlier.units, later.units),
        other_columns=(*earlier.other_columns, *later.other_columns),
        notes=(*earlier.notes, *later.notes, RESUMED),
    )


def _joined_cells(one: Any, other: Any) -> Any:
    return union_categoricals([one, other]) if isinstance(one, pd.Categorical) else np.append(one, other)
