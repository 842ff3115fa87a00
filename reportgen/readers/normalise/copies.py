"""Runs that repeat another run, and so must not count twice."""

from collections import defaultdict
from collections.abc import Sequence
from hashlib import blake2b
from itertools import compress

import numpy as np
import pandas as pd
from scipy.special import gammaln

from reportgen.errors import ReportgenError
from reportgen.model.design import Design
from reportgen.model.records import Note, Status
from reportgen.readers.base import Log
from reportgen.readers.normalise.merge import CELL
from reportgen.readers.phrases import stem
from reportgen.readers.vocabulary.columns import names_measurement
from reportgen.settings import Settings

DISTINCT_VALUES = 5
BY_CHANCE = 0.001  # Equal runs that independent results would give this often are no copies.


def with_copies(
    runs: pd.DataFrame, effort: np.ndarray, value: np.ndarray, design: Design, logs: Sequence[Log], settings: Settings
) -> tuple[pd.DataFrame, list[Note]]:
    """`runs` with run ids made unique and a `copy_of` column."""
    ends = np.cumsum(runs["records"].to_numpy())
    spans = list(map(slice, (ends - runs["records"].to_numpy()).tolist(), ends.tolist()))
    if design.has_traces:
        trace = _trace_numbers(effort, value, spans)
    else:
        value = value + 0.0  # Minus zero is zero.
        outcome = pd.DataFrame({"value": value, "solved": runs["solved"], "effort": effort})
        trace = outcome.groupby(list(outcome), dropna=False).ngroup().to_numpy()
    table = runs.assign(trace=trace, row=np.arange(len(runs)))
    original = table["row"].to_numpy().copy()

    # A log whose runs all recur, under the same ids, in earlier logs was read twice, however short its traces.
    repeat = table.groupby([*CELL, "run"], sort=False).cumcount().to_numpy()
    if repeat.any():
        first = table.groupby([*CELL, "run", "trace"], sort=False)["row"].transform("first").to_numpy()
        fresh = table["log"][(repeat > 0) & (first == original)]
        original = np.where(table["log"].isin(fresh), original, first)
    reread = original != table["row"].to_numpy()

    if repeat.any():
        _check_shared_ids(table[~reread], logs, settings.pattern)

    # Runs that failed alike are no copies.
    counted = table[~reread & ~table["algorithm"].isin(settings.deterministic) & (table["status"] == Status.OK)]
    if design.has_traces:
        _mark_equal_traces(counted, effort, value, spans, original)
    else:
        _mark_equal_across_problems(counted, value if design.has_values else effort, original)
    original = original[original]

    names = runs["run"].to_numpy(object).copy()
    names[repeat > 0] = [f"{name} ({n + 1})" for name, n in zip(names[repeat > 0], repeat[repeat > 0], strict=True)]
    copy = original != table["row"].to_numpy()
    marked = runs.assign(run=names, copy_of=np.where(copy, names[original], ""))
    hint = "Some runs repeat another exactly. If an algorithm uses no randomness, name it with --deterministic."
    repeated = _notes(table, copy & ~reread, "repeated another run exactly, as if a seed had not been varied", hint)
    return marked, _notes(table, reread, "appeared twice in the logs", "") + repeated


def _trace_numbers(effort: np.ndarray, value: np.ndarray, spans: Sequence[slice]) -> np.ndarray:
    """A number for each run, which runs share if their records are the same."""
    starts = [span.start for span in spans]
    # Sums of the bits tell nearly all runs apart, at far less cost than a hash. The shift drops the signs of zeros.
    sums = np.column_stack([np.add.reduceat(each.view(np.uint64), starts) << 1 for each in (effort, value)])
    keys = np.arange(len(spans)).astype(object)
    for run in np.flatnonzero(pd.DataFrame(sums).duplicated(keep=False)).tolist():
        records = effort[spans[run]].tobytes() + (value[spans[run]] + 0.0).tobytes()
        keys[run] = blake2b(records, digest_size=16).digest()
    return pd.factorize(keys)[0]


def _check_shared_ids(runs: pd.DataFrame, logs: Sequence[Log], pattern: str | None) -> None:
    """Files that give one run id different results hold different experiments, unless the user pools them."""
    shared = runs[runs.duplicated([*CELL, "run"], keep=False)]
    shared = shared[np.array([log.named_runs and not log.exact for log in logs])[shared["log"]]]
    for (_, algorithm, run), places in shared.groupby([*CELL, "run"], sort=False)["log"]:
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


