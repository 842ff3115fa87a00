"""One problem's `Traces` as `Samples`: aligned, with ties made exact and success defined."""

import numpy as np

from reportgen.analysis.align.alignment import OVERRUN, Aligned
from reportgen.analysis.align.grid import STEP
from reportgen.analysis.align.registry import ALIGNERS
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
    design, metric, firsts = traces.design, traces.metric, traces.bounds[:-1]
    scores = record_scores(traces)
    grid = ALIGNERS[design.kind](traces, scores, settings)
    target = target_of(traces.problem, metric.sign, settings) if design.has_values else None
    goal = None if target is None else float(rounded(np.array(target * metric.sign)))
    known = rounded(grid.scores)
    best_possible = known if grid.best_possible_scores is grid.scores else rounded(grid.best_possible_scores)
    ends = np.minimum(traces.last_efforts, traces.each_run(grid.horizons))

    can_lose = grid.all_begun & grid.before_log_end
    can_win = can_lose & ~grid.may_overstate if design.is_learning_curve else ~grid.may_overstate
    measures, solved_at, floor = {}, np.full(len(ends), np.inf), None
    settled, horizons = np.zeros_like(can_lose), grid.horizons
    if goal is not None or not np.isnan(traces.solved[0]):
        solved_at, solved, maybe_solved = _success(traces, grid, scores, known, best_possible, goal)
        # Once all its runs are solved or have failed, an algorithm has nothing left to show, so it stays observed.
        over = solved | (traces.failed[:, None] & np.isinf(known) & (np.isinf(solved_at)[:, None]))
        settled = np.logical_and.reduceat(over, firsts) & (not design.is_learning_curve)
        if design.has_effort_axis:
            horizons = np.where(
                settled[:, -1] & np.logical_or.reduceat(traces.failed, firsts), horizons.max(), horizons
            )
        seen = (grid.before_log_end if design.is_solved_or_not else can_lose) | settled
        failed = 1.0 - solved
        measures["success"] = Measure(
            scores=failed,
            best_possible_scores=failed if best_possible is known else 1.0 - maybe_solved,
            can_win=can_win,
            can_lose=seen,
        )
        floor = _tie_level(traces, grid, known, solved, solved_at, ends, goal, settings)
        if floor is not None:
            exact = best_possible is known
            known = np.where(solved, floor, known)
            best_possible = known if exact else np.where(maybe_solved, floor, best_possible)
            can_lose = can_lose | settled
    if design.is_solved_or_not and design.has_values:
        # The values are final ones: they can win from the algorithm's horizon on, and lose only at it.
        can_win = grid.all_begun & (grid.efforts >= horizons[:, None])
        can_lose = can_win & (settled | (grid.efforts <= horizons[:, None] * OVERRUN))
        measures["value"] = Measure(
            scores=known, best_possible_scores=best_possible, can_win=can_win, can_lose=can_lose
        )
    elif design.has_values:
        measures = {
            "value": Measure(scores=known, best_possible_scores=best_possible, can_win=can_win, can_lose=can_lose)
        } | measures
    if not np.isnan(traces.feasible_at).all():
        measures["feasible"] = _feasibility(traces, grid, measures.get("value") or measures["success"])
    ends = np.where(traces.failed & np.isinf(solved_at) & (design.has_effort_axis), traces.each_run(horizons), ends)

    # Runs go in an order given by their traces, so that no name or row order moves a result.
    keys = [
        grid.scores.T,
        *(part.T for measure in measures.values() for part in (measure.best_possible_scores, measure.scores)),
    ]
    order = np.lexsort([ends, solved_at, *np.concatenate(keys), traces.each_run(firsts)])
    measures = {name: _reordered(measure, order) for name, measure in measures.items()}
    return Samples(
        problem=traces.problem,
        design=design,
        algorithms=traces.algorithms,
        bounds=traces.bounds,
        runs=tuple(traces.runs[run] for run in order),
        efforts=grid.efforts,
        values=grid.scores[order] * metric.sign + 0.0 if design.has_values else np.broadcast_to(np.nan, known.shape),
        measures=measures,
        target=target,
        solved_at=solved_at[order],
        ends=ends[order],
        failed=traces.failed[order],
        horizons=horizons,
        shown=_shown(
            grid.efforts, next(iter(measures.values())).can_lose, design.is_solved_or_not and design.has_values
        ),
        windows=grid.windows and Windows(records=grid.windows.records, scores=rounded(grid.windows.scores[order])),
        tied_on_success=floor is not None,
        left_out=traces.left_out,
        unknown={} if settings.missing else traces.left_out,
    )


