"""The question about columns that have no role, yet tell apart what would count as repeated runs."""

from collections.abc import Mapping, Sequence
from typing import Any

from reportgen.errors import Options
from reportgen.readers.phrases import shell_option
from reportgen.readers.vocabulary.columns import ROLE_OF, key
from reportgen.settings import as_number


def unused_column_advice(
    candidates: Mapping[str, Sequence[str]], headings: Mapping[str, Sequence[str]], can_pool: bool
) -> dict[str, Any]:
    """The remedy, suggestions and candidates of that question. `headings` has the columns of each role so far.

    With `can_pool` the runs have ids of their own, so that leaving the columns out would settle it too.
    """
    names = list(candidates)

    def headings_with(role: str, more: Sequence[str]) -> str:
        return ",".join([*headings.get(role, ()), *more])

    wordy = [name for name, cells in candidates.items() if as_number(cells[0]) is None]
    # As in BBOB, the numbered instances of a function are its repetitions.
    are_repetitions = not wordy and all(key(name) == "instance" for name in names)
    likely = ("run", "problem", "algorithm") if are_repetitions else ("problem", "algorithm", "run")
    suggestions: list[Options] = [{role: headings_with(role, names)} for role in likely]
    if wordy and "algorithm" not in headings and ROLE_OF.get(key(wordy[0])) != "problem":
        rest = [name for name in names if name != wordy[0]]
        suggestions.insert(0, {"algorithm": wordy[0]} | ({"problem": headings_with("problem", rest)} if rest else {}))
    if can_pool:
        suggestions.append({"ignore": tuple(names)})

    lacking = " or the ".join(role for role in ("algorithm", "problem") if role not in headings)
    sentences = [f"No column is recognised as the {lacking}."] if lacking else []
    sentences.append("Give each a role with --algorithm, --problem, --parameter or --run, or choose with --where.")
    role = next(iter(suggestions[0]))
    if "," in (example := suggestions[0][role]):
        sentences.append(f"Several columns can make one name, as in {shell_option(role, example)}.")
    sentences.append("If one says how runs ended, name it with --status, and list the good ends with --ok.")
    if can_pool:
        sentences.append("If the runs are repetitions all the same, add --ignore for each.")
    return {"remedy": " ".join(sentences), "suggestions": suggestions, "candidates": candidates}
