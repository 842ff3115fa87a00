"""The numbers of a report's sections, figures and tables, by which its text refers to them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import count

from reportgen.document.parts import Section


@dataclass(frozen=True)
class Number:
    kind: str
    number: str

    def __str__(self) -> str:
        return f"{self.kind} {self.number}"


def with_anchors(sections: Mapping[str, Section]) -> dict[str, Section]:
    """The sections, with an anchor for every heading."""
    anchored = {}
    for name, section in sections.items():
        parts = [
            replace(part, anchor=f"{name}-part-{place}") if part.heading and not part.anchor else part
            for place, part in enumerate(section.parts, 1)
        ]
        anchored[name] = replace(section, parts=parts)
    return anchored


def number_everything(sections: Mapping[str, Section]) -> dict[str, Number]:
    """The number of each anchor. A part without a heading has that of the heading above it."""
    numbers: dict[str, Number] = {}
    figures, tables = count(1), count(1)
    for place, (name, section) in enumerate(sections.items(), 1):
        numbers[name] = heading = Number("Section", str(place))
        headings = count(1)
        for part in section.parts:
            if part.heading:
                heading = Number("Section", f"{place}.{next(headings)}")
            if part.anchor:
                numbers[part.anchor] = heading
            numbers |= {figure.anchor: Number("Figure", str(next(figures))) for figure in part.plates}
            numbers |= {table.anchor: Number("Table", str(next(tables))) for table in part.tables}
    return numbers
