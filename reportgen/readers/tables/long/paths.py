"""The names that a table lacks, taken from its path where that leaves no doubt."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.base import Source
from reportgen.readers.discovery.pattern import compile_pattern
from reportgen.readers.phrases import first_few, shell_option
from reportgen.readers.tables.dialects import Dialect
from reportgen.readers.tables.questions import PROBLEM_LIKE
from reportgen.settings import Settings

_ENDING = re.compile(r"(\.[a-z][a-z0-9]{0,6})?(\.(gz|bz2|xz))?$", re.IGNORECASE)
_FILLER = re.compile(
    r"(?<![a-z0-9])(results?|(plot_)?data|logs?|outputs?|runs|progress|history|convergence|trials|traces?|best_fit)"
    r"(?![a-z0-9])",
    re.IGNORECASE,
)
_GENERIC = re.compile(
    r"out|default|raw|csv|metrics|experiments?|all|final|(part|batch|chunk|job|week)[-_ ]?\d*", re.IGNORECASE
)
RUN = re.compile(r"(?<![a-z])(run|seed|trial|rep|version)[-_ =]?\d+", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![^-_ ])\d+$")
# Stable-Baselines3 names the folder of a run's event files for the algorithm's class, with a counter.
_SB3_FOLDER = re.compile(r"(A2C|ARS|CrossQ|DDPG|(QR)?DQN|(Maskable|Recurrent)?PPO|SAC|TD3|TQC|TRPO)_\d+")
_SEPARATORS = "-_ ."


def _rest(part: str, names: Collection[str] = ()) -> str:
    """What a part of a path says beyond run numbers, filler words and the given names."""
    for name in sorted(names, key=len, reverse=True)[:50]:
        spelt = r"[\W_]*".join(map(re.escape, re.findall(r"[^\W_]", name)))
        part = re.sub(rf"(?<![^\W_]){spelt}(?![^\W_])", "", part, flags=re.IGNORECASE) if spelt else part
    part = _FILLER.sub("", RUN.sub("", part)).strip(_SEPARATORS)
    return "" if _GENERIC.fullmatch(part) else part


def _split_off_run(parts: Sequence[str]) -> tuple[list[str], list[str]]:
    """Each part without the run's number, and the pattern for what was cut from it. The last number is the run's."""
    texts, endings = list(parts), [""] * len(parts)
    for place in range(len(parts) - 1, 0, -1):
        part = parts[place]
        if run := RUN.search(part) or re.search(r"(?<![^-_ ])s?\d+$", part):
            texts[place] = part[: run.start()].rstrip(_SEPARATORS)
            separator, tail = part[len(texts[place]) : run.start()], "*" if run.end() < len(part) else ""
            endings[place] = separator + re.sub(r"\d+", "{run}", run[0]) + tail
            break
    return texts, endings


def _fields_in_one_part(text: str, fields: Sequence[str]) -> str:
    """The pattern of a part that holds both names, as "de_f3" does, or "" if nothing divides it."""
    sign = next((sign for sign in "_-" if sign in _rest(text)), "")
    if not sign:
        return ""
    # A field takes as much as it can, so each further number of "de_f3_10" needs a field of its own.
    numbers = len(re.findall(r"[_-][fd]?\d+d?(?=[_-]|$)", text, re.IGNORECASE))
    more = [fields[-1]] * (numbers - 1) if fields[-1] == "{problem}" else []
    return sign.join([*fields, *more])


def _sb3_pattern(parts: Sequence[str], place: int, wanted: Sequence[str]) -> list[str]:
    """The pattern down to the folder at `place`, such as PPO_1. Its name is never the problem's."""
    above, algorithm = parts[1:place], parts[place].rpartition("_")[0].lower()
    if len(above) > 1 and re.fullmatch(rf"{re.escape(above[-1])}_\d+", above[-2]):  # RL Zoo counts the runs above.
        return ["*_{run}", "{problem}", "{algorithm}_*"]
    template = ["*"] * len(above) + ["{algorithm}_{run}"]
    telling = [at for at, folder in enumerate(above) if _rest(folder)]
    if variants := [at for at in telling if algorithm in above[at].lower()]:
        template[variants[0]], template[-1] = "{algorithm}", "*_{run}"
    if "problem" in wanted and (others := [at for at in telling if at not in variants]):
        template[others[0]] = "{problem}"
    return template


def _likely_pattern(parts: Sequence[str], wanted: Sequence[str], has_runs: bool) -> str:
    """The algorithm is taken to come first and the problem last, unless a name looks like a problem's."""
    if cleanrl := [place for place, part in enumerate(parts) if re.fullmatch(r".+__.+__\d+__\d+", part)]:
        return "/".join(["{problem}__{algorithm}__{run}__*", *parts[cleanrl[0] + 1 :]])
    sb3 = [place for place, part in enumerate(parts) if place and _SB3_FOLDER.fullmatch(part)]
    if sb3 and "algorithm" in wanted and not has_runs:
        return "/".join([*_sb3_pattern(parts, sb3[-1], wanted), *parts[sb3[-1] + 1 :]])
    texts, endings = (list(parts), [""] * len(parts)) if has_runs else _split_off_run(parts)
    # The places of the parts that say something, and of those among them that repeat no folder above.
    telling = [place for place, text in enumerate(texts) if place and _rest(text)]
    fresh = [
        at for at in telling if not any(len(texts[up]) > 2 and texts[up] in texts[at] for up in telling if up < at)
    ]
    fields = [f"{{{role}}}" for role in wanted]
    if fresh and PROBLEM_LIKE.match(texts[fresh[0]]) and not PROBLEM_LIKE.fullmatch(texts[fresh[-1]]):
        fields.reverse()
    if len(fresh) == 1 and len(fields) > 1:
        if len(telling) > 1:
            fields = fields[:1]  # The names below only repeat this one.
        elif both := _fields_in_one_part(texts[fresh[0]], fields):
            fields = [both]
        else:
            fresh = [0, *fresh]  # The input's own name is the first of the two.
    first_and_last = fresh[:1] + fresh[1:][-1:]
    field_at = dict(zip(fresh[-1:] if wanted == ["problem"] else first_and_last, fields, strict=False))
    # A run's number that stayed in the pattern would pass over all other runs.
    unnamed = ["*" if at in telling or RUN.search(text) else text for at, text in enumerate(texts)]
    template = [field_at.get(at, unnamed[at]) + endings[at] for at in range(len(parts))]
    return "/".join(template if 0 in field_at else template[1:])


