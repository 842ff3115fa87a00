"""How a results table is cut to fit a page at its full size of type.

Lengths are in ems of that type. Widths are estimates for Computer Modern, the widest of the usual typefaces.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from reportgen.document.results_table.printed import Entry, Group, Line, PrintedBlock, PrintedTable, with_true_minus
from reportgen.writers.tex.text import width as rough_width

TYPE_SIZE = 8.0  # In points.
LINE = 1.19
_NARROWEST_GAP, _WIDEST_GAP = 0.6, 1.6
STACK_SKIP = 0.25  # Between problems that have two lines each.
_RULE = 0.7
_BOLD = 1.16
_MARK, _FLAG, _SPACE = 0.9, 0.6, 0.36
_WIDER = {"W": 0.3, "M": 0.2, "@": 0.3, "±": 0.3, "m": 0.1, "%": 0.1, "∞": 0.5}
_TOTALS_LABEL = 3.8
_LONG_LABEL = 12.0
_LONG_HEAD = 8.0
_FEW_PROBLEMS = 4


@dataclass(frozen=True, kw_only=True)
class Slot:
    """Some neighbouring `parts` of the group at `place`. `room` is their width, without the gaps between them."""

    place: int
    parts: range
    room: float


@dataclass(frozen=True, kw_only=True)
class Piece:
    """One tabular: some columns of some lines. Labels and heads that are wider than their room break into lines."""

    slots: Sequence[Slot]
    blocks: Sequence[PrintedBlock]
    is_stacked: bool  # Each spread stands under its number.
    label_room: float
    gap: float
    width: float
    height: float


@lru_cache(maxsize=16384)
def width(text: str) -> float:
    """Nothing is scaled here, so the widest characters must not be underestimated."""
    return rough_width(text) + sum(more * text.count(character) for character, more in _WIDER.items())


def is_better_transposed(table: PrintedTable) -> bool:
    """Whether the algorithms should be the rows: on one problem, or if they are many on few."""
    if len(table.blocks) > 1 or table.blocks[0].heading or any(len(group.parts) > 1 for group in table.groups):
        return False
    problems = len(table.blocks[0].lines)
    return problems == 1 or (problems <= _FEW_PROBLEMS and len(table.groups) > 2 * _FEW_PROBLEMS)


def transposed(table: PrintedTable) -> PrintedTable:
    """The summary rows become columns, and a last row counts the marks on each problem."""
    problems = table.blocks[0].lines
    columns = [*problems, *(table.blocks[0].summary if len(problems) > 1 else ())]
    lines = [
        Line(name=group.head, label=group.head, entries=[column.entries[place] for column in columns])
        for place, group in enumerate(table.groups)
    ]
    totals = Line(name="", label="", entries=[(Entry(number=column.total),) for column in columns], counts_marks=True)
    block = PrintedBlock(heading="", lines=lines, summary=[totals] if any(each.total for each in problems) else [])
    groups = [
        Group(head=column.label.replace("/", "/ ") if column.counts_marks else column.label) for column in columns
    ]
    groups = [replace(group, head=group.head or table.title) for group in groups]
    return replace(table, corner="Algorithm", groups=groups, blocks=[block])


def floats_of(table: PrintedTable, room: float, height: float, first_height: float) -> list[list[Piece]]:
    """The pieces in each float. Spreads go under their numbers if that spares cutting the columns into bands."""
    inline, stacked = (_bands(table, room, is_stacked) for is_stacked in (False, True))
    fits_inline = len(inline) <= len(stacked) and all(band.width <= room for band in inline)
    floats: list[list[Piece]] = [[]]
    left = first_height
    for band in inline if fits_inline else stacked:
        for piece in _cut_into_pages(table, band, first_height if not floats[0] else height, height):
            if floats[-1] and piece.height > left:
                floats.append([])
                left = height
            floats[-1].append(piece)
            left -= piece.height + LINE
    return floats


def _number_width(text: str) -> float:
    return width(with_true_minus(text))


def _signs_width(entry: Entry) -> float:
    marks = _MARK + _FLAG * (len(entry.mark) - 1 + entry.is_outside_verdicts) if entry.mark else 0.0
    return marks + _FLAG * len(entry.flags)


def _part_room(entries: Sequence[Entry], head: str, is_stacked: bool) -> float:
    """Numbers line up at the right of one column, and what follows them at the left of a second."""
    numbers = max((_number_width(entry.number) * (_BOLD if entry.is_best else 1) for entry in entries), default=0.0)
    if is_stacked:
        numbers = max([numbers, *(_number_width(entry.spread) for entry in entries)])
    after = (
        _signs_width(entry) + (_SPACE + _number_width(entry.spread) if entry.spread and not is_stacked else 0)
        for entry in entries
    )
    return max(numbers + max(after, default=0.0), width(head))


def _slots(table: PrintedTable, place: int, is_stacked: bool) -> tuple[Slot, list[Slot]]:
    """A group as a whole, and each of its parts alone."""
    group = table.groups[place]
    cells = [line.entries[place] for block in table.blocks for line in block.lines]
    summaries = [line.entries[place] for block in table.blocks for line in block.summary]
    own = [each for each in (*cells, *(summaries if len(group.parts) > 1 else ())) if len(each) == len(group.parts)]
    rooms = [_part_room([each[part] for each in own], head, is_stacked) for part, head in enumerate(group.parts)]
    longest_word = max(map(width, group.head.split()), default=0.0)
    spanning = [_part_room(each, "", False) for each in summaries if len(each) == 1]
    least = max([min(longest_word, _LONG_HEAD), *spanning])
    whole = Slot(place=place, parts=range(len(rooms)), room=max(sum(rooms), least))
    return whole, [Slot(place=place, parts=range(i, i + 1), room=max(room, least)) for i, room in enumerate(rooms)]


def _least_width(slots: Sequence[Slot]) -> float:
    return sum(slot.room + _NARROWEST_GAP * len(slot.parts) for slot in slots)


def _bands(table: PrintedTable, room: float, is_stacked: bool) -> list[Piece]:
    """Sets of columns that each fit the room, with all lines. Each repeats the facts and, if it can, the reference."""
    lines = [line for block in table.blocks for line in (*block.lines, *block.summary)]
    labels = max(width(table.corner), *(_TOTALS_LABEL if line.counts_marks else width(line.label) for line in lines))
    slots = [_slots(table, place, is_stacked) for place in range(len(table.groups))]
    spare = room - _least_width([whole for whole, _ in slots])
    label_room = min(labels, max(spare, min(_LONG_LABEL, room / 3)))
    fixed = [whole for whole, _ in slots if table.groups[whole.place].is_fact]
    left = room - label_room - _least_width(fixed) + 1e-9
    rest = [
        slot
        for whole, parts in slots
        if not table.groups[whole.place].is_fact
        for slot in ([whole] if _least_width([whole]) <= left else parts)
    ]
    sets = _even_sets(rest, left)
    reference = [slot for slot in rest if table.groups[slot.place].is_reference]
    if len(sets) > 1 and len(reference) == 1 and len(reference[0].parts) == 1:
        others = _even_sets([slot for slot in rest if slot not in reference], left - _least_width(reference))
        if len(others) <= 2 * len(sets) - 1 and all(_least_width([*reference, *own]) <= left for own in others):
            sets = [[*reference, *own] for own in others]
    return [_band(table, [*fixed, *own], is_stacked, label_room, room) for own in sets]


def _band(table: PrintedTable, slots: list[Slot], is_stacked: bool, label_room: float, room: float) -> Piece:
    """Room to spare goes first to heads, which then need not break, and then to the gaps."""
    spare = room - label_room - _least_width(slots)
    for place, slot in enumerate(slots):
        lacking = width(table.groups[slot.place].head) - slot.room
        if 0 < lacking <= min(spare, _LONG_HEAD / 2):
            slots[place], spare = replace(slot, room=slot.room + lacking), spare - lacking
    gaps = sum(len(slot.parts) for slot in slots)
    gap = math.floor(10 * min(_NARROWEST_GAP + max(spare, 0) / gaps, _WIDEST_GAP) + 1e-9) / 10
    total = label_room + sum(slot.room for slot in slots) + gap * gaps
    return Piece(slots=slots, blocks=[], is_stacked=is_stacked, label_room=label_room, gap=gap, width=total, height=0)


def _even_sets(slots: Sequence[Slot], room: float) -> list[list[Slot]]:
    """As few sets as fit the room, of about equally many slots."""

    def filled(most: int) -> list[list[Slot]]:
        sets: list[list[Slot]] = [[]]
        for slot in slots:
            if sets[-1] and (len(sets[-1]) == most or _least_width([*sets[-1], slot]) > room):
                sets.append([])
            sets[-1].append(slot)
        return sets

    fewest = filled(len(slots))
    even = filled(math.ceil(len(slots) / len(fewest)))
    return even if len(even) == len(fewest) else fewest


def _lines_of_text(text: str, room: float) -> int:
    """Ragged lines are not full."""
    return 1 if width(text) <= room else math.ceil(width(text) / (0.7 * room))


def has_second_line(line: Line, piece: Piece) -> bool:
    return piece.is_stacked and any(entry.spread for slot in piece.slots for entry in line.entries[slot.place])


def _line_height(line: Line, band: Piece) -> float:
    label = 1 if line.counts_marks else _lines_of_text(line.label, band.label_room)
    return LINE * label + (LINE + STACK_SKIP if has_second_line(line, band) else 0)


def _block_height(block: PrintedBlock, band: Piece) -> float:
    heading = LINE * _lines_of_text(block.heading, band.width) if block.heading else 0
    rules = _RULE * (1 + bool(block.lines and block.summary))
    return heading + rules + sum(_line_height(line, band) for line in (*block.lines, *block.summary))


def _cut_into_pages(table: PrintedTable, band: Piece, first_height: float, height: float) -> Iterator[Piece]:
    """A page ends between two blocks, unless one is too long for any page."""
    head_lines = max(_lines_of_text(table.groups[slot.place].head, slot.room) for slot in band.slots)
    head = LINE * (head_lines + 1.5 * any(len(group.parts) > 1 for group in table.groups)) + 2 * _RULE
    blocks: list[PrintedBlock] = []
    used, limit = head, first_height
    for whole in (_without_empty_summaries(block, band) for block in table.blocks):
        if not whole.lines and not whole.summary:
            continue
        for block in _cut_block(whole, band, (height if blocks else limit) - head, height - head):
            own = _block_height(block, band)
            if blocks and used + own > limit:
                yield replace(band, blocks=blocks, height=used)
                blocks, used, limit = [], head, height
            blocks.append(block)
            used += own
    yield replace(band, blocks=blocks, height=used)


def _without_empty_summaries(block: PrintedBlock, band: Piece) -> PrintedBlock:
    """Such as the counts of marks, in a band that holds only the reference."""

    def has_text(line: Line) -> bool:
        return any(entry.text for slot in band.slots for entry in line.entries[slot.place])

    return replace(block, summary=list(filter(has_text, block.summary)))


def _cut_block(block: PrintedBlock, band: Piece, first_height: float, height: float) -> Iterator[PrintedBlock]:
    """The parts are about equally full, and the last has the summary."""
    total = _block_height(block, band)
    if total <= first_height or len(block.lines) < 2:
        yield block
        return
    heights = [_line_height(line, band) for line in block.lines]
    beside_lines = total - sum(heights)
    first, later = (max(each - beside_lines, max(heights)) for each in (first_height, height))
    pages = 1 + max(math.ceil((sum(heights) - first) / later), 1)
    share = sum(heights) / (first + (pages - 1) * later)
    starts, used = [0], 0.0
    for place, own in enumerate(heights):
        limit = first if len(starts) == 1 else later
        if used and (used + own > limit or used >= share * limit):
            starts.append(place)
            used = 0.0
        used += own
    for start, end in pairwise([*starts, len(heights)]):
        yield replace(block, lines=block.lines[start:end], summary=block.summary if end == len(heights) else [])
