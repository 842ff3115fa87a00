"""The keywords of `results.table` and of a `[[tables]]` block."""

from dataclasses import dataclass
from typing import Any, ClassVar

from reportgen import option_values as values
from reportgen.requests.base import Request, keyword

_MOST_DIGITS = 15


def _digits(given: Any) -> int:
    if isinstance(given, bool) or given not in range(1, _MOST_DIGITS + 1):
        raise ValueError(f"a whole number of significant digits from 1 to {_MOST_DIGITS}")
    return int(given)


def _marks(given: Any) -> str:
    return "none" if given is False else values.text(given)


@dataclass(frozen=True, kw_only=True)
class TableRequest(Request):
    kind: ClassVar[str] = "table"

    cell: str | None = keyword("median_iqr|mean_sd|best_mean_worst|gap|solved|ert", "What each cell holds.")
    digits: int | None = keyword("N", "Significant digits.", None, _digits)
    notation: str = keyword("auto|scientific|scientific_upper|fixed", "The format of every number.", "auto")
    marks: str | None = keyword("report|holm|holm_by_problem|none", "What the marks come from.", None, _marks)
    against: str | None = keyword("NAME", "The algorithm that the marks compare with.")
    by: str | None = keyword("dimension|group", "Blocks of problems, each with its own summary rows.")
    problems: tuple[str, ...] = keyword("GLOB", "The rows, in this order.", shape="list")
    algorithms: tuple[str, ...] = keyword("NAME", "The columns, in this order.", shape="list")
    metric: str | None = keyword("NAME", "One of the report's metrics.")
    at: float | str | None = keyword("EFFORT", "An effort, such as 5000 or 100D.", None, values.scalable_effort)
    target: float | None = keyword("VALUE", "The target of the expected running time.", None, values.real)
    size: str | None = keyword("WIDTH", "column, page, slide, or a width such as 122mm.", None, values.width)
    name: str | None = keyword("NAME", "The name of its label and files.", None, values.file_name)
    caption: str | None = keyword("TEXT", "The opening of the caption.")

    @property
    def stem(self) -> str:
        return self.name or (self.cell or "results").replace("_", "-")

    @property
    def file_names(self) -> tuple[str, ...]:
        return tuple(f"{self.stem}.{ending}" for ending in ("tex", "md", "csv"))
