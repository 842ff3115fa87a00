"""Names that are probably one name, typed in two ways."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations
from unicodedata import normalize

from reportgen.errors import ReportgenError
from reportgen.model.records import Note, Records
from reportgen.readers.phrases import first_few


def plain_spelling(name: str) -> str:
    return normalize("NFKC", name).casefold().rstrip(".")


def check_spellings(records: Records) -> None:
    """Refuse such a pair, unless both have a full share of runs side by side, as two real names would."""
    runs = records.runs
    for role, other in ("algorithm", "problem"), ("problem", "algorithm"):
        alike: dict[str, list[str]] = {}
        for name in runs[role].unique().tolist():
            alike.setdefault(plain_spelling(name), []).append(name)
        for pair in (pair for names in alike.values() for pair in combinations(names, 2)):
            (rare, few), (usual, many) = sorted(
                ((name, runs.loc[runs[role] == name, other]) for name in pair), key=lambda entry: len(entry[1])
            )
            if 2 * len(few) < len(many) or not few.isin(many).any():
                raise ReportgenError(
                    f"The {role}s '{rare}' and '{usual}' differ only in spelling.",
                    f"If they are one, spell them alike. If not, rename one, as in --names '{rare}={rare} (2)'.",
                    records.inputs[0].name if len(records.inputs) == 1 else "",
                )


def spelling_notes(algorithms: Iterable[str]) -> list[Note]:
    spellings = defaultdict(list)
    for name in algorithms:
        spellings[plain_spelling(name)].append(f"'{name}'")
    return [
        Note("names", f"{first_few(names)} are spelt almost alike, but count as different algorithms.")
        for names in spellings.values()
        if len(names) > 1
    ]
