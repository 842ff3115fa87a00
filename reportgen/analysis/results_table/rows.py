"""The numbers in each problem's row, before any mark."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.analysis.align.known import hit_margin
from reportgen.analysis.align.scores import round_scores
from reportgen.analysis.per_problem.best_known import end_point, gap_in_percent
from reportgen.analysis.results_table.moments import Moment
from reportgen.errors import ReportgenError
from reportgen.model.analysis import Analysis
from reportgen.model.results_table import Cell, CellKind, Row, TablePlan, Tested
from reportgen.model.samples import ProblemResult, TargetTimes
from reportgen.stats.describe import describe
from reportgen.text import numbers

_GAP_NUMBERS = ("best", "mean", "best_gap", "mean_gap", "hits", "time_to_best")


def rows_of(analysis: Analysis, plan: TablePlan, moments: Sequence[Moment]) -> Iterator[Row]:
    best_known: dict[str, dict[str, Any]] = defaultdict(dict)
    for known in analysis.best_known.to_dict("records") if plan.cell is CellKind.GAP else ():
        best_known[known["problem"]][known["algorithm"]] = known
    for moment in moments:
        if plan.cell is CellKind.ERT:
            row = _running_time_row(moment, analysis.problems[moment.place], plan.target)
        elif plan.cell is CellKind.SOLVED:
            row = _solved_row(moment, plan)
        else:
            row = _value_row(moment, plan)
        if known_here := best_known.get(row.problem.name):
            row = _with_gaps(row, moment, known_here, hit_margin(row.problem, analysis.settings), plan)
        yield replace(row, cells={name: row.cells[name] for name in plan.algorithms if name in row.cells})


def _row(moment: Moment, columns: Mapping[str, np.ndarray], scores: np.ndarray, is_stale: np.ndarray) -> Row:
    """Each array has an entry for each algorithm. One whose score is NaN has no result to show."""
    samples, cells = moment.samples, {}
    lists = {key: column.tolist() for key, column in columns.items()}
    failed = lists.pop("failed", None)
    entries = zip(samples.algorithms, samples.counts.tolist(), scores.tolist(), is_stale.tolist(), strict=True)
    for i, (name, runs, score, stale) in enumerate(entries):
        if math.isnan(score):
            cells[name] = Cell(runs=runs, numbers={})
            continue
        cells[name] = Cell(
            runs=runs,
            numbers={key: own[i] for key, own in lists.items() if not math.isnan(own[i])},
            score=score,
            failed=failed[i] if failed else 0,
            is_stale=stale,
            is_incomplete=name in samples.left_out,
        )
    return Row(place=moment.place, problem=samples.problem, effort=float(samples.efforts[moment.point]), cells=cells)


def _observations(moment: Moment, measure_name: str) -> tuple[np.ndarray, np.ndarray]:
    """Which algorithms have a result by this effort, and which of them are not observed at it."""
    samples, point = moment.samples, moment.point
    main, measure = samples.main, samples.measures[measure_name]
    has_result = (main.can_win | main.can_lose)[:, point]
    for each in main, measure:
        has_result = has_result & each.can_lose[:, : point + 1].any(axis=1)
    # Between two snapshots, or after an unfinished run's end, a run may have moved on from its last record.
    may_have_moved = measure.best_possible_scores[:, point] != measure.scores[:, point]
    return has_result, ~measure.can_lose[:, point] | np.logical_or.reduceat(may_have_moved, samples.bounds[:-1])


def _solved_row(moment: Moment, plan: TablePlan) -> Row:
    samples = moment.samples
    solved = moment.summary["solved"][:, moment.point]
    if plan.tested is Tested.VALUES:  # The values are times, and a run without one met the cutoff or failed.
        solved = np.add.reduceat(np.isfinite(samples.values[:, moment.point]).astype(int), samples.bounds[:-1])
    has_result, is_stale = _observations(moment, "success" if "success" in samples.measures else samples.main_name)
    share = solved / samples.counts
    return _row(moment, {"solved": solved, "share": share}, np.where(has_result, -share, np.nan), is_stale)


def _value_row(moment: Moment, plan: TablePlan) -> Row:
    samples, point = moment.samples, moment.point
    if plan.shows_solve_times:
        sign, values = 1.0, np.where(samples.main.scores[:, point] == 0, samples.solved_at, np.inf)
        described = [describe(own[:, None]) for own in np.split(values, samples.bounds[1:-1])]
        summary = {key: np.concatenate([each[key] for each in described]) for key in described[0]}
    else:
        sign, values = samples.metric.sign, samples.values[:, point]
        summary = {key: column[:, point] for key, column in moment.summary.items()}
    has_result, is_stale = _observations(moment, "success" if plan.shows_solve_times else "value")
    failed = np.add.reduceat(np.isinf(values), samples.bounds[:-1], dtype=int)
    with np.errstate(invalid="ignore"):
        iqr = np.where(samples.counts > 1, summary["q3"] - summary["q1"], np.nan)
    columns = {
        "median": summary["median"],
        "iqr": iqr,
        "mean": np.where(failed > 0, sign * np.inf, summary["mean"]),
        "sd": summary["sd"],
        "best": summary["min" if sign > 0 else "max"],
        "worst": summary["max" if sign > 0 else "min"],
        "failed": failed,
    }
    scores = round_scores(columns[plan.cell.centre] * sign)
    ties_past_target = samples.tied_on_success and not plan.shows_solve_times
    if ties_past_target:
        scores = np.maximum(scores, samples.measures["value"].scores.min())
    row = _row(moment, columns, np.where(has_result, scores, np.nan), is_stale)
    return replace(row, ties_past_target=ties_past_target)


def _with_gaps(row: Row, moment: Moment, known: Mapping[str, Mapping[str, Any]], margin: float, plan: TablePlan) -> Row:
    """At the end, the numbers are those of the report's own table, for which every run counts in full."""
    samples, cells = moment.samples, dict(row.cells)
    first, sign = next(iter(known.values())), samples.metric.sign
    at_end = plan.at is None
    stops_sooner = _observations(replace(moment, point=end_point(samples)), "value")[1].tolist()
    for name in known.keys() & cells.keys():
        cell, entry = cells[name], known[name]
        if not at_end:
            if not cell.numbers:
                continue
            entry = _gaps_at(moment, name, cell, entry, margin)
        found = {key: float(entry[key]) for key in _GAP_NUMBERS if not math.isnan(entry[key])}
        if cell.failed and "mean" not in found:
            found |= {"mean": sign * math.inf, "mean_gap": math.inf}
        is_same = math.isclose(found.get("mean", math.nan), cell.numbers.get("mean", math.nan), rel_tol=1e-9)
        cells[name] = replace(
            cell,
            numbers={**cell.numbers, **found} if is_same else found,
            score=cell.score if is_same else found.get("mean", math.nan) * sign,
            is_stale=stops_sooner[samples.algorithms.index(name)] if at_end else cell.is_stale,
            is_marked_elsewhere=not is_same,
            is_new_best=bool(entry["is_new_best"]),
        )
    if plan.reference in cells and cells[plan.reference].is_marked_elsewhere:
        cells = {name: replace(cell, is_marked_elsewhere=True) for name, cell in cells.items()}
    facts = {"best_known": float(first["best_known"])}
    if first["size"] is not None and not math.isnan(first["size"]):
        facts["size"] = float(first["size"])
    return replace(row, cells=cells, facts=facts)


