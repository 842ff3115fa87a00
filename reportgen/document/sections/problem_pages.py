"""A page for each problem, and compact rows for the problems that get none."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from reportgen.document.context import Context
from reportgen.document.parts import Figure, Part, Section, Sentence, Table, count_cell, number_cell, range_cell
from reportgen.document.wording import Wording, left_out_caveat
from reportgen.figures.panel import HEIGHT
from reportgen.figures.plots.registry import FIGURES
from reportgen.figures.style import Style
from reportgen.model.pairs import Dominance, Pair
from reportgen.model.samples import ProblemResult, Samples
from reportgen.model.verdicts import Verdict
from reportgen.settings import Settings
from reportgen.text import numbers
from reportgen.text.lists import counted, listed
from reportgen.text.numbers import digits_for, number
from reportgen.text.sentences import capitalised, paragraph

EVERY_PAIR_UP_TO = 10
STATISTICS = {"min": "Min", "q1": "Q1", "median": "Median", "q3": "Q3", "max": "Max", "mean": "Mean", "sd": "SD"}
_ALGORITHM_COLUMNS = 8


class PageJob(NamedTuple):
    """All that a worker needs to make one page."""

    place: int
    result: ProblemResult
    pairs: tuple[Pair, ...]
    style: Style
    words: Wording
    settings: Settings


def page_jobs(context: Context) -> list[PageJob]:
    analysis, shared = context.analysis, (context.style, context.words, context.settings)
    return [
        PageJob(place, analysis.problems[place], analysis.pairs[place], *shared) for place in sorted(context.featured)
    ]


def problem_page(job: PageJob) -> Part:
    plates = []
    for name, figure in FIGURES.items():
        if panel := figure.draw(job.result, job.style, job.settings):
            tests = job.result.comparisons.pointwise.columns
            warned = name == "p_values" and len(job.pairs) == 1 and "taillard_p_a" in tests
            caption = figure.caption + " Taillard's test and the U test reject too often." * warned
            if name in ("convergence", "boxes", "ecdf") and job.result.samples.failed.any():
                caption += " A run without a solution lies off the scale."
            if figure.describes_runs:
                caption += left_out_caveat(job.result.samples.incomplete)
            plates.append(Figure(f"problem-{job.place + 1}-{name.replace('_', '-')}", figure.title, caption, panel))
            _ = plates[-1].svg  # Painted here, where the work is spread.
    plates.sort(key=lambda plate: plate.panel.height > 1.5 * HEIGHT)  # Tall figures stand side by side.
    heading = job.result.samples.problem.name
    sentences = [Sentence(text) for text in _sentences(job)]
    return Part(heading, (), sentences, plates, [_summary_table(job)], f"problem-{job.place}")


def _sentences(job: PageJob) -> Iterator[str]:
    words, pairs = job.words, sorted(job.pairs, key=lambda pair: sorted(map(job.style.index, (pair.a, pair.b))))
    samples = job.result.samples
    if without_results := [name for name in samples.left_out if name not in samples.algorithms]:
        yield f"No run of {listed(without_results)} has a result here."
    if len(pairs) <= EVERY_PAIR_UP_TO:
        yield from (
            words.pair(pair, named=False, brief=len(pairs) > 1 and bool(job.result.samples.problem.name))
            for pair in pairs
        )
        yield from _dominance(job)
        return
    yield from _against_the_best(job)
    changes = [pair for pair in pairs if pair.outcome is Verdict.BOTH]
    yield from (words.pair(pair, named=False) for pair in changes[:2])
    decided = sum(pair.outcome.is_claim for pair in pairs)
    again = f", and in {len(changes):,} the lead changes hands" if changes else ""
    yield f"Of {len(pairs):,} pairs, {decided:,} have a winner{' at some effort' * words.has_axis}{again}."


def _against_the_best(job: PageJob) -> Iterator[str]:
    samples, at = job.result.samples, job.result.samples.shown
    if (leader := job.result.claims.leader[at]) < 0:
        yield f"No algorithm is shown to lead{job.words.at(samples.efforts[at])}."
        return
    name = samples.algorithms[leader]
    beaten: list[str] = []
    rest: list[str] = []
    for pair, verdict in zip(
        job.pairs, np.sum(list(job.result.claims.by_measure.values()), axis=0)[:, at], strict=True
    ):
        if name in (pair.a, pair.b):
            (beaten if verdict else rest).append(pair.b if name == pair.a else pair.a)
    others = f" It is not shown to beat {listed(rest)}." if rest else ""
    yield f"{name} is unbeaten{job.words.at(samples.efforts[at])} and beats {listed(beaten)}.{others}"


def _dominance(job: PageJob) -> Iterator[str]:
    dominated: dict[str, list[str]] = {}
    for pair in job.pairs:
        if pair.dominance in (Dominance.A, Dominance.B):
            better, worse = (pair.a, pair.b) if pair.dominance is Dominance.A else (pair.b, pair.a)
            dominated.setdefault(better, []).append(worse)
    ranked = sorted(dominated.items(), key=lambda entry: -len(entry[1]))
    clauses = [f"{name} dominates {listed(others)}" for name, others in ranked]
    if crossing := [f"{pair.a} and {pair.b}" for pair in job.pairs if pair.dominance is Dominance.CROSSING]:
        clauses.append(f"the curves cross for {', for '.join(crossing)}")
    if clauses:
        samples = job.result.samples
        yield f"In the observed distributions{job.words.at(samples.efforts[samples.shown])}, {'; '.join(clauses)}."


def _summary_table(job: PageJob) -> Table:
    samples = job.result.samples
    at = samples.shown
    observed = samples.measures.get("value", samples.main).can_lose[:, at]
    names = [name if seen else f"{name} †" for name, seen in zip(samples.algorithms, observed, strict=True)]
    columns = {"Algorithm": names, **_summary_columns(job.result)}
    rows = [tuple(cells[place] for cells in columns.values()) for place, _ in job.style.ordered(samples.algorithms)]
    notes = []
    if samples.target is not None:
        notes.append(f"The target is {number(samples.target, 10)}.")
    if not observed.all():
        notes.append("† Not observed at this effort: its last known results.")
    if np.isinf(samples.values[:, at]).any():
        notes.append("A run without a solution counts as infinitely bad (∞), which leaves the mean undefined.")
    subject = f"Summary of {samples.metric.label}" if samples.design.has_values else "Success"
    return Table(
        f"problem-{job.place + 1}",
        title=subject + job.words.at(samples.efforts[at]),
        caption=paragraph(*notes, left_out_caveat(samples.incomplete).strip()),
        columns=list(columns),
        rows=rows,
    )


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
            columns[label] = [number_cell(value, digits) for value in summary[key][:, at].tolist()]
    if "success" in samples.measures:
        columns["Solved"] = [count_cell(runs) for runs in summary["solved"][:, at].tolist()]
    if design.effort_name and not design.has_traces:
        columns[f"Run length ({design.effort_name})"] = [_run_lengths(samples, place) for place in places]
    return columns


def _run_lengths(samples: Samples, algorithm: int) -> str:
    """The range of the efforts of the runs that did not fail."""
    rows = samples.rows(algorithm)
    ends = samples.ends[rows][~samples.failed[rows] & ~np.isnan(samples.ends[rows])]
    return range_cell(ends.min(), ends.max()) if len(ends) else numbers.MISSING


def problems_section(context: Context, pages: Sequence[Part]) -> Section:
    total = len(context.analysis.problems)
    rest = [result for place, result in enumerate(context.analysis.problems) if place not in context.featured]
    if not rest:
        return Section("Each problem" if total > 1 else "The results in detail", pages)
    opening = (
        f"This study is large, so {len(pages)} of its {total:,} problems have a full page: those chosen with "
        "--show, then "
        "those where the leader loses most and the lead changes most. The rest have a row, and the CSV files "
        "hold everything."
    )
    table = Part("The other problems" if pages else "", tables=[_rows(rest, context)], anchor="other-problems")
    return Section("Each problem", [*[Part(paragraphs=[opening])] * bool(pages), *pages, table])


def _rows(results: Sequence[ProblemResult], context: Context) -> Table:
    metric = context.analysis.records.metric
    design = context.analysis.records.design
    names, rows = context.algorithms[:_ALGORITHM_COLUMNS], []
    tested = any(result.samples.counts.max() > 1 for result in results)
    for result in results:
        samples, at = result.samples, result.samples.shown
        if design.has_values:
            digits = digits_for(result.summary["median"][:, at])
            texts = [number(middle, digits) for middle in result.summary["median"][:, at].tolist()]
        else:
            texts = [f"{k:.0f}/{n}" for k, n in zip(result.summary["solved"][:, at], samples.counts, strict=True)]
        cells = dict(zip(samples.algorithms, texts, strict=True))
        leader = (
            samples.algorithms[result.claims.leader[at]] + " *" * bool(result.claims.leader_beats_all[at])
            if result.claims.leader[at] >= 0
            else ""
        )
        rows.append((samples.problem.name, *(cells.get(n, numbers.MISSING) for n in names), *[leader] * tested))
    what = f"Median {metric.label}" if design.has_values and tested else capitalised(metric.label or "solved runs")
    caption = f"{what}{' at the end of the runs' * context.words.has_axis}"
    caption += f", for the first {counted(len(names), 'algorithm')}." if len(names) < len(context.algorithms) else "."
    caption += " The leader is unbeaten and has most wins; * marks one that beats all others." * tested
    if design.has_values and any(result.samples.failed.any() for result in results):
        caption += " A failed run counts as infinitely bad (∞)."
    caption += context.caveat
    return Table(
        "other-problems", "Problem by problem", caption, ["Problem", *names, *["Leader"] * tested], rows, 1, tested
    )
