"""What the headings of a wide table say: the name of each column, and whether the columns fall into families."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from reportgen.errors import ReportgenError
from reportgen.readers.phrases import first_values, quoted_list, shell_option
from reportgen.readers.tables.questions import PROBLEM_LIKE
from reportgen.readers.tables.table import Table
from reportgen.readers.vocabulary.columns import ROLE_OF, key, names_measurement, statistic_in
from reportgen.readers.vocabulary.outcomes import may_say_outcome

_OF_RUN = re.compile(r"(.*?)[-_ .]*((?:(?<![a-z])(?:run|seed|trial|rep|s)[-_ =]?)?)(\d+)(?: - .*)?", re.IGNORECASE)
_SEPARATOR = re.compile(r"[-_ ./:(]+")


def _names_quantity(word: str) -> bool:
    is_role = ROLE_OF.get(key(word)) in ("value", "effort", "solved") and len(key(word)) > 1
    return bool(key(word)) and (is_role or bool(statistic_in(word)) or names_measurement(word) or may_say_outcome(word))


def family_of(headings: Mapping[int, str], value: str | None) -> dict[int, str]:
    """If `--value cost` names only some columns, as DE_cost and GA_cost, those by the rest of their headings."""
    word = re.escape(value or "")
    pattern = re.compile(rf"(.+?)[-_ ./:(]+{word}\)?|{word}(?:[-_ ./:(]+|(?=\d))(.+?)\)?", re.IGNORECASE)
    matches = {place: pattern.fullmatch(heading) for place, heading in headings.items()} if value else {}
    family = {place: match[1] or match[2] for place, match in matches.items() if match}
    return family if 1 < len(family) < len(headings) else dict(headings)


def _families_question(table: Table, families: Mapping[str, Sequence[str]], more: str = "") -> ReportgenError:
    """`families` holds the headings that each glob stands for."""
    globs = list(families)
    return table.error(
        f"The columns fall into the families {quoted_list(globs)}, which may hold different quantities.",
        f"Name one with --value, or leave out each of the others as in {shell_option('ignore', globs[1])}.{more}",
        suggestions=[{"ignore": tuple(glob for glob in globs if glob != kept)} for kept in globs],
        candidates={
            names[0]: first_values(table.sample(table.header.index(names[0])))
            for names in families.values()
            if names[0] in table.header
        },
    )


def run_headings(table: Table, headings: Sequence[str], named: set[str], is_alone: bool) -> dict[str, list[str]] | None:
    """The names and runs in headings such as de_seed1 and pso_seed1, or DE, DE, PSO, if names differ and recur.

    `named` holds the roles that are known otherwise, and `is_alone` says that the file is no part of a folder.
    """
    matches = [_OF_RUN.fullmatch(name) for name in headings]
    names = [match[1] if match else heading for match, heading in zip(matches, headings, strict=True)]
    runs = [match[3] if match else "" for match in matches]
    if not 1 < len(set(names)) <= len(names) / 2:
        return None
    of_problems = all(map(PROBLEM_LIKE.match, names))
    says_runs = all(match and match[2] for match in matches) or not all(runs)
    could_be_algorithms = is_alone and "algorithm" not in named and min(map(len, names)) > 1
    if any(map(_names_quantity, names)) or not all(names) or not (of_problems or says_runs or could_be_algorithms):
        families = defaultdict(list)
        for name, heading in zip(names, headings, strict=True):
            families[f"{name}*" if name else "[0-9]*"].append(heading)
        raise _families_question(table, families, " If they are algorithms, head the columns like de_run1.")
    if not all(runs) or len(set(zip(names, runs, strict=True))) < len(names):
        runs = [str(names[: place + 1].count(name)) for place, name in enumerate(names)]
    return {"problem" if of_problems or "algorithm" in named else "algorithm": names, "run": runs}


def check_one_quantity(table: Table, headings: Sequence[str]) -> None:
    """Refuse headings such as DE_cost, DE_time, PSO_cost and PSO_time, of which only some are to be compared."""
    for end, glob in ((-1, "*{}*"), (0, "{}*")):
        families = defaultdict(list)
        for heading in headings:
            word = _SEPARATOR.split(re.sub(r"\s*[(\[]\w{1,3}[)\]]$|\)$", "", heading))[end]
            # "Best" is as often part of an algorithm's name, so it counts only beside other quantities.
            families[glob.format(word) if _names_quantity(word) else ""].append(heading)
        quantities = {glob: names for glob, names in families.items() if glob}
        only_best = all(key(glob) in ("best", "min", "max") for glob in quantities)
        plain = families.get("", [])
        doubles = [names for names in quantities.values() if len(names) == len(plain) > 1 and not only_best]
        if len(quantities) > 1 and min(map(len, quantities.values())) > 1:
            raise _families_question(table, quantities)
        if doubles:
            raise table.error(
                f"The columns {quoted_list(doubles[0])} seem to hold another quantity than {quoted_list(plain)}.",
                f"Leave one kind out, as in {shell_option('ignore', next(iter(quantities)))}.",
                suggestions=[{"ignore": tuple(quantities)}, {"ignore": tuple(plain)}],
            )
