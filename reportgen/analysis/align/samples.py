"""One problem's `Traces` as `Samples`: aligned, with ties made exact and success defined."""

import numpy as np

from reportgen.analysis.align.alignment import OVERRUN, Aligned, aligned
from reportgen.analysis.align.grid import STEP
from reportgen.model.records import Problem, Traces
from reportgen.model.samples import Measure, Samples, Windows
from reportgen.settings import Settings

DIGITS = 12
EXACT_INTEGERS = 2.0**53  # Up to here, floating point holds every whole number.
RUNAWAY = 1e30  # A value this many times the size of others stands for divergence.


def rounded(scores: np.ndarray) -> np.ndarray:
    """Scores cut to 12 significant digits, so that rounding noise ties. Whole numbers keep all their digits."""
    size = np.abs(scores)
    usual = (size > 1e-290) & (size < np.inf)
    shift = DIGITS - 1 - np.floor(np.log10(np.where(usual, size, 1)))
    shift = np.where(size <= EXACT_INTEGERS, np.maximum(shift, 0), shift)
    # Whole powers of ten are exact and their reciprocals are not, so one of these two factors is 1.
    up, down = 10.0 ** np.maximum(shift, 0), 10.0 ** np.maximum(-shift, 0)
    return np.where(usual, np.round(scores * up / down) * down / up, scores) + 0.0


def record_scores(traces: Traces) -> np.ndarray:
    """Each record's value with lower better, and inf where the run has diverged."""
    return np.where(np.isfinite(traces.value), traces.value * traces.metric.sign, np.inf)


def target_of(problem: Problem, sign: float, settings: Settings) -> float | None:
    """The value that counts as solved, where the user or the format gives one."""
    if problem.optimum is not None:
        return problem.optimum + sign * abs(settings.target or 0.0)
    return problem.target if settings.target is None or settings.optima else settings.target


def samples_of(traces: Traces, settings: Settings) -> Samples:
    metric, firsts = traces.metric, traces.bounds[:-1]
    scores = record_scores(traces)
    grid = aligned(traces, scores, settings)
    target = target_of(traces.problem, metric.sign, settings) if metric.value else None
    goal = None if target is None else float(rounded(np.array(target * metric.sign)))
    known = rounded(grid.scores)
    hopes = known if grid.hopes is grid.scores else rounded(grid.hopes)
    ends = np.minimum(traces.effort[traces.offsets[1:] - 1], traces.each_run(grid.horizons))

    observed = grid.begun & grid.within
    usable = observed & ~grid.flattered if metric.track == "current" else ~grid.flattered
    measures, solved_at, floor = {}, np.full(len(ends), np.inf), None
    settled, horizons = np.zeros_like(observed), grid.horizons
    if goal is not None or not np.isnan(traces.solved[0]):
        solved_at, solved, hoped = _success(traces, grid, scores, known, hopes, goal)
        # Once all its runs are solved or have failed, an algorithm has nothing left to show, so it stays observed.
        over = solved | (traces.failed[:, None] & np.isinf(known) & (np.isinf(solved_at)[:, None]))
        settled = np.logical_and.reduceat(over, firsts) & (metric.track == "best")
        if metric.kind != "final":
            horizons = np.where(
                settled[:, -1] & np.logical_or.reduceat(traces.failed, firsts), horizons.max(), horizons
            )
        seen = (grid.within if metric.kind == "found" else observed) | settled
        failed = 1.0 - solved
        measures["success"] = Measure(failed, failed if hopes is known else 1.0 - hoped, usable, seen)
        floor = _tie_level(traces, grid, known, solved, solved_at, ends, goal, settings)
        if floor is not None:
            exact = hopes is known
            known = np.where(solved, floor, known)
            hopes = known if exact else np.where(hoped, floor, hopes)
            observed = observed | settled
    if metric.kind == "found" and metric.value:
        # The values are final ones: they can win from the algorithm's horizon on, and lose only at it.
        usable = grid.begun & (grid.efforts >= horizons[:, None])
        observed = usable & (settled | (grid.efforts <= horizons[:, None] * OVERRUN))
        measures["value"] = Measure(known, hopes, usable, observed)
    elif metric.value:
        measures = {"value": Measure(known, hopes, usable, observed)} | measures
    if not np.isnan(traces.feasible_at).all():
        measures["feasible"] = _feasibility(traces, grid, measures.get("value") or measures["success"])
    ends = np.where(traces.failed & np.isinf(solved_at) & (metric.kind != "final"), traces.each_run(horizons), ends)

    # Runs go in an order given by their traces, so that no name or row order moves a result.
    keys = [grid.scores.T, *(part.T for measure in measures.values() for part in (measure.hopes, measure.scores))]
    order = np.lexsort([ends, solved_at, *np.concatenate(keys), traces.each_run(firsts)])
    measures = {name: _reordered(measure, order) for name, measure in measures.items()}
    return Samples(
        problem=traces.problem,
        metric=metric,
        algorithms=traces.algorithms,
        bounds=traces.bounds,
        runs=tuple(traces.runs[run] for run in order),
        efforts=grid.efforts,
        values=grid.scores[order] * metric.sign + 0.0 if metric.value else np.broadcast_to(np.nan, known.shape),
        measures=measures,
        target=target,
        solved_at=solved_at[order],
        ends=ends[order],
        failed=traces.failed[order],
        horizons=horizons,
        shown=_shown(
            grid.efforts, next(iter(measures.values())).observed, metric.kind == "found" and bool(metric.value)
        ),
        windows=grid.windows and Windows(grid.windows.records, rounded(grid.windows.scores[order])),
        tied_on_success=floor is not None,
        left_out=traces.left_out,
        unknown={} if settings.missing else traces.left_out,
    )


