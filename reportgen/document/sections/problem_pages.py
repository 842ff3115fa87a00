"""A page for each problem, and compact rows for the problems that get none."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from reportgen.document.context import Context
from reportgen.document.parts import Figure, Part, Section, Sentence, Table
from reportgen.document.wording import Wording, left_out_caveat
from reportgen.figures.panel import HEIGHT
from reportgen.figures.plots.registry import FIGURES
from reportgen.figures.style import Style
from reportgen.model.pairs import Dominance, Pair
from reportgen.model.samples import ProblemResult, Samples
from reportgen.model.verdicts import Verdict
from reportgen.settings import Settings
from reportgen.text import numbers
from reportgen.text.numbers import capitalised, counted, digits_for, listed, number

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
    return Part(heading, (), sentences, plates, [_table(job)], f"problem-{job.place}")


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


def _table(job: PageJob) -> Table:
    samples, summary, at = job.result.samples, job.result.summary, job.result.samples.shown
    metric, order = samples.metric, [place for place, _ in job.style.ordered(samples.algorithms)]
    design = samples.design
    seen = samples.measures.get("value", samples.main).can_lose[:, at]
    columns = {
        "Algorithm": [samples.algorithms[i] + " †" * (not seen[i]) for i in order],
        "Runs": [str(samples.counts[i]) for i in order],
    }
    if samples.failed.any() and "feasible" not in samples.measures:
        columns["Failed"] = [str(samples.failed[samples.rows(i)].sum()) for i in order]
    if samples.incomplete:
        columns["Left out"] = [str(len(samples.left_out.get(samples.algorithms[i], ()))) for i in order]
    if "feasible" in samples.measures:
        columns["Feasible"] = [f"{summary['feasible'][i, at]:.0f}" for i in order]
    if design.has_values:
        digits = digits_for(samples.values[:, at])
        columns |= {label: [number(summary[key][i, at], digits) for i in order] for key, label in STATISTICS.items()}
    if "success" in samples.measures:
        columns["Solved"] = [f"{summary['solved'][i, at]:.0f}" for i in order]
    if design.effort_name and not design.has_traces:
        columns[f"Run length ({design.effort_name})"] = [_run_lengths(samples, i) for i in order]
    notes = [f"The target is {number(samples.target, 10)}."] if samples.target is not None else []
    notes += ["† Not observed at this effort: its last known results."] * (not seen.all())
    if np.isinf(samples.values[:, at]).any():
        notes.append("A run without a solution counts as infinitely bad (∞), which leaves the mean undefined.")
    if samples.incomplete:
        notes.append(left_out_caveat(samples.incomplete).strip())
    title = (f"Summary of {metric.label}" if design.has_values else "Success") + job.words.at(samples.efforts[at])
    rows = list(zip(*columns.values(), strict=True))
    return Table(f"problem-{job.place + 1}", title, " ".join(notes), list(columns), rows)


def _run_lengths(samples: Samples, algorithm: int) -> str:
    """The range of the efforts of the runs that did not fail."""
    rows = samples.rows(algorithm)
    ends = np.sort(samples.ends[rows][~samples.failed[rows] & ~np.isnan(samples.ends[rows])])
    return numbers.ranged([number(ends[0]), number(ends[-1])]) if len(ends) else numbers.MISSING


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