def _mark_equal_traces(
    table: pd.DataFrame, effort: np.ndarray, value: np.ndarray, spans: Sequence[slice], original: np.ndarray
) -> None:
    """Equal traces are copies if chance cannot explain them, or if the algorithm is seen to repeat itself.

    That is so where its runs on another problem are all copies of one, and its runs here are all equal too.
    """
    has_equals = table.duplicated([*CELL, "trace"]).groupby([table[name] for name in CELL]).transform("any")
    repeating, all_equal = set(), []
    for (_, algorithm), cell in table[has_equals].groupby(CELL, sort=False):
        rows = cell["row"].to_numpy()
        groups = [rows[members] for members in cell.groupby("trace", sort=False).indices.values()]
        traces = [spans[group[0]] for group in groups]
        outcomes = [(effort[trace], value[trace] + 0.0) for trace in traces]
        are_copies = _equal_beyond_chance(outcomes, np.array([len(group) for group in groups]))
        for group in compress(groups, are_copies):
            original[group] = group[0]
        if len(groups) == 1:
            all_equal.append((algorithm, rows))
            if are_copies[0]:
                repeating.add(algorithm)
    for algorithm, rows in all_equal:
        if algorithm in repeating:
            original[rows] = rows[0]


def _mark_equal_across_problems(table: pd.DataFrame, outcome: np.ndarray, original: np.ndarray) -> None:
    """With one row a run, a run id's results over the problems play the part of its trace."""
    rows, problems = table["row"].to_numpy(), pd.factorize(table["problem"])[0]
    results = outcome[rows]
    equal_runs: dict[str, dict[bytes, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))
    for (algorithm, _), run in table.groupby(["algorithm", "run"], sort=False).indices.items():
        equal_runs[algorithm][problems[run].tobytes() + results[run].tobytes()].append(run)
    for by_results in equal_runs.values():
        groups = list(by_results.values())
        outcomes = [(problems[group[0]], results[group[0]]) for group in groups]
        for group in compress(groups, _equal_beyond_chance(outcomes, np.array([len(group) for group in groups]))):
            for run in group:
                original[rows[run]] = rows[group[0]]


def _equal_beyond_chance(outcomes: Sequence[tuple[np.ndarray, np.ndarray]], sizes: np.ndarray) -> np.ndarray:
    """Which groups of equal runs are copies, given all the runs of their algorithm.

    Group i has `sizes[i]` runs, and `outcomes[i]` holds their places (efforts or problems) and their results there.
    Copies share `DISTINCT_VALUES` different results. Either no other run has those results in those places, or the
    results of all the runs vary so much that independent runs would hardly ever agree throughout.
    """
    are_copies = np.array(
        [
            size > 1 and len(np.unique(results)) >= DISTINCT_VALUES
            for (_, results), size in zip(outcomes, sizes, strict=True)
        ]
    )
    if len(outcomes) == 1 or not are_copies.any():
        return are_copies
    lengths = [len(results) for _, results in outcomes]
    bounds, runs = np.cumsum([0, *lengths]), np.repeat(sizes, lengths)
    place, result = (
        pd.factorize(np.concatenate(part), use_na_sentinel=False)[0] for part in zip(*outcomes, strict=True)
    )
    record = pd.factorize(place * len(result) + result)[0]
    runs_with_record = np.bincount(record, runs)[record]
    log_chances = {size: _log_chance_to_agree(place, runs, runs_with_record, size) for size in set(sizes[are_copies])}
    for group in np.flatnonzero(are_copies):
        own, size = np.arange(bounds[group], bounds[group + 1]), sizes[group]
        unshared_results = np.unique(result[own[runs_with_record[own] == size]])
        # A result that merely stays from one record to the next is no further coincidence.
        first_reached = own[np.unique(result[own], return_index=True)[1]]
        log_expected_groups = _log_choose(sizes.sum(), size) + log_chances[size][place[first_reached]].sum()
        are_copies[group] = len(unshared_results) >= DISTINCT_VALUES or log_expected_groups < np.log(BY_CHANCE)
    return are_copies


def _log_chance_to_agree(place: np.ndarray, runs: np.ndarray, runs_with_record: np.ndarray, size: int) -> np.ndarray:
    """For each place, the logarithm of the chance that `size` runs, drawn from those it has, have one result there."""
    runs_at_place = np.bincount(place, runs)[place]
    # The first run drawn has this record, and so do all that follow.
    is_possible = runs_with_record >= size
    others = _log_choose(runs_with_record[is_possible] - 1, size - 1)
    others -= _log_choose(runs_at_place[is_possible] - 1, size - 1)
    chances = np.bincount(place[is_possible], (runs / runs_at_place)[is_possible] * np.exp(others), place.max() + 1)
    return np.log(np.maximum(chances, np.finfo(float).tiny))


def _log_choose(total: np.ndarray, chosen: int) -> np.ndarray:
    return gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1)


def _notes(table: pd.DataFrame, copy: np.ndarray, cause: str, hint: str) -> list[Note]:
    if not copy.any():
        return []
    counts = table.assign(copy=copy).groupby(CELL, sort=False)["copy"].agg(["sum", "size"])
    return [
        Note("copies", f"{copies} of {runs} runs {cause}. Such copies are not counted.", problem, algorithm, hint)
        for (problem, algorithm), copies, runs in counts[counts["sum"] > 0].itertuples()
    ]
