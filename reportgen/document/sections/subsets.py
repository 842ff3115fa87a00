"""Mean ranks by problem group and by dimension."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.document.context import Context
from reportgen.document.parts import Figure, Part, Table, count_cell, fixed_cell, number_cell
from reportgen.document.scope import highest_of, in_the_end, lost_runs_count_as
from reportgen.document.sections.distributions import which_targets
from reportgen.figures.panel import Axis
from reportgen.figures.plots.over_problems import banded_curves, rank_curves, without_intervals
from reportgen.model.overall import Ranking
from reportgen.model.records import natural_order
from reportgen.text.lists import prose_list
from reportgen.text.sentences import paragraph

_MOST_COLUMNS, _MOST_LEADERS = 8, 5


@dataclass(frozen=True, kw_only=True)
class Subsets:
    """The problems, divided by their group or their dimension. Each list has an entry for each subset."""

    kind: str
    labels: list[str]
    sizes: list[int]
    mean_ranks: np.ndarray  # (subsets, algorithms)
    leaders: list[str]


def subsets_part(ranks: Ranking, context: Context) -> Part | None:
    sentences, tables = [], []
    figures: list[Figure] = []
    for kind in "group", "dimension":
        subsets = _divide_problems(kind, ranks, context)
        if subsets is None:
            continue
        sentences.append(_leaders_sentence(subsets) + context.caveat)
        tables.append(_rank_table(subsets, ranks, context))
        if kind == "dimension":
            figures += _dimension_figures(subsets, context)
    if not tables:
        return None
    return Part("Groups and dimensions", paragraphs=[paragraph(*sentences)], plates=figures, tables=tables)


def _divide_problems(kind: str, ranks: Ranking, context: Context) -> Subsets | None:
    """None unless there are at least two subsets."""
    problems = [context.analysis.problems[place].samples.problem for place in context.analysis.overall.shared]
    problem_labels = [str(getattr(problem, kind) or "") for problem in problems]
    labels = natural_order(label for label in problem_labels if label)
    if len(labels) < 2:
        return None
    mean_ranks = pd.DataFrame(ranks.by_problem).groupby(np.array(problem_labels)).mean().loc[labels].to_numpy()
    return Subsets(
        kind=kind,
        labels=labels,
        sizes=[problem_labels.count(label) for label in labels],
        mean_ranks=mean_ranks,
        leaders=[highest_of(-row, context).names for row in mean_ranks],
    )


def _rank_table(subsets: Subsets, ranks: Ranking, context: Context) -> Table:
    names = context.analysis.records.algorithms
    best = np.argsort(ranks.at_end.means, kind="stable")[:_MOST_COLUMNS].tolist()
    rows = []
    for place, label in enumerate(subsets.labels):
        subset = number_cell(int(label)) if subsets.kind == "dimension" else label
        mean_ranks = [fixed_cell(rank, 2) for rank in subsets.mean_ranks[place, best].tolist()]
        rows.append((subset, count_cell(subsets.sizes[place]), *mean_ranks, subsets.leaders[place]))
    whose = f" of the {len(best)} best algorithms" if len(best) < len(names) else ""
    return Table(
        f"by-{subsets.kind}",
        title=f"By {subsets.kind}",
        caption=f"These mean ranks{whose}{in_the_end(context)} describe these problems, and are not tested.",
        columns=[subsets.kind.capitalize(), "Problems", *(names[place] for place in best), "First"],
        rows=rows,
        remarks=1,
    )


def _leaders_sentence(subsets: Subsets) -> str:
    if len(set(subsets.leaders)) == 1:
        return f"In every {subsets.kind}, the best mean rank on these problems belongs to {subsets.leaders[0]}."
    labels_by_leader: dict[str, list[str]] = {}
    for label, leader in zip(subsets.labels, subsets.leaders, strict=True):
        labels_by_leader.setdefault(leader, []).append(label)
    clauses = [f"to {leader} in {_subset_names(subsets.kind, labels)}" for leader, labels in labels_by_leader.items()]
    if len(clauses) > _MOST_LEADERS:
        clauses = [*clauses[:_MOST_LEADERS], "and to others elsewhere"]
    return f"On these problems, the best mean rank belongs {'; '.join(clauses)}."


def _subset_names(kind: str, labels: list[str]) -> str:
    if kind == "group":
        return prose_list([f"“{label}”" for label in labels], 5)
    return f"dimension {prose_list(labels, 5)}"


def _dimension_figures(subsets: Subsets, context: Context) -> Iterator[Figure]:
    names, runtimes, style = context.analysis.records.algorithms, context.analysis.overall.runtimes, context.style
    dimensions, ranks = np.array(subsets.labels, float), subsets.mean_ranks.T
    x = Axis("dimension", "log", dimensions[0], dimensions[-1], pad=0.05, whole=True)
    yield Figure(
        "rank-by-dimension",
        title="Rank against dimension",
        caption="A rising curve gains on the others as the dimension grows.",
        panel=rank_curves("Mean rank against dimension", x, dimensions, ranks, np.ones_like(ranks, bool), names, style),
    )
    by_dimension = [subset for subset in runtimes.subsets if not subset.group] if runtimes else []
    if runtimes and len(by_dimension) > 1:
        estimates = without_intervals(np.transpose([subset.shares_at_end for subset in by_dimension]))
        dimensions = np.array(runtimes.dimensions, float)
        y = Axis("targets reached", pad=0.03, percent=True, grid=True)
        yield Figure(
            "targets-by-dimension",
            title="Success against dimension",
            caption=paragraph(
                f"Each point is the share of {which_targets(runtimes)} that a run reaches within its budget.",
                lost_runs_count_as("reaching no target", context),
            ),
            tells_of_lost_runs=True,
            panel=banded_curves("Targets reached against dimension", x, y, dimensions, estimates, names, style),
        )