def _feasibility(traces: Traces, grid: Aligned, like: Measure) -> Measure:
    """Whether each run has had a feasible record. That is known wherever the measure `like` is."""
    # Beside a baseline, one side may have no infeasible record and hence no such efforts.
    first_records = np.nan_to_num(traces.effort[traces.offsets[:-1]])
    since = np.where(np.isnan(traces.feasible_at), first_records, traces.feasible_at)[:, None]
    if not traces.design.has_effort_axis:
        infeasible = np.isinf(since).astype(float)
        return Measure(scores=infeasible, best_possible_scores=infeasible, can_win=like.can_win, can_lose=like.can_lose)
    feasible = (since <= grid.efforts) | np.isfinite(grid.scores)
    maybe_feasible = feasible | (since <= grid.best_possible_at) | np.isfinite(grid.best_possible_scores)
    return Measure(
        scores=1.0 - feasible, best_possible_scores=1.0 - maybe_feasible, can_win=like.can_win, can_lose=like.can_lose
    )


def _reordered(measure: Measure, order: np.ndarray) -> Measure:
    scores = measure.scores[order]
    same = measure.best_possible_scores is measure.scores or np.array_equal(
        measure.best_possible_scores, measure.scores
    )
    return Measure(
        scores=scores,
        best_possible_scores=scores if same else measure.best_possible_scores[order],
        can_win=measure.can_win,
        can_lose=measure.can_lose,
    )


def _success(
    traces: Traces, grid: Aligned, scores: np.ndarray, known: np.ndarray, best_possible: np.ndarray, goal: float | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each run's effort to success, and whether it is known to be solved, or may be, at each grid point."""
    if goal is not None and traces.design.is_learning_curve:
        # One lucky episode is no success: a learning curve is solved where its value on the grid is.
        return np.where(known <= goal, grid.efforts, np.inf).min(axis=1), known <= goal, best_possible <= goal
    solved_at = traces.solved_at
    if goal is not None:
        reached = np.where(rounded(scores) <= goal, np.nan_to_num(traces.effort), np.inf)
        solved_at = np.minimum.reduceat(reached, traces.offsets[:-1])
    if not traces.design.has_effort_axis:
        return solved_at, np.isfinite(solved_at)[:, None], np.isfinite(solved_at)[:, None]
    solved_at = np.where(solved_at <= traces.each_run(grid.horizons), solved_at, np.inf)
    return solved_at, solved_at[:, None] <= grid.efforts, solved_at[:, None] <= grid.best_possible_at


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
    design = traces.design
    if not solved.any() or not design.has_values or design.is_learning_curve:
        return None
    by_format = goal is not None and settings.target is None and traces.problem.optimum is None
    # Only efforts can show that solved runs went on.
    if (
        not design.is_solved_or_not
        and design.effort_name
        and not by_format
        and not _stop_on_success(traces, grid, solved_at, ends)
    ):
        return None
    if goal is not None:
        return goal
    # A logged success flag stands for a target only if it splits the values in two.
    level, rest = known[solved].max(), known[~solved & np.isfinite(known)]
    return level if level < rest.min(initial=np.inf) and (len(rest) or design.has_effort_axis) else None


def _stop_on_success(traces: Traces, grid: Aligned, solved_at: np.ndarray, ends: np.ndarray) -> bool:
    """Whether most solved runs of some algorithm end soon after their success, and not merely with its budget."""
    solved = np.isfinite(solved_at)
    soon = solved & (ends <= solved_at * STEP)
    early = soon & (ends * OVERRUN < traces.each_run(grid.horizons))
    solved, soon, early = (np.add.reduceat(flags, traces.bounds[:-1], dtype=int) for flags in (solved, soon, early))
    sound = np.add.reduceat(~traces.failed | np.isfinite(solved_at), traces.bounds[:-1], dtype=int)
    all_at_once = (soon == sound) & (soon > 0) & (grid.horizons * OVERRUN < grid.horizons.max())
    return bool((((early > 0) & (2 * soon >= solved)) | all_at_once).any())


def _shown(efforts: np.ndarray, can_lose: np.ndarray, final_values: bool) -> int:
    """A late grid point at which most algorithms are observed."""
    seen = can_lose.sum(axis=0)
    if final_values or len(efforts) == 1:
        return len(efforts) - 1
    late = np.flatnonzero(seen >= min(seen.max(), max(2, (len(can_lose) + 1) // 2)))[-1]
    near = np.flatnonzero((efforts * STEP**2 > efforts[late]) & (efforts <= efforts[late]))
    return int(near[::-1][seen[near][::-1].argmax()])
