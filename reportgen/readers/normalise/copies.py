"""Runs that repeat another run, and so must not count twice."""

from collections.abc import Callable, Sequence
from hashlib import blake2b

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.model.design import Design
from reportgen.model.records import Note, Status
from reportgen.readers.base import Log
from reportgen.readers.phrases import stem
from reportgen.readers.vocabulary.columns import names_measurement
from reportgen.settings import Settings

DISTINCT_VALUES = 5
_CELL = ["problem", "algorithm"]


def with_copies(
    runs: pd.DataFrame, effort: np.ndarray, value: np.ndarray, design: Design, logs: Sequence[Log], settings: Settings
) -> tuple[pd.DataFrame, list[Note]]:
    """`runs` with run ids made unique and a `copy_of` column."""
    ends = np.cumsum(runs["records"].to_numpy())
    spans = list(map(slice, (ends - runs["records"].to_numpy()).tolist(), ends.tolist()))
    if design.has_traces:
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

    if repeat.any():
        _check_shared_ids(table[~reread], logs, settings.pattern)

    # Runs that failed alike are no copies.
    counted = table[~reread & ~table["algorithm"].isin(settings.deterministic) & (table["status"] == Status.OK)]
    if design.has_traces:
        _mark_equal_traces(counted, lambda row: len(np.unique(value[spans[row]])), original)
    else:
        _mark_equal_across_problems(counted, value if design.has_values else effort, original)
    original = original[original]

    names = runs["run"].to_numpy(object).copy()
    names[repeat > 0] = [f"{name} ({n + 1})" for name, n in zip(names[repeat > 0], repeat[repeat > 0], strict=True)]
    copy = original != table["row"].to_numpy()
    marked = runs.assign(run=names, copy_of=np.where(copy, names[original], ""))
    notes = _notes(table, reread, "were read twice", "")
    advice = " A seed may not have been varied; see --deterministic."
    return marked, notes + _notes(table, copy & ~reread, "repeat another run exactly", advice)


def _check_shared_ids(runs: pd.DataFrame, logs: Sequence[Log], pattern: str | None) -> None:
    """Files that give one run id different results hold different experiments, unless the user pools them."""
    shared = runs[runs.duplicated([*_CELL, "run"], keep=False)]
    shared = shared[np.array([log.named_runs and not log.exact for log in logs])[shared["log"]]]
    for (_, algorithm, run), places in shared.groupby([*_CELL, "run"], sort=False)["log"]:
        sources = list(dict.fromkeys(logs[place].source for place in places))
        stems = set(map(stem, sources))
        are_quantities = len(stems) > 1 and all(map(names_measurement, stems))
        if are_quantities:
            raise ReportgenError(
                f"{sources[0]} and {sources[1]} seem to hold different quantities of run '{run}' of '{algorithm}'.",
                "Read one kind of file: name it in --pattern, or skip the others with --exclude.",
                suggestions=[{"exclude": (source.rpartition("/")[2],)} for source in sources],
            )
        if len({logs[place].batch for place in places}) > 1:
            raise ReportgenError(
                f"{sources[0]} and {sources[1]} each hold a run '{run}' of '{algorithm}', with different results.",
                "Say with --pattern what tells the files apart, as in '{problem}.csv' or '{problem}/*.csv'. To pool "
                "batches of one experiment, write * for that part, or give each batch as NAME=PATH with one NAME.",
                suggestions=[{"pattern": f"**/{pattern or '*'}"}],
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
