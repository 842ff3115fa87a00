"""The panels of a figure that stands alone, and how many of them fit side by side."""

import math
from dataclasses import dataclass

from reportgen.figures.panel import Panel

# Widths and heights are those at the panels' own text size.
_COMFORTABLE_WIDTH, _LEAST_WIDTH, _WIDTH_WITH_NAMES = 110.0, 78.0, 160.0
_USUAL_ROW = 80.0


@dataclass(frozen=True, kw_only=True)
class Sheet:
    """Plain `panels` form a grid, and those with several plots stand under each other. They share one legend.

    `titles` has one for each panel, or none. `algorithms` are the names that the panels' inks refer to.
    """

    panels: tuple[Panel, ...]
    algorithms: tuple[str, ...]
    titles: tuple[str, ...] = ()
    columns: int | None = None
    has_legend: bool = True

    @property
    def is_grid(self) -> bool:
        return not any(panel.beside or panel.below for panel in self.panels)

    @property
    def plots(self) -> list[Panel]:
        return [plot for panel in self.panels for plot in plots_of(panel)]

    def columns_within(self, width: float, height: float) -> int:
        """The user's number, or as many as read well, and more where the rows would not fit."""
        count = len(self.panels)
        if self.columns:
            return min(self.columns, count)
        if matrices := [panel.width for panel in self.panels if panel.x.categories]:
            return min(max(int(width / max(matrices) + 0.01), 1), count)
        has_names = any(panel.y.categories for panel in self.panels)
        columns = max(int(width // (_WIDTH_WITH_NAMES if has_names else _COMFORTABLE_WIDTH)), 1)
        most = int(width // (_COMFORTABLE_WIDTH if has_names else _LEAST_WIDTH))
        while columns < most and math.ceil(count / columns) * _USUAL_ROW > height:
            columns += 1
        return math.ceil(count / math.ceil(count / columns))


def plots_of(panel: Panel) -> list[Panel]:
    return [plot for row in (panel, *panel.below) for plot in row.row]
