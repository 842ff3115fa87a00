"""The figures that a report has, by name."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import partial

from reportgen.document.context import Context
from reportgen.document.further_figures import further_figures
from reportgen.document.parts import Figure
from reportgen.document.report import SECTIONS, Report
from reportgen.errors import ReportgenError, closest_names
from reportgen.figures.plots.problem_page import shown_problem
from reportgen.paper.figures.of_problems import PLOTS

LEADER_MAP = "leader-map"
_TRADE_OFF = "trade-off"
# Those that hold most figures come first, since a search stops at the first find.
_SECTIONS = dict.fromkeys(["overall", "targets", *(name for name in SECTIONS if name != "problems")])


@dataclass(frozen=True)
class Catalogue:
    """It makes a section only when it has to look into it, and only once."""

    report: Report
    _figures_by_section: dict[str, list[Figure]] = field(default_factory=dict)

    def context(self, metric: str | None) -> Context:
        contexts = self.report.context.metrics
        for context in contexts:
            if metric in (None, context.label, context.analysis.records.metric.name):
                return context
        labels = [context.label for context in contexts]
        raise ReportgenError(f"This report has no metric '{metric}'.", closest_names(str(metric), labels))

    def names(self, context: Context) -> list[str]:
        of_problems = [name for name in PLOTS if self._is_drawn(name, context)]
        over_problems = [name for name, _ in self._over_problems(context)]
        return list(dict.fromkeys([*of_problems, *[LEADER_MAP] * has_leader_map(context), *over_problems]))

    def figure(self, name: str, context: Context) -> Figure:
        """One of those that are over all problems."""
        for known, make in self._over_problems(context):
            if known.lower() == name.lower():
                return make()
        raise self.unknown(name, context)

    def unknown(self, name: str, context: Context) -> ReportgenError:
        names = self.names(context)
        close = "".join(f"Did you mean '{each}'? " for each in get_close_matches(name, names, n=1))
        return ReportgenError(f"This study has no figure '{name}'.", f"{close}It has: {', '.join(names)}.")

    def _is_drawn(self, name: str, context: Context) -> bool:
        problems = (
            shown_problem(context.analysis, place, context.style, context.settings) for place in context.places.values()
        )
        return any(map(PLOTS[name].draw, problems))

    def _over_problems(self, context: Context) -> Iterator[tuple[str, Callable[[], Figure]]]:
        for section in _SECTIONS:
            for figure in self._figures_of(section):
                if name := _plain_name(figure.name, context):
                    yield name, partial(replace, figure)
            if section == "targets":
                yield from self._variants(context)

    def _variants(self, context: Context) -> Iterator[tuple[str, Callable[[], Figure]]]:
        for full_name, make in further_figures(self.report.context).items():
            if name := _plain_name(full_name, context):
                yield name, partial(_with_caveat, make, context)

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


def _plain_name(full_name: str, context: Context) -> str:
    """A figure's name without the number of its metric, or "" if it is another metric's or is drawn by request alone.

    A trade-off belongs to the further metric in it, and the first also to the main one.
    """
    if full_name.startswith(_TRADE_OFF):
        number = full_name.removeprefix(_TRADE_OFF)
        return _TRADE_OFF if context.prefix in ("", f"metric{number}-") else ""
    if not full_name.startswith(context.prefix):
        return ""
    name = full_name.removeprefix(context.prefix)
    return "" if name.startswith(("metric-", "problem-")) or name == LEADER_MAP else name
