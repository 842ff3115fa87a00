"""Variants of the report's figures that are too many to print. Each is made only when it is asked for."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from reportgen.document.context import Context
from reportgen.document.parts import Figure, Topic
from reportgen.document.sections.distributions import is_drawn, multiples_figure, subset_figure
from reportgen.document.sections.scaling import scaling_figure

_Variant = tuple[str, Topic, Callable[[str], Figure]]  # The name that it would like, and how to make it under a name.
_PRINTED = ("runtime-distribution-by-dimension", "runtime-distribution-by-group")


def further_figures(context: Context) -> dict[str, Callable[[], Figure]]:
    """Those of all metrics, by names that are safe for files and that no figure of the report has."""
    figures: dict[str, Callable[[], Figure]] = {}
    for metric in context.metrics:
        taken = set(_PRINTED)
        for wanted, topic, make in (*_distributions(metric), *_scalings(metric)):
            name, copy = wanted, 1
            while name.lower() in taken:
                copy += 1
                name = f"{wanted}-{copy}"
            taken.add(name.lower())
            of_metric = replace(topic, metric=metric.label) if metric.main else topic
            figures[metric.prefix + name] = partial(_figure, make, metric.prefix + name, of_metric)
    return figures


def _figure(make: Callable[[str], Figure], name: str, topic: Topic) -> Figure:
    return replace(make(name), topic=topic)


def _distributions(context: Context) -> Iterator[_Variant]:
    runtimes = context.analysis.overall.runtimes
    if not runtimes or not is_drawn(runtimes, context):
        return
    for subset in runtimes.subsets:
        group = _safe(subset.group, "group") if subset.group else ""
        dimension = f"{subset.dimension}D" if subset.dimension else ""
        name = "-".join(filter(None, ["runtime-distribution", group, dimension]))
        topic = Topic("runtime-distribution", group=subset.group or "", dimension=subset.dimension)
        yield name, topic, partial(subset_figure, subset=subset, runtimes=runtimes, context=context)
    for size in runtimes.dimensions:
        groups = [subset for subset in runtimes.subsets if subset.group and subset.dimension == size]
        if len(groups) > 1:
            make = partial(
                multiples_figure, how=f"by group, {size}D", subsets=groups, runtimes=runtimes, context=context
            )
            yield f"runtime-distribution-by-group-{size}D", Topic("runtime-distribution-by-group", dimension=size), make


def _scalings(context: Context) -> Iterator[_Variant]:
    if scaling := context.analysis.overall.scaling:
        for family in scaling.families:
            if family.name:
                make = partial(scaling_figure, families=[family], scaling=scaling, context=context)
                yield f"scaling-{_safe(family.name, 'family')}", Topic("scaling", group=family.name), make


def _safe(name: str, otherwise: str) -> str:
    """Its letters and digits, with one hyphen for whatever lies between them."""
    return "-".join(re.findall("[A-Za-z0-9]+", name))[:50].rstrip("-") or otherwise
