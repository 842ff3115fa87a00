"""The keywords of `results.figure` and of a `[[figures]]` block."""

from dataclasses import dataclass
from typing import ClassVar

from reportgen import option_values as values
from reportgen.requests.base import Request, keyword


@dataclass(frozen=True, kw_only=True)
class FigureRequest(Request):
    kind: ClassVar[str] = "figure"

    name: str = keyword("NAME", "The figure, such as convergence or leader-map.", "convergence")
    size: str | None = keyword("WIDTH", "column, page, slide, or a width such as 122mm.", None, values.width)
    file: str | None = keyword("FILE", "The file that a block writes.", None, values.file_name)

    @property
    def file_names(self) -> tuple[str, ...]:
        return (self.file or f"{self.name}.pdf",)
