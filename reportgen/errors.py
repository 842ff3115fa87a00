"""The errors that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class ReportgenError(Exception):
    """Bad input or usage. The message names the place, the problem and the remedy."""

    def __init__(self, problem: str, remedy: str = "", file: str = "", line: int | None = None) -> None:
        super().__init__(problem, remedy, file, line)
        self.problem, self.remedy, self.file, self.line = problem, remedy, file, line

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.file and self.line else self.file
        return " ".join(part for part in (place and f"{place}:", self.problem, self.remedy) if part)


def suggestion(typed: str, known: Iterable[str]) -> str:
    """A remedy for a name that is not among the known ones."""
    names = list(known)
    if close := get_close_matches(typed, names, n=1):
        return f"Did you mean '{close[0]}'?"
    return "Choose from: " + ", ".join(names[:30]) + (", ..." if len(names) > 30 else ".")
