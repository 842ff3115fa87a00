"""A page for each problem, and compact rows for the problems that get none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.document.context import Context
from reportgen.document.parts import Cell, Figure, Part, Section, Sentence, Table, count_cell, number_cell, range_cell
from reportgen.document.wording import Wording, left_out_caveat
from reportgen.figures.panel import HEIGHT
from reportgen.figures.plots.registry import FIGURES
from reportgen.figures.style import Style
from reportgen.model.analysis import counted_verdict
from reportgen.model.pairs import Dominance, Pair
from reportgen.model.samples import ProblemResult, Samples
from reportgen.model.verdicts import Verdict
from reportgen.settings import Settings
from reportgen.text import numbers
from reportgen.text.lists import count_of, prose_list
from reportgen.text.numbers import digits_for
from reportgen.text.sentences import capitalise, paragraph

EVERY_PAIR_UP_TO = 10
STATISTICS = {"min": "Min", "q1": "Q1", "median": "Median", "q3": "Q3", "max": "Max", "mean": "Mean", "sd": "SD"}
_ALGORITHM_COLUMNS = 8


@dataclass(frozen=True, kw_only=True)
class PageJob:
    """All that a worker needs to make one page."""

    place: int
    result: ProblemResult
    pairs: tuple[Pair, ...]
    style: Style
    words: Wording
    settings: Settings


def page_jobs(context: Context) -> list[PageJob]:
    return [
        PageJob(
            place=place,
            result=context.analysis.problems[place],
            pairs=context.analysis.pairs[place],
            style=context.style,
            words=context.words,
            settings=context.settings,
        )
        for place in sorted(context.places_with_a_page)
    ]


def problem_page(job: PageJob) -> Part:
    figures = list(_figures(job))
    for figure in figures:
        _ = figure.svg  # Painted here, where the work is spread.
    figures.sort(key=lambda figure: figure.panel.height > 1.5 * HEIGHT)  # Tall figures stand side by side.
    return Part(
        job.result.samples.problem.name,
        items=[Sentence(text) for text in _sentences(job)],
        plates=figures,
        tables=[_summary_table(job)],
        anchor=f"problem-{job.place}",
    )


def _figures(job: PageJob) -> Iterator[Figure]:
    samples = job.result.samples
    for name, plot in FIGURES.items():
        panel = plot.draw(job.result, job.style, job.settings)
        if not panel:
            continue
        caption = [plot.caption]
        if name == "p_values" and len(job.pairs) == 1 and "taillard_p_a" in job.result.comparisons.pointwise.columns:
            caption.append("Taillard's test and the U test reject too often.")
        if name in ("convergence", "boxes", "ecdf") and samples.failed.any():
            caption.append("A run without a solution lies off the scale.")
        if plot.describes_runs:
            caption.append(left_out_caveat(samples.incomplete))
        file_name = f"problem-{job.place + 1}-{name.replace('_', '-')}"
        yield Figure(file_name, title=plot.title, caption=paragraph(*caption), panel=panel)


def _sentences(job: PageJob) -> Iterator[str]:
    samples = job.result.samples
    pairs = sorted(job.pairs, key=lambda pair: sorted([job.style.index(pair.a), job.style.index(pair.b)]))
    if without_results := [name for name in samples.left_out if name not in samples.algorithms]:
        yield f"No run of {prose_list(without_results)} has a result here."
    if len(pairs) <= EVERY_PAIR_UP_TO:
        brief = len(pairs) > 1 and bool(samples.problem.name)
        for pair in pairs:
            yield job.words.pair(pair, named=False, brief=brief)
        yield from _dominance(job)
    else:
        yield _leader_sentence(job)
        yield from _digest_of_pairs(pairs, job.words)


def _leader_sentence(job: PageJob) -> str:
    samples, claims = job.result.samples, job.result.claims
    at = samples.shown
    when = job.words.at(samples.efforts[at])
    if claims.leader[at] < 0:
        return f"No algorithm is shown to lead{when}."
    leader = samples.algorithms[claims.leader[at]]
    beaten, not_beaten = [], []
    for pair, verdict in zip(job.pairs, claims.verdict[:, at].tolist(), strict=True):
        if leader not in (pair.a, pair.b):
            continue
        rival = pair.b if leader == pair.a else pair.a
        if Verdict(verdict).is_claim:  # The leader is unbeaten, so the claim is in its favour.
            beaten.append(rival)
        else:
            not_beaten.append(rival)
    return paragraph(
        f"{leader} is unbeaten{when} and beats {prose_list(beaten)}.",
        f"It is not shown to beat {prose_list(not_beaten)}." if not_beaten else "",
    )


def _digest_of_pairs(pairs: Sequence[Pair], words: Wording) -> Iterator[str]:
    changes = [pair for pair in pairs if pair.outcome is Verdict.BOTH]
    for pair in changes[:2]:
        yield words.pair(pair, named=False)
    decided = [pair for pair in pairs if pair.outcome.is_claim]
    when = " at some effort" if words.has_axis else ""
    changing = f", and in {len(changes):,} the lead changes hands" if changes else ""
    yield f"Of {len(pairs):,} pairs, {len(decided):,} have a winner{when}{changing}."


def _dominance(job: PageJob) -> Iterator[str]:
    dominated: dict[str, list[str]] = {}
    for pair in job.pairs:
        if pair.dominance in (Dominance.A, Dominance.B):
            better, worse = (pair.a, pair.b) if pair.dominance is Dominance.A else (pair.b, pair.a)
            dominated.setdefault(better, []).append(worse)
    ranked = sorted(dominated.items(), key=lambda entry: -len(entry[1]))
    clauses = [f"{name} dominates {prose_list(others)}" for name, others in ranked]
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
    rows = [tuple(cells[place] for cells in columns.values()) for place, _ in job.style.in_order(samples.algorithms)]
    notes = []
    if samples.target is not None:
        notes.append(f"The target is {numbers.target(samples.target)}.")
    if not observed.all():
        notes.append("† Not observed at this effort: its last known results.")
    if np.isinf(samples.values[:, at]).any():
        notes.append("A run without a solution counts as infinitely bad (∞), which leaves the mean undefined.")
    subject = f"Summary of {samples.metric.label}" if samples.design.has_values else "Success"
    return Table(
        f"problem-{job.place + 1}",
        title=subject + job.words.at(samples.efforts[at]),
        caption=paragraph(*notes, left_out_caveat(samples.incomplete)),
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
    pages = [_with_further_metrics(page, context) for page in pages]
    rest = [result for place, result in enumerate(context.analysis.problems) if place not in context.places_with_a_page]
    tables = [*([_row_table(rest, context)] if rest else []), *_further_row_tables(context)]
    if not rest:
        elsewhere = [Part("Problems without the main metric", tables=tables)] if tables else []
        return Section("Each problem" if total > 1 else "The results in detail", [*pages, *elsewhere])
    if not pages:
        return Section("Each problem", [Part(tables=tables, anchor="other-problems")])
    opening = (
        f"This study is large, so {len(pages)} of its {total:,} problems have a full page: those chosen with "
        "--show, then those where the leader loses most and the lead changes most. The rest have a row, and the "
        "CSV files hold everything."
    )
    others = Part("The other problems", tables=tables, anchor="other-problems")
    return Section("Each problem", [Part(paragraphs=[opening]), *pages, others])


def _with_further_metrics(page: Part, context: Context) -> Part:
    """The page with a row for each further metric that its problem has."""
    metrics = [each for each in context.metrics[1:] if page.heading in each.places]
    if not metrics:
        return page
    names, rows = _algorithms_in_columns(context), []
    for each in metrics:
        result = each.analysis.problems[each.places[page.heading]]
        cells = dict(zip(result.samples.algorithms, _typical_results(result), strict=True))
        verdicts = _wins_in_brief(each.analysis.pairs[each.places[page.heading]], result, context)
        rows.append((each.label, *(cells.get(name, numbers.MISSING) for name in names), verdicts))
    when = " at the end" if any(each.words.has_axis for each in metrics) else ""
    table = Table(
        f"problem-{context.places[page.heading] + 1}-metrics",
        title=f"Medians of the other metrics{when}",
        caption="",
        columns=["Metric", *names, "Verdicts"],
        rows=rows,
        remarks=1,
    )
    return replace(page, paragraphs=[f"On {context.label}, the main metric:"], tables=[*page.tables, table])


def _algorithms_in_columns(context: Context) -> Sequence[str]:
    return context.algorithms[:_ALGORITHM_COLUMNS]


def _wins_in_brief(pairs: Sequence[Pair], result: ProblemResult, context: Context) -> str:
    """Who beats whom at the end: every claim among a few algorithms, and else those of the one that wins most."""
    beaten: dict[str, list[str]] = {}
    for pair in pairs:
        verdict = counted_verdict(pair, result.samples.design)
        if verdict in (Verdict.A, Verdict.B):
            winner, loser = (pair.a, pair.b) if verdict is Verdict.A else (pair.b, pair.a)
            beaten.setdefault(winner, []).append(loser)
    rivals = len(result.samples.algorithms) - 1
    ranked = sorted(beaten.items(), key=lambda entry: (-len(entry[1]), context.style.index(entry[0])))
    clauses = []
    for winner, losers in ranked[:2]:
        whom = (
            "all"
            if len(losers) == rivals > 1
            else f"{len(losers)} of {rivals}"
            if len(losers) > 2
            else prose_list(losers)
        )
        clauses.append(f"{winner} beats {whom}")
    if more := sum(len(losers) for _, losers in ranked[2:]):
        clauses.append(count_of(more, "more win"))
    return "; ".join(clauses) or "no winner shown"


def _further_row_tables(context: Context) -> Iterator[Table]:
    with_a_page = {name for name, place in context.places.items() if place in context.places_with_a_page}
    for each in context.metrics[1:]:
        if rest := [result for result in each.analysis.problems if result.samples.problem.name not in with_a_page]:
            table = _row_table(rest, each)
            yield replace(table, name=each.prefix + table.name)


def _row_table(results: Sequence[ProblemResult], context: Context) -> Table:
    """A row for each problem, and a column for each of the first algorithms."""
    names = _algorithms_in_columns(context)
    is_tested = any(result.samples.counts.max() > 1 for result in results)
    rows = []
    for result in results:
        cells = dict(zip(result.samples.algorithms, _typical_results(result), strict=True))
        row = [result.samples.problem.name, *(cells.get(name, numbers.MISSING) for name in names)]
        if is_tested:
            row.append(_leader_label(result))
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


def _leader_label(result: ProblemResult) -> str:
    claims, at = result.claims, result.samples.shown
    if claims.leader[at] < 0:
        return ""
    name = result.samples.algorithms[claims.leader[at]]
    return f"{name} *" if claims.leader_beats_all[at] else name


def _row_caption(results: Sequence[ProblemResult], context: Context, is_tested: bool) -> str:
    label, has_values = context.analysis.records.metric.label, context.analysis.records.design.has_values
    subject = f"Median {label}" if has_values and is_tested else capitalise(label or "solved runs")
    when = " at the end of the runs" if context.words.has_axis else ""
    which = f", for the first {_ALGORITHM_COLUMNS} algorithms" if len(context.algorithms) > _ALGORITHM_COLUMNS else ""
    sentences = [f"{subject}{when}{which}."]
    if is_tested:
        sentences.append("The leader is unbeaten and has most wins; * marks one that beats all others.")
    if has_values and any(result.samples.failed.any() for result in results):
        sentences.append("A failed run counts as infinitely bad (∞).")
    return paragraph(*sentences) + context.caveat
