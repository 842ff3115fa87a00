"""The names that a table lacks, taken from its path where that leaves no doubt."""

import re
from collections.abc import Collection, Sequence

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.log import Source
from reportgen.readers.tables.advice import PROBLEM_LIKE
from reportgen.readers.tables.vocabulary import DOPAMINE, Dialect
from reportgen.settings import Settings

_ENDING = re.compile(r"(\.[a-z][a-z0-9]{0,6})?(\.(gz|bz2|xz))?$", re.IGNORECASE)
_SAYS_NOTHING = re.compile(
    r"(?<![a-z0-9])(results?|data|logs?|out|outputs?|runs|raw|csv|progress|history|convergence|trials|traces?|metrics"
    r"|experiments?|all|final|copy|(part|batch|chunk|job|sheet|tabelle|feuil|week)[-_ ]?\d*)(?![a-z0-9])",
    re.IGNORECASE,
)
_RUN = re.compile(r"(?<![a-z])(run|seed|trial|rep)[-_ =]?\d+|^\d+$", re.IGNORECASE)
_TRAILING_NUMBER = re.compile(r"(?<=[-_ ])\d+$")
_SEPARATORS = "-_ ."


def _rest(part: str, names: Collection[str] = ()) -> str:
    """What a part of a path says beyond run numbers, filler words and the given names."""
    for name in sorted(filter(None, names), key=len, reverse=True)[:50]:
        spelt = r"[\W_]*".join(map(re.escape, re.findall(r"[^\W_]", name)))
        part = re.sub(rf"(?<![^\W_]){spelt}(?![^\W_])", "", part, flags=re.IGNORECASE) if spelt else part
    return _SAYS_NOTHING.sub("", _RUN.sub("", part)).strip(_SEPARATORS)


def _doubt(source: Source, parts: Sequence[str], wanted: Sequence[str], has_runs: bool) -> ReportgenError:
    """A refusal with the likeliest pattern."""
    todo, template = list(wanted), []
    telling = [part for part in parts[1:] if _rest(part)]
    if len(todo) > 1 and len(telling) == 1 and PROBLEM_LIKE.fullmatch(_rest(telling[0])):
        template.append("{" + todo.pop(0) + "}")
    for part in parts[1:]:
        run = None if has_runs else _RUN.search(part) or _TRAILING_NUMBER.search(part)
        text, number = (part[: run.start()], re.sub(r"\d+$", "{run}", part[run.start() :])) if run else (part, "")
        if _rest(text):
            core = text.rstrip(_SEPARATORS)
            last = part == telling[-1] and len(todo) > 1 and (sign := re.search("[_-]", core))
            fields = [todo.pop(0) for _ in range(min(len(todo), 2 if last else 1))]
            text = ((sign[0] if last and sign else "").join(f"{{{name}}}" for name in fields) or "*") + text[
                len(core) :
            ]
        template.append(text + number)
    ending = _ENDING.search(source.name)
    pattern = "/".join(template) + (ending[0] if ending else "")
    problem = f"No column names the {' or the '.join(wanted)}, and the path can be read in several ways."
    return ReportgenError(problem, f"Say what its parts mean, as in --pattern '{pattern}'.", source.shown)


def path_names(
    source: Source, settings: Settings, dialect: Dialect, has: Collection[str], known: Collection[str]
) -> tuple[dict[str, str], list[Note]]:
    """Names for the roles that `has` lacks. `known` holds the table's own algorithms and problems."""
    parts = source.name.split("/")
    parts[-1] = _ENDING.sub("", parts[-1], count=1) or parts[-1]
    names, notes = {}, []
    wanted = [role for role in ("algorithm", "problem") if role not in has]
    telling = [] if settings.pattern else [rest for part in parts[1:] if (rest := _rest(part, known))]
    telling = list(dict.fromkeys(telling))
    if "problem" in wanted and dialect is DOPAMINE:
        names["problem"], telling = parts[-1], []
    if "algorithm" in wanted:
        name = telling[0] if telling else parts[0]
        numbered = "run" not in has and _TRAILING_NUMBER.search(name)
        compound = "problem" in wanted and (PROBLEM_LIKE.search(name) or ("_" in name and _RUN.search(parts[-1])))
        if len(telling) > 1 or (telling and (numbered or compound)):
            raise _doubt(source, parts, wanted if compound or len(telling) > 1 else wanted[:1], "run" in has)
        names["algorithm"] = name
        text = "No column names the algorithm, so its name is taken from the path (NAME=PATH or --pattern sets it)."
        notes.append(Note("names", text))
    elif "problem" in wanted and any(len(rest) > 1 for rest in telling):
        if len(known) > 1:
            names["problem"] = " ".join(telling)
            text = "No column names the problem, so each file is a problem of its own (--pattern '*' pools them)."
            notes.append(Note("names", text))
        elif (
            "algorithm" in source.fields
            or len(telling) > 1
            or PROBLEM_LIKE.search(telling[0])
            or any(_rest(part) != _rest(part, known) != "" for part in parts[1:])
        ):
            raise _doubt(source, parts, wanted, "run" in has)
    if (
        "run" not in has
        and not settings.pattern
        and (runs := [run for part in parts[1:] if (run := _RUN.search(part))])
    ):
        names["file run"] = re.sub(r"^\D+", "", runs[-1][0])
    return names, notes
