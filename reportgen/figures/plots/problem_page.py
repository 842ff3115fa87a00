"""What the panels of one problem share, so that they align and agree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.figures.layout.arrange import height_for
from reportgen.figures.layout.lettering import text_width
from reportgen.figures.panel import (
    FULL_WIDTH,
    HEIGHT,
    TEXT_SIZE,
    Axis,
    Cells,
    Ink,
    Intervals,
    Line,
    Mark,
    Panel,
    Points,
    Rule,
    Symbol,
    Text,
)
from reportgen.figures.plots.axes import MARGIN, at_effort, category_axis, effort_axis, runs_axis
from reportgen.figures.style import MOST_IN_DETAIL, MUTED, Style
from reportgen.model.analysis import Analysis
from reportgen.model.design import Metric
from reportgen.model.pairs import Pair
from reportgen.model.samples import ProblemResult, Samples
from reportgen.settings import Settings

MOST_STRIPS = 10
OFF_SCALE_INK = Ink(MUTED, label="off the scale")
_WIDEST_PAIR = 58.0
_WIDEST_NAME = 78.0


@dataclass(frozen=True, kw_only=True)
class ShownProblem:
    """All that the figures of one problem draw on. A claim needs a p of at most `claim_level`.

    `width` is the most that a figure of it may take. Where it `shares_legend` with other problems, no key holds
    a number of its own.
    """

    result: ProblemResult
    pairs: tuple[Pair, ...]
    claim_level: float
    style: Style
    settings: Settings
    width: float = FULL_WIDTH
    shares_legend: bool = False

    @property
    def samples(self) -> Samples:
        return self.result.samples

    @property
    def algorithms_by_balance(self) -> list[str]:
        """Those with the best balance of wins at the effort shown come first."""
        balances = self.result.claims.win_counts.balance[:, self.samples.shown]
        return by_balance(self.samples.algorithms, balances, self.style)

    @cached_property
    def runs(self) -> dict[int, np.ndarray]:
        """The values of each algorithm that has any at the effort shown; nothing if no run has a solution there."""
        samples, point = self.samples, self.samples.shown
        measure = samples.measures.get("value")
        if not measure or not np.isfinite(values := samples.values[:, point]).any():
            return {}
        known = np.flatnonzero(measure.can_win[:, point] | measure.can_lose[:, point]).tolist()
        has_value = ~np.isnan(values)
        runs = {i: values[samples.rows(i)][has_value[samples.rows(i)]] for i in known}
        return {i: own for i, own in runs.items() if len(own)}

    @cached_property
    def axis_of_runs(self) -> Axis:
        """That of the values of the `runs`, of which there must be some."""
        samples, metric = self.samples, self.samples.metric
        label = metric.label or "value"
        if samples.design.has_traces:
            label += at_effort(samples, samples.shown)
        values = np.concatenate(list(self.runs.values()))
        target = () if samples.target is None else samples.target
        return runs_axis(values, label, maximize=metric.maximize, nearby=target, log_from=log_from(metric))


def shown_problem(analysis: Analysis, place: int, style: Style, settings: Settings) -> ShownProblem:
    """Where most curves are muted, those that do best on this problem are the ones in colour."""
    result, pairs = analysis.problems[place], analysis.pairs[place]
    if style.muted:
        names, claims = result.samples.algorithms, result.claims
        later_half = claims.leader[len(claims.leader) // 2 :]
        leaders = [names[i] for i in later_half[::-1].tolist() if i >= 0]
        in_colour = [name for name in style.algorithms if name in (analysis.leader, *settings.colors)]
        best = by_balance(names, claims.win_counts.balance[:, result.samples.shown], style)
        ranked = list(dict.fromkeys([*in_colour, *best[:4], *leaders, *best]))
        style = replace(style, muted=frozenset(ranked[max(MOST_IN_DETAIL, len(in_colour)) :]))
    level = analysis.claim_level if pairs else settings.alpha
    return ShownProblem(result=result, pairs=pairs, claim_level=level, style=style, settings=settings)


def by_balance(names: Sequence[str], balances: np.ndarray, style: Style) -> list[str]:
    balance = dict(zip(names, balances.tolist(), strict=True))
    return sorted(names, key=lambda name: (-balance[name], style.index(name)))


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
    brief_label: str  # Without the focus, which all pairs then share.
    about: tuple[int, int]  # The places of `first` and `second` in the style.
    side_of_first: int  # 1 if `first` is a in the comparisons, and −1 if it is b.


def shown_pairs(result: ProblemResult, style: Style, width: float = 88.0, room: float = 0.0) -> list[ShownPair]:
    """The pairs, and the two names of each, in the order of the style, but with the focus first.

    Each name is shortened to `width`, unless all pairs fit in `room` as they are.
    """
    names, members = result.samples.algorithms, result.comparisons.pairs.tolist()
    fits = all(text_width(f"{names[a]} – {names[b]}") <= room for a, b in members)
    labels = {name: name for name in names} if fits else style.short_labels(width)
    alone = style.short_labels(room - text_width("vs ")) if room and style.focus else labels
    pairs = []
    for index, (a, b) in enumerate(members):
        first, second = sorted((names[a], names[b]), key=lambda name: (name != style.focus, style.index(name)))
        pairs.append(
            ShownPair(
                index=index,
                first=first,
                second=second,
                label=f"{labels[first]} – {labels[second]}",
                brief_label=f"vs {alone[second]}" if first == style.focus else f"{labels[first]} – {labels[second]}",
                about=(style.index(first), style.index(second)),
                side_of_first=1 if first == names[a] else -1,
            )
        )
    return sorted(pairs, key=lambda pair: pair.about)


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


def in_rows(
    title: str,
    x: Axis,
    names: Sequence[str],
    marks: Iterable[Mark],
    pitch: float = 24.0,
    about: Iterable[tuple[int, ...]] = (),
) -> Panel:
    """A panel with a row for each name: `pitch` high if that fits the usual height, and never too low to read."""
    size = TEXT_SIZE if len(names) <= 30 else 5.5
    usual_height = HEIGHT - height_for(0, x, size)
    lowest_legible = (size + 0.6) * len(names)
    plot_height = max(min(pitch * len(names), usual_height), lowest_legible)
    panel = Panel(title, x, category_axis(names, about=about), tuple(marks), left=name_margin(names), text_size=size)
    return replace(panel, height=height_for(plot_height, x, size))


def upright(panel: Panel, y: Axis, heading: str) -> Panel:
    """A panel with a row for each algorithm, turned so that it can share the axis `y` of a plot on its left."""
    heading_mark = Text((len(panel.y.categories) - 1) / 2, np.inf, heading, Ink(MUTED), "middle", dy=-7.5)
    marks = [_turned(mark) for mark in panel.marks if not isinstance(mark, Text)]
    return Panel(panel.title, panel.y, replace(y, hidden=True), (*marks, heading_mark))


def _turned(mark: Mark) -> Mark:
    match mark:
        case Line() | Points():
            return replace(mark, x=mark.y, y=mark.x)
        case Cells() | Intervals():
            return replace(mark, x0=mark.y0, x1=mark.y1, y0=mark.x0, y1=mark.x1)
        case Rule():
            return replace(mark, axis="y" if mark.axis == "x" else "x")
    raise TypeError(f"A {type(mark).__name__} cannot be turned.")


def in_order(samples: Samples, style: Style, order: Sequence[str] = ()) -> list[tuple[int, str]]:
    """Each algorithm with its place in the samples, in the given order or else in that of the style."""
    return [(samples.algorithms.index(name), name) for name in order] or style.in_order(samples.algorithms)


def off_scale_key(way: Symbol) -> Points:
    return Points((), (), OFF_SCALE_INK, way, 4.2)


def where_observed(values: np.ndarray, samples: Samples) -> np.ndarray:
    """Values (algorithms, efforts), with NaN where the algorithm was not observed."""
    return np.where(samples.measures.get("value", samples.main).can_lose, values, np.nan)
