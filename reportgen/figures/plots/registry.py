"""Each plot of a problem, as a figure of its own. Its page joins several of them in `comparison.py`."""

from collections.abc import Callable
from dataclasses import dataclass

from reportgen.figures.panel import Panel
from reportgen.figures.plots.convergence import convergence
from reportgen.figures.plots.distributions import boxes, ecdf, efforts_to_success
from reportgen.figures.plots.p_values import p_values
from reportgen.figures.plots.problem_page import ShownProblem
from reportgen.figures.plots.success import feasibility, success
from reportgen.figures.plots.verdicts import verdicts


@dataclass(frozen=True, kw_only=True)
class Plot:
    """`draw` returns None where the figure does not apply. The caption says how to read it.

    A figure that `describes_runs` shows only those with a result.
    """

    draw: Callable[[ShownProblem], Panel | None]
    title: str
    caption: str
    describes_runs: bool = True


FIGURES: dict[str, Plot] = {
    "convergence": Plot(
        draw=convergence,
        title="Convergence",
        caption="The thick line is the median run; where drawn, the band holds the middle half of the runs and the "
        "thin line is their mean. A curve covers only the efforts at which its algorithm was observed.",
    ),
    "efforts": Plot(
        draw=efforts_to_success,
        title="Every run",
        caption="Each mark is one run, at the effort at which it was solved or stopped unsolved.",
    ),
    "boxes": Plot(
        draw=boxes,
        title="Every run",
        caption="Each point is one run. Any box spans the quartiles around the median, with whiskers to the last run "
        "within 1.5 box lengths.",
    ),
    "verdicts": Plot(
        draw=verdicts,
        title="Verdicts",
        caption="Full colour marks the algorithm shown to be the better of a pair, and pale colour a lead that is "
        "only suggestive. A thin bar is a win on average over its length. Grey is undecided, which does not mean "
        "equal.",
        describes_runs=False,
    ),
    "ecdf": Plot(
        draw=ecdf,
        title="Distribution",
        caption="A curve dominates another if it lies wholly on its better side. Run i of n is at height i/(n+1).",
    ),
    "p_values": Plot(
        draw=p_values,
        title="P-values",
        caption="Smaller is stronger evidence. The deciding test is two-sided and allows for the whole axis; a level "
        "line is the p of a claim on average. Any other test is one-sided and sees one effort alone.",
        describes_runs=False,
    ),
    "success": Plot(
        draw=success,
        title="Success rate",
        caption="The share of each algorithm's runs that have succeeded.",
    ),
    "feasibility": Plot(
        draw=feasibility,
        title="Feasible runs",
        caption="The share of each algorithm's runs that have found a feasible solution.",
    ),
}
