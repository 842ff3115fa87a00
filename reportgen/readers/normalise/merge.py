"""Many logs as one sorted set of columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.model.records import COST, natural_order
from reportgen.readers.base import KEYS, Log
from reportgen.readers.normalise.labels import Label, joined_label

CELL = ["problem", "algorithm"]
_RECORDS_TO_A_RESUMPTION = 5


class Variation(IntEnum):
    """The coarsest thing that a label's value depends on."""

    NOTHING = 0
    PROBLEM = 1
    ALGORITHM = 2
    ALGORITHM_AND_PROBLEM = 3
    RUN = 4
    RECORD = 5


@dataclass(frozen=True, kw_only=True)
class Merged:
    """`runs` has the names, `log` (an index), and `records` (a count); records are sorted by run, then effort."""

    runs: pd.DataFrame
    columns: dict[str, np.ndarray]
    labels: tuple[Label, ...] = ()
    units: Label | None = None

    @property
    def ends(self) -> np.ndarray:
        return np.cumsum(self.runs["records"].to_numpy())

    @property
    def starts(self) -> np.ndarray:
        return self.ends - self.runs["records"].to_numpy()

    @property
    def size(self) -> int:
        return int(self.runs["records"].sum())

    def column_or_nan(self, name: str) -> np.ndarray:
        return self.columns[name] if name in self.columns else np.full(self.size, np.nan)

    def each_record(self, of_runs: np.ndarray) -> np.ndarray:
        """Each run's entry, repeated for each of its records."""
        return np.repeat(of_runs, self.runs["records"].to_numpy())

    def levels(self, label: Label) -> pd.DataFrame:
        """The runs that have this label, with the code of their first record as `level`."""
        codes = label.codes[self.starts]
        return self.runs.assign(level=codes)[codes >= 0]

    def variation(self, label: Label) -> Variation:
        if len(label.values) < 2:
            return Variation.NOTHING
        if (self.each_record(label.codes[self.starts]) != label.codes).any():
            return Variation.RECORD
        keys = {
            Variation.PROBLEM: ["problem"],
            Variation.ALGORITHM: ["algorithm"],
            Variation.ALGORITHM_AND_PROBLEM: CELL,
        }
        levels = self.levels(label)
        return next((variation for variation in keys if follows_from(levels, keys[variation])), Variation.RUN)

    def with_records(self, kept: np.ndarray) -> "Merged":
        """Only the records that `kept` flags, which leaves one or more to each run; or all, in the order it lists."""
        sizes = np.add.reduceat(kept, self.starts, dtype=int) if kept.dtype == bool else self.runs["records"]
        return Merged(
            runs=self.runs.assign(records=sizes),
            columns={name: column[kept] for name, column in self.columns.items()},
            labels=tuple(label.of_records(kept) for label in self.labels),
            units=self.units and self.units.of_records(kept),
        )


def follows_from(levels: pd.DataFrame, keys: list[str]) -> bool:
    """Whether runs that agree in these columns agree in their level."""
    return bool((levels.groupby(keys, sort=False)["level"].transform("first") == levels["level"]).all())


def common_name(logs: Sequence[Log], role: str) -> str:
    """What all logs call their value or effort. Different quantities are never pooled."""
    names: dict[str, tuple[str, str]] = {}
    for log in sorted(logs, key=lambda log: getattr(log, role)):
        name = (getattr(log, role) or role) if role in log.columns else ""
        names.setdefault(name.casefold(), (name, log.source))
    if len(names) > 1:
        (one, here), (other, there) = list(names.values())[-2:]
        first = f"'{one}'" if one else "missing"
        raise ReportgenError(
            f"The {role} is {first} in {here} but '{other}' in {there}.",
            f"Choose one column for all with --{role}, or skip files with --exclude. "
            "If the two are one quantity, give them one name.",
            suggestions=[
                {role: log.roles[role]} for log in logs if log.source in (here, there) and log.roles.get(role)
            ],
        )
    return next(iter(names.values()))[0]


def merge(logs: Sequence[Log]) -> Merged:
    _check_all_or_none_say_solved(logs)
    runs, run_of_stretch, stretch_sizes = _runs_of_stretches(logs)
    order = _row_order(run_of_stretch, stretch_sizes)
    columns = _joined_columns(logs, order)
    headings = dict.fromkeys(name for log in logs for name in log.labels)
    labels = [joined_label(name, [log.labels.get(name) for log in logs], logs).of_records(order) for name in headings]
    units = None
    if any(log.units is not None for log in logs):
        units = joined_label("", [log.units for log in logs], logs).of_records(order)
    return _in_order_of_effort(Merged(runs=runs, columns=columns, labels=tuple(labels), units=units))


