"""Figures as files that stand alone in a paper."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

from reportgen.document.parts import Figure
from reportgen.figures.layout.lettering import font_covers
from reportgen.figures.panel import Panel
from reportgen.text.characters import printable
from reportgen.writers.tex.text import prose


def figure_source(figure: Figure) -> str:
    kind = "rgfigure*" if figure.wide else "rgfigure"
    caption = rf"\rgFigureCaption{{{figure.name}}}{{{prose(figure.title)}}}{{{prose(figure.caption)}}}"
    return f"\\begin{{{kind}}}\n\\rgGraphic{{{figure.name}}}\n{caption}\n\\end{{{kind}}}%\n"


def picture(panel: Panel) -> bytes:
    from reportgen.figures.painters.pdf import pdf  # Its libraries are slow to import.

    return pdf(_with_code_points(panel.with_legend()))


def _with_code_points(value: Any) -> Any:
    """A panel or a part of one, with code points for the characters that the font lacks."""
    if isinstance(value, str):
        if value.isascii():
            return value
        return "".join(each if font_covers(each) else f"[U+{ord(each):04X}]" for each in printable(value))
    if type(value) is tuple:
        return tuple(map(_with_code_points, value))
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{each.name: _with_code_points(getattr(value, each.name)) for each in fields(value)})
    return value
