"""A page for each problem, and compact rows for the problems that get none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reportgen.document.context import Context
from reportgen.document.parts import Figure, Part, Section
from reportgen.document.sections.problems.figures import page_figures, single_figures
from reportgen.document.sections.problems.fitting import SECTION_HEADING, SELECTION, fitted, fitted_for_one_problem
from reportgen.document.sections.problems.opening import ending_of, opening
from reportgen.document.sections.problems.remark import remark
from reportgen.document.sections.problems.tables import (
    further_metrics_table,
    further_row_tables,
    row_table,
    summary_table,
)
from reportgen.document.wording import Wording
from reportgen.figures.plots.problem_page import ShownProblem, shown_problem
from reportgen.text.lists import word_for


@dataclass(frozen=True, kw_only=True)
class PageJob:
    """All that a worker needs to make one page."""

    place: int
    problem: ShownProblem
    words: Wording
    is_alone: bool  # The study has no other problem.
    taken: float  # The height of what stands above it on its sheet.
    further_metrics: int


def page_jobs(context: Context) -> list[PageJob]:
    places = sorted(context.places_with_a_page)
    above_first = SECTION_HEADING + (SELECTION if len(places) < len(context.places) else 0.0)
    return [
        PageJob(
            place=place,
            problem=shown_problem(context.analysis, place, context.style, context.settings),
            words=context.words,
            is_alone=len(context.places) == 1,
            taken=above_first if place == places[0] else 0.0,
            further_metrics=len(context.analysis.further),
        )
        for place in places
    ]


def problem_page(job: PageJob) -> Part:
    problem, ending = job.problem, ending_of(job.problem)
    page = Part(
        problem.samples.problem.name,
        lead=opening(problem, ending),
        paragraphs=list(filter(None, [remark(problem, ending, job.words)])),
        plates=page_figures(problem, job.place, job.words),
        tables=[summary_table(problem, job.place, job.words)],
        anchor=f"problem-{job.place}",
    )
    if job.is_alone:
        page = fitted_for_one_problem(page)
    else:
        page = fitted(page, problem.settings.paper, job.taken, job.further_metrics)
    formats = problem.settings.format or ("html", "pdf")
    for figure in page.plates:  # Laid out and painted here, where the work is spread.
        if "pdf" in formats:
            _ = figure.drawing
        if "html" in formats:
            _ = figure.svg
    return page


def figures_for_a_paper(context: Context) -> list[Figure]:
    """Each plot of each page as a figure that stands alone, and the large figure before it is stretched."""
    figures = []
    for job in page_jobs(context):
        figures += [figure for figure in page_figures(job.problem, job.place, job.words) if figure.wide]
        figures += single_figures(job.problem, job.place, job.words)
    return figures


def problems_section(context: Context, pages: Sequence[Part]) -> Section:
    total = len(context.analysis.problems)
    pages = [_with_further_metrics(page, context) for page in pages]
    rest = [result for place, result in enumerate(context.analysis.problems) if place not in context.places_with_a_page]
    tables = [*([row_table(rest, context)] if rest else []), *further_row_tables(context)]
    if not rest:
        elsewhere = [Part("Problems without the main metric", tables=tables)] if tables else []
        return Section("Each problem" if total > 1 else "The results in detail", [*pages, *elsewhere])
    if not pages:
        return Section("Each problem", [Part(tables=tables, anchor="other-problems")])
    others = Part("The other problems", tables=tables, anchor="other-problems")
    return Section("Each problem", [Part(paragraphs=[_which_have_a_page(len(pages), context)]), *pages, others])


def _which_have_a_page(pages: int, context: Context) -> str:
    share = f"{pages} of its {len(context.places):,} problems {word_for(pages, 'has', 'have')} a full page"
    rest = "The rest have a row, and the CSV files hold everything."
    if context.single_runs and not context.words.has_axis:
        return f"This study has single runs, so only {share}: those chosen for this report. {rest}"
    chosen = "those chosen for this report, then " if context.settings.show else ""
    return (
        f"This study is large, so {share}: {chosen}those where the leader loses most and the lead changes most. {rest}"
    )


def _with_further_metrics(page: Part, context: Context) -> Part:
    """The page with a row for each further metric that its problem has."""
    table = further_metrics_table(page.heading, context)
    if not table:
        return page
    return replace(page, lead=f"For {context.label}: {page.lead}", tables=[*page.tables, table])
