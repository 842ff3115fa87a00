"""A drawing as a PDF file, through a matplotlib figure without Axes."""

import atexit
import io
import pathlib
import tempfile
import warnings
from functools import cache

import matplotlib
from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont
from matplotlib.backends.backend_pdf import FigureCanvasPdf
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from reportgen.figures.layout import Drawing
from reportgen.figures.shapes import Label, Shape
from reportgen.figures.text import FONT_FILE, font_path, printable

_ALIGNMENT = {"start": "left", "middle": "center", "end": "right"}
_UNUSED = ["GSUB", "GPOS", "GDEF", "MATH", "kern", "FFTM"]
_COMMON = frozenset([*map(chr, range(32, 127)), *"−–×…·α∞†“”≤≥⁻⁰¹²³⁴⁵⁶⁷⁸⁹"])


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    return folder


@cache
def _small_font(characters: frozenset[str]) -> pathlib.Path:
    """Matplotlib cuts the font down for every file. Starting from a small one makes that ten times quicker."""
    subsetter = Subsetter(
        Options(hinting=False, notdef_outline=True, glyph_names=True, name_IDs=["*"], drop_tables=_UNUSED)
    )
    subsetter.populate(unicodes=sorted(map(ord, characters)))
    path = pathlib.Path(tempfile.mkdtemp(dir=_scratch().name), FONT_FILE)
    with TTFont(font_path(FONT_FILE), recalcTimestamp=False) as font:
        subsetter.subset(font)
        font.save(path)
    return path


def pdf_of(drawing: Drawing) -> bytes:
    file = io.BytesIO()
    font = _small_font(_COMMON.union(*(printable(item.text) for item in drawing.items if isinstance(item, Label))))
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update({"pdf.fonttype": 42, "lines.scale_dashes": False, "text.parse_math": False})
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        figure = Figure((drawing.width / 72, drawing.height / 72), dpi=72, frameon=False)
        downwards = Affine2D().scale(1, -1).translate(0, drawing.height)
        for order, item in enumerate(drawing.items):
            if isinstance(item, Shape | Label):
                artist = _patch(item) if isinstance(item, Shape) else _text(item, font)
                artist.set(transform=downwards, zorder=order)
                figure.add_artist(artist)
        FigureCanvasPdf(figure).print_pdf(file, metadata={"CreationDate": None, "Creator": None, "Producer": None})
    return file.getvalue()


def _patch(shape: Shape) -> PathPatch:
    ink, area = shape.ink, shape.kind == "area"
    paths = [Path([*path, path[0]], closed=True) if area else Path(path) for path in shape.paths]
    return PathPatch(
        Path.make_compound_path(*paths),
        facecolor=ink.fill or ink.colour if area else "none",
        edgecolor=ink.colour if ink.fill or not area else "none",
        linewidth=ink.width,
        linestyle=(0, ink.dash) if ink.dash else "solid",
        alpha=ink.opacity,
        capstyle="round" if shape.kind == "dots" else "butt",
        joinstyle="round",
    )


def _text(label: Label, font: pathlib.Path) -> Text:
    return Text(
        label.x,
        label.y,
        printable(label.text),
        color=label.ink.colour,
        horizontalalignment=_ALIGNMENT[label.anchor],  # type: ignore[arg-type]
        fontproperties=FontProperties(fname=font, size=label.size),
        rotation=90 if label.upright else 0,
        rotation_mode="anchor",
    )
