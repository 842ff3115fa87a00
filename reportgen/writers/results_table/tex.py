"""A results table as LaTeX floats in booktabs style. Nothing is scaled, and all type is of one size."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from reportgen.document.results_table.printed import Entry, Line, Note, PrintedTable, Sign, with_true_minus
from reportgen.option_values import points_of
from reportgen.text.numbers import MISSING
from reportgen.writers.results_table.tex_layout import (
    LINE,
    STACK_SKIP,
    TYPE_SIZE,
    Piece,
    Slot,
    floats_of,
    has_second_line,
    is_better_transposed,
    transposed,
    width,
)
from reportgen.writers.tex.tables import WAITING_FLOATS
from reportgen.writers.tex.text import NEVER_BREAK, escape_tex, prose


@dataclass(frozen=True)
class _Page:
    """The room for a table, in points."""

    width: float
    height: float


# The least that papers in two columns offer, and those in one: article's and llncs's.
_WIDE, _NARROW = _Page(490, 610), _Page(345, 530)
_LEAST_COLUMN, _WIDEST_COLUMN = 229, 260
_CAPTION_SIZE = 11.0  # In points; some classes set captions in bold or in capitals.
_LONGEST_WORD = 6  # In letters, where text must break.
_TYPE = rf"\fontsize{{{TYPE_SIZE:g}}}{{{TYPE_SIZE * LINE:.1f}}}\selectfont"
# What the default font encoding lacks.
_NOT_IN_OT1 = re.compile(r"\\(?:textquotedbl|DH|dh|TH|th|DJ|dj|NG|ng|guillemot(?:left|right)|quote\w+base|k)\b")
_MACROS = {
    Sign.WIN: r"\rgWin",
    Sign.UNDECIDED: r"\rgOpen",
    Sign.LOSS: r"\rgLoss",
    Sign.STALE: r"\rgStale",
    Sign.ELSEWHERE: r"\rgElsewhere",
    Sign.INCOMPLETE: r"\rgIncomplete",
    Sign.AGAINST_MARK: r"\rgAgainst",
    Sign.NEW_BEST: r"\rgNewBest",
}
# A table defines those that it uses, unless macros.tex or the author has. Marks are raised, so that none reads as the
# sign of the next number, but are no smaller than the text.
_DEFINITIONS = {
    r"\rgWin": r"{\raisebox{0.3ex}{\makebox[0.9em][r]{$+$}}}",
    r"\rgOpen": r"{\raisebox{0.3ex}{\makebox[0.9em][r]{$\circ$\kern0.14em}}}",
    r"\rgLoss": r"{\raisebox{0.3ex}{\makebox[0.9em][r]{$-$}}}",
    r"\rgStale": r"{\raisebox{0.3ex}{$\dagger$}}",
    r"\rgElsewhere": r"{\raisebox{0.3ex}{$\ddagger$}}",
    r"\rgIncomplete": r"{\raisebox{0.3ex}{$\mathsection$}}",
    r"\rgAgainst": r"{\raisebox{0.3ex}{$\mathparagraph$}}",
    r"\rgNewBest": r"{\raisebox{0.5ex}{$\ast$}}",
    r"\rgBest": r"[1]{{\bfseries\boldmath#1}}",
    r"\rgContinued": r"{{\small\tablename~\thetable, continued.\par}\smallskip}",
    r"\rgTableNotes": r"[1]{\medskip\parbox{\linewidth}{\sloppy#1}\par}",
    r"\rgFlush": r"{\clearpage}",
    r"\rgBreak": r"{\allowbreak}",
    r"\rgSymbol": r"[3]{\ifdefined#1#2\else\rgCode{#3}\fi}",
    r"\rgCode": r"[1]{\mbox{[U+#1]}}",
}


def table_tex(table: PrintedTable, size: str | None, in_report: bool) -> str:
    """Without a `size`, a large table comes in two layouts, of which LaTeX takes the one that fits the paper.

    The floats and caption of a table `in_report` are those that macros.tex defines.
    """
    if is_better_transposed(table):
        table = transposed(table)
    if size:
        room = points_of(size)
        is_in_two_columns = room <= _WIDEST_COLUMN or room >= _WIDE.width
        page = _Page(room, (_WIDE if is_in_two_columns else _NARROW).height)
        source = _floats_source(table, _floats(table, page), room > _WIDEST_COLUMN, in_report)
    else:
        source = _source_for_any_paper(table, in_report)
    used = [name for name in _DEFINITIONS if name in source or (name == r"\rgCode" and r"\rgSymbol" in source)]
    definitions = [f"\\providecommand{{{name}}}{_DEFINITIONS[name]}%\n" for name in used]
    for name in sorted(set(_NOT_IN_OT1.findall(source))):
        use = r"\UseTextAccent" if name == r"\k" else r"\UseTextSymbol"
        definitions.append(f"\\ProvideTextCommandDefault{{{name}}}{{{use}{{T1}}{name}}}%\n")
    return "".join(definitions) + source


def _source_for_any_paper(table: PrintedTable, in_report: bool) -> str:
    for page in _Page(_LEAST_COLUMN, _NARROW.height), _NARROW:
        floats = _floats(table, page)
        first = floats[0][0]
        if len(floats) == len(floats[0]) == 1 and not first.is_stacked and first.width * TYPE_SIZE <= page.width:
            return _floats_source(table, floats, page is _NARROW, in_report)
    narrow, wide = (_floats_source(table, each, True, in_report) for each in (floats, _floats(table, _WIDE)))
    return f"\\ifdim\\textwidth<{_WIDE.width}pt\n{narrow}\\else\n{wide}\\fi\n"


def _floats(table: PrintedTable, page: _Page) -> list[list[Piece]]:
    room, height = page.width / TYPE_SIZE, page.height / TYPE_SIZE
    caption_lines = math.ceil(1.25 * (width(table.caption) + 5) * _CAPTION_SIZE / page.width) + 1
    note_lines = math.ceil(1.05 * sum(width(str(note)) + 1 for note in table.notes) / room) + 1
    first_height = height - LINE * (caption_lines * _CAPTION_SIZE / TYPE_SIZE + note_lines)
    return floats_of(table, room, height - 2 * LINE, first_height)


def _floats_source(table: PrintedTable, floats: Sequence[Sequence[Piece]], spans_page: bool, in_report: bool) -> str:
    kind = ("rgtable" if in_report else "table") + ("*" if spans_page else "")
    opening = f"\\begin{{{kind}}}" + ("" if in_report else r"[tp]\centering")
    sources = []
    for number, pieces in enumerate(floats, 1):
        heading = _caption(table, in_report) if number == 1 else r"\rgContinued"
        body = "\\par\\medskip\n".join("\n".join(_tabular(table, piece)) for piece in pieces)
        notes = _notes(table.notes) if number == 1 and table.notes else ""
        flush = "\\rgFlush\n" if number % WAITING_FLOATS == 0 else ""
        sources.append(f"{opening}\n{heading}\n{{{_TYPE}\n{body}\\par\n{notes}}}\n\\end{{{kind}}}\n{flush}")
    return "".join(sources)


def _caption(table: PrintedTable, in_report: bool) -> str:
    title, stop, text = table.caption.partition(". ")
    if table.caption.startswith(f"{table.title}. "):
        title, stop, text = table.title, ". ", table.caption.removeprefix(f"{table.title}. ")
    if in_report and stop:
        return rf"\rgTableCaption{{{table.name}}}{{{prose(title)}}}{{{prose(text)}}}"
    return rf"\caption[{{{prose(table.title)}}}]{{{prose(table.caption)}}}\label{{rg:tab:{table.name}}}\smallskip"


def _notes(notes: Sequence[Note]) -> str:
    texts = [(f"{_MACROS[note.sign]}~" if note.sign else "") + prose(note.text) for note in notes]
    return "\\rgTableNotes{" + "\n".join(texts) + "}\n"


def _tabular(table: PrintedTable, piece: Piece) -> Iterator[str]:
    """Each part is two columns: numbers at the right of the first, and what follows them at the left of the second."""
    parts = sum(len(slot.parts) for slot in piece.slots)
    yield rf"\setlength{{\tabcolsep}}{{{piece.gap * TYPE_SIZE / 2:g}pt}}%"
    yield rf"\begin{{tabular}}{{@{{}}l{'r@{}l' * parts}@{{}}}}"
    yield r"\toprule"
    yield from _heads(table, piece)
    for block in piece.blocks:
        yield r"\midrule"
        if block.heading:
            heading = _fitted(block.heading, piece.width, r"\raggedright", "t")
            yield rf"\multicolumn{{{1 + 2 * parts}}}{{@{{}}l@{{}}}}{{\itshape {heading}}} \\"
        for line in block.lines:
            yield from _rows(table, piece, line)
        if block.lines and block.summary:
            yield rf"\cmidrule{{1-{1 + 2 * parts}}}"
        for line in block.summary:
            yield from _rows(table, piece, line, is_summary=True)
    yield r"\bottomrule"
    yield r"\end{tabular}"


def _heads(table: PrintedTable, piece: Piece) -> Iterator[str]:
    heads, rules, part_heads, column = [], [], [], 2
    for slot in piece.slots:
        group, columns = table.groups[slot.place], 2 * len(slot.parts)
        text = _fitted(group.head, slot.room, r"\raggedleft" if group.is_fact else r"\centering", "b")
        head = _spanning(piece, slot, columns, text)
        if len(group.parts) > 1:
            heads.append(head)
            rules.append(rf"\cmidrule({'l' if slot is piece.slots[-1] else 'lr'}){{{column}-{column + columns - 1}}}")
            part_heads += [f"{escape_tex(group.parts[part])} &" for part in slot.parts]
        else:
            heads.append("&")
            # Under a spanning head that is wider than they are, numbers would stand at its left.
            part_heads.append(f"{text} &" if group.is_fact else head)
        column += columns
    if rules:
        yield " & ".join(["", *heads]) + r" \\"
        yield "".join(rules)
    yield " & ".join([escape_tex(table.corner), *part_heads]) + r" \\"


def _fitted(text: str, room: float, alignment: str, anchor: str) -> str:
    if width(text) <= room + 1e-6:
        return escape_tex(text, NEVER_BREAK)
    longest = NEVER_BREAK if all(width(word) <= room + 1e-6 for word in text.split()) else _LONGEST_WORD
    return rf"\parbox[{anchor}]{{{room * TYPE_SIZE:.1f}pt}}{{{alignment}\strut {escape_tex(text, longest)}\strut}}"


def _spanning(piece: Piece, slot: Slot, columns: int, source: str) -> str:
    return rf"\multicolumn{{{columns}}}{{c{'@{}' if slot is piece.slots[-1] else ''}}}{{{source}}}"


def _has_only_dashes(piece: Piece, slot: Slot) -> bool:
    """Such a column is centred, since at its left a dash would read as the neighbour's mark."""
    return all(line.entries[slot.place][0].text == MISSING for block in piece.blocks for line in block.lines)