def _feasibility(traces: Traces, grid: Aligned, like: Measure) -> Measure:
    """Whether each run has had a feasible record. That is known wherever the measure `like` is."""
    # Beside a baseline, one side may have no infeasible record and hence no such efforts.
    first_records = np.nan_to_num(traces.effort[traces.offsets[:-1]])
    since = np.where(np.isnan(traces.feasible_at), first_records, traces.feasible_at)[:, None]
    if traces.metric.kind == "final":
        infeasible = np.isinf(since).astype(float)
        return Measure(infeasible, infeasible, like.usable, like.observed)
    feasible = (since <= grid.efforts) | np.isfinite(grid.scores)
    hoped = feasible | (since <= grid.hoped_by) | np.isfinite(grid.hopes)
    return Measure(1.0 - feasible, 1.0 - hoped, like.usable, like.observed)


def _reordered(measure: Measure, order: np.ndarray) -> Measure:
    scores = measure.scores[order]
    same = measure.hopes is measure.scores or np.array_equal(measure.hopes, measure.scores)
    return Measure(scores, scores if same else measure.hopes[order], measure.usable, measure.observed)


def _success(
    traces: Traces, grid: Aligned, scores: np.ndarray, known: np.ndarray, hopes: np.ndarray, goal: float | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each run's effort to success, and whether it is known, or may be hoped, to be solved at each grid point."""
    if goal is not None and traces.metric.track == "current":
        # One lucky episode is no success: a learning curve is solved where its value on the grid is.
        return np.where(known <= goal, grid.efforts, np.inf).min(axis=1), known <= goal, hopes <= goal
    solved_at = traces.solved_at
    if goal is not None:
        reached = np.where(rounded(scores) <= goal, np.nan_to_num(traces.effort), np.inf)
        solved_at = np.minimum.reduceat(reached, traces.offsets[:-1])
    if traces.metric.kind == "final":
        return solved_at, np.isfinite(solved_at)[:, None], np.isfinite(solved_at)[:, None]
    solved_at = np.where(solved_at <= traces.each_run(grid.horizons), solved_at, np.inf)
    return solved_at, solved_at[:, None] <= grid.efforts, solved_at[:, None] <= grid.hoped_by


def _tie_level(
    traces: Traces,
    grid: Aligned,
    known: np.ndarray,
    solved: np.ndarray,
    solved_at: np.ndarray,
    ends: np.ndarray,
    goal: float | None,
    settings: Settings,
) -> float | None:
    """The one score of all solved runs, if runs stop on success; how far they overshot then means nothing."""
    metric = traces.metric
    if not solved.any() or not metric.value or metric.track == "current":
        return None
    by_format = goal is not None and settings.target is None and traces.problem.optimum is None
    # Only efforts can show that solved runs went on.
    if (
        metric.kind != "found"
        and metric.effort
        and not by_format
        and not _stop_on_success(traces, grid, solved_at, ends)
    ):
        return None
    if goal is not None:
        return goal
    # A logged success flag stands for a target only if it splits the values in two.
    level, rest = known[solved].max(), known[~solved & np.isfinite(known)]
    return level if level < rest.min(initial=np.inf) and (len(rest) or metric.kind != "final") else None


def _stop_on_success(traces: Traces, grid: Aligned, solved_at: np.ndarray, ends: np.ndarray) -> bool:
    """Whether most solved runs of some algorithm end soon after their success, and not merely with its budget."""
    solved = np.isfinite(solved_at)
    soon = solved & (ends <= solved_at * STEP)
    early = soon & (ends * OVERRUN < traces.each_run(grid.horizons))
    solved, soon, early = (np.add.reduceat(flags, traces.bounds[:-1], dtype=int) for flags in (solved, soon, early))
    sound = np.add.reduceat(~traces.failed | np.isfinite(solved_at), traces.bounds[:-1], dtype=int)
    all_at_once = (soon == sound) & (soon > 0) & (grid.horizons * OVERRUN < grid.horizons.max())
    return bool((((early > 0) & (2 * soon >= solved)) | all_at_once).any())


def _shown(efforts: np.ndarray, observed: np.ndarray, final_values: bool) -> int:
    """A late grid point at which most algorithms are observed."""
    seen = observed.sum(axis=0)
    if final_values or len(efforts) == 1:
        return len(efforts) - 1
    late = np.flatnonzero(seen >= min(seen.max(), max(2, (len(observed) + 1) // 2)))[-1]
    near = np.flatnonzero((efforts * STEP**2 > efforts[late]) & (efforts <= efforts[late]))
    return int(near[::-1][seen[near][::-1].argmax()])
