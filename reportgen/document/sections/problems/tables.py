"""The tables of a problem's page, and the rows of the problems without one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.document.context import Context
from reportgen.document.parts import (
    Cell,
    Sentence,
    Table,
    Topic,
    count_cell,
    effort_cell,
    number_cell,
    range_cell,
    rounded_cell,
)
from reportgen.document.scope import in_the_end, on_solve_times
from reportgen.document.wording import Wording, left_out_caveat
from reportgen.figures.plots.problem_page import ShownProblem
from reportgen.figures.style import MOST_IN_DETAIL
from reportgen.model.analysis import ending_on_problem
from reportgen.model.pairs import Pair
from reportgen.model.samples import ProblemResult, Samples
from reportgen.text import numbers
from reportgen.text.lists import count_of, prose_list
from reportgen.text.names import in_units
from reportgen.text.numbers import digits_for
from reportgen.text.sentences import capitalise, paragraph

STATISTICS = {"min": "Min", "q1": "Q1", "median": "Median", "q3": "Q3", "max": "Max", "mean": "Mean", "sd": "SD"}
_ALGORITHM_COLUMNS = 8


def summary_table(problem: ShownProblem, place: int, words: Wording) -> Table:
    """A row for each algorithm. Of many, the best come first."""
    samples, at = problem.samples, problem.samples.shown
    observed = samples.measures.get("value", samples.main).can_lose[:, at]
    columns = {"Algorithm": samples.algorithms, **_summary_columns(problem.result)}
    heading, scores = _typical_scores(problem.result)
    columns[heading] = [
        cell.with_mark(" †") if isinstance(cell, Cell) and not seen else cell
        for cell, seen in zip(columns[heading], observed.tolist(), strict=True)
    ]
    order = [own for own, _ in problem.style.in_order(samples.algorithms)]
    if len(order) > MOST_IN_DETAIL:
        order.sort(key=scores.__getitem__)
    best = [row for row, own in enumerate(order) if scores[own] == scores.min() < scores.max()]
    notes = []
    if without_results := [name for name in samples.left_out if name not in samples.algorithms]:
        notes.append(f"No run of {prose_list(without_results)} has a result here.")
    if samples.target is not None:
        notes.append(f"The target is {numbers.target(samples.target)}.")
    if not observed.all():
        notes.append("† Not observed at this effort: its last known results.")
    if samples.design.has_values and np.isinf(samples.values[:, at]).any():
        notes.append("A run without a solution counts as infinitely bad (∞), which leaves the mean undefined.")
    subject = f"Summary of {samples.metric.label}" if samples.design.has_values else "Success"
    return Table(
        f"problem-{place + 1}",
        title=subject + words.on(samples.problem.name) + words.at(samples.efforts[at]),
        caption=paragraph(*notes, left_out_caveat(samples.incomplete)),
        columns=list(columns),
        rows=[tuple(cells[own] for cells in columns.values()) for own in order],
        keyed=True,
        strong=frozenset((row, list(columns).index(heading)) for row in best),
        see=Sentence("Every effort and test:" if words.has_axis else "Every test:", f"tables-{place}"),
        topic=Topic("summary", problem=samples.problem.name),
    )


def _typical_scores(result: ProblemResult) -> tuple[str, np.ndarray]:
    """The column whose best entry is bold, and its entries as scores, of which lower is better."""
    samples, at = result.samples, result.samples.shown
    if samples.design.has_values:
        return "Median", np.nan_to_num(samples.metric.sign * result.summary["median"][:, at], nan=np.inf, posinf=np.inf)
    if (efforts := _median_efforts(result)) is not None and np.isfinite(efforts).any():
        return f"Half solved by ({samples.design.effort_name})", np.where(np.isnan(efforts), np.inf, efforts)
    return "Solved", -result.summary["solved"][:, at] / samples.counts


def _median_efforts(result: ProblemResult) -> np.ndarray | None:
    """Where success is all that the logs hold, the effort by which half of each algorithm's runs have succeeded."""
    design, targets = result.samples.design, result.tables.get("targets")
    if design.has_values or not design.has_effort_axis or not targets:
        return None
    return targets["median"][targets["main"].astype(bool)]


