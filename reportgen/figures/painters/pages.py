"""What a page of a PDF can hold: the items of drawings, text with a style, and groups of those."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bidi import get_display

from reportgen.figures.layout.lettering import font_covers, has_right_to_left, text_width
from reportgen.figures.layout.shapes import SHARE_BEFORE_ANCHOR, Item, Label
from reportgen.text.characters import printable


@dataclass(frozen=True, kw_only=True)
class Letters:
    """Printable characters in the order of painting, whose baseline starts at (x, y). `tabular` is for numbers."""

    x: float
    y: float
    text: str
    size: float
    colour: str
    bold: bool = False
    tabular: bool = False
    upright: bool = False


@dataclass(frozen=True, kw_only=True)
class Inset:
    """Content that is scaled, and then moved."""

    content: Sequence["Content"]
    left: float = 0.0
    top: float = 0.0
    scale: float = 1.0


Content = Item | Letters | Inset


@dataclass(frozen=True)
class Page:
    width: float
    height: float
    content: Sequence[Content]


def each_item(content: Sequence[Content]) -> Iterator[Item | Letters]:
    for item in content:
        if isinstance(item, Inset):
            yield from each_item(item.content)
        else:
            yield item


def can_be_painted(content: Sequence[Content]) -> bool:
    """Only WeasyPrint falls back on other fonts, joins Arabic letters, places loose accents and hides soft hyphens."""
    text = "".join(item.text for item in each_item(content) if isinstance(item, Label | Letters))
    characters = "".join(set(text))
    needs_shaping = any(unicodedata.combining(each) or each == "\N{SOFT HYPHEN}" for each in characters)
    return font_covers(characters) and not has_right_to_left(characters) and not needs_shaping


def painted_text(text: str) -> str:
    """The characters from left to right, which for Hebrew and Arabic is not the order in which they are typed."""
    return printable(text) if text.isascii() else get_display(printable(text))


def letters_of(label: Label) -> Letters:
    back = SHARE_BEFORE_ANCHOR[label.anchor] * text_width(label.text, label.size)
    x, y = (label.x, label.y + back) if label.upright else (label.x - back, label.y)
    text = painted_text(label.text)
    return Letters(x=x, y=y, text=text, size=label.size, colour=label.ink.colour, upright=label.upright)
