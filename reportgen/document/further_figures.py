"""Variants of the report's figures that are too many to print. Each is made only when it is asked for."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from reportgen.document.context import Context
from reportgen.document.parts import Figure, Topic
from reportgen.document.sections.distributions import is_drawn, multiples_figure, subset_figure
from reportgen.document.sections.scaling import scaling_figure

_Variant = tuple[Topic, Callable[[str], Figure]]  # What it shows, and how to make it under a name.


def further_figures(context: Context) -> dict[Topic, Callable[[], Figure]]:
    """Those of all metrics. Whoever writes one names it after its topic."""
    figures: dict[Topic, Callable[[], Figure]] = {}
    for metric in context.metrics:
        for topic, make in (*_distributions(metric), *_scalings(metric)):
            of_metric = replace(topic, metric=metric.label) if metric.main else topic
            figures[of_metric] = partial(_figure, make, of_metric)
    return figures


def _figure(make: Callable[[str], Figure], topic: Topic) -> Figure:
    return replace(make(topic.kind), topic=topic)


def _distributions(context: Context) -> Iterator[_Variant]:
    runtimes = context.analysis.overall.runtimes
    if not runtimes or not is_drawn(runtimes, context):
        return
    for subset in runtimes.subsets:
        topic = Topic("runtime-distribution", group=subset.group or "", dimension=subset.dimension)
        yield topic, partial(subset_figure, subset=subset, runtimes=runtimes, context=context)
    for size in runtimes.dimensions:
        groups = [subset for subset in runtimes.subsets if subset.group and subset.dimension == size]
        if len(groups) > 1:
            make = partial(
                multiples_figure, how=f"by group, {size}D", subsets=groups, runtimes=runtimes, context=context
            )
            yield Topic("runtime-distribution-by-group", dimension=size), make


def _scalings(context: Context) -> Iterator[_Variant]:
    if scaling := context.analysis.overall.scaling:
        for family in scaling.families:
            if family.name:
                make = partial(scaling_figure, families=[family], scaling=scaling, context=context)
                yield Topic("scaling", group=family.name), make
