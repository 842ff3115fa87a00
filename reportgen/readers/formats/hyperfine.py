"""The JSON export of hyperfine: each command is an algorithm, and each timing a run."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.records import Column
from reportgen.readers.base import Contents, Log, Outcome, Reader, Request, Source, columns_from
from reportgen.readers.decoding import file_text
from reportgen.readers.discovery.sources import File, by_folder, short_paths
from reportgen.readers.formats.parsing import json_of, laid_out_as
from reportgen.readers.phrases import first_few, stem
from reportgen.settings import Settings

NAME = "hyperfine"

_ABSOLUTE_PATH = re.compile(r"""(?<![^\s"'=<>])/[^\s"'/]+(?:/[^\s"']+)+""")
# Programs report errors as 1 or 2, and shells, timeouts and signals from 124 on. Other codes often are answers.
_CODES_OF_ANSWERS = {str(code) for code in range(3, 124)}


@dataclass(frozen=True, kw_only=True)
class _Benchmark:
    """One command's timings. `place` counts the commands that were run with the same parameters."""

    command: str
    parameters: Mapping[str, str]
    place: int
    times: list[float]
    exit_codes: list[str]
    keys: tuple[str, ...]
    algorithm: str = ""
    problem: str = ""


def _claims(file: File) -> bool:
    start = file.start
    has_results = re.match(rb'\{\s*"results"\s*:\s*\[\s*\{', start)
    return bool(has_results) and any(key in start for key in (b'"command"', b'"exit_codes"'))


def _read(files: Sequence[File], request: Request) -> Contents:
    sources, exports = [], []
    for folder in by_folder(files):
        sources += [file.source for file in folder]
        exports += _folder_benchmarks([file.source for file in folder], request.settings)
    good_codes = _good_codes(exports, request)
    logs = [_log(source, benchmarks, good_codes) for source, benchmarks in zip(sources, exports, strict=True)]
    return Contents.of_all(NAME, files, logs)


def _folder_benchmarks(sources: Sequence[Source], settings: Settings) -> list[list[_Benchmark]]:
    """Files that each compare commands of the same names are different benchmarks, so each is a problem."""
    exports = _without_absolute_paths([_benchmarks(source) for source in sources])
    exports = [
        _name_benchmarks(benchmarks, source, settings) for source, benchmarks in zip(sources, exports, strict=True)
    ]
    cells = [(each.algorithm, each.problem) for benchmarks in exports for each in benchmarks]
    all_compare = all(len({each.algorithm for each in benchmarks}) > 1 for benchmarks in exports)
    if not all_compare or len(set(cells)) == len(cells) or sources[0].fields:
        return exports
    return [
        [replace(each, problem=f"{stem(source.name)} {each.problem}".strip()) for each in benchmarks]
        for source, benchmarks in zip(sources, exports, strict=True)
    ]


def _benchmarks(source: Source) -> list[_Benchmark]:
    data, benchmarks, uses = json_of(file_text(source), source), [], Counter[tuple[tuple[str, str], ...]]()
    with laid_out_as(NAME, source):
        for result in data["results"]:
            parameters = {name: str(value) for name, value in sorted((result.get("parameters") or {}).items())}
            uses[tuple(parameters.items())] += 1
            codes = result.get("exit_codes", [0] * len(result["times"]))
            timings = [(float(time), str(code)) for time, code in zip(result["times"], codes, strict=True)]
            benchmarks.append(
                _Benchmark(
                    command=str(result["command"]).strip(),
                    parameters=parameters,
                    place=uses[tuple(parameters.items())],
                    times=[time for time, _ in timings],
                    exit_codes=[code.removesuffix(".0") for _, code in timings],
                    keys=tuple(result),
                )
            )
    return benchmarks


def _without_absolute_paths(exports: Sequence[Sequence[_Benchmark]]) -> list[list[_Benchmark]]:
    texts = [
        text for benchmarks in exports for each in benchmarks for text in (each.command, *each.parameters.values())
    ]
    short = short_paths(path for text in texts for path in _ABSOLUTE_PATH.findall(text))

    def shorten(text: str) -> str:
        return _ABSOLUTE_PATH.sub(lambda path: short[path[0]], text)

    def public(each: _Benchmark) -> _Benchmark:
        parameters = {name: shorten(value) for name, value in each.parameters.items()}
        return replace(each, command=shorten(each.command), parameters=parameters)

    return [list(map(public, benchmarks)) for benchmarks in exports]


def _name_benchmarks(benchmarks: Sequence[_Benchmark], source: Source, settings: Settings) -> list[_Benchmark]:
    """The benchmarks with their algorithms and problems."""
    if settings.problem == ("command",):
        return [replace(each, algorithm=stem(source.name), problem=each.command) for each in benchmarks]
    of_problem = _problem_parameters(benchmarks, source, settings)
    families = defaultdict(list)
    for each in benchmarks:
        families[each.place, *(value for name, value in each.parameters.items() if name not in of_problem)].append(each)
    named, uses = [], Counter[str]()
    for family in families.values():
        template = _template(family, of_problem) or family[0].command
        uses[template] += 1
        algorithm = template if uses[template] == 1 else f"{template} ({uses[template]})"
        for each in family:
            problem = ", ".join(f"{name}={each.parameters.get(name, '')}" for name in of_problem)
            named.append(replace(each, algorithm=algorithm, problem=problem))
    return named


