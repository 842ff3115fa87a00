"""The first page: the headline and its points, the standings and the leader map."""

import math
from collections.abc import Sequence
from dataclasses import replace

from reportgen.document.context import Context
from reportgen.document.front.standings import standings
from reportgen.document.parts import Figure, Part, Section, Sentence, Table
from reportgen.document.scope import on_solve_times, spared_losses
from reportgen.document.sections.experiment import assumptions
from reportgen.document.sections.overall import rank_figures
from reportgen.figures.plots.leader_map import leader_map
from reportgen.text.sentences import paragraph

LEADER_MAP_TITLE = "Who leads where"
_PAGE = {"a4": 555.0, "letter": 530.0}  # points, less the title, the captions and the map's axis


def findings_section(context: Context, sentences: Sequence[Sentence], first_figures: Sequence[Figure]) -> Section:
    """`first_figures` are those of a single problem, which say more than a map of one row."""
    tables, figures = [standings(context)] if context.pairs else [], list(first_figures)
    if context.pairs and len(context.places) > 1 and not context.single_runs:
        figures = [_leader_figure(context, _room_for_map(context, sentences, tables))]
    elif len(context.places) > 1:
        figures = [replace(figure, caption=figure.caption + context.caveat) for figure in rank_figures(context)]
    return Section("Findings", [Part(items=sentences, tables=tables), Part(plates=figures)])


def _leader_figure(context: Context, room: float) -> Figure:
    analysis = context.analysis
    panel = leader_map(analysis.problems, context.style, context.settings, room, analysis.answer.leaders)
    return Figure("leader-map", title=LEADER_MAP_TITLE, caption=leader_map_caption(context), panel=panel)


def leader_map_caption(context: Context, has_top_row: bool = True) -> str:
    analysis, focus = context.analysis, context.settings.focus
    return paragraph(
        "Full colour: beats every other algorithm. Pale: does best among the unbeaten, but is not shown to beat all."
        " Grey: no leader is shown.",
        "With so few problems, the top row shows no leader at single efforts on the way."
        if has_top_row and context.words.has_axis and not analysis.overall.has_enough_functions
        else "",
        "To lead is to have solved more runs by then." if on_solve_times(context) else "",
        f"Only pairs with {focus} are tested, so a pale cell also needs the runs that rank best of all."
        if focus and len(context.algorithms) > 2
        else "",
        spared_losses(context),
    )


def _room_for_map(context: Context, sentences: Sequence[Sentence], tables: Sequence[Table]) -> float:
    """About how many points of the printed page are left for the map's rows."""
    headline, *points = sentences
    text_height = _height(headline.text, line_length=76, line_height=16)
    text_height += sum(
        _height(f"{point.text}{'Table 1, ' * len(point.anchors)}", line_length=94, line_height=12) + 4
        for point in points
    )
    small_print_height = _height(assumptions(context), line_length=130, line_height=10.5)
    if context.settings.authors or context.settings.date:
        small_print_height += 14
    tables_height = sum(
        15 * len(table.rows) + 24 + _height(table.caption, line_length=130, line_height=10.5) for table in tables
    )
    return _PAGE[context.settings.paper] - text_height - small_print_height - tables_height


def _height(text: str, *, line_length: int, line_height: float) -> float:
    return line_height * math.ceil(len(text) / line_length)
