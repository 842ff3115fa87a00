"""Another version's report: its runs, summaries and raw tests are computed again at the efforts that it stored."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.analysis.options import each_metric
from reportgen.model.records import Records, Status
from reportgen.settings import Settings
from reportgen.store.records import holds_statuses
from reportgen.tasks import Progress, Tasks
from reportgen.text.lists import count_of, prose_list, word_for
from reportgen.verify.cells import (
    MOST_NAMED,
    NOISE,
    differ_beyond_noise,
    keys_of_row,
    name_cells,
    place_of_row,
    read_cells,
)
from reportgen.verify.earlier import without_failures
from reportgen.verify.findings import DOCUMENTS_WITH_FINDINGS, compare_findings
from reportgen.verify.recompute import DIFFERENCES, Expected, expected_tables
from reportgen.verify.verification import Verification
from reportgen.writers.data import csv_bytes

_KEYS = {
    "runs": ("algorithm", "problem", "run"),
    "summary": ("problem", "algorithm", "effort"),
    "tests": ("problem", "a", "b", "effort"),
}
# The columns that hold efforts of a problem's grid.
_EFFORTS = {"summary": ("effort",), "tests": ("effort",), "pairs": ("effort",), "claims": ("effort_from", "effort_to")}
_SUMS = ("mean", "sd", *DIFFERENCES)


def compare_with_recomputation(
    stored: Mapping[str, bytes], records: Records, options: Settings, progress: Progress, before_0_3: bool
) -> Verification:
    """`before_0_3` says that a version before 0.3.0 built the report."""
    tables, faults = _stored_tables(stored)
    if faults:
        return Verification(differences=tuple(faults))
    if not holds_statuses(stored):
        records = without_failures(records)
        tables["runs"] = pd.DataFrame({"status": Status.OK.value} | dict(tables["runs"].items()))
    metrics = each_metric(records, replace(records.settings, jobs=options.jobs))
    comparisons = []
    with Tasks(metrics[0].settings, progress) as tasks:
        for metric, own in zip(metrics, _rows_of_metrics(tables, metrics), strict=True):
            expected = expected_tables(metric, _stored_efforts(own, metric), metric.settings, tasks, before_0_3)
            about = f" of {metric.label}" if len(metrics) > 1 else ""
            comparisons += [_compare_table(name, own[name], expected[name], about) for name in _KEYS]

    differences = [difference for each in comparisons for difference in each.differences]
    remarks = [remark for each in comparisons for remark in each.remarks]
    remarks.append("The other tables, results.json and the documents were not computed again.")
    differences += _differences_in_results(stored, tables)
    numbers = Verification(
        differences=tuple(differences), remarks=tuple(remarks), unconfirmed=("its verdicts and intervals",)
    )
    return numbers + _compare_documents(stored, records)


def _compare_documents(stored: Mapping[str, bytes], records: Records) -> Verification:
    documents = [name for name in DOCUMENTS_WITH_FINDINGS if name in stored]
    if not documents:
        return Verification()
    findings = compare_findings(stored, documents, records.algorithms, built_in=not records.settings.templates)
    return findings + Verification(
        remarks=("All else in the documents was checked by hash only.",), unconfirmed=("the content of its documents",)
    )


def _stored_tables(stored: Mapping[str, bytes]) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Every table that can be read, and what is wrong with the others or with the keys that we need."""
    tables, faults = {}, []
    for file, content in stored.items():
        if file.startswith("tables/") and file.endswith(".csv"):
            try:
                tables[file.removeprefix("tables/").removesuffix(".csv")] = read_cells(content)
            except ValueError:
                faults.append(f"{file} cannot be read as a table.")
    for name in _KEYS | _EFFORTS:
        if f"tables/{name}.csv" not in stored:
            faults.append(f"tables/{name}.csv belongs to the report, but is not among its files.")
        elif name in tables:
            needed = dict.fromkeys(("problem", *_KEYS.get(name, ()), *_EFFORTS.get(name, ())))
            faults += [f"tables/{name}.csv has no column {column}." for column in needed if column not in tables[name]]
    return tables, faults


def _rows_of_metrics(tables: Mapping[str, pd.DataFrame], metrics: Sequence[Records]) -> list[dict[str, pd.DataFrame]]:
    """Each metric's rows, with their places in the files. The main one gets those that name no further metric."""
    main, *further = _as_cells([each.label for each in metrics])
    rows: list[dict[str, pd.DataFrame]] = [{} for _ in metrics]
    for name in _KEYS | _EFFORTS:
        table = tables[name] if "metric" in tables[name] else tables[name].assign(metric=main)
        masks = [~table["metric"].isin(further), *(table["metric"] == each for each in further)]
        for own, is_own in zip(rows, masks, strict=True):
            own[name] = table[is_own].drop(columns="metric")
    return rows


def _as_cells(names: Sequence[str]) -> list[str]:
    """The names as a stored table spells them."""
    return read_cells(csv_bytes(pd.DataFrame({"name": names, "place": range(len(names))})))["name"].tolist()


