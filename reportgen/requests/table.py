"""The keywords of `results.table` and of a `[[tables]]` block."""

from dataclasses import dataclass
from typing import ClassVar

from reportgen import option_values as values
from reportgen.requests.base import Request, keyword


@dataclass(frozen=True, kw_only=True)
class TableRequest(Request):
    kind: ClassVar[str] = "table"

    cell: str | None = keyword("median_iqr|mean_sd|best_mean_worst|gap|solved|ert", "What each cell holds.")
    size: str | None = keyword("WIDTH", "column, page, slide, or a width such as 122mm.", None, values.width)
    name: str | None = keyword("NAME", "The name of its label and files.", None, values.file_name)

    @property
    def stem(self) -> str:
        return self.name or (self.cell or "results").replace("_", "-")

    @property
    def file_names(self) -> tuple[str, ...]:
        return tuple(f"{self.stem}.{ending}" for ending in ("tex", "md", "csv"))
