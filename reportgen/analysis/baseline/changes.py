"""Each algorithm on each problem against its own runs in the baseline."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from reportgen.analysis.align.lost_runs import counted_runs
from reportgen.analysis.baseline.history import new_names
from reportgen.analysis.negative import runs_for_significance
from reportgen.analysis.per_problem.effects import margin_for
from reportgen.analysis.per_problem.pairs import spans
from reportgen.analysis.per_problem.problem import compare_problem
from reportgen.analysis.verdicts.claims import decide_claims, family_of
from reportgen.model.changes import CHANGE_COLUMNS, Changes
from reportgen.model.records import RUN_ARRAYS, Baseline, Records, Traces
from reportgen.model.samples import COUNTED_AS, ComparedProblem, ProblemResult
from reportgen.model.verdicts import Verdict
from reportgen.settings import Settings
from reportgen.stats.arrangements import DRAWS
from reportgen.stats.effect import hodges_lehmann
from reportgen.tasks import Tasks


class _Case(NamedTuple):
    algorithm: str
    traces: Traces
    settings: Settings
    thorough: bool


def _by_algorithm(records: Records, names: Mapping[str, str]) -> dict[tuple[str, str], Traces]:
    return {
        (names.get(name, name), names.get(traces.problem.name, traces.problem.name)): traces.of(i)
        for traces in records.traces()
        for i, name in enumerate(traces.algorithms)
    }


def _side_by_side(now: Traces, before: Traces, budget: float | None, settings: Settings) -> Traces | None:
    """Both sets of runs as two algorithms, held to the baseline's horizon so that quitting early is no escape.

    None says that one side has no result to compare.
    """
    arrays: dict[str, Any] = {
        name: np.append(getattr(now, name), getattr(before, name)) for name in (*RUN_ARRAYS, "effort", "value")
    }
    joined = replace(
        now,
        algorithms=("now", "before"),
        bounds=np.cumsum([0, len(now.runs), len(before.runs)]),
        runs=now.runs + before.runs,
        offsets=np.append(now.offsets, before.offsets[1:] + now.offsets[-1]),
        **arrays,
    )
    both = counted_runs(joined, settings)
    if both is None or len(both.algorithms) < 2:
        return None
    if now.design.has_effort_axis:
        budget = budget or before.problem.budget or float(both.of(1).effort.max())
        both = _with_empty_starts(both, budget) if now.design.has_traces else both
    return replace(both, problem=replace(now.problem, budget=budget))


def _with_empty_starts(traces: Traces, budget: float) -> Traces:
    """A new run whose first record comes after the budget has no solution within it, and must not hide its siblings."""
    late = (traces.effort[traces.offsets[:-1]] > budget) & traces.each_run(np.array([True, False]))
    places = traces.offsets[:-1][late]
    return replace(
        traces,
        sampled=traces.sampled & ~late,
        offsets=traces.offsets + np.append(0, late.cumsum()),
        effort=np.insert(traces.effort, places, 0),
        value=np.insert(traces.value, places, np.nan),
    )


def _can_fail(result: ComparedProblem, level: float) -> bool:
    comparisons, measures = result.comparisons, result.samples.measures.values()
    exposed = any((measure.can_lose[0] & measure.can_win[1]).any() for measure in measures)
    return bool(
        exposed and 0 < comparisons.evidence.smallest_possible_p[0] * comparisons.evidence.efforts_tested[0] <= level
    )


def _compare_case(case: _Case) -> ComparedProblem:
    return compare_problem(case.traces, case.settings, case.thorough)


def changes_since(baseline: Baseline, records: Records, settings: Settings, tasks: Tasks) -> Changes:
    now, before = _by_algorithm(records, {}), _by_algorithm(baseline.records, new_names(records))
    shared = [key for key in now if key in before]
    level = settings.alpha / max(len(shared), 1)
    own = replace(settings, focus=None, budget=None)
    cases = [
        _Case(key[0], both, own, level < 1 / DRAWS)
        for key in shared
        if (both := _side_by_side(now[key], before[key], baseline.budget, settings))
    ]
    results = tasks.map(_compare_case, cases, "Baseline", len(cases) * 0.004)
    # Improvements are judged like any claim. A regression needs the level for one in m, however many others pass.
    threshold = family_of(results, settings.alpha).threshold if results else 0.0
    rows = [
        row
        for case, result in zip(cases, results, strict=True)
        for side, limit in ((Verdict.B, level), (Verdict.A, threshold))
        for row in _rows(case.algorithm, decide_claims(result, limit, settings.alpha), side, settings)
    ]
    rows.sort(key=lambda row: row[2] != "worse")
    rows += [(*key, "added") for key in now if key not in before] + [
        (*key, "removed") for key in before if key not in now
    ]
    table = pd.DataFrame([dict(zip(CHANGE_COLUMNS, row, strict=False)) for row in rows], columns=CHANGE_COLUMNS)
    table = table.astype({"within_margin": "boolean", "runs_before": "Int64", "runs_now": "Int64"})
    serious = table[(table["change"] == "worse") & ~table["within_margin"].fillna(False)]
    blind = [result for result in results if not _can_fail(result, level)]
    regressions = len(serious.drop_duplicates(["algorithm", "problem"]))
    points = [len(result.samples.efforts) for result in blind] + [1] * (len(shared) - len(cases))
    return Changes(
        baseline=baseline.name,
        table=table,
        compared=len(shared),
        blind=len(points),
        needed=_needed(points, level, settings),
        regressions=regressions,
        level=level,
    )


def _rows(algorithm: str, result: ProblemResult, side: Verdict, settings: Settings) -> Iterator[tuple[object, ...]]:
    """A row for each span in which the present runs win (`side` A) or lose, described at its clearest point."""
    samples, comparisons = result.samples, result.comparisons
    claimed = {name: claims[0] == side for name, claims in result.claims.by_measure.items()}
    chances = comparisons.pointwise.columns["prob_a_better"][0]
    for _, _, first, last in spans(np.any(list(claimed.values()), axis=0)[None].astype(np.int8)):
        points = np.arange(first, last + 1)
        point = int(points[::-1][(side * chances[points])[::-1].argmax()])
        measure = next(name for name, where in claimed.items() if where[point])
        ends = (
            result.summary["median"][:, point]
            if measure == "value"
            else result.summary[COUNTED_AS[measure]][:, point] / samples.counts
        )
        trivial = None
        if settings.margin:
            by_a_share = any(where[points].any() for name, where in claimed.items() if name != "value")
            trivial = not by_a_share and all(
                _within(settings.margin, result, p, settings.alpha) for p in points.tolist()
            )
        where = (
            samples.problem.name,
            "better" if side is Verdict.A else "worse",
            samples.efforts[first],
            samples.efforts[last],
        )
        effect = comparisons.evidence.p_grid[0, points].max(), samples.efforts[point], chances[point], *ends[::-1]
        yield algorithm, *where, measure, *effect, *samples.counts[::-1], trivial


def _within(margin: str, result: ProblemResult, point: int, alpha: float) -> bool:
    scores = result.samples.measures["value"].scores[:, point]
    now, before = scores[result.samples.rows(0)], scores[result.samples.rows(1)]
    _, low, high = hodges_lehmann(now, before, 1 - alpha)
    return max(-low, high) <= margin_for(margin, before)


def _needed(grid_sizes: Sequence[int], level: float, settings: Settings) -> int:
    """The fewest runs a side from which on complete separation at any one of the efforts passes `level`.

    Five runs may pass where six do not, since with so few only the last effort is tested; that is no advice to give.
    """
    points = max(grid_sizes, default=0)
    return runs_for_significance(level / points, settings.paired) if points else 0
