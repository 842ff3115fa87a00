"""The heights of a problem's figures, chosen so that it fills half a page or a whole one.

The sizes are those of `print.css` and `problems.css`, in points. They are estimates that err on the high side.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from reportgen.document.parts import Figure, Part
from reportgen.figures.layout.arrange import height_of
from reportgen.figures.layout.lettering import text_width
from reportgen.figures.layout.stretching import plots_height, stretched
from reportgen.figures.panel import FULL_WIDTH, HALF_WIDTH

PAGE_HEIGHT = {"a4": 748.0, "letter": 726.0}
SECTION_HEADING = 12.0  # Less the margin that the first problem does without.
SELECTION = 32.0  # The paragraph that says which problems have a page.
_HEADING = 28.0
_TABLE_ROW, _CROWDED_ROW = 13.0, 9.4
_MOST_ROOMY_ROWS = 8
_AROUND_A_FIGURE = 8.0
_AROUND_A_CAPTION = 9.0
_TEXT, _CAPTION = (9.2, 12.4), (7.2, 9.0)  # The size, with an allowance for bold, and the height of a line.
_MOST_STRETCH = 2.5
_OVER_TWO_PAGES = 1.5
_ON_THE_FIRST_PAGE = 320.0


def fitted(page: Part, paper: str, taken: float, further_metrics: int) -> Part:
    """The page with its figures as high as there is room for.

    So much of it is `taken` by what opens the section. `further_metrics` get a row each in a second table.
    """
    large, small = _large_and_small(page)
    plots = sum(plots_height(figure.panel) for figure in (*large, *small[:1]))
    if not plots:
        return page
    needed = _text_height(page) + _figures_height(large) + _figures_height(small)
    if further_metrics:
        needed += _AROUND_A_CAPTION + _CAPTION[1] + _TABLE_ROW * (further_metrics + 1)
    whole = PAGE_HEIGHT[paper]
    room = (whole / 2 if needed <= whole / 2 else whole) - taken
    factor = _OVER_TWO_PAGES if needed > whole else min(max(1 + (room - needed) / plots, 1), _MOST_STRETCH)
    return replace(page, plates=[_stretched(figure, factor) for figure in page.plates])


def fitted_for_one_problem(page: Part) -> Part:
    """The large figure of a study's only problem shares the first page with the findings."""
    large, small = _large_and_small(page)
    factors = [1 + (_ON_THE_FIRST_PAGE - height_of(each.panel)) / plots_height(each.panel) for each in large]
    large = [_stretched(figure, min(max(factor, 1), 2)) for figure, factor in zip(large, factors, strict=True)]
    return replace(page, plates=[*large, *(_stretched(figure, 2) for figure in small)])


def _large_and_small(page: Part) -> tuple[list[Figure], list[Figure]]:
    return [each for each in page.plates if each.wide], [each for each in page.plates if not each.wide]


def _stretched(figure: Figure, factor: float) -> Figure:
    """Rows for very many algorithms are high enough as they are."""
    panel = figure.panel
    if any(len(row.y.categories) > 16 for row in (panel, *panel.below)):
        top = panel if panel.y.categories else stretched(replace(panel, below=()), factor)
        return replace(figure, panel=replace(top, below=panel.below))
    return replace(figure, panel=stretched(panel, factor))


def _lines_height(text: str, width: float, style: tuple[float, float]) -> float:
    size, line = style
    return line * math.ceil(text_width(text, size) / (width - 4 * size))


def _caption_height(title: str, caption: str, width: float) -> float:
    return _lines_height(f"Figure 100. {title}. {caption}", width, _CAPTION)


def _text_height(page: Part) -> float:
    """With two lines of text at least, so that a study's problems seldom differ in the room that they take."""
    height = _HEADING + max(_lines_height(" ".join([page.lead, *page.paragraphs]), FULL_WIDTH, _TEXT), 2 * _TEXT[1])
    for table in page.tables:
        caption = f"{table.caption} {table.see.text} Section 10.10" if table.see else table.caption
        height += _AROUND_A_CAPTION + _caption_height(table.title, caption, FULL_WIDTH)
        height += _TABLE_ROW + len(table.rows) * (_TABLE_ROW if len(table.rows) <= _MOST_ROOMY_ROWS else _CROWDED_ROW)
    return height


def _figures_height(row: Sequence[Figure]) -> float:
    """That of figures side by side. A lone small one has its caption beside it."""

    def height(figure: Figure) -> float:
        if len(row) == 1 and not figure.wide:
            return max(height_of(figure.panel), _caption_height(figure.title, figure.caption, HALF_WIDTH - 6))
        width = FULL_WIDTH if figure.wide else figure.panel.width
        return height_of(figure.panel) + _caption_height(figure.title, figure.caption, width)

    return max((height(figure) + _AROUND_A_FIGURE for figure in row), default=0.0)
