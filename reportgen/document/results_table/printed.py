"""The printed form of a results table, from which each writer works. Numbers have a hyphen for a minus sign."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum


class Sign(StrEnum):
    """What may follow a number."""

    WIN = "+"
    UNDECIDED = "∘"
    LOSS = "−"
    STALE = "†"
    ELSEWHERE = "‡"
    INCOMPLETE = "§"
    AGAINST_MARK = "¶"
    NEW_BEST = "*"


@dataclass(frozen=True, kw_only=True, slots=True)
class Entry:
    """One printed cell. `flags` speak of the numbers; `mark` is the verdict, with any flags that speak of it."""

    number: str = ""
    spread: str = ""  # With its ± or its brackets.
    flags: tuple[Sign, ...] = ()
    mark: tuple[Sign, ...] = ()
    is_best: bool = False
    is_outside_verdicts: bool = False  # The mark is in square brackets.

    @property
    def signs(self) -> str:
        """All that follows the numbers, with its space."""
        mark = f"[{''.join(self.mark)}]" if self.is_outside_verdicts and self.mark else "".join(self.mark)
        return "".join(self.flags) + (f" {mark}" if mark else "")

    @property
    def text(self) -> str:
        return f"{self.number} {self.spread}".strip() + self.signs


@dataclass(frozen=True, kw_only=True)
class Group:
    """The columns under one `head`: an algorithm's, or the one of a fact about the problems.

    `parts` head its several columns; a single column's is empty. A table of data joins them if they `are_one_cell`.
    """

    head: str
    parts: tuple[str, ...] = ("",)
    is_fact: bool = False
    is_reference: bool = False
    are_one_cell: bool = False


@dataclass(frozen=True, kw_only=True)
class Line:
    """`entries` has a tuple for each group: an entry for each part, or one that spans them.

    `name` tells the line from all others, while `label` need only do so within its block.
    """

    name: str
    label: str
    entries: Sequence[tuple[Entry, ...]]
    counts_marks: bool = False
    total: str = ""  # The counts of the marks in this line.


@dataclass(frozen=True, kw_only=True)
class PrintedBlock:
    heading: str
    lines: Sequence[Line]
    summary: Sequence[Line]


@dataclass(frozen=True, kw_only=True)
class Note:
    """One or more sentences, after the sign that they explain if there is one."""

    text: str
    sign: Sign | None = None

    def __str__(self) -> str:
        return f"{self.sign} {self.text}" if self.sign else self.text


@dataclass(frozen=True, kw_only=True)
class PrintedTable:
    """`caption` stands above the table and `notes` below it. `corner` heads the labels of the lines."""

    name: str
    title: str
    caption: str
    notes: Sequence[Note]
    corner: str
    groups: Sequence[Group]
    blocks: Sequence[PrintedBlock]


def with_true_minus(number: str) -> str:
    return number.replace("-", "−")
