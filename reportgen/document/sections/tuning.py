"""The section on a tuned parameter."""

import numpy as np
import pandas as pd

from reportgen.document.context import Context
from reportgen.document.parts import (
    Figure,
    Part,
    Section,
    Table,
    effort_cell,
)
from reportgen.document.scope import these
from reportgen.figures.panel import FULL_WIDTH
from reportgen.figures.plots.over_problems import rank_axis
from reportgen.figures.plots.series import grey_inks, series
from reportgen.model.records import natural_order
from reportgen.settings import as_number
from reportgen.text.lists import listed
from reportgen.text.sentences import capitalised

_BIAS = (
    "The best of many settings looks better than it is, because its luck on these runs helped to pick it. "
    "Confirm the chosen setting on fresh seeds, and on other problems if it is meant for them."
)


def tuning_section(context: Context) -> Section | None:
    table = context.analysis.overall.tuning
    if not context.analysis.records.variants:
        return None
    groups = [
        (str(name), rows) for name, rows in table.groupby("algorithm", sort=False) if rows["setting"].nunique() > 1
    ]
    parts = [_part(place, name, rows, context) for place, (name, rows) in enumerate(groups, 1)]
    missing = "Ranking needs two settings of one algorithm, and a problem on which every variant has results."
    return Section("Parameter tuning", [Part(paragraphs=[_BIAS if parts else missing]), *parts])


def _part(place: int, name: str, rows: pd.DataFrame, context: Context) -> Part:
    parameter, words = context.settings.parameter or "setting", context.words
    settings = natural_order(rows["setting"])
    if all(as_number(setting) is not None for setting in settings):
        settings.sort(key=float)
    efforts = rows["effort"].unique()
    budgets = np.unique(np.linspace(0, len(efforts) - 1, 5).round().astype(int)[1:])
    ranks, beaten = (
        np.array([rows.loc[rows["setting"] == s, key] for s in settings]) for key in ("mean_rank", "beaten")
    )
    lines = []
    for point in budgets:
        best = [s for s, rank in zip(settings, ranks[:, point], strict=True) if rank == ranks[:, point].min()]
        unbeaten = [s for s, lost in zip(settings, beaten[:, point], strict=True) if not lost]
        lines.append(
            (
                effort_cell(efforts[point]) if words.has_axis else "final",
                listed(best),
                listed(unbeaten, 30) or "none",
            )
        )
    labels = [words.with_unit(line[0], context.unit) if words.has_axis else "" for line in lines]
    curves = dict(zip(grey_inks(labels), ranks[:, budgets].T, strict=True))
    panel = series(
        f"Mean rank of {name} against {parameter}",
        settings,
        parameter,
        rank_axis(len(context.algorithms)),
        curves,
        FULL_WIDTH,
    )
    caption = (
        "The higher a point, the better that setting ranks among all variants"
        + ", with a line for each budget." * words.has_axis
        + "." * (not words.has_axis)
    )
    plate = Figure(f"tuning-{place}", f"Rank against {parameter}", caption, panel)
    where = capitalised(these(len(context.analysis.overall.shared))) + words.at(efforts[-1], context.unit)
    text = f"{where}, the best mean rank belongs to {parameter} = {lines[-1][1]}. "
    if beaten[:, -1].all():
        text += "Every setting is beaten there by some other."
    elif beaten[:, -1].any():
        text += f"There, no other setting is shown to beat {lines[-1][2]}."
    else:
        text += "No setting is shown to beat another there."
    how = " on problems like these, or on more than half of these" * (len(context.places) > 1)
    caption = f"A setting is beaten where one other is shown to be better{how}. Unbeaten does not mean equal."
    columns = [
        capitalised(context.unit if words.has_axis else "budget"),
        "Best by mean rank",
        "Unbeaten settings",
    ]
    return Part(
        name,
        [text + context.caveat],
        plates=[plate],
        tables=[Table(f"tuning-{place}", "Settings by budget", caption, columns, lines, 3)],
    )
