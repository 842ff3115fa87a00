"""The figures of a problem's page, with their captions."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.document.parts import Figure, Topic
from reportgen.document.wording import Wording, left_out_caveat
from reportgen.figures.panel import FULL_WIDTH, HALF_WIDTH
from reportgen.figures.plots.comparison import Comparison, Shows, comparison
from reportgen.figures.plots.evidence import claim_level_text
from reportgen.figures.plots.problem_page import ShownProblem
from reportgen.figures.plots.registry import FIGURES
from reportgen.figures.style import MOST_IN_DETAIL
from reportgen.model.pairs import Dominance
from reportgen.text.lists import count_of, prose_list
from reportgen.text.sentences import paragraph

_SMALL_HEIGHT = 76.0
_GAP = 10.0
_OFF_THE_SCALE = "A run without a solution lies off the scale."
_LIBERAL_TESTS = "Taillard's test and the U test reject too often."


def page_figures(problem: ShownProblem, place: int, words: Wording) -> list[Figure]:
    """The large figure, and then a row of those plots that it does not hold."""
    large = comparison(problem)
    shows = large.shows if large else frozenset()
    names = ["ecdf", "feasibility"]
    if Shows.SUCCESS not in shows:
        names.insert(1, "success")
    if Shows.RUNS not in shows:
        names.insert(0, "boxes")
    small = [figure for name in names if (figure := _single_figure(name, problem, place, words))]
    width = min(HALF_WIDTH, (FULL_WIDTH + _GAP) / max(len(small), 1) - _GAP)
    height = max([_SMALL_HEIGHT, *(29 + 7.6 * len(figure.panel.y.categories) for figure in small)])
    figures = [replace(figure, panel=replace(figure.panel, width=width, height=height)) for figure in small]
    if not large:
        return figures
    title = f"The algorithms compared{words.on(problem.samples.problem.name)}"
    caption = paragraph(*comparison_caption(large, problem, words))
    topic = Topic("comparison", problem=problem.samples.problem.name)
    return [Figure(f"problem-{place + 1}-comparison", title, caption, large.panel, topic=topic), *figures]


def single_figures(problem: ShownProblem, place: int, words: Wording) -> list[Figure]:
    """Each plot as a figure of its own, for a paper."""
    return [figure for name in FIGURES if (figure := _single_figure(name, problem, place, words))]


def _single_figure(name: str, problem: ShownProblem, place: int, words: Wording) -> Figure | None:
    plot, samples = FIGURES[name], problem.samples
    panel = plot.draw(problem)
    if not panel:
        return None
    caption = [plot.caption]
    if name == "ecdf":
        caption.insert(0, dominance(problem))
    caption += plot_remarks(name, problem)
    file_name = f"problem-{place + 1}-{name.replace('_', '-')}"
    return Figure(
        file_name,
        title=plot.title + words.on(samples.problem.name),
        caption=paragraph(*caption),
        panel=panel,
        topic=Topic(name, problem=samples.problem.name),
    )


def plot_remarks(name: str, problem: ShownProblem) -> Iterator[str]:
    """What the caption of a plot must add on this problem."""
    if name == "p_values" and _has_liberal_tests(problem):
        yield _LIBERAL_TESTS
    if name in ("convergence", "boxes", "ecdf") and problem.samples.failed.any():
        yield _OFF_THE_SCALE
    if FIGURES[name].describes_runs:
        yield left_out_caveat(problem.samples.incomplete)


def _has_liberal_tests(problem: ShownProblem) -> bool:
    return len(problem.pairs) == 1 and "taillard_p_a" in problem.result.comparisons.pointwise.columns


def comparison_caption(large: Comparison, problem: ShownProblem, words: Wording) -> Iterator[str]:
    samples, shows = problem.samples, large.shows
    has_spread = samples.counts.max() > 1
    if Shows.CONVERGENCE in shows:
        spread = "the median and quartiles of the runs" if len(samples.algorithms) <= MOST_IN_DETAIL else "the medians"
        curves = spread if has_spread else "each run"
        where = "beside them" if large.panel.beside else "under them"
        yield (
            f"Top: {curves}, and {where} a box plot of every run."
            if has_spread and Shows.RUNS in shows
            else f"The curves show {curves}."
        )
        if not problem.style.muted.isdisjoint(samples.algorithms):
            yield "The curves that the legend does not name are grey."
    elif Shows.SUCCESS in shows:
        runs = ", and under it each run where it was solved or stopped" if Shows.EFFORTS in shows else ""
        yield f"The share of solved runs{runs}."
    elif Shows.RUNS in shows:
        yield "Every run, with a box for the quartiles and the median." if has_spread else "Each point is one run."
    else:
        yield FIGURES["efforts"].caption if Shows.EFFORTS in shows else ""
    if Shows.STRIPS in shows:
        yield (
            "Below: each pair's p-value, further from the middle the smaller it is, and upwards for "
            f"{problem.style.focus or 'the first named'}. "
            f"Beyond the grey band (p ≤ {claim_level_text(problem)}) the better one is shown in its colour; a pale "
            "lead is only suggestive."
        )
    if Shows.DOTS in shows:
        yield "Right: each pair's p-value against the threshold that decides."
    if shows & {Shows.STRIPS, Shows.DOTS} and not samples.design.is_judged_by_success:
        how_often = "the winner's share of the paired runs" if words.paired else "how often the winner's run is better"
        yield (
            f"Right: the verdict at the end, with {how_often}."
            if Shows.STRIPS in shows
            else f"The percentage is {how_often}."
        )
    if Shows.TESTS in shows:
        yield "Only the deciding test makes a claim; the others are one-sided" + (
            " and see one effort alone." if words.has_axis else "."
        )
        yield _LIBERAL_TESTS if _has_liberal_tests(problem) else ""
    if Shows.MATRIX in shows:
        yield f"In the matrix, a row is coloured where it beats the column (p ≤ {claim_level_text(problem)})."
    if Shows.RUNS in shows and samples.failed.any():
        yield _OFF_THE_SCALE
    yield left_out_caveat(samples.incomplete)


def dominance(problem: ShownProblem) -> str:
    """Who dominates whom in the observed distributions: by name among a few algorithms, and else in numbers."""
    dominated: dict[str, list[str]] = {}
    for pair in problem.pairs:
        if pair.dominance in (Dominance.A, Dominance.B):
            better, worse = (pair.a, pair.b) if pair.dominance is Dominance.A else (pair.b, pair.a)
            dominated.setdefault(better, []).append(worse)
    index, rivals = problem.style.index, len(problem.samples.algorithms) - 1
    ranked = sorted(dominated, key=lambda name: (-len(dominated[name]), index(name)))
    shown = ranked if rivals <= 4 else ranked[:3]
    clauses = []
    for name in shown:
        others = sorted(dominated[name], key=index)
        if len(others) == rivals > 2:
            whom = "all others"
        else:
            whom = prose_list(others) if len(others) <= 3 else f"{len(others)} others"
        clauses.append(f"{name} dominates {whom}")
    if more := sum(len(dominated[name]) for name in ranked[len(shown) :]):
        clauses.append(f"one curve dominates in {count_of(more, 'more pair')}")
    crossing = [f"{pair.a} and {pair.b}" for pair in problem.pairs if pair.dominance is Dominance.CROSSING]
    if crossing:
        clauses.append(
            f"the curves cross for {', and for '.join(crossing) if len(crossing) <= 2 else f'{len(crossing)} pairs'}"
        )
    return f"As observed, {'; '.join(clauses)}." if clauses else ""
