"""The runtime distribution: over all problems, and by dimension and group."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.document.context import Context
from reportgen.document.parts import Figure, Part
from reportgen.document.scope import lost_runs_count_as, on_these_problems, on_which_problems
from reportgen.figures.panel import Panel
from reportgen.figures.plots.axes import effort_axis, share_axis
from reportgen.figures.plots.multiples import small_multiples
from reportgen.figures.plots.over_problems import banded_curves, without_intervals
from reportgen.model.overall import Runtimes, RuntimeSubset
from reportgen.model.samples import Ladder
from reportgen.text.lists import count_of, prose_list
from reportgen.text.numbers import number
from reportgen.text.sentences import paragraph

_TITLE = "Runtime distribution"
_MOST_PANELS = 12


def is_drawn(runtimes: Runtimes, context: Context) -> bool:
    return runtimes.rungs > 1 and len(context.analysis.overall.efforts) > 1


def which_targets(runtimes: Runtimes) -> str:
    """Those that the runtime distribution counts."""
    if runtimes.ladder is Ladder.ERRORS:
        first, last = (number(error) for error in (runtimes.errors[0], runtimes.errors[-1]))
        return f"COCO's {len(runtimes.errors)} targets (errors from {first} to {last})"
    return "the targets from the data" if runtimes.ladder is Ladder.DATA else "the targets"


def distribution_figure(runtimes: Runtimes, context: Context) -> Figure:
    where = on_which_problems(runtimes.resampled, runtimes.problems)
    caption = paragraph(
        _reading(runtimes),
        f"Bands are pointwise {context.confidence} intervals {where}.",
        _pooling(runtimes.dimensions),
        *_cautions(runtimes, context),
    )
    panel = _curves(_TITLE, runtimes.shares_along, runtimes.horizons, context)
    return Figure("runtime-distribution", title=_TITLE, caption=caption, panel=panel, tells_of_lost_runs=True)


def subset_figure(name: str, subset: RuntimeSubset, runtimes: Runtimes, context: Context) -> Figure:
    title = f"{_TITLE}: {_label(subset)}"
    caption = paragraph(
        _reading(runtimes),
        f"The curves describe the runs {on_these_problems(subset.problems)}.",
        _pooling(subset.dimensions),
        *_cautions(runtimes, context),
    )
    panel = _curves(title, without_intervals(subset.shares_along), subset.horizons, context)
    return Figure(name, title=title, caption=caption, panel=panel, tells_of_lost_runs=True)


def subset_parts(runtimes: Runtimes, context: Context) -> Iterator[Part]:
    """Small multiples by dimension, and by group."""
    by_dimension = [subset for subset in runtimes.subsets if not subset.group]
    by_group = [subset for subset in runtimes.subsets if subset.dimension is None]
    for kind, subsets in ("dimension", by_dimension), ("group", by_group):
        if len(subsets) > 1 and is_drawn(runtimes, context):
            figure = multiples_figure(f"runtime-distribution-by-{kind}", f"by {kind}", subsets, runtimes, context)
            yield Part(f"Targets reached in each {kind}", plates=[figure])


def multiples_figure(
    name: str, how: str, subsets: Sequence[RuntimeSubset], runtimes: Runtimes, context: Context
) -> Figure:
    title, shown = f"{_TITLE} {how}", subsets[:_MOST_PANELS]
    panels = [
        _curves(
            f"{_label(subset)} ({subset.problems:,})", without_intervals(subset.shares_along), subset.horizons, context
        )
        for subset in shown
    ]
    pooled = sorted({size for subset in shown if len(subset.dimensions) > 1 for size in subset.dimensions})
    caption = paragraph(
        _reading(runtimes),
        "The number of problems is in brackets.",
        f"These are the first {len(shown)} of {count_of(len(subsets), 'plot')}; runtimes.csv has them all."
        if len(shown) < len(subsets)
        else "",
        _pooling(pooled),
        *_cautions(runtimes, context),
    )
    return Figure(name, title=title, caption=caption, panel=small_multiples(title, panels), tells_of_lost_runs=True)


def _label(subset: RuntimeSubset) -> str:
    return ", ".join(filter(None, [subset.group, f"{subset.dimension}D" if subset.dimension else ""]))


def _curves(title: str, estimates: np.ndarray, horizons: np.ndarray, context: Context) -> Panel:
    """Each curve ends with its algorithm's runs."""
    names, efforts = context.analysis.records.algorithms, context.analysis.overall.efforts
    curves = np.where(efforts <= horizons[:, None, None] * (1 + 1e-9), estimates, np.nan)
    x = effort_axis(efforts, context.unit, context.settings)
    return banded_curves(title, x, share_axis("targets reached"), efforts, curves, names, context.style)


def _reading(runtimes: Runtimes) -> str:
    return f"Each curve is the share of {which_targets(runtimes)} that a run has reached; higher is better."


def _pooling(dimensions: Sequence[int]) -> str:
    if len(dimensions) < 2:
        return ""
    if len(dimensions) > 6:
        return f"Dimensions from {dimensions[0]:,} to {dimensions[-1]:,} are pooled."
    return f"Dimensions {prose_list([str(each) for each in dimensions], 6)} are pooled."


def _cautions(runtimes: Runtimes, context: Context) -> Iterator[str]:
    if runtimes.ladder is Ladder.ERRORS:
        yield "Unlike cocopp, which simulates restarts, this counts only the runs as logged."
    yield lost_runs_count_as("reaching no target", context)
