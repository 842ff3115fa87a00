"""How the effort grows: with the size of a problem, and with the number of instances to solve."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.document.context import Context
from reportgen.document.parts import Figure, Part
from reportgen.document.scope import lost_runs_count_as
from reportgen.figures.panel import Panel
from reportgen.figures.plots.growth import cactus_curves, scaling_curves
from reportgen.figures.plots.multiples import small_multiples
from reportgen.model.overall import Cactus, Scaling, ScalingFamily, TimeKind
from reportgen.text.lists import count_of
from reportgen.text.numbers import target
from reportgen.text.sentences import paragraph

_MOST_PANELS = 24
_MEANINGS = {
    TimeKind.EXPECTED: "the expected running time (ERT), the effort of all runs divided by their successes",
    TimeKind.TO_SOLVE: "the median effort to solve, with unsolved runs slowest",
    TimeKind.VALUE: "the median time, with failed runs slowest",
    TimeKind.TO_BEST: "the median effort at which a run found its own best value",
}
_AXIS_LABELS = {
    TimeKind.EXPECTED: "ERT, {unit}",
    TimeKind.TO_SOLVE: "{unit} to solve",
    TimeKind.VALUE: "{unit}",
    TimeKind.TO_BEST: "{unit} to best",
}


def scaling_parts(context: Context) -> Iterator[Part]:
    if scaling := context.analysis.overall.scaling:
        figure = scaling_figure("scaling", scaling.families, scaling, context)
        yield Part(f"Growth with the {scaling.against}", plates=[figure])


def scaling_figure(name: str, families: Sequence[ScalingFamily], scaling: Scaling, context: Context) -> Figure:
    title, shown = f"Scaling with the {scaling.against}", families[:_MOST_PANELS]
    panels = [_family_panel(family, scaling, context) for family in shown]
    if len(panels) > 1:
        panel = small_multiples(title, panels)
    else:
        title = f"{title}: {panels[0].title}" if panels[0].title else title
        # A plot that stands alone has no heading, so its axis names the target.
        y = panels[0].y
        label = ", ".join(filter(None, [y.label, _target_words(shown[0])]))
        panel = replace(panels[0], title=title, y=replace(y, label=label))
    caption = paragraph(*_scaling_caption(shown, len(families), scaling, context))
    return Figure(name, title=title, caption=caption, panel=panel, tells_of_lost_runs=True)


def _time_unit(context: Context) -> str:
    design = context.analysis.records.design
    is_value = (scaling := context.analysis.overall.scaling) and scaling.kind is TimeKind.VALUE
    return design.metric.label if is_value else design.effort_name or "effort"


def _target_words(family: ScalingFamily) -> str:
    return "" if np.isnan(family.target) else f"target {target(family.target)}"


def _family_panel(family: ScalingFamily, scaling: Scaling, context: Context) -> Panel:
    never = "no run gets there" if scaling.kind is TimeKind.EXPECTED else "half or more do not get there"
    label = _AXIS_LABELS[scaling.kind].format(unit=_time_unit(context))
    title, names = ", ".join(filter(None, [family.name, _target_words(family)])), context.analysis.records.algorithms
    return scaling_curves(title, family, scaling.against, label, never, names, context.style)


def _scaling_caption(
    shown: Sequence[ScalingFamily], families: int, scaling: Scaling, context: Context
) -> Iterator[str]:
    yield f"Each point is {_MEANINGS[scaling.kind]}."
    if scaling.kind is TimeKind.TO_BEST:
        yield "That says nothing of how good the value is."
    else:
        yield "Lower is better."
    if scaling.target_is_chosen:
        yield (
            "The target is an error: the smallest power of ten that, at every "
            f"{scaling.against}, some algorithm reaches in half of its runs, or else the largest."
        )
    if any(np.isinf(family.times).any() for family in shown):
        yield "Triangles above the dashed line stand for infinite times."
    if any(family.problems.max() > 1 for family in shown):
        yield f"Problems of one {scaling.against} are pooled, and weigh the same."
    if len(shown) < families:
        yield f"These are the first {len(shown)} of {count_of(families, 'plot')}; scaling.csv has them all."
    yield "The points describe the runs, and are not tested."
    yield lost_runs_count_as("not getting there", context)


def cactus_figure(cactus: Cactus, context: Context) -> Figure:
    design, problems = context.analysis.records.design, len(context.places)
    unit = design.effort_name if design.is_solved_or_not else design.metric.label
    instances = f"these {cactus.instances:,} instances"
    if cactus.instances < problems:
        instances = f"the {cactus.instances:,} instances that all attempted"
    caption = paragraph(
        f"Each curve shows how many of {instances} are solved within a given time for each; "
        "lower and further right is better.",
        "" if context.single_runs else "Each of an instance's n runs counts 1/n.",
        "Runs that time out or fail solve nothing, so a curve ends at the number solved.",
        "Some algorithms ran for longer than others, so compare the curves at equal time."
        if (runtimes := context.analysis.overall.runtimes) and runtimes.has_unequal_horizons
        else "",
        lost_runs_count_as("unsolved", context),
    )
    panel = cactus_curves(cactus, unit, context.analysis.records.algorithms, context.style)
    return Figure("cactus", title="Cactus plot", caption=caption, panel=panel, tells_of_lost_runs=True)