def _summary_columns(result: ProblemResult) -> dict[str, Sequence[str]]:
    """The columns that apply to this problem, each with a cell for each of its algorithms."""
    samples, summary = result.samples, result.summary
    design, at, places = samples.design, samples.shown, range(len(samples.algorithms))
    columns: dict[str, Sequence[str]] = {"Runs": [count_cell(runs) for runs in samples.counts.tolist()]}
    if samples.failed.any() and "feasible" not in samples.measures:
        columns["Failed"] = [count_cell(samples.failed[samples.rows(place)].sum()) for place in places]
    if samples.incomplete:
        columns["Left out"] = [count_cell(len(samples.left_out.get(name, ()))) for name in samples.algorithms]
    if "feasible" in samples.measures:
        columns["Feasible"] = [count_cell(runs) for runs in summary["feasible"][:, at].tolist()]
    if design.has_values:
        digits = digits_for(samples.values[:, at])
        for key, label in STATISTICS.items():
            columns[label] = [rounded_cell(value, digits) for value in summary[key][:, at].tolist()]
    if "success" in samples.measures:
        columns["Solved"] = [count_cell(runs) for runs in summary["solved"][:, at].tolist()]
    if (efforts := _median_efforts(result)) is not None:
        columns[f"Half solved by ({design.effort_name})"] = [rounded_cell(effort, 4) for effort in efforts.tolist()]
    if design.effort_name and not design.has_traces:
        columns[f"Run length ({design.effort_name})"] = [_run_lengths(samples, place) for place in places]
    return columns


def _run_lengths(samples: Samples, algorithm: int) -> str:
    """The range of the efforts of the runs that did not fail."""
    rows = samples.rows(algorithm)
    ends = samples.ends[rows][~samples.failed[rows] & ~np.isnan(samples.ends[rows])]
    return range_cell(ends.min(), ends.max(), effort_cell) if len(ends) else numbers.MISSING


def further_metrics_table(problem: str, context: Context) -> Table | None:
    """A row for each further metric that the problem has."""
    metrics = [each for each in context.metrics[1:] if problem in each.places]
    if not metrics:
        return None
    names, rows = context.best_algorithms(_ALGORITHM_COLUMNS), []
    for each in metrics:
        result = each.analysis.problems[each.places[problem]]
        cells = dict(zip(result.samples.algorithms, _typical_results(result), strict=True))
        verdicts = _wins_in_brief(each.analysis.pairs[each.places[problem]], result, context)
        rows.append((each.label, *(cells.get(name, numbers.MISSING) for name in names), verdicts))
    when = " at the end" if any(each.words.has_axis for each in metrics) else ""
    return Table(
        f"problem-{context.places[problem] + 1}-metrics",
        title=f"Medians of the other metrics{context.words.on(problem)}{when}",
        caption="",
        columns=["Metric", *names, "Verdicts"],
        topic=Topic("metrics", problem=problem),
        rows=rows,
        remarks=1,
    )


def _wins_in_brief(pairs: Sequence[Pair], result: ProblemResult, context: Context) -> str:
    """Who beats whom at the end: every claim among a few algorithms, and else those of the one that wins most."""
    names = [name for _, name in context.style.in_order(result.samples.algorithms)]
    ending, rivals = ending_on_problem(names, pairs, result.samples.design), len(names) - 1
    ranked = [(name, ending.beats[name]) for name in ending.by_wins if ending.beats[name]]
    clauses = []
    for winner, losers in ranked[:2]:
        if len(losers) == rivals > 1:
            whom = "all"
        else:
            whom = f"{len(losers)} of {rivals}" if len(losers) > 2 else prose_list(losers)
        clauses.append(f"{winner} beats {whom}")
    if more := sum(len(losers) for _, losers in ranked[2:]):
        clauses.append(count_of(more, "more win"))
    return "; ".join(clauses) or "no winner shown"


