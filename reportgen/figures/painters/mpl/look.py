"""What the current rcParams make of a panel's sizes, colours and text."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib import rcParams
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from reportgen.figures.layout.lettering import distinct_labels, shorten, text_width
from reportgen.figures.panel import BLACK, TEXT_SIZE, Ink
from reportgen.figures.style import LINE_WIDTH
from reportgen.text.characters import printable

_SAMPLE = "Algorithm CMA-ES on f12, 1,000 evaluations"
_SPACING = 1.04  # Hinting and kerning make some texts wider than the sum of their letters.


@dataclass(frozen=True, kw_only=True)
class Look:
    """`text_scale` and `line_scale` multiply a panel's lengths. `font_width` compares the font with the report's."""

    text_scale: float
    line_scale: float
    font_width: float
    usetex: bool
    parses_math: bool
    text_colour: Any

    def size(self, key: str) -> float:
        """The size in points that an rcParam such as "xtick.labelsize" gives."""
        return float(FontProperties(size=rcParams[key]).get_size_in_points())  # type: ignore[index]

    def width(self, text: str, size: float) -> float:
        return text_width(text, size * self.font_width)

    def shortened(self, names: Sequence[str], width: float, size: float) -> list[str]:
        return distinct_labels(names, max(width, 3 * size), size * self.font_width)

    def wrapped(self, text: str, width: float, size: float, most_lines: int = 2) -> str:
        """The text in lines no wider than `width`. What is left for the last line is shortened to fit."""
        text = printable(text)
        if self.width(text, size) <= width:
            return text
        for letters in range(len(text), 0, -1):
            lines = textwrap.wrap(text, letters, break_long_words=False)
            if all(self.width(line, size) <= width or " " not in line for line in lines):
                break
        lines = [*lines[: most_lines - 1], " ".join(lines[most_lines - 1 :])]
        return "\n".join(shorten(line, max(width, 3 * size), size * self.font_width) for line in lines if line)

    def escaped(self, text: str) -> str:
        """What makes a tick print the text as it is. Ticks are made anew at any time, so they keep no setting."""
        if self.usetex:
            return _tex_source(text)
        return text.replace("$", r"\$") if self.parses_math else text

    def write(self, artist: Text, text: str) -> None:
        """Makes the artist print the text as it is, with a line for each of its lines."""
        artist.set_parse_math(self.usetex)
        artist.set_text(_tex_source(text) if self.usetex else text)

    def colour(self, ink: Ink) -> Any:
        return self.text_colour if ink.colour == BLACK else ink.colour

    def pen(self, ink: Ink) -> dict[str, Any]:
        """The keywords of a line or of a collection of lines."""
        width = ink.width * self.line_scale
        unit = ink.width if rcParams["lines.scale_dashes"] and ink.width else 1 / self.line_scale
        style = (0, tuple(length / unit for length in ink.dash)) if ink.dash else "solid"
        return {"color": self.colour(ink), "linewidth": width, "linestyle": style, "alpha": ink.opacity}

    def brush(self, ink: Ink) -> dict[str, Any]:
        """The keywords of an area."""
        return {
            "facecolor": ink.fill or self.colour(ink),
            "edgecolor": ink.colour if ink.fill else "none",
            "linewidth": ink.width * self.line_scale if ink.fill else 0,
            "alpha": ink.opacity,
        }


def current_look() -> Look:
    font = FontProperties()
    size = font.get_size_in_points()
    width = text_width(_SAMPLE, size)  # The fonts of LaTeX are no wider, and are not among matplotlib's.
    if not rcParams["text.usetex"]:
        width, _, _ = text_to_path.get_text_width_height_descent(_SAMPLE, font, ismath=False)
    return Look(
        text_scale=size / TEXT_SIZE,
        line_scale=rcParams["lines.linewidth"] / LINE_WIDTH or 1.0,
        font_width=max(_SPACING * width / text_width(_SAMPLE, size), 1.0),
        usetex=rcParams["text.usetex"],
        parses_math=rcParams["text.parse_math"],
        text_colour=rcParams["text.color"],
    )


def _tex_source(text: str) -> str:
    from pylatexenc.latexencode import unicode_to_latex

    def source(line: str) -> str:
        encoded = unicode_to_latex(
            line, replacement_latex_protection="braces-all", unknown_char_policy="unihex", unknown_char_warning=False
        )
        return str(encoded).replace("|", r"{\textbar}").replace("--", "-{}-").replace(r"{\ensuremath{-}}", "$-$")

    return "\n".join(map(source, text.split("\n")))
