"""Figures as files that stand alone in a paper."""

from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

from reportgen.document.parts import Figure
from reportgen.figures.layout.arrange import width_of
from reportgen.figures.layout.lettering import font_covers
from reportgen.figures.layout.narrowing import narrowed
from reportgen.figures.panel import Link, Panel
from reportgen.text.characters import printable
from reportgen.text.lists import prose_list
from reportgen.text.sentences import paragraph
from reportgen.writers.requested import RequestedPicture
from reportgen.writers.tex.text import prose

# The text of llncs, 122 mm, in points. macros.tex takes a picture's second page where its first is too wide.
NARROW_PAGE = 345.0
_MOST_NAMED = 12


@dataclass(frozen=True)
class Picture:
    pdf: bytes
    has_narrow_page: bool


def figure_source(figure: Figure) -> str:
    return _float_source(figure.name, figure.title, figure.caption, _description(figure.panel), figure.wide)


def requested_figure_source(name: str, picture: RequestedPicture) -> str:
    description = f"A plot: {picture.title}. {picture.caption}"
    return _float_source(name, picture.title, picture.caption, description, picture.wide)


def _float_source(name: str, title: str, caption: str, description: str, is_wide: bool) -> str:
    kind = "rgfigure*" if is_wide else "rgfigure"
    return (
        f"\\begin{{{kind}}}\n"
        f"\\rgGraphic{{{name}}}\n"
        f"\\rgFigureCaption{{{name}}}{{{prose(title)}}}{{{prose(caption)}}}%\n"
        f"\\ifdefined\\Description\\Description{{{prose(description)}}}\\fi\n"
        f"\\end{{{kind}}}%\n"
    )


def _description(panel: Panel) -> str:
    """What acmart gives a reader who cannot see the picture: its subject, its axes and its keys."""
    keys = dict.fromkeys(mark.ink.label for mark in panel.marks if not isinstance(mark, Link) and mark.ink.label)
    axes = [
        f"The {direction} axis shows {shown}."
        for direction, axis in (("horizontal", panel.x), ("vertical", panel.y))
        if not axis.hidden and (shown := axis.label or prose_list(list(filter(None, axis.categories)), _MOST_NAMED))
    ]
    return paragraph(
        f"{panel.title.rstrip('.')}." if panel.title else "A plot.",
        *axes,
        f"The legend names {prose_list(list(keys), _MOST_NAMED)}." if keys else "",
    )


def picture(panel: Panel) -> Picture:
    """A wide picture has a second page, on which it is laid out again for a narrow page, with text of the same size."""
    from reportgen.figures.painters.pdf import pdf  # Its libraries are slow to import.

    panel = with_code_points(panel.with_legend())
    narrow = narrowed(panel, NARROW_PAGE) if width_of(panel) > NARROW_PAGE else None
    return Picture(pdf(panel, narrow) if narrow else pdf(panel), has_narrow_page=bool(narrow))


def with_code_points(value: Any) -> Any:
    """A panel or a part of one, with code points for the characters that the font lacks."""
    if isinstance(value, str):
        if value.isascii():
            return value
        return "".join(each if font_covers(each) else f"[U+{ord(each):04X}]" for each in printable(value))
    if type(value) is tuple:
        return tuple(map(with_code_points, value))
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{each.name: with_code_points(getattr(value, each.name)) for each in fields(value)})
    return value