def further_row_tables(context: Context) -> Iterator[Table]:
    with_a_page = context.problems_with_a_page
    for each in context.metrics[1:]:
        if rest := [result for result in each.analysis.problems if result.samples.problem.name not in with_a_page]:
            table = row_table(rest, each)
            yield replace(table, name=each.prefix + table.name)


def row_table(results: Sequence[ProblemResult], context: Context) -> Table:
    """A row for each problem, and a column for each algorithm, or for the best of many."""
    names = context.best_algorithms(_ALGORITHM_COLUMNS)
    is_tested = any(result.samples.counts.max() > 1 for result in results)
    rows = []
    for result in results:
        cells = dict(zip(result.samples.algorithms, _row_results(result), strict=True))
        row = [result.samples.problem.name, *(cells.get(name, numbers.MISSING) for name in names)]
        if is_tested:
            row.append(_leader_label(result, context))
        rows.append(row)
    remarks = ["Leader"] if is_tested else []
    return Table(
        "other-problems",
        title="Problem by problem",
        caption=_row_caption(results, context, is_tested),
        columns=["Problem", *names, *remarks],
        rows=rows,
        remarks=len(remarks),
    )


def _typical_results(result: ProblemResult) -> list[Cell]:
    """Each algorithm's median or, without values, its solved runs."""
    samples = result.samples
    if samples.design.has_values:
        medians = result.summary["median"][:, samples.shown].tolist()
        digits = digits_for(medians)
        return [number_cell(median, digits) for median in medians]
    counts = zip(result.summary["solved"][:, samples.shown].tolist(), samples.counts.tolist(), strict=True)
    return [count_cell(solved, runs, separator="/") for solved, runs in counts]


def _row_results(result: ProblemResult) -> list[Cell]:
    """Solvers that finish every run differ only in their times."""
    efforts = _median_efforts(result)
    return _typical_results(result) if efforts is None else list(map(rounded_cell, efforts.tolist()))


def _leader_label(result: ProblemResult, context: Context) -> str:
    if _median_efforts(result) is not None:
        pairs = context.analysis.pairs[context.places[result.samples.problem.name]]
        best = ending_on_problem(result.samples.algorithms, pairs, result.samples.design).best
        return best[0] if len(best) == 1 else ""
    claims, at = result.claims, result.samples.shown
    if claims.leader[at] < 0:
        return ""
    name = result.samples.algorithms[claims.leader[at]]
    return f"{name} *" if claims.leader_beats_all[at] else name


def _row_caption(results: Sequence[ProblemResult], context: Context, is_tested: bool) -> str:
    label, has_values = context.analysis.records.metric.label, context.analysis.records.design.has_values
    subject = f"Median {label}" if has_values and is_tested else capitalise(label or "solved runs")
    when = " at the end of the runs" if on_solve_times(context) else in_the_end(context)
    which = (
        f", for the {_ALGORITHM_COLUMNS} algorithms with the best records"
        if len(context.algorithms) > _ALGORITHM_COLUMNS
        else ""
    )
    sentences = [f"{subject}{when}{which}."]
    leader = "The leader is unbeaten and has most wins; * marks one that beats all others."
    if _median_efforts(results[0]) is not None:
        sentences = [
            f"The effort by which half of the runs are solved{which}.",
            f"Efforts are {in_units(context.words.design.effort_name)}; a dash means that too few runs succeeded.",
        ]
        leader = "The leader is shown to be faster than all others."
    if is_tested:
        sentences.append(leader)
    if has_values and any(result.samples.failed.any() for result in results):
        sentences.append("A failed run counts as infinitely bad (∞).")
    return paragraph(*sentences) + context.caveat
