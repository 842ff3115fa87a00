"""The errors that users are meant to see."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from textwrap import indent
from typing import Any

Options = Mapping[str, Any]


class ReportgenError(Exception):
    """Bad input or usage. The message names the place, the problem and the remedy.

    Where options would settle it, each of `suggestions` holds one way to do so, as Python keywords. They are
    possibilities, unless `supported` says that the input is evidence for the first. `candidates` holds the first
    values of each column that the user is to choose from.
    """

    def __init__(
        self,
        problem: str,
        remedy: str = "",
        file: str = "",
        line: int | None = None,
        *,
        suggestions: Sequence[Options] = (),
        supported: bool = False,
        candidates: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        super().__init__(problem, remedy, file, line)
        self.problem, self.remedy, self.file, self.line = problem, remedy, file, line
        self.suggestions, self.supported, self.candidates = tuple(suggestions), supported, dict(candidates or {})
        self.further_questions: tuple[ReportgenError, ...] = ()
        self.answer: Options | None = None  # Options that settle all questions, each with the input as evidence.

    @property
    def questions(self) -> tuple["ReportgenError", ...]:
        """This error, and the other questions that are open about the same inputs."""
        return (self, *self.further_questions)

    @property
    def own_text(self) -> str:
        """The message without any further questions."""
        place = f"{self.file}, line {self.line}" if self.file and self.line else self.file
        sentences = " ".join(part for part in (place and f"{place}:", self.problem, self.remedy) if part)
        width = min(max(map(len, self.candidates), default=0), 40)
        columns = [f"  {name.ljust(width)}  {', '.join(cells)}".rstrip() for name, cells in self.candidates.items()]
        return "\n".join([sentences, *columns])

    def __str__(self) -> str:
        if not self.further_questions:
            return self.own_text
        items = [
            f"{number}. {indent(question.own_text, '   ').lstrip()}"
            for number, question in enumerate(self.questions, 1)
        ]
        return "\n".join([f"{len(items)} questions are open.", *items])


def closest_names(typed: str, known: Iterable[str]) -> str:
    """A remedy for a name that is not among the known ones."""
    names = list(known)
    if close := [name for name in names if name.lower() == typed.lower()] or get_close_matches(typed, names, n=1):
        return f"Did you mean '{close[0]}'?"
    return "Choose from: " + ", ".join(names[:30]) + (", ..." if len(names) > 30 else ".")
