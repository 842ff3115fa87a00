"""What the panels of one problem share, so that they align and agree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.figures.layout.arrange import height_for
from reportgen.figures.layout.lettering import text_width
from reportgen.figures.panel import HEIGHT, TEXT_SIZE, Axis, Ink, Mark, Panel, Points, Symbol
from reportgen.figures.plots.axes import MARGIN, category_axis, effort_axis
from reportgen.figures.style import MUTED, Style
from reportgen.model.design import Metric
from reportgen.model.samples import ProblemResult, Samples
from reportgen.settings import Settings

MOST_STRIPS = 10
_WIDEST_PAIR = 58.0
_WIDEST_NAME = 78.0


def problem_title(what: str, samples: Samples) -> str:
    return f"{what} on {samples.problem.name}" if samples.problem.name else what


def log_from(metric: Metric) -> float:
    """The ratio of values that calls for a log axis. It would squeeze the good end of values that are maximised."""
    return 1e4 if metric.maximize else 50.0


@dataclass(frozen=True, kw_only=True)
class ShownPair:
    index: int  # In the problem's comparisons.
    first: str
    second: str
    label: str


def shown_pairs(result: ProblemResult, style: Style, width: float = 88.0) -> list[ShownPair]:
    """The pairs, and the two names of each, in the order of the style. Each name is shortened to `width`."""
    names, labels = result.samples.algorithms, style.short_labels(width)
    pairs = []
    for index, (a, b) in enumerate(result.comparisons.pairs.tolist()):
        first, second = sorted((names[a], names[b]), key=style.index)
        pairs.append(ShownPair(index=index, first=first, second=second, label=f"{labels[first]} – {labels[second]}"))
    return sorted(pairs, key=lambda pair: (style.index(pair.first), style.index(pair.second)))


def pair_margin(result: ProblemResult) -> float | None:
    """The margin that holds the names of the pairs, or None if they are too many or too long to stand there."""
    names, pairs = result.samples.algorithms, result.comparisons.pairs
    if len(pairs) > MOST_STRIPS:
        return None
    widest = max((text_width(f"{names[a]} – {names[b]}") for a, b in pairs.tolist()), default=0.0)
    return max(MARGIN, widest + 6) if widest <= _WIDEST_PAIR else None


def name_margin(names: Iterable[str]) -> float:
    widest = max(map(text_width, names), default=0.0)
    return max(MARGIN, min(widest, _WIDEST_NAME) + 6)


def along_effort(result: ProblemResult, settings: Settings, what: str, y: Axis, marks: Iterable[Mark]) -> Panel:
    """A panel on the problem's effort axis."""
    samples = result.samples
    x = replace(effort_axis(samples.efforts, samples.design.effort_name, settings), grid=y.grid)
    return Panel(problem_title(what, samples), x, y, tuple(marks), left=pair_margin(result) or MARGIN)


def in_rows(title: str, x: Axis, names: Sequence[str], marks: Iterable[Mark], pitch: float = 24.0) -> Panel:
    """A panel with a row for each name: `pitch` high if that fits the usual height, and never too low to read."""
    size = TEXT_SIZE if len(names) <= 30 else 5.5
    usual_height = HEIGHT - height_for(0, x, size)
    lowest_legible = (size + 0.6) * len(names)
    plot_height = max(min(pitch * len(names), usual_height), lowest_legible)
    panel = Panel(title, x, category_axis(names), tuple(marks), left=name_margin(names), text_size=size)
    return replace(panel, height=height_for(plot_height, x, size))


def off_scale_key(way: Symbol) -> Points:
    return Points((), (), Ink(MUTED, label="off the scale"), way, 4.2)


def where_observed(values: np.ndarray, samples: Samples) -> np.ndarray:
    """Values (algorithms, efforts), with NaN where the algorithm was not observed."""
    return np.where(samples.measures.get("value", samples.main).can_lose, values, np.nan)