def _check_all_or_none_say_solved(logs: Sequence[Log]) -> None:
    with_column = [log for log in logs if "solved" in log.columns]
    without_column = [log for log in logs if "solved" not in log.columns]
    if with_column and without_column:
        raise ReportgenError(
            f"It does not say which runs were solved, while {with_column[0].source} does.",
            "Add that column, or skip the file with --exclude.",
            without_column[0].source,
        )


def _runs_of_stretches(logs: Sequence[Log]) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The sorted runs; and for each stretch of rows of one run, the index of its run and its number of rows.

    Names are looked at once for each stretch, not once for each row.
    """
    stretches = [log.stretches for log in logs]
    names = {key: np.concatenate([own[key] for own in stretches]) for key in KEYS}
    sizes = np.concatenate([own["records"] for own in stretches])
    log_of_stretch = np.repeat(np.arange(len(logs)), [len(own["records"]) for own in stretches])

    sort_keys = {key: _natural_ranks(names[key]) for key in KEYS} | {"log": log_of_stretch}
    run_of_stretch = pd.DataFrame(sort_keys).groupby([*KEYS, "log"]).ngroup().to_numpy()
    _, first_stretches = np.unique(run_of_stretch, return_index=True)

    runs = pd.DataFrame({key: names[key][first_stretches] for key in KEYS} | {"log": log_of_stretch[first_stretches]})
    runs["records"] = np.bincount(run_of_stretch, weights=sizes).astype(int)
    return runs, run_of_stretch, sizes


def _natural_ranks(names: np.ndarray) -> np.ndarray:
    codes, distinct = pd.factorize(names)
    return pd.Index(natural_order(distinct)).get_indexer(distinct)[codes]


def _row_order(run_of_stretch: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The indices that sort the rows of all logs by run. The rows of one run keep their order."""
    stretch_order = np.argsort(run_of_stretch, kind="stable")
    sorted_sizes = sizes[stretch_order]
    old_starts = (np.cumsum(sizes) - sizes)[stretch_order]
    new_starts = np.cumsum(sorted_sizes) - sorted_sizes
    # Each row moves as far as the start of its stretch does.
    dtype = np.int32 if sizes.sum() < 2**31 else np.int64
    order = np.repeat((old_starts - new_starts).astype(dtype), sorted_sizes)
    order += np.arange(len(order), dtype=dtype)
    return order


def _joined_columns(logs: Sequence[Log], order: np.ndarray) -> dict[str, np.ndarray]:
    """The columns of numbers that every log has, and the costs and outcomes that any has."""
    columns = {}
    for name in ("effort", "value", "solved", "best_at"):
        if all(name in log.columns for log in logs):
            columns[name] = _joined([log.columns[name] for log in logs], float)[order]
    for name in sorted({name for log in logs for name in log.costs}):
        amounts = [log.costs[name] if name in log.costs else np.full(len(log), np.nan) for log in logs]
        columns[COST + name] = _joined(amounts, float)[order]
    if any("outcome" in log.columns for log in logs):
        outcomes = [log.columns.get("outcome", np.zeros(len(log), np.int8)) for log in logs]
        columns["outcome"] = _joined(outcomes, np.int8)[order]
    return columns


def _joined(parts: Sequence[np.ndarray], dtype: type) -> np.ndarray:
    """One part alone is not copied."""
    return np.asarray(parts[0] if len(parts) == 1 else np.concatenate(parts), dtype)


def _in_order_of_effort(study: Merged) -> Merged:
    if "effort" not in study.columns:
        return study
    back = study.columns["effort"][1:] < study.columns["effort"][:-1]
    back[study.starts[1:] - 1] = False
    if not back.any():
        return study
    study = study.with_records(~_superseded_rows(study, np.flatnonzero(back) + 1))
    return study.with_records(np.lexsort([study.columns["effort"], study.each_record(np.arange(len(study.runs)))]))


def _superseded_rows(study: Merged, falls: np.ndarray) -> np.ndarray:
    """A job that resumes from a checkpoint logs some efforts again, and then the later records stand.

    `falls` indexes the records whose effort is below the one before. Where those are many, the rows are just unsorted.
    """
    effort, superseded = study.columns["effort"], np.zeros(study.size, bool)
    starts, ends = study.starts, study.ends
    runs = np.searchsorted(ends, falls, "right")
    is_rare = _RECORDS_TO_A_RESUMPTION * np.bincount(runs)[runs] <= (ends - starts)[runs]
    for fall, start, end in zip(falls[is_rare], starts[runs[is_rare]], ends[runs[is_rare]], strict=True):
        before, after = effort[start:fall], effort[fall:end]
        if effort[fall] in before and effort[fall] > before.min():
            superseded[start:fall] |= (before >= effort[fall]) & (before <= np.nanmax(after))
    return superseded
