"""Rows that repeat one another, and rows that only an unused column tells apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.phrases import first_values, quoted_list, shell_option
from reportgen.readers.tables.cells import Names, is_word
from reportgen.readers.tables.long.runs import group_numbers
from reportgen.readers.tables.numbers import columns_of
from reportgen.readers.tables.roles import Roles, holds_timestamps
from reportgen.readers.tables.table import Table
from reportgen.readers.unused import unused_column_advice

_MIX = np.uint64(0x9E3779B97F4A7C15)


def period(labels: Sequence[np.ndarray], values: np.ndarray) -> int:
    """The number of rows after which a table only repeats itself, as files joined twice do.

    Fewer than five different values could repeat by chance, and are left alone.
    """
    rows = len(values)
    for copies in range(min(rows, 10), 1, -1):
        size = rows // copies
        if rows % copies == 0 and np.array_equal(values[:1], values[size : size + 1], equal_nan=True):
            same = all(np.array_equal(each[size:], each[:-size], equal_nan=True) for each in [*labels, values])
            if same and len(np.unique(values[:size])) >= 5:
                return size
    return rows


def repetition(times: int) -> Note:
    return Note("repeated_rows", f"A table holds the same rows {times} times over; they count once.")


def _suspects(keys: Sequence[np.ndarray]) -> np.ndarray:
    """The rows that may share their keys. Sorting one hash costs far less than sorting by every key."""

    def hashes() -> np.ndarray:
        mixed = np.zeros(len(keys[0]), np.uint64)
        for column in keys:
            np.bitwise_xor(mixed, column.view(f"u{column.itemsize}"), out=mixed)
            mixed *= _MIX
        return mixed

    if (keys[-1][1:] > keys[-1][:-1]).all():  # As in the file of one run.
        return np.empty(0, int)
    ordered = hashes()
    ordered.sort()
    twice = ordered[1:][ordered[1:] == ordered[:-1]]
    del ordered
    return np.flatnonzero(pd.Series(hashes(), copy=False).isin(twice)) if len(twice) else np.empty(0, int)


def check_elapsed_time(table: Table) -> None:
    """Refuse records that only the time of day would put in order."""
    for place in range(len(table.header)):
        if holds_timestamps(table, place):
            raise times_of_day(table, place)


def times_of_day(table: Table, place: int) -> ReportgenError:
    return table.error(
        f"Column '{table.header[place]}' holds dates, times of day or times since 1970, and the effort must be the "
        "elapsed time of a run.",
        "Subtract the start of each run, or name another column with --effort.",
        candidates=table.first_values([place]),
    )


def _fewest_telling(columns: Mapping[int, Names], rows: np.ndarray, shared: np.ndarray) -> dict[int, Names]:
    """As many columns as it takes to tell `rows` apart. Those of few values come first, and fractions last."""

    def likeness_to_measurement(place: int) -> tuple[bool, int]:
        names = columns[place].names
        return any("." in name and not is_word(name) for name in names[:20]), len(names)

    needed: dict[int, Names] = {}
    for place in sorted(columns, key=likeness_to_measurement):
        finer = pd.factorize(shared * len(columns[place].names) + columns[place].codes[rows])[0]
        if finer.max() > shared.max():
            needed[place], shared = columns[place], finer
    return needed


@dataclass(frozen=True, kw_only=True)
class Keyed:
    """A table's records by run. `kept` marks the table's rows that they came from."""

    table: Table
    kept: np.ndarray
    names: Sequence[Names]
    effort: np.ndarray | None
    roles: Roles

    def _error(self, problem: str, remedy: str, row: int, **details: Any) -> ReportgenError:
        algorithm, _, run = (names.at(row) for names in self.names)
        line = self.table.line(int(np.flatnonzero(self.kept)[row]))
        return self.table.error(f"Run '{run}' of '{algorithm}' {problem}", remedy, line, **details)

    def _told_apart(self, columns: Mapping[int, Names], row: int) -> ReportgenError:
        candidates = {self.table.header[place]: first_values(names.names) for place, names in columns.items()}
        advice = unused_column_advice(candidates, self.roles.headings(self.table), can_pool=False)
        if self.effort is None:
            advice["remedy"] += " A column of effort is named with --effort."
        columns_tell = "columns {} tell" if len(columns) > 1 else "column {} tells"
        return self._error(
            f"has rows that only the unused {columns_tell.format(quoted_list(candidates))} apart.", row=row, **advice
        )

    def _spare(self) -> dict[int, Names]:
        return {place: names[self.kept] for place, names in columns_of(self.table, self.roles.spare).names.items()}

    def repeats(self, results: Sequence[np.ndarray], timed: bool) -> np.ndarray:
        """The rows that only repeat an earlier one. Different results under one key are refused, except
        where a trace logs several values at one effort as it goes."""
        keys = [names.codes for names in self.names] + ([] if self.effort is None else [self.effort])
        if not len(rows := _suspects(keys)):
            return rows
        frame = pd.DataFrame({place: column[rows] for place, column in enumerate([*keys, *results])})
        again = frame.duplicated().to_numpy()
        frame, distinct = frame[~again].iloc[:, : len(keys)], rows[~again]
        if (clash := frame.duplicated(keep=False).to_numpy()).any():
            self._check_clashes(distinct[clash], frame[clash].groupby(list(frame)).ngroup().to_numpy(), timed)
        return rows[again]

    def _check_clashes(self, rows: np.ndarray, shared: np.ndarray, timed: bool) -> None:
        if self.effort is None:
            check_elapsed_time(self.table)
        second = int(rows[pd.Series(shared).duplicated().to_numpy().argmax()])
        runs = group_numbers(self.names)
        mostly = 2 * len(rows) > np.isin(runs, runs[rows]).sum()
        restarts = self.effort is not None and bool(np.isin(runs[self._falls(runs)], runs[rows]).any())
        single = self.effort is None or not np.ptp(self.effort[runs == runs[second]])
        telling = {}
        for place, column in self._spare().items():
            codes = column.codes[rows]
            if len(np.unique(shared * len(column.names) + codes)) > shared.max() + 1:
                # A setting stays for many records of a run, where a measurement changes with each.
                label = single or 2 * len(np.unique(runs * len(column.names) + column.codes)) <= len(runs)
                wordy = label and any(map(is_word, column.names[:5]))
                if self.effort is None or (label and (mostly or restarts)) or (wordy and not timed):
                    telling[place] = column
        if telling:
            raise self._told_apart(_fewest_telling(telling, rows, shared), second)
        if self.effort is None:
            remedy = "Give each run its own id; or, if the rows follow one run, add --rows efforts."
            raise self._error(
                "has several values, and no column of effort tells them apart.",
                remedy,
                second,
                suggestions=[{"rows": "efforts"}],
            )
        if not timed and ((mostly and restarts) or self._starts_over(runs, rows)):
            remedy, ids = (
                "Give each run its own id, or keep the experiments in separate files.",
                self.roles.headings(self.table).get("run", []),
            )
            if ids:
                remedy += f" With {shell_option('ignore', ids[0])} --rows efforts, each new start is a run."
            suggestions = [{"ignore": tuple(ids), "rows": "efforts"}] if ids else []
            raise self._error("starts again with other values.", remedy, second, suggestions=suggestions)

    def _starts_over(self, runs: np.ndarray, clashing: np.ndarray) -> bool:
        """Whether a run whose rows are in order goes back to its very start, and not to a checkpoint."""
        assert self.effort is not None
        falls, first = self._falls(runs), pd.Series(self.effort).groupby(runs).transform("min").to_numpy()
        is_rare = 5 * np.bincount(runs[falls])[runs[falls]] <= np.bincount(runs)[runs[falls]]
        return bool((is_rare & (self.effort[falls] == first[falls]) & np.isin(runs[falls], runs[clashing])).any())

    def _falls(self, runs: np.ndarray) -> np.ndarray:
        """The rows whose effort is below that of their run's row before."""
        assert self.effort is not None
        order = np.argsort(runs, kind="stable")
        return order[1:][(np.diff(runs[order]) == 0) & (np.diff(self.effort[order]) < 0)]

    def check_whole_runs(self) -> None:
        """Refuse runs that are several runs under one id, even where no two of their efforts are equal."""
        if self.effort is None or not self.roles.spare:
            return
        runs = group_numbers(self.names)
        rows = np.flatnonzero(runs < 200)
        rows = rows[np.argsort(runs[rows], kind="stable")]
        within = np.diff(runs[rows]) == 0
        falls = within & (np.diff(self.effort[rows]) < 0)
        short = len(rows) <= 5 * (runs[rows[-1]] + 1)
        if not within.any() or not (falls.any() or short):
            return
        by_effort = rows[np.lexsort([self.effort[rows], runs[rows]])]
        for place, column in self._spare().items():
            codes = column.codes[rows]
            changes = within & (codes[1:] != codes[:-1])
            pieces = len(np.unique(runs[rows] * len(column.names) + codes))
            blocks = changes.any() and pieces == changes.sum() + (~within).sum() + 1 and not (falls & ~changes).any()
            if not blocks or 2 * len(np.unique(codes)) > pieces or not (falls.any() or pieces == len(rows)):
                continue
            # A counter or a schedule moves with effort, and is no setting.
            steps = np.diff(pd.to_numeric(np.array(column.names, object), errors="coerce")[column.codes[by_effort]])
            steps = steps[within & (np.diff(self.effort[by_effort]) > 0)]
            if not ((steps >= 0).all() or (steps <= 0).all()):
                raise self._told_apart({place: column}, int(rows[changes.argmax() + 1]))
