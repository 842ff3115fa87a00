"""Runs that repeat another run, and so must not count twice."""

from collections.abc import Callable
from hashlib import blake2b

import numpy as np
import pandas as pd

from reportgen.model.records import Metric, Note
from reportgen.settings import Settings

DISTINCT_VALUES = 5
_POOLED = (
    "The same run ids occur in several files, and count as different runs of one problem. If the files hold different "
    "problems, say so with a pattern such as --pattern '{problem}.csv'."
)
_CELL = ["problem", "algorithm"]


def with_copies(
    runs: pd.DataFrame, effort: np.ndarray, value: np.ndarray, metric: Metric, tables: list[int], settings: Settings
) -> tuple[pd.DataFrame, list[Note]]:
    """`runs` with run ids made unique and a `copy_of` column. `tables` indexes the logs that are the user's tables."""
    ends = np.cumsum(runs["records"].to_numpy())
    spans = list(map(slice, (ends - runs["records"].to_numpy()).tolist(), ends.tolist()))
    if metric.kind == "traces":
        digests = [blake2b(effort[span].tobytes() + value[span].tobytes(), digest_size=16).digest() for span in spans]
        trace = pd.factorize(np.array(digests, object))[0]
    else:
        outcome = pd.DataFrame({"value": value, "solved": runs["solved"], "effort": effort})
        trace = outcome.groupby(list(outcome), dropna=False).ngroup().to_numpy()
    table = runs.assign(trace=trace, row=np.arange(len(runs)))
    original = table["row"].to_numpy().copy()

    # A log whose runs all recur, under the same ids, in earlier logs was read twice, however short its traces.
    repeat = table.groupby([*_CELL, "run"], sort=False).cumcount().to_numpy()
    if repeat.any():
        first = table.groupby([*_CELL, "run", "trace"], sort=False)["row"].transform("first").to_numpy()
        fresh = table["log"][(repeat > 0) & (first == original)]
        original = np.where(table["log"].isin(fresh), original, first)
    reread = original != table["row"].to_numpy()

    counted = table[~reread & ~table["algorithm"].isin(settings.deterministic)]
    if metric.kind == "traces":
        _mark_equal_traces(counted, lambda row: len(np.unique(value[spans[row]])), original)
    else:
        _mark_equal_across_problems(counted, value if metric.value else effort, original)
    original = original[original]

    names = runs["run"].to_numpy(object).copy()
    names[repeat > 0] = [f"{name} ({n + 1})" for name, n in zip(names[repeat > 0], repeat[repeat > 0], strict=True)]
    copy = original != table["row"].to_numpy()
    marked = runs.assign(run=names, copy_of=np.where(copy, names[original], ""))
    pooled = (
        table.loc[(repeat > 0) & ~copy & table["log"].isin(tables), _CELL].drop_duplicates().itertuples(index=False)
    )
    return marked, [Note("pooled", _POOLED, *cell) for cell in pooled] + _notes(
        table, reread, "were read twice", ""
    ) + _notes(
        table, copy & ~reread, "repeat another run exactly", " A seed may not have been varied; see --deterministic."
    )


def _mark_equal_traces(table: pd.DataFrame, distinct: Callable[[int], int], original: np.ndarray) -> None:
    """Traces with few `distinct` values can be equal by chance, unless the algorithm is seen to repeat itself.

    That is so where its runs on another problem are all copies of one, and its runs here are all equal too.
    """
    shared = table.assign(runs=table.groupby(_CELL)["row"].transform("size"))
    shared = shared[shared.duplicated([*_CELL, "trace"], keep=False)]
    algorithm, runs, row = (shared[name].to_numpy() for name in ("algorithm", "runs", "row"))
    groups = [
        (row[at], algorithm[at[0]] if len(at) == runs[at[0]] else None, distinct(row[at[0]]) >= DISTINCT_VALUES)
        for at in shared.groupby([*_CELL, "trace"], sort=False).indices.values()
    ]
    repeating = {whole for _, whole, varied in groups if varied} - {None}
    for rows, whole, varied in groups:
        if varied or whole in repeating:
            original[rows] = rows[0]


def _mark_equal_across_problems(table: pd.DataFrame, outcome: np.ndarray, original: np.ndarray) -> None:
    """With one row a run, a run id's results over the problems play the part of its trace."""
    rows, cell = table["row"].to_numpy(), pd.factorize(table["problem"])[0]
    results = outcome[rows]
    seen: dict[tuple[str, bytes, bytes], np.ndarray] = {}
    for (algorithm, _), members in table.groupby(["algorithm", "run"], sort=False).indices.items():
        if len(members) >= DISTINCT_VALUES and len(np.unique(results[members])) >= DISTINCT_VALUES:
            key = (algorithm, cell[members].tobytes(), results[members].tobytes())
            original[rows[members]] = seen.setdefault(key, rows[members])


def _notes(table: pd.DataFrame, copy: np.ndarray, cause: str, advice: str) -> list[Note]:
    if not copy.any():
        return []
    counts = table.assign(copy=copy).groupby(_CELL, sort=False)["copy"].agg(["sum", "size"])
    return [
        Note("copies", f"{copies} of {runs} runs {cause} and are not counted.{advice}", problem, algorithm)
        for (problem, algorithm), copies, runs in counts[counts["sum"] > 0].itertuples()
    ]