def _is_evident(pattern: str, fields: Mapping[str, str]) -> bool:
    """Whether the pattern leaves nothing out, and gives a problem's usual name to the problem alone."""
    is_problem = {role: bool(PROBLEM_LIKE.search(fields.get(role, ""))) for role in ("algorithm", "problem")}
    is_whole = PROBLEM_LIKE.fullmatch(fields.get("problem", "")) and "_" not in fields.get("algorithm", "")
    return bool(is_whole) and "*" not in pattern and not is_problem["algorithm"]


def _path_question(source: Source, roles: Sequence[str], pattern: str) -> ReportgenError:
    """Asks which parts of the path name these roles, with `pattern` as the likeliest answer."""
    problem = f"No column names the {' or the '.join(roles)}, and the path can be read in several ways."
    fields = compile_pattern(pattern).fields(source.name) or {}
    remedy = "Say what its parts mean with --pattern: {algorithm}, {problem} and {run}, and * for the rest."
    # An example that leaves several words in one name would only mislead.
    if fields and "_" not in fields.get("algorithm", "") and len(fields.get("run", "")) < 8:
        reading = first_few([f"the {role} '{name}'" for role, name in fields.items()])
        remedy += f" For example, {shell_option('pattern', pattern)} would read {reading}."
    supported = _is_evident(pattern, fields)
    return ReportgenError(problem, remedy, source.shown, suggestions=[{"pattern": pattern}], supported=supported)


def path_names(
    source: Source, settings: Settings, dialect: Dialect, has: Collection[str], known: Collection[str]
) -> tuple[dict[str, str], list[Note]]:
    """Names for the roles that `has` lacks. `known` holds the table's own algorithms and problems.

    The run is returned as "file run", since it holds only if the file turns out to be one run.
    """
    try:
        return _names_in_path(source, settings, dialect, has, known, ())
    except ReportgenError:
        passed = [folder for folder in source.shared_folders if not PROBLEM_LIKE.search(folder)]
        with suppress(ReportgenError):
            names, notes = _names_in_path(source, settings, dialect, has, known, passed)
            # If only the input's own name is left for the algorithm, one of those folders was its name.
            if names.get("algorithm") != source.name.split("/")[source.root]:
                return names, notes
        raise


def _take_run_number(parts: list[str]) -> str:
    """The last number that is marked as a run's; else the last part that is a bare number, which leaves `parts`."""
    if runs := [run[0] for part in parts if (run := RUN.search(part))]:
        return re.sub(r"^\D+", "", runs[-1])
    numbers = [place for place, part in enumerate(parts) if part.isdigit()]
    return parts.pop(numbers[-1]) if numbers else ""


def _names_in_path(
    source: Source,
    settings: Settings,
    dialect: Dialect,
    has: Collection[str],
    known: Collection[str],
    passed: Collection[str],
) -> tuple[dict[str, str], list[Note]]:
    """`passed` are the folders to pass over."""
    parts = source.name.split("/")[source.root :]
    stem = _ENDING.sub("", parts[-1], count=1) or parts[-1]
    parts[-1], ending = stem, parts[-1][len(stem) :]
    names, notes = {}, []
    inner = [] if settings.pattern else [part for part in parts[1:] if part not in passed]
    wanted = [role for role in ("algorithm", "problem") if role not in has]
    if "run" not in has and (run := _take_run_number(inner)):
        names["file run"] = run
    telling = list(dict.fromkeys(rest for part in inner if (rest := _rest(part, known))))

    def doubt(roles: list[str]) -> ReportgenError:
        return _path_question(source, roles, _likely_pattern(parts, roles, "run" in has) + ending)

    if "problem" in wanted and dialect.names_problem_by_file:
        names["problem"] = stem
    elif "algorithm" in wanted:
        name = telling[0] if telling else parts[0]
        compound = PROBLEM_LIKE.search(name) or name.count("_") + ("file run" in names) > 1
        if len(telling) > 1 or (telling and compound and "problem" in wanted):
            raise doubt(wanted)
        if telling and "run" not in has and _NUMBER.search(name):
            raise doubt(["algorithm"])
        names["algorithm"] = name
        text = "No column names the algorithm, so its name is taken from the path."
        notes.append(Note("names", text))
    elif wanted and any(len(rest) > 1 or rest.isdigit() for rest in telling):
        beside_algorithm = any(_rest(part) != _rest(part, known) for part in inner)
        if len(known) > 1:
            names["problem"] = " ".join(telling)
            text = "No column names the problem, so files of several algorithms are kept apart as problems, by name."
            notes.append(Note("names", text))
        elif "algorithm" in source.fields or beside_algorithm or len(telling) > 1 or PROBLEM_LIKE.search(telling[0]):
            raise doubt(wanted)
    return names, notes