def _stored_efforts(tables: Mapping[str, pd.DataFrame], records: Records) -> dict[str, np.ndarray]:
    """For each problem, the rising efforts that any table names."""
    named = pd.concat(
        pd.DataFrame({"problem": tables[name]["problem"], "effort": _efforts_in(tables[name][column])})
        for name, columns in _EFFORTS.items()
        for column in columns
    )
    by_cell = {cell: own.to_numpy() for cell, own in named[named["effort"] >= 0].groupby("problem")["effort"]}
    names = [problem.name for problem in records.problems]
    return {name: np.unique(by_cell.get(cell, ())) for name, cell in zip(names, _as_cells(names), strict=True)}


def _efforts_in(cells: pd.Series) -> np.ndarray:
    """Each cell's number to the last digit, since it is a key. It is NaN for an empty cell, and -1 for no effort."""

    def effort_in(cell: str) -> float:
        try:
            return float(cell) if 0 <= float(cell) < math.inf else -1
        except ValueError:
            return -1 if cell else math.nan

    codes, distinct = pd.factorize(cells)
    return np.array([effort_in(cell) for cell in distinct], float)[codes]


def _compare_table(name: str, old: pd.DataFrame, expected: Expected, about: str) -> Verification:
    file, keys = f"tables/{name}.csv", _KEYS[name]
    new = read_cells(csv_bytes(pd.DataFrame(expected.cells)))
    rows = _matching_rows(old, new, keys)
    is_surplus = (rows < 0) | pd.Series(rows).duplicated().to_numpy()
    surplus, lacking = old.index[is_surplus], np.setdiff1d(np.flatnonzero(expected.required), rows)
    differences = [f"{place_of_row(file, old, row)}: the stored runs give no such row." for row in surplus[:MOST_NAMED]]
    differences += [f"{file} lacks the row of {keys_of_row(new, row)}." for row in lacking[:MOST_NAMED]]
    if unnamed := len(surplus) + len(lacking) - len(differences):
        differences.append(f"{file}: {count_of(unnamed, 'more row')} {word_for(unnamed, 'is', 'are')} out of place.")
    columns = [column for column in new if column not in keys]
    differences += [f"{file} has no column {column}." for column in columns if column not in old]

    compared, shared = ~is_surplus, [column for column in columns if column in old]
    differences += _differing_cells(file, old[compared], new, rows[compared], shared, expected)
    remark = f"{file}: {count_of(int(compared.sum()), 'row')}{about} computed again from the stored records"
    left_out = [column for column in old if column not in new]
    remark += f", except for {prose_list(left_out)}." if left_out else "."
    return Verification(differences=tuple(differences), remarks=(remark,))


def _matching_rows(old: pd.DataFrame, new: pd.DataFrame, keys: Sequence[str]) -> np.ndarray:
    """For each row of `old`, the row of `new` with the same keys, or -1."""
    both = pd.concat([old[list(keys)], new[list(keys)]], ignore_index=True)
    if "effort" in keys:
        both["effort"] = _efforts_in(both["effort"])
    groups = both.groupby(list(keys), dropna=False, sort=False).ngroup().to_numpy()
    row_of_group = np.full(len(both), -1)
    row_of_group[groups[len(old) :]] = np.arange(len(new))
    return row_of_group[groups[: len(old)]]


def _differing_cells(
    file: str, old: pd.DataFrame, new: pd.DataFrame, rows: np.ndarray, columns: Sequence[str], expected: Expected
) -> Iterator[str]:
    """`rows` has the row of `new`, and of `expected`, for each row of `old`."""
    new, cells = new.iloc[rows].set_axis(old.index), []
    for column in columns:
        noise = NOISE * expected.magnitude[rows] if column in _SUMS else 0
        is_stated = (old[column] != "").to_numpy() | expected.filled[column][rows].astype(bool)
        differs = is_stated & differ_beyond_noise(old[column], new[column], noise)
        cells += [(row, column) for row in old.index[differs]]
    return name_cells(file, old, new, cells)


def _differences_in_results(stored: Mapping[str, bytes], tables: Mapping[str, pd.DataFrame]) -> list[str]:
    """results.json repeats some tables, and whichever version wrote it, their numbers must be the same."""
    differences: list[str] = []
    try:
        for name, rows in json.loads(stored.get("results.json", b"{}")).items():
            if name in tables:
                differences += _differences_from_table(name, rows, tables[name])
    except (ValueError, TypeError, AttributeError, KeyError, RecursionError):
        return ["results.json cannot be read as the results of a report."]
    return differences[:MOST_NAMED]


def _differences_from_table(name: str, rows: Sequence[Mapping[str, object]], table: pd.DataFrame) -> Iterator[str]:
    if len(rows) != len(table):
        yield f"results.json: {name} has {len(rows):,} entries, and tables/{name}.csv {count_of(len(table), 'row')}."
        return
    for column in table:
        in_json = pd.Series([_as_cell(row[column]) for row in rows], dtype=str)
        # A table's text may have an apostrophe in front, which keeps a spreadsheet from running it.
        differs = differ_beyond_noise(in_json.str.lstrip("'"), table[column].str.lstrip("'"), 0)
        for row in np.flatnonzero(differs)[:MOST_NAMED]:
            here, there = in_json[row] or "empty", table.at[row, column] or "empty"
            yield f"results.json: {name}[{row}].{column} is {here}, and {there} in tables/{name}.csv."


def _as_cell(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value)