def _rows(table: PrintedTable, piece: Piece, line: Line, is_summary: bool = False) -> Iterator[str]:
    label = (
        r"\rgWin/\rgOpen/\rgLoss" if line.counts_marks else _fitted(line.label, piece.label_room, r"\raggedright", "t")
    )
    first, second = [label], [""]
    for slot in piece.slots:
        entries, parts = line.entries[slot.place], table.groups[slot.place].parts
        if len(entries) == 1 and (is_summary or len(parts) > 1 or _has_only_dashes(piece, slot)):
            first.append(_spanning(piece, slot, 2 * len(slot.parts), "".join(_cell(entries[0], False))))
            second += ["&"] * len(slot.parts)
            continue
        for entry in entries[slot.parts.start : slot.parts.stop]:
            first.append(" & ".join(_cell(entry, piece.is_stacked)).rstrip())
            second.append(f"{_number(entry.spread.replace('± ', '±'))} &")
    yield " & ".join(first) + r" \\"
    if has_second_line(line, piece):
        yield " & ".join(second) + rf" \\[{STACK_SKIP:g}em]"


@lru_cache(maxsize=16384)
def _number(text: str) -> str:
    source = with_true_minus(text)
    for character, command in ("−", "$-$"), ("+", "$+$"), ("±", r"$\pm$"), ("∞", r"$\infty$"), ("–", "--"):
        source = source.replace(character, command)
    return source.replace("$$", "")


def _cell(entry: Entry, is_stacked: bool) -> tuple[str, str]:
    number = rf"\rgBest{{{_number(entry.number)}}}" if entry.is_best else _number(entry.number)
    spread = f"~{_number(entry.spread)}" if entry.spread and not is_stacked else ""
    mark = "".join(_MACROS[sign] for sign in entry.mark)
    if mark and entry.is_outside_verdicts:
        mark = rf"\,[\kern-0.1em{mark}]"
    return number, spread + "".join(_MACROS[sign] for sign in entry.flags) + mark