def _problem_parameters(benchmarks: Sequence[_Benchmark], source: Source, settings: Settings) -> list[str]:
    """Several commands that were run with the same parameters are compared with each other, on each setting."""
    names = sorted({name for each in benchmarks for name in each.parameters})
    of_algorithm = settings.algorithm.split(",") if settings.algorithm else []
    _check_parameters_exist([*settings.problem, *(name for name in of_algorithm if name != "command")], names, source)
    if settings.problem or settings.algorithm == "command":
        return list(settings.problem)
    values = {name: _distinct_values(benchmarks, name) for name in names}
    varying = [name for name in names if len(values[name]) > 1]
    has_several_commands = any(each.place > 1 for each in benchmarks)
    if of_algorithm or has_several_commands:
        return [name for name in varying if name not in of_algorithm]
    if len(varying) < 2:
        return []
    raise ReportgenError(
        f"One command was run with the parameters {first_few(varying)}, and nothing says which make up the problem.",
        "Name those with --problem, or add --algorithm command to compare every combination with every other.",
        source.shown,
        suggestions=[*({"problem": (name,)} for name in varying), {"algorithm": "command"}],
        candidates={name: values[name][:5] for name in varying},
    )


def _check_parameters_exist(chosen: Sequence[str], names: Sequence[str], source: Source) -> None:
    for name in chosen:
        if name not in names:
            remedy = closest_names(name, [*names, "command"])
            raise ReportgenError(f"It has no parameter '{name}'.", remedy, source.shown)


def _distinct_values(benchmarks: Sequence[_Benchmark], parameter: str) -> list[str]:
    return list(dict.fromkeys(each.parameters.get(parameter, "") for each in benchmarks))


def _template(family: Sequence[_Benchmark], names: Sequence[str]) -> str | None:
    """The command as it was typed, with `{name}` where the commands hold the values of that parameter."""
    values = {name: [each.parameters.get(name, "") for each in family] for name in names}
    varying = [name for name in names if len(set(values[name])) > 1]
    rests, template = [each.command for each in family], ""
    while any(rests):
        if name := next((name for name in varying if all(map(str.startswith, rests, values[name]))), None):
            template += f"{{{name}}}"
            rests = list(map(str.removeprefix, rests, values[name]))
        elif len({rest[:1] for rest in rests}) == 1:
            template += rests[0][0]
            rests = [rest[1:] for rest in rests]
        else:
            return None
    return template


def _good_codes(exports: Sequence[Sequence[_Benchmark]], request: Request) -> set[str]:
    """The exit codes of a good end. Solvers answer with 10 or 20, and grep with 1."""
    benchmarks = [each for export in exports for each in export if each.times]
    codes = {code for each in benchmarks for code in each.exit_codes}
    if request.settings.ok:
        return set(filter(request.is_ok, {"0", *codes}))
    doubtful = _possible_answers(benchmarks)
    if not doubtful:
        return {"0"}
    accepted = tuple(sorted(doubtful | (codes & {"0"}), key=int))
    raise ReportgenError(
        f"Some commands always end with the exit code {first_few(sorted(doubtful, key=int))}, which may be an answer.",
        f"Name the codes of a good end: --ok {','.join(accepted)} if it is one, or --ok 0 if those runs failed.",
        suggestions=[{"ok": accepted}, {"ok": ("0",)}],
    )


def _possible_answers(benchmarks: Sequence[_Benchmark]) -> set[str]:
    """The codes with which a command always ends, and which need not mean an error."""
    problems_with_success = {each.problem for each in benchmarks if "0" in each.exit_codes}
    answers = set()
    for each in benchmarks:
        if len(set(each.exit_codes)) != 1:
            continue
        code = each.exit_codes[0]
        if code in _CODES_OF_ANSWERS or (code in ("1", "2") and each.problem not in problems_with_success):
            answers.add(code)
    return answers


def _log(source: Source, benchmarks: Sequence[_Benchmark], good_codes: set[str]) -> Log:
    """A run that failed has no time: it may have been quick, but it did not do the job."""
    records = []
    for each in benchmarks:
        results = [
            (time, Outcome.OK) if code in good_codes else (math.nan, Outcome.FAILED)
            for time, code in zip(each.times, each.exit_codes, strict=True)
        ]
        for run, result in enumerate(results or [(math.nan, Outcome.NO_RESULT)], 1):
            records.append((each.algorithm, each.problem, str(run), *result))
    return Log(
        NAME,
        source.name,
        columns_from(records, ["value"]),
        value="seconds",
        maximize=False,
        named_runs=False,
        roles=_roles(benchmarks),
        other_columns=_other_columns(benchmarks),
    )


def _roles(benchmarks: Sequence[_Benchmark]) -> dict[str, str]:
    roles = {"algorithm": "command", "value": "times", "status": "exit_codes"}
    if any(each.problem == each.command for each in benchmarks):
        return roles | {"algorithm": "the file's name", "problem": "command"}
    if any(f"{name}=" in each.problem for each in benchmarks for name in each.parameters):
        return roles | {"problem": "parameters"}
    return roles


def _other_columns(benchmarks: Sequence[_Benchmark]) -> tuple[Column, ...]:
    used = _roles(benchmarks).values()
    keys = dict.fromkeys(key for each in benchmarks for key in each.keys if key not in used)
    reasons = {"parameters": "part of the command", "memory_usage_byte": "not used: times are compared"}
    return tuple(Column(key, reasons.get(key, "not used: a summary of the runs")) for key in keys)


READER = Reader(
    name=NAME,
    claims=_claims,
    read=_read,
    options=frozenset({"algorithm", "problem", "ok"}),
    is_fixed_format=True,
    experiment="file",
)
