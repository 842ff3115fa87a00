"""The first page: the findings, the leader map and the score between each pair."""

import math
from dataclasses import replace

from reportgen.document.context import Context
from reportgen.document.parts import Figure, Part, Section, Sentence, Table, count_cell, percent_cell
from reportgen.document.scope import meaning_of_a_faster_win, on_solve_times
from reportgen.document.sections.experiment import assumptions
from reportgen.document.sections.overall import rank_figures
from reportgen.figures.plots.leader_map import leader_map
from reportgen.text.lists import prose_list
from reportgen.text.sentences import paragraph

PAIR_ROWS = 6  # More pairs than these are left to the full tables.
_ALGORITHM_ROWS = 8
_PAGE = {"a4": 545.0, "letter": 520.0}  # points, less the title, the captions and the map's axis


def findings_section(context: Context, sentences: list[Sentence], first_figures: list[Figure]) -> Section:
    """`first_figures` join the map where there is a single problem, whose own figures say more."""
    several_problems = len(context.analysis.problems) > 1
    figures, tables = list(first_figures), []
    if context.pairs and not context.single_runs:
        if len(context.pairs) > 1:
            tables.append(standings(context))
        if several_problems or context.words.has_axis:
            figures.insert(0, _leader_figure(context, _room_for_map(context, sentences, tables)))
    elif several_problems:
        figures += [replace(figure, caption=figure.caption + context.caveat) for figure in rank_figures(context)]
    return Section("Findings", [Part(items=sentences, plates=figures, tables=tables)])


def standings(context: Context) -> Table:
    if len(context.analysis.tally) > PAIR_ROWS:
        return _standings_by_algorithm(context)
    return _standings_by_pair(context)


def _standings_by_pair(context: Context) -> Table:
    counts_twice, position = context.words.has_axis and not on_solve_times(context), context.style.index
    rows = []
    for a, b, wins, losses, undecided, ever_wins, ever_loses in context.analysis.tally.itertuples(index=False):
        if position(b) < position(a):
            a, b = b, a
            wins, losses = losses, wins
            ever_wins, ever_loses = ever_loses, ever_wins
        counts = [wins, losses, undecided]
        if counts_twice:
            counts += [ever_wins, ever_loses]
        rows.append((a, b, *map(count_cell, counts)))
    rows.sort(key=lambda row: (position(row[0]), position(row[1])))
    columns = ["Algorithm", "Against", "Wins", "Losses", "Undecided"]
    if counts_twice:
        columns += ["Wins somewhere", "Loses somewhere"]
    when = ", at the pair's last common effort, and at any effort or over a span of efforts" if counts_twice else ""
    caption = paragraph(
        f"The number of problems on which the algorithm is shown to be better or worse{when}.",
        _on_speed(context),
        _spared_losses(context),
    )
    return Table("standings", title="Wins and losses", caption=caption, columns=columns, rows=rows, labels=2)


def _standings_by_algorithm(context: Context) -> Table:
    """With many pairs, each algorithm's score against all others."""
    names, rows = context.by_balance_of_wins, []
    for name in names[:_ALGORITHM_ROWS]:
        wins, losses, undecided = context.score(name)
        share_won = wins / max(wins + losses + undecided, 1)
        rows.append((name, count_cell(wins), count_cell(losses), count_cell(undecided), percent_cell(share_won)))
    when = ", at the last common effort" if context.words.has_axis and not on_solve_times(context) else ""
    which = f"; the {len(rows)} best of {len(names)}" if len(rows) < len(names) else ""
    caption = paragraph(
        f"Each algorithm's comparisons with the others, over all problems{when}{which}.",
        _on_speed(context),
        "The full tables give every pair.",
        _spared_losses(context),
    )
    columns = ["Algorithm", "Wins", "Losses", "Undecided", "Won"]
    return Table("standings", title="Wins and losses", caption=caption, columns=columns, rows=rows)


def _on_speed(context: Context) -> str:
    return meaning_of_a_faster_win(context) if on_solve_times(context) else ""


def _spared_losses(context: Context) -> str:
    names = context.with_runs_left_out
    return f"Runs without a result cause no loss, which may flatter {prose_list(names, 4)}." if names else ""


def _leader_figure(context: Context, room: float) -> Figure:
    focus = context.settings.focus
    has_bars = any(
        (result.claims.leader_on_average[result.claims.leader < 0] >= 0).any() for result in context.analysis.problems
    )
    caption = paragraph(
        "A cell has the colour of the algorithm shown to beat all others there.",
        "It is paler where one is unbeaten and leads but has not beaten all, and grey where no leader is shown.",
        "A bar marks one that beats all others only on average over windows of efforts." if has_bars else "",
        f"Only pairs with {focus} are tested, so a pale cell also needs the runs that rank best of all."
        if focus and len(context.algorithms) > 2
        else "",
        _spared_losses(context),
    )
    panel = leader_map(context.analysis.problems, context.style, context.settings, room)
    return Figure("leader-map", title="Who leads where", caption=caption, panel=panel)


def _room_for_map(context: Context, sentences: list[Sentence], tables: list[Table]) -> float:
    """About how many points of the printed page are left for the map's rows."""
    findings_height = sum(_height(sentence.text, line_length=106, line_height=12.2) + 2 for sentence in sentences)
    small_print_height = _height(assumptions(context), line_length=135, line_height=10)
    if context.settings.authors or context.settings.date:
        small_print_height += 14
    tables_height = sum(12 * len(table.rows) + 22 for table in tables)
    return _PAGE[context.settings.paper] - findings_height - small_print_height - tables_height


def _height(text: str, *, line_length: int, line_height: float) -> float:
    return line_height * math.ceil(len(text) / line_length)
