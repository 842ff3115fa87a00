"""The first page: the findings, the leader map and the score between each pair."""

import math
from dataclasses import replace

from reportgen.document.context import Context
from reportgen.document.parts import Figure, Part, Section, Sentence, Table
from reportgen.document.sections.experiment import assumptions
from reportgen.document.sections.overall import rank_plates
from reportgen.figures.plots.leader_map import leader_map
from reportgen.text.numbers import listed, percent

_PAIR_ROWS = 6
_PAGE = {"a4": 545.0, "letter": 520.0}  # points, less the title, the captions and the map's axis


def standings(context: Context) -> Table:
    analysis, axis = context.analysis, context.words.has_axis
    if len(analysis.standings) > _PAIR_ROWS:
        return _totals(context)
    rows = []
    for a, b, wins, losses, undecided, ever_wins, ever_loses in analysis.standings.itertuples(index=False):
        counts = [wins, losses, undecided, ever_wins, ever_loses]
        if context.style.index(b) < context.style.index(a):
            a, b, counts = b, a, [losses, wins, undecided, ever_loses, ever_wins]
        rows.append((a, b, *(f"{count:,}" for count in counts[: 5 if axis else 3])))
    rows.sort(key=lambda row: (context.style.index(row[0]), context.style.index(row[1])))
    columns = ["Algorithm", "Against", "Wins", "Losses", "Undecided", *["Wins somewhere", "Loses somewhere"] * axis]
    when = ", at the pair's last common effort, and at any effort" * axis
    caption = (
        f"The number of problems on which the algorithm is shown to be better or worse{when}.{_spared_losses(context)}"
    )
    return Table("standings", "Wins and losses", caption, columns, rows, labels=2)


def _spared_losses(context: Context) -> str:
    names = context.with_runs_left_out
    return f" Runs without a result cause no loss, which may flatter {listed(names, 4)}." if names else ""


def _totals(context: Context, most: int = 8) -> Table:
    """With many pairs, each algorithm's score against all others."""
    ranked = [(name, context.score(name)) for name in context.by_balance_of_wins]
    rows = [(name, *(f"{n:,}" for n in counts), percent(counts[0] / max(sum(counts), 1))) for name, counts in ranked]
    caption = (
        "Each algorithm's comparisons with the others, over all problems"
        + ", at the last common effort" * context.words.has_axis
        + (f"; the {most} best of {len(rows)}" if len(rows) > most else "")
        + ". The full tables give every pair."
        + _spared_losses(context)
    )
    return Table(
        "standings", "Wins and losses", caption, ["Algorithm", "Wins", "Losses", "Undecided", "Won"], rows[:most]
    )


def _room(context: Context, sentences: list[Sentence], tables: list[Table]) -> float:
    """About how many points of the printed page are left for the map's rows."""
    text = sum(12.2 * math.ceil(len(sentence.text) / 106) + 2 for sentence in sentences)
    small_print = 10 * math.ceil(len(assumptions(context)) / 135) + 14 * bool(
        context.settings.authors or context.settings.date
    )
    return _PAGE[context.settings.paper] - text - small_print - sum(12 * len(table.rows) + 22 for table in tables)


def findings_section(context: Context, sentences: list[Sentence], first_plates: list[Figure]) -> Section:
    """`first_plates` join the map where there is a single problem, whose own figures say more."""
    analysis = context.analysis
    plates, tables = list(first_plates), []
    if context.pairs and not context.single_runs:
        tables += [standings(context)] * (len(context.pairs) > 1)
        if len(analysis.problems) > 1 or context.words.has_axis:
            caption = (
                "A cell has the colour of the algorithm shown to beat all others there. It is paler where one is "
                "unbeaten and leads but has not beaten all, and grey where no leader is shown."
                + " With so few runs, only the last effort is tested."
                * any(n.kind == "few_runs" for n in analysis.notes)
                + _spared_losses(context)
            )
            panel = leader_map(analysis.problems, context.style, context.settings, _room(context, sentences, tables))
            plates.insert(0, Figure("leader-map", "Who leads where", caption, panel))
    elif len(analysis.problems) > 1:
        plates += [replace(plate, caption=plate.caption + context.caveat) for plate in rank_plates(context)]
    return Section("Findings", [Part(items=sentences, plates=plates, tables=tables)])
