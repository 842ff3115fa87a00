"""The numbers that no verdict procedure touches: each run's end, the summaries and the raw tests at given efforts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.align.lost_runs import counted_runs
from reportgen.analysis.align.samples import samples_of
from reportgen.analysis.batches import batches
from reportgen.analysis.runs import runs_table
from reportgen.analysis.verdicts.comparisons import pairs_to_compare
from reportgen.errors import ReportgenError
from reportgen.model.records import Records
from reportgen.model.samples import COUNTED_AS, WORST_SCORE, Columns, Measure, Samples
from reportgen.model.traces import Traces
from reportgen.settings import Settings
from reportgen.stats.classic.mann_whitney import mann_whitney
from reportgen.stats.classic.proportions import proportion_tests
from reportgen.stats.classic.t_tests import welch
from reportgen.stats.describe import describe
from reportgen.stats.ranks import rank_sums
from reportgen.tasks import Tasks
from reportgen.verify import earlier

STATISTICS = ("mean", "sd", "min", "q1", "median", "q3", "max")
DIFFERENCES = ("mean_difference", "mean_difference_low", "mean_difference_high")
_TESTS = ("mann_whitney", "welch", "taillard", "u", "boschloo", "fisher")


@dataclass(frozen=True, kw_only=True)
class Expected:
    """Every row that a table can have. Versions differ in which rows and cells they fill where a log is silent.

    `required` marks the rows that every version writes, and `filled` the cells that none leaves empty if they have a
    number. A sum of values is good to the rounding error of their `magnitude`.
    """

    cells: Columns
    filled: Columns
    required: np.ndarray
    magnitude: np.ndarray


@dataclass(frozen=True, kw_only=True)
class _Job:
    traces: Traces
    efforts: np.ndarray
    settings: Settings
    before_0_3: bool


def expected_tables(
    records: Records, efforts: Mapping[str, np.ndarray], settings: Settings, tasks: Tasks, before_0_3: bool
) -> dict[str, Expected]:
    """The tables runs, summary and tests. `efforts` has those that the report names for each problem.

    `before_0_3` says that a version before 0.3.0 built the report.
    """
    records = earlier.with_stated_ends(records) if before_0_3 else records
    problems = map(earlier.without_progress_of_unfinished, records.traces()) if before_0_3 else records.traces()
    jobs = [
        _Job(traces=counted, efforts=efforts[traces.problem.name], settings=settings, before_0_3=before_0_3)
        for traces in problems
        if (counted := counted_runs(traces, settings))
    ]
    if not jobs:
        raise ReportgenError("No run has a result.", "Restore the report, or build it again from its logs.")
    results = tasks.map(_recompute_problem, jobs, "Recomputing", len(jobs) * 0.003 + len(records.effort) * 1e-7)
    summaries, tests = zip(*results, strict=True)
    return {"runs": _runs(records, settings), "summary": _join(summaries), "tests": _join(tests)}


def _join(parts: Sequence[Expected]) -> Expected:
    """All problems' rows. A column that only some problems have is empty on the others."""

    def join_columns(tables: Sequence[Columns], absent: float) -> Columns:
        names = dict.fromkeys(name for table in tables for name in table)
        blanks = [np.full(len(part.required), absent) for part in parts]
        return {
            name: np.concatenate([table.get(name, blank) for table, blank in zip(tables, blanks, strict=True)])
            for name in names
        }

    return Expected(
        cells=join_columns([part.cells for part in parts], np.nan),
        filled=join_columns([part.filled for part in parts], False),
        required=np.concatenate([part.required for part in parts]),
        magnitude=np.concatenate([part.magnitude for part in parts]),
    )


def _runs(records: Records, settings: Settings) -> Expected:
    table = runs_table(records, settings)
    everywhere = np.ones(len(table), bool)
    return Expected(
        cells={name: table[name].array for name in table},
        filled=dict.fromkeys(table, everywhere),
        required=everywhere,
        magnitude=np.zeros(len(table)),
    )


def _recompute_problem(job: _Job) -> tuple[Expected, Expected]:
    traces, settings = job.traces, job.settings
    pairs = pairs_to_compare(traces.algorithms, settings.focus)
    align = earlier.curves_at if job.before_0_3 and traces.design.is_learning_curve else samples_of
    samples = align(traces, settings, _grid(job, has_pairs=bool(len(pairs))))
    return _summary(samples), _tests(samples, pairs, settings.alpha)


def _grid(job: _Job, has_pairs: bool) -> np.ndarray:
    """The stored efforts, and those that the report must have had beside them.

    Only tests.csv lists every effort. The summary skips one whose window holds no episode, and yet the next window
    starts there.
    """
    traces, settings = job.traces, job.settings
    if settings.at:
        return np.array(settings.at_on(traces.problem.dimension))
    if len(job.efforts) and (has_pairs or not traces.design.is_learning_curve):
        return job.efforts
    if job.before_0_3 and traces.design.is_learning_curve:
        return np.union1d(job.efforts, earlier.regular_efforts(traces, settings))
    return np.union1d(job.efforts, samples_of(traces, settings).efforts)


