"""Running text, broken into lines."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from reportgen.document.numbering import Number, link_targets
from reportgen.document.parts import Figure, Sentence, Table
from reportgen.figures.layout.shapes import HALF_HEIGHT
from reportgen.figures.painters.pages import Letters
from reportgen.figures.panel import FULL_WIDTH
from reportgen.fonts import width_in_ems
from reportgen.text.characters import printable
from reportgen.writers.sheets.boxes import INK, LINK, MUTED, Box, LinkArea

Numbers = Mapping[str, Number]

BODY_SIZE, BODY_LEADING = 8.8, 1.4
_HEADING_SIZE, _HEADING_LEADING = 1.2 * BODY_SIZE, 1.2
_CAPTION_SIZE, _CAPTION_LEADING = 7.0, 1.28
_WORDS = re.compile(r"[^ ]+ *| +")


@dataclass(frozen=True)
class Look:
    colour: str = INK
    bold: bool = False
    link: str = ""  # The anchor that it leads to.


PLAIN, BOLD, ASIDE = Look(), Look(bold=True), Look(MUTED)
Stretch = tuple[str, Look]
Line = list[Stretch]


def width_of(stretches: Iterable[Stretch], size: float) -> float:
    return size * sum(width_in_ems(text, look.bold) for text, look in stretches)


def broken_into_lines(stretches: Iterable[Stretch], size: float, width: float) -> list[Line]:
    """Lines break at spaces outside links, and within a word only if it is longer than a line."""
    lines: list[Line] = [[]]
    reached = 0.0
    for text, look in stretches:
        text = printable(text.replace("\n", " "))
        for word in [text] if look.link else _WORDS.findall(text):
            for piece in _pieces_within(word, look, width / size):
                if (
                    lines[-1]
                    and piece.strip()
                    and reached + size * width_in_ems(piece.rstrip(), look.bold) > width + 1e-6
                ):
                    lines.append([])
                    reached = 0.0
                lines[-1].append((piece, look))
                reached += size * width_in_ems(piece, look.bold)
    return [_joined(line) for line in lines]


def _pieces_within(word: str, look: Look, ems: float) -> Iterator[str]:
    if width_in_ems(word.rstrip(), look.bold) <= ems + 1e-6:
        yield word
        return
    start, reached = 0, 0.0
    for place, character in enumerate(word):
        advance = width_in_ems(character, look.bold)
        if reached + advance > ems and place > start:
            yield word[start:place]
            start, reached = place, 0.0
        reached += advance
    yield word[start:]


def _joined(line: Line) -> Line:
    """The line with one stretch for each change of look, and no space at its end."""
    joined = [("".join(text for text, _ in words), look) for look, words in groupby(line, lambda word: word[1])]
    return [*joined[:-1], *((text.rstrip(" "), look) for text, look in joined[-1:])]


def paragraph(
    stretches: Iterable[Stretch], size: float, leading: float, width: float = FULL_WIDTH, flush_right: bool = False
) -> Box:
    """`leading` is the height of a line, as a multiple of the size."""
    return set_lines(broken_into_lines(stretches, size, width), size, leading, width if flush_right else None)


def set_lines(lines: Sequence[Line], size: float, leading: float, right_edge: float | None = None) -> Box:
    content, links, pitch = [], [], size * leading
    for number, line in enumerate(lines):
        left = 0.0 if right_edge is None else right_edge - width_of(line, size)
        for text, look in line:
            y, width = baseline(number * pitch, size, leading), size * width_in_ems(text, look.bold)
            content.append(Letters(x=left, y=y, text=text, size=size, colour=look.colour, bold=look.bold))
            if look.link:
                links.append(LinkArea(left=left, top=number * pitch, width=width, height=pitch, anchor=look.link))
            left += width
    return Box(height=len(lines) * pitch, content=content, links=links)


def baseline(top: float, size: float, leading: float) -> float:
    """That of a line whose upper edge is at `top`."""
    return top + size * (leading / 2 + HALF_HEIGHT)


def running_text(
    stretches: Iterable[Stretch], size: float, leading: float, above: float, width: float = FULL_WIDTH
) -> list[Box]:
    """A paragraph with a box for each line, so that one of any length can be set. They stay together if they can."""
    boxes = [set_lines([line], size, leading) for line in broken_into_lines(stretches, size, width)]
    return [replace(box, above=0.0 if number else above, keeps_next=True) for number, box in enumerate(boxes)]


def heading(text: str, anchor: str, numbers: Numbers, above_in_ems: float) -> list[Box]:
    title = f"{numbers[anchor].number}\N{EN SPACE}{text}"
    first, *others = running_text([(title, BOLD)], _HEADING_SIZE, _HEADING_LEADING, above_in_ems * _HEADING_SIZE)
    return [replace(first, anchors=[anchor]), *others]


def references(sentence: Sentence, numbers: Numbers, look: Look) -> Iterator[Stretch]:
    for place, anchor in enumerate(link_targets(sentence, numbers)):
        yield (", " if place else " "), look
        yield str(numbers[anchor]), Look(LINK, link=anchor)


def caption(item: Figure | Table, numbers: Numbers, above: float, width: float = FULL_WIDTH) -> list[Box]:
    stretches = [(f"{numbers[item.anchor]}. {item.title}.", BOLD), (f" {item.caption}".rstrip(), ASIDE)]
    if isinstance(item, Table) and item.see and (links := list(references(item.see, numbers, ASIDE))):
        stretches += [(f" {item.see.text}", ASIDE), *links]
    first, *others = running_text(stretches, _CAPTION_SIZE, _CAPTION_LEADING, above, width)
    return [replace(first, anchors=[item.anchor] if isinstance(item, Table) else []), *others]