def _gaps_at(moment: Moment, name: str, cell: Cell, at_end: Mapping[str, Any], margin: float) -> dict[str, float]:
    samples, best_known = moment.samples, at_end["best_known"]
    best, mean, sign = cell.numbers["best"], cell.numbers["mean"], samples.metric.sign
    best_gap, mean_gap = gap_in_percent([best, mean], best_known, samples.metric.maximize).tolist()
    values = samples.values[samples.rows(samples.algorithms.index(name)), moment.point]
    return {
        "best": best,
        "mean": mean,
        "best_gap": best_gap,
        "mean_gap": mean_gap,
        "hits": int(((values - best_known) * sign <= margin).sum()),
        "time_to_best": math.nan,
        "is_new_best": at_end["is_new_best"] and best == at_end["best"],
    }


def _running_time_row(moment: Moment, result: ProblemResult, target: float | None) -> Row:
    samples, times = result.samples, result.times
    is_stale = np.zeros(len(samples.algorithms), bool)
    if times is None:
        return _row(moment, {}, np.full(len(is_stale), np.nan), is_stale)
    chosen = times.main if target is None else _place_of_target(result, times, target)
    columns = {key: result.tables["targets"][key].reshape(len(is_stale), -1)[:, chosen] for key in ("ert", "solved")}
    row = _row(moment, columns, round_scores(columns["ert"]), is_stale)
    return row if math.isnan(times.targets[chosen]) else replace(row, facts={"target": float(times.targets[chosen])})


def _place_of_target(result: ProblemResult, times: TargetTimes, target: float) -> int:
    """Like `--target`, this is a distance from the optimum where that is given."""
    problem, targets = result.samples.problem, times.targets
    wanted = target if problem.optimum is None else problem.optimum + result.samples.metric.sign * abs(target)
    places = np.flatnonzero(np.isclose(targets, wanted, rtol=1e-12, atol=0))
    if not len(places):
        where = f" on {problem.name}" if problem.name else ""
        problem_text = f"The report has no running times to the target {numbers.number(target, 10)}{where}."
        raise ReportgenError(problem_text, f"Take one from targets.csv, or build it with --target {target:.15g}.")
    return int(places[0])
