"""Figures as files whose bytes depend on nothing but the figure and matplotlib's version."""

import io
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from matplotlib import style
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, fontManager

from reportgen.figures.layout.lettering import FONT_FAMILY
from reportgen.figures.panel import AXIS_GREY, BLACK, GRID_GREY, TEXT_SIZE
from reportgen.figures.style import LINE_WIDTH
from reportgen.fonts import FALLBACK, REGULAR, font_path, web_font_url

# The rcParams are the whole process's, so figures are made one at a time.
RC_PARAMS_LOCK = threading.RLock()

_FAMILIES = {"ReportSans": REGULAR, "ReportFallback": FALLBACK}
_DOTS_PER_INCH = 600
_NO_METADATA: dict[str, dict[str, Any]] = {
    "pdf": {"Creator": None, "Producer": None, "CreationDate": None},
    "svg": {"Creator": None, "Date": None, "Format": None, "Type": None},
    "png": {"Software": None},
}


@contextmanager
def report_style(text_size: float = TEXT_SIZE) -> Iterator[None]:
    """For a moment, matplotlib has the report's font and look, and nothing of the user's matplotlibrc."""
    fonts = [FontEntry(fname=str(font_path(face)), name=name, size="scalable") for name, face in _FAMILIES.items()]
    with RC_PARAMS_LOCK, style.context(["default", _rc_params(text_size)]):
        fontManager.ttflist.extend(fonts)
        try:
            yield
        finally:
            for font in fonts:
                fontManager.ttflist.remove(font)


def _rc_params(text_size: float) -> dict[Any, Any]:
    scale = text_size / TEXT_SIZE
    ticks = {"major.size": 2.5, "minor.size": 1.25, "major.width": 0.5, "minor.width": 0.4, "major.pad": 2.0}
    lengths = {f"{axis}tick.{name}": length for axis in "xy" for name, length in ticks.items()} | {
        "font.size": TEXT_SIZE,
        "lines.linewidth": LINE_WIDTH,
        "axes.linewidth": 0.5,
        "axes.labelpad": 2.5,
        "axes.titlepad": 3.0,
        "grid.linewidth": 0.5,
    }
    return {name: scale * length for name, length in lengths.items()} | {
        "font.family": list(_FAMILIES),
        "text.hinting": "no_hinting",
        "figure.dpi": 144,
        **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), BLACK),
        **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), AXIS_GREY),
        "axes.titlesize": "medium",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "grid.color": GRID_GREY,
        "legend.frameon": False,
        "legend.borderpad": 0.1,
        "legend.labelspacing": 0.3,
        "legend.columnspacing": 1.0,
        "legend.handletextpad": 0.4,
        "pdf.fonttype": 42,
        "svg.fonttype": "none",
        "svg.hashsalt": "reportgen",
    }


def file_of(figure: Figure, kind: str) -> bytes:
    """A "pdf", "svg" or "png" of exactly the figure's size. Call it within the `report_style` that made the figure."""
    file = io.BytesIO()
    figure.set_layout_engine(None)  # It is arranged already, and every kind of file shall be arranged alike.
    figure.savefig(file, format=kind, dpi=_DOTS_PER_INCH, metadata=_NO_METADATA[kind])
    return _with_font(file.getvalue().decode()).encode() if kind == "svg" else file.getvalue()


def pdf_of(figures: Sequence[Figure]) -> bytes:
    """A PDF with a page for each figure, as `file_of` would write it."""
    file = io.BytesIO()
    with PdfPages(file, metadata=_NO_METADATA["pdf"]) as pages:
        for figure in figures:
            figure.set_layout_engine(None)
            pages.savefig(figure, dpi=_DOTS_PER_INCH)
    return file.getvalue()


def _with_font(svg: str) -> str:
    """The font goes with the file. A program that ignores it falls back on an installed Inter, or any sans-serif."""
    face = f"@font-face{{font-family:ReportSans;src:url({web_font_url(REGULAR)})}}"
    svg = svg.replace("\r\n", "\n").replace('<style type="text/css">', f'<style type="text/css">{face}', 1)
    return re.sub("""(style="[^"]*)'ReportSans', 'ReportFallback'""", rf"\1{FONT_FAMILY}", svg)
