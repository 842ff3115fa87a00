"""The numbers of a report's sections, figures and tables, by which its text refers to them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import count

from reportgen.document.parts import Section, Sentence

# A large study prints the full tables of only some problems.
_IN_FULL_TABLES = re.compile(
    r"(metric-\d+-)?tables-\d+|table-(metric-\d+-)?(summary|tests|success-tests|averages|sizes|targets)-\d+"
)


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
    """The number of each anchor. A part without a heading has that of the heading above it.

    The full tables are A1, A2 and so on, since the PDF may hold fewer of them than the HTML, and no other number is to
    depend on that.
    """
    numbers: dict[str, Number] = {}
    figures, tables = map(str, count(1)), map(str, count(1))
    for place, (name, section) in enumerate(sections.items(), 1):
        numbers[name] = heading = Number("Section", str(place))
        headings = count(1)
        series = map("A{}".format, count(1)) if name == "tables" else tables
        for part in section.parts:
            if part.heading:
                heading = Number("Section", f"{place}.{next(headings)}")
            if part.anchor:
                numbers[part.anchor] = heading
            numbers |= {figure.anchor: Number("Figure", next(figures)) for figure in part.plates}
            numbers |= {table.anchor: Number("Table", next(series)) for table in part.tables}
    return numbers


def link_targets(sentence: Sentence, numbers: Mapping[str, Number]) -> list[str]:
    """The sentence's anchors that the report holds. One of a full table that is left out leads to their section."""
    anchors = (
        "tables" if anchor not in numbers and _IN_FULL_TABLES.fullmatch(anchor) else anchor
        for anchor in sentence.anchors
    )
    return [anchor for anchor in dict.fromkeys(anchors) if anchor in numbers]
