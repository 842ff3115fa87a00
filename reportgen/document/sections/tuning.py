"""The section on a tuned parameter."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.document.context import Context
from reportgen.document.parts import (
    Figure,
    Part,
    Section,
    Table,
    Topic,
    effort_cell,
)
from reportgen.document.scope import on_these_problems
from reportgen.figures.panel import FULL_WIDTH
from reportgen.figures.plots.over_problems import rank_axis
from reportgen.figures.plots.series import grey_inks, series
from reportgen.model.records import natural_order
from reportgen.settings import as_number
from reportgen.text.lists import prose_list
from reportgen.text.sentences import capitalise

_MOST_BUDGETS = 4
_BIAS = (
    "The best of many settings looks better than it is, because its luck on these runs helped to pick it. "
    "Confirm the chosen setting on fresh seeds, and on other problems if it is meant for them."
)


@dataclass(frozen=True, kw_only=True)
class _Budget:
    """How the `settings` of one algorithm stand at one effort. The arrays have an entry for each."""

    effort: float
    settings: Sequence[str]
    mean_ranks: np.ndarray
    beaten: np.ndarray

    @property
    def best(self) -> list[str]:
        best_rank = self.mean_ranks.min()
        return [setting for setting, rank in zip(self.settings, self.mean_ranks, strict=True) if rank == best_rank]

    @property
    def unbeaten(self) -> list[str]:
        return [setting for setting, is_beaten in zip(self.settings, self.beaten, strict=True) if not is_beaten]


def tuning_section(context: Context) -> Section | None:
    if not context.analysis.records.variants:
        return None
    parts: list[Part] = []
    for algorithm, rows in context.analysis.overall.tuning.groupby("algorithm", sort=False):
        if rows["setting"].nunique() > 1:
            parts.append(_algorithm_part(f"tuning-{len(parts) + 1}", str(algorithm), _budgets(rows), context))
    missing = "No settings are ranked: that takes two of one algorithm, and a problem that every variant has run."
    return Section("Parameter tuning", [Part(paragraphs=[_BIAS if parts else missing]), *parts])


def _budgets(rows: pd.DataFrame) -> list[_Budget]:
    """One algorithm's rows of the tuning table at a few evenly spread grid points, up to the last."""
    settings = natural_order(rows["setting"])
    if all(as_number(setting) is not None for setting in settings):
        settings.sort(key=float)
    efforts = rows["effort"].unique()
    by_setting = [rows[rows["setting"] == setting] for setting in settings]
    mean_ranks = np.array([own["mean_rank"] for own in by_setting])
    beaten = np.array([own["beaten"] for own in by_setting])
    points = np.linspace(0, len(efforts) - 1, _MOST_BUDGETS + 1)[1:].round().astype(int)
    return [
        _Budget(effort=efforts[point], settings=settings, mean_ranks=mean_ranks[:, point], beaten=beaten[:, point])
        for point in np.unique(points)
    ]


def _algorithm_part(name: str, algorithm: str, budgets: Sequence[_Budget], context: Context) -> Part:
    """`name` is that of the figure and of the table."""
    parameter = context.settings.parameter or "setting"
    topic = Topic("tuning", algorithm=algorithm)
    return Part(
        algorithm,
        paragraphs=[_outcome_paragraph(parameter, budgets[-1], context)],
        plates=[replace(_rank_figure(name, algorithm, parameter, budgets, context), topic=topic)],
        tables=[replace(_settings_table(name, budgets, context), topic=topic)],
    )


def _outcome_paragraph(parameter: str, budget: _Budget, context: Context) -> str:
    problems = capitalise(on_these_problems(len(context.analysis.overall.shared)))
    effort = context.words.at(budget.effort, context.unit)
    best = f"{problems}{effort}, the best mean rank belongs to {parameter} = {prose_list(budget.best)}."
    if budget.beaten.all():
        verdict = "Every setting is beaten there by some other."
    elif budget.beaten.any():
        verdict = f"There, no other setting is shown to beat {prose_list(budget.unbeaten, 30)}."
    else:
        verdict = "No setting is shown to beat another there."
    return f"{best} {verdict}{context.caveat}"


def _rank_figure(name: str, algorithm: str, parameter: str, budgets: Sequence[_Budget], context: Context) -> Figure:
    if context.words.has_axis:
        labels = [context.words.with_unit(effort_cell(budget.effort), context.unit) for budget in budgets]
        caption = "The higher a point, the better that setting ranks among all variants, with a line for each budget."
    else:
        labels = [""] * len(budgets)
        caption = "The higher a point, the better that setting ranks among all variants."
    curves = {ink: budget.mean_ranks for ink, budget in zip(grey_inks(labels), budgets, strict=True)}
    y = rank_axis(len(context.algorithms))
    panel = series(
        f"Mean rank of {algorithm} against {parameter}", budgets[0].settings, parameter, y, curves, FULL_WIDTH
    )
    return Figure(name, title=f"Rank against {parameter}", caption=caption, panel=panel)


def _settings_table(name: str, budgets: Sequence[_Budget], context: Context) -> Table:
    has_axis = context.words.has_axis
    rows = []
    for budget in budgets:
        effort = effort_cell(budget.effort) if has_axis else "final"
        rows.append((effort, prose_list(budget.best), prose_list(budget.unbeaten, 30) or "none"))
    columns = [capitalise(context.unit) if has_axis else "Budget", "Best by mean rank", "Unbeaten settings"]
    where = " on problems like these, or on more than half of these" if len(context.places) > 1 else ""
    caption = f"A setting is beaten where one other is shown to be better{where}. Unbeaten does not mean equal."
    return Table(name, title="Settings by budget", caption=caption, columns=columns, rows=rows, labels=len(columns))
