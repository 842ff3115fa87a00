"""The figures that a report has, by name."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from reportgen.analysis.chosen import chosen_metric
from reportgen.document.context import Context
from reportgen.document.further_figures import further_figures
from reportgen.document.parts import Figure, Topic
from reportgen.document.report import SECTIONS, Report
from reportgen.errors import ReportgenError
from reportgen.paper.figures.checks import LEADER_MAP, TRADE_OFF, lacking_figure
from reportgen.paper.figures.of_problems import PLOTS, has_plot
from reportgen.requests.figure import FigureRequest
from reportgen.writers.lasting_names import lasting_names, topic_of

# Those that hold most figures come first, since a search stops at the first find.
_SECTIONS = dict.fromkeys(["overall", "targets", *(name for name in SECTIONS if name != "problems")])


@dataclass(frozen=True)
class Catalogue:
    """It makes a section only when it has to look into it, and only once."""

    report: Report
    _figures_by_section: dict[str, list[Figure]] = field(default_factory=dict)

    def context(self, metric: str | None) -> Context:
        contexts = self.report.context.metrics
        return contexts[chosen_metric(metric, [each.analysis.records for each in contexts])]

    def names(self, context: Context) -> list[str]:
        of_problems = [name for name in PLOTS if has_plot(name, context)]
        leader_map = [LEADER_MAP] if has_leader_map(context) else []
        over_problems = [name for name, _ in self._over_problems(context)]
        return list(dict.fromkeys([*of_problems, *leader_map, *over_problems]))

    def figure(self, request: FigureRequest, context: Context) -> Figure:
        """One of those that are over all problems."""
        for name, make in self._over_problems(context):
            if name == request.figure:
                return make()
        raise self.unknown(request, context)

    def unknown(self, request: FigureRequest, context: Context) -> ReportgenError:
        return lacking_figure(request, self.names(context), context.analysis.records)

    def _over_problems(self, context: Context) -> Iterator[tuple[str, Callable[[], Figure]]]:
        """By the names that the LaTeX output gives them, less that of the metric."""
        for section in _SECTIONS:
            makers = [(topic_of(figure), partial(replace, figure)) for figure in self._figures_of(section)]
            if section == "targets":
                variants = further_figures(self.report.context)
                makers += [(topic, partial(_with_caveat, make, context)) for topic, make in variants.items()]
            own: dict[Topic, Callable[[], Figure]] = {}
            for topic, make in makers:
                if _is_of_metric(topic, context):
                    own.setdefault(replace(topic, metric=""), make)
            if own:
                yield from ((name, own[topic]) for topic, name in lasting_names(own, self.report.context).items())

    def _figures_of(self, name: str) -> list[Figure]:
        if name not in self._figures_by_section:
            section = self.report.section(name)
            parts = section.parts if section else ()
            self._figures_by_section[name] = [figure for part in parts for figure in part.plates]
        return self._figures_by_section[name]


def has_leader_map(context: Context) -> bool:
    return bool(context.pairs) and not context.single_runs


def _with_caveat(make: Callable[[], Figure], context: Context) -> Figure:
    figure = make()
    return figure if figure.tells_of_lost_runs else replace(figure, caption=figure.caption + context.caveat)


def _is_of_metric(topic: Topic, context: Context) -> bool:
    """A trade-off belongs to the further metric in it, and also to the main one. Some kinds are drawn anew."""
    if topic.kind == LEADER_MAP or topic.kind.replace("_", "-") in PLOTS:
        return False
    return topic.metric == context.label if context.main else not topic.metric or topic.kind == TRADE_OFF
