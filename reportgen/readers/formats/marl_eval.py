"""marl-eval JSON: environment, task, algorithm, run, and the metrics of each evaluation."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.problem import Problem
from reportgen.model.records import Column
from reportgen.readers.base import Contents, Log, Outcome, Reader, Request, Source, columns_from
from reportgen.readers.decoding import file_text
from reportgen.readers.discovery.sources import File
from reportgen.readers.formats.parsing import json_of, laid_out_as
from reportgen.readers.vocabulary.columns import words_of
from reportgen.readers.vocabulary.quantities import named_maximize, turns_meaning

NAME = "marl-eval"

_START = re.compile(
    rb'(\{\s*"[^"]*"\s*:\s*){4}(\{\s*}\s*,\s*"[^"]*"\s*:\s*)*\{\s*"(step_\d+|absolute_metrics)"', re.IGNORECASE
)
_USUAL_METRICS = ("mean_episode_return", "episode_return", "return", "mean_return", "win_rate")
_GAIN = re.compile(r"return|reward|^win(s|ning|rate)?$")
_ROLES = {"algorithm": "third level", "problem": "second level", "run": "fourth level", "effort": "step_count"}

Runs = dict[tuple[str, str, str, str], list[dict[str, Any]]]
"""By environment, task, algorithm and run, the metrics of each evaluation."""


def _claims(file: File) -> bool:
    return bool(_START.match(file.start))


def _read(files: Sequence[File], request: Request) -> Contents:
    """There may be a file for each run, so the metric and the problems' names are chosen for all files."""
    contents = [_runs(file.source) for file in files]
    metrics = _metric_names(contents)
    metric = _metric(metrics, request.settings.main_value, files[0].source)
    problems = _problems(contents)
    others = [Column(name, f"not used: {metric} is compared") for name in metrics if name != metric]
    others.append(Column("absolute_metrics", "not used: an evaluation of the best policy after training"))
    logs = [
        Log(
            NAME,
            file.source.name,
            _columns(runs, metric, problems, file.source),
            value=metric,
            effort="steps",
            maximize=True if _names_gain(metric) else None,
            track="current",
            problems=tuple({problems[key[:2]]: None for key in runs}),
            roles=_ROLES | {"value": metric},
            other_columns=tuple(others),
            batch=file.source.batch,
        )
        for file, runs in zip(files, contents, strict=True)
    ]
    return Contents.of_all(NAME, files, logs)


def _names_gain(metric: str) -> bool:
    """Whether it is a return or a count of wins, which reward_loss and steps_to_win are not."""
    words = words_of(metric)
    is_turned = turns_meaning(metric) or "to" in words or False in map(named_maximize, words)
    return any(map(_GAIN.search, words)) and not is_turned


def _metric_names(contents: Sequence[Runs]) -> list[str]:
    evaluations = (step for runs in contents for steps in runs.values() for step in steps)
    return sorted({name for step in evaluations for name in step} - {"step_count"})


def _problems(contents: Sequence[Runs]) -> dict[tuple[str, str], Problem]:
    """By environment and task. The environment is part of the name where several have a task of that name."""
    places = dict.fromkeys((environment, task) for runs in contents for environment, task, _, _ in runs)
    uses = Counter(task for _, task in places)
    return {
        (environment, task): Problem(task if uses[task] == 1 else f"{environment} {task}", group=environment)
        for environment, task in places
    }


def _runs(source: Source) -> Runs:
    data = json_of(file_text(source), source)
    with laid_out_as(NAME, source):
        return {
            (environment, task, algorithm, run): [
                {"step_count" if name.lower() == "step_count" else name: value for name, value in step.items()}
                for key, step in evaluations.items()
                if key.lower().startswith("step_")
            ]
            for environment, tasks in data.items()
            for task, algorithms in tasks.items()
            for algorithm, runs in algorithms.items()
            for run, evaluations in runs.items()
        }


def _columns(runs: Runs, metric: str, problems: dict[tuple[str, str], Problem], source: Source) -> dict[str, Any]:
    records = []
    with laid_out_as(NAME, source):
        for (environment, task, algorithm, run), steps in runs.items():
            measured = [step for step in steps if step.get(metric) not in (None, [])]
            points = [(_count(step["step_count"]), _mean(step[metric]), Outcome.OK) for step in measured]
            for point in points or [(0, math.nan, Outcome.NO_RESULT)]:
                records.append((algorithm, problems[environment, task].name, run, *point))
    return columns_from(records, ["effort", "value"])


def _metric(names: list[str], chosen: str | None, source: Source) -> str:
    if chosen:
        if chosen not in names:
            raise ReportgenError(f"It has no metric {chosen!r}.", closest_names(chosen, names), source.shown)
        return chosen
    for name in _USUAL_METRICS:
        if name in names:
            return name
    likely = [name for name in names if "return" in name.lower()] or names
    if len(likely) == 1:
        return likely[0]
    remedy = f"Name one with --value. {closest_names('', names)}" if names else "It needs entries such as step_1."
    suggestions = [{"value": name} for name in likely]
    raise ReportgenError("No metric here is clearly the one to compare.", remedy, source.shown, suggestions=suggestions)


def _count(given: Any) -> float:
    count = _mean(given)
    if not 0 <= count < math.inf:
        raise ValueError(given)
    return count


def _mean(given: Any) -> float:
    """A metric is one number, or one for each episode of the evaluation."""
    return sum(map(float, given)) / len(given) if isinstance(given, list) and given else float(given)


READER = Reader(
    name=NAME, claims=_claims, read=_read, options=frozenset({"value"}), is_fixed_format=True, owns_input=True
)
