"""The names under which the HTML report's tables and figures are downloaded."""

import re
from collections.abc import Mapping, Sequence

from reportgen.document.parts import Figure, Section, Table

_LONGEST = 100  # characters


def file_names(sections: Mapping[str, Section], problems: Sequence[str]) -> dict[str, str]:
    """A distinct name for the anchor of each, such as "f8-10D-tests": the problem, if it has one, and its title."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    known = set(problems)
    for part in (part for section in sections.values() for part in section.parts):
        problem = part.heading if part.heading in known else part.heading.partition(": ")[2]
        is_about_problem = bool(problem) and problem in known
        items: list[Figure | Table] = [*part.plates, *part.tables]
        for item in items:
            name = _name(item.title, problem, part.heading) if is_about_problem else _words(item.title.lower())
            name = stem = name[:_LONGEST] or item.name
            copy = 1
            while name.lower() in taken:
                copy += 1
                name = f"{stem}-{copy}"
            names[item.anchor] = name
            taken.add(name.lower())
    return names


def _name(title: str, problem: str, heading: str) -> str:
    """The heading has the problem's name, after that of any metric. The title need not repeat either."""
    metric = heading.removesuffix(problem).removesuffix(": ")
    for name in filter(None, (problem, metric)):
        title = re.sub(rf"(?:\bo[nf] )?(?<!\w){re.escape(name)}(?!\w)", "", title, count=1)
    return _words(f"{heading} {title.lower()}")


def _words(text: str) -> str:
    return "-".join(re.findall(r"\w+", re.sub(r"(?<=\d),(?=\d{3})", "", text)))
