"""The figures that a user asks for. matplotlib is imported only once one is drawn."""

from reportgen.paper.figures.catalogue import Catalogue
from reportgen.paper.figures.checks import check_figure
from reportgen.paper.figures.painting import figure_files, matplotlib_figure

__all__ = ["Catalogue", "check_figure", "figure_files", "matplotlib_figure"]