def _summary(samples: Samples) -> Expected:
    algorithms, points = len(samples.algorithms), len(samples.efforts)
    described = [describe(samples.values[samples.rows(algorithm)]) for algorithm in range(algorithms)]
    numbers = {"runs": np.repeat(samples.counts, points)}
    for measure, column in COUNTED_AS.items():
        if share := samples.measures.get(measure):
            numbers[column] = np.add.reduceat(1 - share.scores, samples.bounds[:-1]).ravel()
    numbers.setdefault("solved", np.full(algorithms * points, np.nan))
    statistics = {name: np.concatenate([each[name] for each in described]) for name in STATISTICS}
    main, value = samples.main, samples.measures.get("value", samples.main)
    has_started, has_value = (np.logical_or.accumulate(each.can_lose, axis=1).ravel() for each in (main, value))
    everywhere = np.ones(algorithms * points, bool)
    return Expected(
        cells=_keys(samples, algorithm=np.arange(algorithms)) | numbers | statistics,
        filled=dict.fromkeys(numbers, everywhere) | dict.fromkeys(statistics, has_value),
        required=has_started & (main.can_win | main.can_lose).ravel(),
        magnitude=_magnitudes(samples).ravel(),
    )


def _tests(samples: Samples, pairs: np.ndarray, alpha: float) -> Expected:
    shape = (len(pairs), len(samples.efforts))
    names = ["prob_a_better", *(f"{test}_p_{side}" for test in _TESTS for side in "ab"), *DIFFERENCES]
    columns = {name: np.full(shape, np.nan) for name in names}
    filled = dict.fromkeys(names, np.ones(shape, bool))
    for measure in samples.measures:
        is_tested = _always_tested(samples.measures[measure], pairs)
        for rows, tests in _tests_of_measure(samples, pairs, measure, alpha):
            for name, column in tests.items():
                columns.setdefault(name, np.full(shape, np.nan))[rows] = column.reshape(len(rows), -1)
                filled[name] = is_tested
    everywhere = np.ones(shape, bool).ravel()
    return Expected(
        cells=_keys(samples, a=pairs[:, 0], b=pairs[:, 1]) | {name: each.ravel() for name, each in columns.items()},
        filled={name: each.ravel() for name, each in filled.items()},
        required=everywhere,
        magnitude=_magnitudes(samples)[pairs].max(axis=1).ravel(),
    )


def _always_tested(measure: Measure, pairs: np.ndarray) -> np.ndarray:
    """(pairs, efforts): where both sides are observed, or later where one that has stopped can still win."""
    can_win, can_lose = measure.can_win[pairs], measure.can_lose[pairs]
    both_observed, one_may_win = can_lose.all(axis=1), (can_win & can_lose[:, ::-1]).any(axis=1)
    return both_observed | (np.logical_or.accumulate(both_observed, axis=1) & one_may_win)


def _tests_of_measure(
    samples: Samples, pairs: np.ndarray, measure: str, alpha: float
) -> Iterator[tuple[np.ndarray, Columns]]:
    """Some rows of `pairs` at a time, with their columns. A later result replaces an earlier one."""
    scores, points = samples.measures[measure].scores, len(samples.efforts)
    for batch in batches(samples.bounds, pairs, points):
        a, b = (scores[runs].reshape(len(runs), -1) for runs in (batch.a, batch.b))
        yield batch.members, _raw_tests(a, b, samples, measure, alpha)
    # Runs without a result count as worst in the p for their own algorithm.
    for row, pair in enumerate(pairs.tolist() if samples.unknown else ()):
        for side, algorithm in zip("ab", pair, strict=True):
            if ids := samples.unknown.get(samples.algorithms[algorithm]):
                runs = {name: scores[samples.rows(each)] for name, each in zip("ab", pair, strict=True)}
                runs[side] = np.concatenate([runs[side], np.full((len(ids), points), WORST_SCORE[measure])])
                tests = _raw_tests(runs["a"], runs["b"], samples, measure, alpha)
                yield np.array([row]), {name: p for name, p in tests.items() if name.endswith(f"_p_{side}")}


def _raw_tests(a: np.ndarray, b: np.ndarray, samples: Samples, measure: str, alpha: float) -> Columns:
    """The columns of tests.csv for the scores `a` and `b` (runs, columns) of one measure."""
    ranks = rank_sums(a, b)
    columns = {"prob_a_better": ranks.prob_a_better} if measure == samples.main_name else {}
    if measure == "value":
        t, sign = welch(a, b, 1 - alpha), samples.metric.sign
        tails = {"mann_whitney": mann_whitney(ranks), "welch": (t.p_less, t.p_greater)}
        low, high = (t.low, t.high) if sign > 0 else (t.high, t.low)
        columns |= {name: sign * each + 0.0 for name, each in zip(DIFFERENCES, (t.difference, low, high), strict=True)}
    else:
        tails = proportion_tests((a == 0).sum(axis=0), len(a), (b == 0).sum(axis=0), len(b))
        if measure == "feasible":
            tails = {f"feasible_{test}": tails[test] for test in ("boschloo", "fisher")}
    return columns | {f"{test}_p_{side}": p for test, both in tails.items() for side, p in zip("ab", both, strict=True)}


def _keys(samples: Samples, **algorithms: np.ndarray) -> Columns:
    """The names of a row for each entry of `algorithms`, at each effort."""
    names, points = np.array(samples.algorithms, object), len(samples.efforts)
    entries = len(next(iter(algorithms.values())))
    return {
        "problem": np.full(entries * points, samples.problem.name, object),
        **{key: np.repeat(names[codes], points) for key, codes in algorithms.items()},
        "effort": np.tile(samples.efforts, entries),
    }


def _magnitudes(samples: Samples) -> np.ndarray:
    """Each algorithm's largest finite value at each effort, without its sign."""
    sizes = np.where(np.isfinite(samples.values), np.abs(samples.values), 0)
    return np.maximum.reduceat(sizes, samples.bounds[:-1])
