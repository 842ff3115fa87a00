"""The keywords of `results.figure` and of a `[[figures]]` block."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar, Self

from reportgen import option_values as values
from reportgen.option_values import Effort
from reportgen.requests.base import Request, keyword

_ENDINGS = ("pdf", "svg", "png")


def _size(given: Any) -> str | tuple[str, str]:
    """A width, or a width and a height. In such a pair a plain number is in inches, as in matplotlib."""
    if not isinstance(given, list | tuple):
        return values.width(given)
    try:
        width, height = (values.width(f"{side:f}in" if isinstance(side, Real) else side) for side in given)
    except ValueError:
        height = ""
    if not any(map(str.isdigit, height)):
        raise ValueError('a width, or a width and a height of 25 mm or more, such as ("122mm", "60mm") or (3.5, 2.4)')
    return width, height


def _effort_range(given: Any) -> tuple[Effort, Effort]:
    try:
        low, high = values.items(given, split=True, parse=lambda end: end)
        return 0.0 if low in (0, "0") else values.scalable_effort(low), values.scalable_effort(high)
    except ValueError:
        raise ValueError('the lowest and the highest effort, such as (100, 10000) or (0, "1000D")') from None


def _figure_file(given: Any) -> str:
    name = values.file_name(given)
    if "." not in name or name.rpartition(".")[2] not in _ENDINGS:
        raise ValueError("a name that ends in .pdf, .svg or .png")
    return name


@dataclass(frozen=True, kw_only=True)
class FigureRequest(Request):
    kind: ClassVar[str] = "figure"

    name: str = keyword("NAME", "The figure, such as convergence or leader-map.", "convergence")
    problems: tuple[str, ...] = keyword("GLOB,..", "The problems to draw, in this order.", shape="list")
    algorithms: tuple[str, ...] = keyword("NAME,..", "The algorithms to draw, in this order.", shape="list")
    metric: str | None = keyword("NAME", "The metric, in a report of several.")
    size: str | tuple[str, str] | None = keyword("WIDTH", "column, page, slide, a width, or a pair.", None, _size)
    columns: int | None = keyword("N", "The number of columns of a grid of problems.", None, values.count)
    centre: str | None = keyword("median|mean", "What a convergence curve shows.")
    band: str | None = keyword("quartiles|sd|range|interval|none", "What the band around it shows.")
    efforts: tuple[Effort, Effort] | None = keyword("LOW,HIGH", "The range of the effort axis.", None, _effort_range)
    legend: bool = keyword("BOOLEAN", "Whether to draw the legend.", True, values.flag)
    file: str | None = keyword("FILE", "The file that a block writes.", None, _figure_file)

    @classmethod
    def of(cls, keywords: Any) -> Self:
        if isinstance(keywords, Mapping) and "centre" not in keywords:
            keywords = {"centre" if key == "center" else key: value for key, value in keywords.items()}
        return super().of(keywords)

    @property
    def figure(self) -> str:
        """The name, spelled as the report's files spell it."""
        return self.name.lower().replace("_", "-").replace(" ", "-")

    @property
    def file_names(self) -> tuple[str, ...]:
        return (self.file or f"{self.figure}.pdf",)
