"""Figures as files that stand alone in a paper."""

from dataclasses import fields, is_dataclass, replace
from functools import cache
from typing import Any

from reportgen.document.parts import Figure
from reportgen.figures.layout.lettering import FONT_FILE, font_path
from reportgen.figures.painters.svg import pdf
from reportgen.figures.panel import Panel
from reportgen.text.characters import printable
from reportgen.writers.tex.text import prose


def figure_source(plate: Figure) -> str:
    kind = "rgfigure*" if plate.wide else "rgfigure"
    caption = rf"\rgFigureCaption{{{plate.name}}}{{{prose(plate.title)}}}{{{prose(plate.caption)}}}"
    return f"\\begin{{{kind}}}\n\\rgGraphic{{{plate.name}}}\n{caption}\n\\end{{{kind}}}%\n"


def picture(panel: Panel) -> bytes:
    return pdf(_spelt(panel.with_legend()))


@cache
def _glyphs() -> frozenset[int]:
    from fontTools.ttLib import TTFont

    with TTFont(font_path(FONT_FILE), lazy=True) as font:
        return frozenset(font.getBestCmap())


def _spelt(value: Any) -> Any:
    """A panel or a part of one, with code points for the characters that the font would draw as equal boxes."""
    if isinstance(value, str):
        if value.isascii():
            return value
        return "".join(each if ord(each) in _glyphs() else f"[U+{ord(each):04X}]" for each in printable(value))
    if type(value) is tuple:
        return tuple(map(_spelt, value))
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{each.name: _spelt(getattr(value, each.name)) for each in fields(value)})
    return value
