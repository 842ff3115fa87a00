"""What every section needs to know about the report that it is part of."""

from collections import Counter
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import chain

from reportgen.document.wording import Wording, left_out_caveat
from reportgen.errors import ReportgenError, closest_names
from reportgen.figures.style import COLOURS, MOST_IN_DETAIL, Style, style_for
from reportgen.model.analysis import Analysis
from reportgen.model.pairs import Pair
from reportgen.model.records import Status
from reportgen.model.verdicts import Verdict
from reportgen.settings import OPTIONS, Settings, flag
from reportgen.text.lists import prose_list
from reportgen.text.names import values_of
from reportgen.text.numbers import level_in_percent

MOST_PAIRS = 28  # More are left to the files.
ALL_PAGES_UP_TO = 100
PAGES_IN_A_LARGE_STUDY = 40


@dataclass(frozen=True)
class Context:
    """That of one metric. A further metric has its `main` one's look and pages, and a `prefix` for its own names."""

    analysis: Analysis
    settings: Settings
    main: "Context | None" = None
    prefix: str = ""

    def __post_init__(self) -> None:
        if self.main:
            return
        algorithms, problems = self._all_algorithms, [problem.name for problem in self.analysis.records.problems]
        for option in "order", "colors", "descriptions":
            for name in map(self.shown_name, getattr(self.settings, option)):
                if name not in algorithms:
                    raise ReportgenError(
                        f"{flag(option)}: no algorithm is called '{name}'.", closest_names(name, algorithms)
                    )
        for glob in self.settings.show:
            if not any(name == glob or fnmatchcase(name, glob) for name in problems):
                raise ReportgenError(f"--show: no problem matches '{glob}'.", closest_names(glob, problems))

    @cached_property
    def metrics(self) -> tuple["Context", ...]:
        """This context, and those of the further metrics."""
        looks = {name: getattr(self.settings, name) for name, option in OPTIONS.items() if option.stage == "render"}
        further = [
            Context(each, replace(each.settings, **looks), self, f"metric-{number}-")
            for number, each in enumerate(self.analysis.further, 2)
        ]
        return (self, *further)

    @property
    def label(self) -> str:
        return self.analysis.records.label

    @property
    def is_one_of_several(self) -> bool:
        """Whether the report has other metrics than this one."""
        return bool(self.main or self.analysis.further)

    @property
    def _all_algorithms(self) -> tuple[str, ...]:
        scorecard = self.analysis.scorecard
        return scorecard.algorithms if scorecard else self.analysis.records.algorithms

    def _places_matching(self, glob: str) -> list[int]:
        return [place for name, place in self.places.items() if name == glob or fnmatchcase(name, glob)]

    def shown_name(self, name: str) -> str:
        """Options may call an algorithm by its logged name or by its display name."""
        return name if name in self.analysis.records.algorithms else self.settings.names.get(name, name)

    @cached_property
    def algorithms(self) -> tuple[str, ...]:
        """In the order in which they are shown."""
        own = self.analysis.records.algorithms
        return tuple(
            dict.fromkeys([*(name for name in map(self.shown_name, self.settings.order) if name in own), *own])
        )

    @cached_property
    def by_balance_of_wins(self) -> list[str]:
        """The algorithms with the best balance first."""
        balance = dict(zip(self.analysis.records.algorithms, self.analysis.win_counts.balance.tolist(), strict=True))
        return sorted(self.algorithms, key=lambda name: -balance[name])

    @cached_property
    def rivals_in_tables(self) -> list[str]:
        """The rivals of the answer's subject, strongest first. Of very many, those that page one may speak of."""
        answer = self.analysis.answer
        rivals = [duel.rival for duel in answer.duels]
        by_losses = sorted(answer.duels, key=lambda duel: -len(duel.problems_lost))
        chosen = [*rivals[-1:], *answer.rivals(Verdict.A)[:1], *(duel.rival for duel in by_losses[:3])]
        chosen += [lead.winner for lead in answer.leads if lead.loser == answer.subject]
        shown = set(list(dict.fromkeys([*rivals[:8], *chosen, *rivals]))[:MOST_PAIRS])
        return [name for name in rivals if name in shown]

    def best_algorithms(self, most: int) -> list[str]:
        """Those for which a table has columns: all, or of too many those with the best records."""
        best = set(list(dict.fromkeys([*filter(None, [self.analysis.leader]), *self.by_balance_of_wins]))[:most])
        return [name for name in self.algorithms if name in best or len(self.algorithms) <= most]

    def is_printed(self, a: str, b: str) -> bool:
        """Whether a table of pairs has a row for this one. Of too many pairs, it has those of the answer's subject."""
        subject = self.analysis.answer.subject
        if len(self.analysis.tally) <= MOST_PAIRS:
            return True
        return subject in (a, b) and (b if a == subject else a) in self.rivals_in_tables

    @cached_property
    def algorithms_in_colour(self) -> list[str]:
        """The algorithms whose curves are drawn in colour: all, or of very many those with the best records."""
        if self.main:
            return self.main.algorithms_in_colour
        if len(self._all_algorithms) <= len(COLOURS):
            return list(dict.fromkeys([*self.algorithms, *self._all_algorithms]))
        chosen = [self.analysis.leader] if self.analysis.leader else []
        chosen += map(self.shown_name, self.settings.colors)
        best = list(dict.fromkeys([*chosen, *self.by_balance_of_wins]))
        return best[: max(MOST_IN_DETAIL, len(chosen))]

    @cached_property
    def style(self) -> Style:
        if self.main:
            return self.main.style
        algorithms = list(dict.fromkeys([*self.algorithms, *self._all_algorithms]))
        colors = {self.shown_name(name): colour for name, colour in self.settings.colors.items()}
        return style_for(
            algorithms,
            self.settings.with_options({"colors": colors}),
            self.algorithms_in_colour,
            self.analysis.records.colour_order,
            leaders=self._leaders,
            focus=self.analysis.leader if self.settings.focus else "",
        )

    @property
    def _leaders(self) -> list[str]:
        """Who leads anywhere, with those that do so most often first."""
        counts = Counter(
            result.samples.algorithms[place]
            for each in self.analysis.metrics
            for result in each.problems
            for place in (*result.claims.leader.tolist(), *result.claims.leader_on_average.tolist())
            if place >= 0
        )
        return [name for name, _ in counts.most_common()]

    @cached_property
    def words(self) -> Wording:
        records, settings = self.analysis.records, self.settings
        runs = records.runs
        failed = (runs["status"] == Status.FAILED).groupby([runs["problem"], runs["algorithm"]], observed=True).all()
        all_failed = frozenset(failed.index[failed])
        return Wording(design=records.design, alpha=settings.alpha, paired=settings.paired, all_failed=all_failed)

    @cached_property
    def unit(self) -> str:
        """The unit of the axis that all problems share."""
        unit = self.analysis.records.design.effort_name
        return f"{unit} per dimension" if self.analysis.overall.per_dimension else unit

    @property
    def chosen_efforts(self) -> list[float]:
        """Those of `--at`, rising, in the `unit`."""
        problem = self.analysis.problems[0].samples.problem
        return self.settings.at_on(1 if self.analysis.overall.per_dimension else problem.dimension)

    @property
    def margin(self) -> str | None:
        """That of values. Where the logs hold none, a margin serves only the gate."""
        return self.settings.margin if self.words.design.has_values else None

    @property
    def confidence(self) -> str:
        return level_in_percent(1 - self.settings.alpha)

    @cached_property
    def single_runs(self) -> bool:
        """Whether there is only one run of each algorithm on each problem."""
        return all(result.samples.counts.max() == 1 for result in self.analysis.problems)

    @cached_property
    def has_windows(self) -> bool:
        """Whether a run's value on some problem is the mean of its records in a window."""
        return any(result.samples.windows for result in self.analysis.problems)

    @cached_property
    def has_constraints(self) -> bool:
        return any("feasible" in result.samples.measures for result in self.analysis.problems)

    @cached_property
    def with_runs_left_out(self) -> list[str]:
        names = {name for result in self.analysis.problems for name in result.samples.left_out}
        return [name for name in self.algorithms if name in names]

    @property
    def caveat(self) -> str:
        """What follows a figure that leaves out runs without a result, with its space; empty if none is left out."""
        return f" {left_out_caveat(self.with_runs_left_out)}" if self.with_runs_left_out else ""

    @cached_property
    def directions(self) -> str:
        """Whether higher or lower is better, as a sentence without its full stop."""
        problems: dict[bool, list[str]] = {}
        for result in self.analysis.problems:
            problems.setdefault(result.samples.metric.maximize, []).append(result.samples.problem.name)
        maximize = min(problems, key=lambda maximize: len(problems[maximize]))  # The rarer direction is named first.
        direction, opposite = ("Higher", "lower") if maximize else ("Lower", "higher")
        text = f"{direction} {values_of(self.analysis.records.metric.name)} are better"
        if len(problems) == 1:
            return text
        return f"{text} on {prose_list(problems[maximize], 30)}, and {opposite} ones elsewhere"

    @cached_property
    def pairs(self) -> list[Pair]:
        return list(chain.from_iterable(self.analysis.pairs))

    @cached_property
    def places(self) -> dict[str, int]:
        return {result.samples.problem.name: place for place, result in enumerate(self.analysis.problems)}

    def score(self, algorithm: str) -> tuple[int, int, int]:
        """An algorithm's wins, losses and undecided comparisons, by their `counted_verdict`."""
        counts, place = self.analysis.win_counts, self.analysis.records.algorithms.index(algorithm)
        return int(counts.wins[place]), int(counts.losses[place]), int(counts.undecided[place])

    def anchor(self, problem: str) -> str:
        """Where a problem's numbers are: its page, or else the table of the other problems."""
        if self.main:
            return self.main.anchor(problem)
        place = self.places.get(problem)
        if place is None:
            return ""
        return f"problem-{place}" if place in self.places_with_a_page else "other-problems"

    @cached_property
    def places_with_a_page(self) -> frozenset[int]:
        """The problems with a full page: all, or the user's choice, then the leader's losses and changes of lead."""
        problems = len(self.analysis.problems)
        if self.single_runs and not self.words.has_axis:
            most = 1 if problems == 1 else 0  # A page would only repeat the row of single values.
        else:
            most = ALL_PAGES_UP_TO if problems <= ALL_PAGES_UP_TO else PAGES_IN_A_LARGE_STUDY
        chosen = {place for glob in self.settings.show for place in self._places_matching(glob)}
        others = [place for place in sorted(self.places.values(), key=self._page_order) if place not in chosen]
        return frozenset([*chosen, *others[: max(most - len(chosen), 0)]])

    @property
    def problems_with_a_page(self) -> set[str]:
        return {name for name, place in self.places.items() if place in self.places_with_a_page}

    def _page_order(self, place: int) -> tuple[int, int, float]:
        """A key that sorts first the problems which most need a page."""
        pairs = self.analysis.pairs[place]
        leads = [lead for pair in pairs for lead in pair.leads if lead.shown]
        points_lost = sum(lead.points for lead in leads if lead.loser == self.analysis.leader)
        changes = sum(pair.outcome is Verdict.BOTH for pair in pairs)
        smallest_p = min((pair.p_grid for pair in pairs), default=1)
        return -points_lost, -changes, smallest_p
