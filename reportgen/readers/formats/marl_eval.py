"""marl-eval JSON: environment, task, algorithm, run, and the metrics of each evaluation."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.records import Problem
from reportgen.readers.base import Log, Source, columns_from
from reportgen.readers.decoding import decoded
from reportgen.readers.discovery.sources import File
from reportgen.readers.formats.parsing import json_of, laid_out_as
from reportgen.settings import Settings

NAME = "marl-eval"

_START = re.compile(rb'(\{\s*"[^"]*"\s*:\s*){4}\{\s*"(step_\d+|absolute_metrics)"')
_USUAL_METRICS = ("mean_episode_return", "episode_return", "return", "mean_return", "win_rate")
_ROLES = {"algorithm": "third level", "problem": "second level", "run": "fourth level", "effort": "step_count"}

# Environment, task, algorithm, run and the evaluation's metrics.
Step = tuple[str, str, str, str, dict[str, Any]]


def detect(file: File) -> bool:
    return bool(_START.match(file.start))


def read(files: Sequence[File], settings: Settings) -> list[Log]:
    return [_log(file.source, settings.value) for file in files]


def _log(source: Source, chosen: str | None) -> Log:
    data = json_of(decoded(source), source)
    with laid_out_as(NAME, source):
        steps: list[Step] = [
            (environment, task, algorithm, run, step)
            for environment, tasks in data.items()
            for task, algorithms in tasks.items()
            for algorithm, runs in algorithms.items()
            for run, evaluations in runs.items()
            for key, step in evaluations.items()
            if key.startswith("step_")
        ]
        metric = _metric(sorted({name for *_, step in steps for name in step} - {"step_count"}), chosen, source)
        places = dict.fromkeys(step[:2] for step in steps)
        uses = Counter(task for _, task in places)
        problems = {
            (environment, task): Problem(task if uses[task] == 1 else f"{environment} {task}", group=environment)
            for environment, task in places
        }
        records = [
            (algorithm, problems[environment, task].name, run, _count(step["step_count"]), _mean(step[metric]))
            for environment, task, algorithm, run, step in steps
            if step.get(metric) not in (None, [])
        ]
    return Log(
        NAME,
        source.name,
        columns_from(records, ["effort", "value"]),
        value=metric,
        effort="steps",
        maximize=True if re.search("return|reward|win", metric) else None,
        track="current",
        problems=tuple(problems.values()),
        roles=_ROLES | {"value": metric},
    )


def _metric(names: list[str], chosen: str | None, source: Source) -> str:
    if chosen and chosen not in names:
        raise ReportgenError(f"It has no metric {chosen!r}.", closest_names(chosen, names), source.shown)
    likely = [name for name in names if "return" in name] or names
    metric = chosen or next((name for name in _USUAL_METRICS if name in names), likely[0] if len(likely) == 1 else None)
    if metric is None:
        remedy = f"Name one with --value. {closest_names('', names)}" if names else "It needs entries such as step_1."
        raise ReportgenError("No metric here is clearly the one to compare.", remedy, source.shown)
    return metric


def _count(given: Any) -> float:
    count = _mean(given)
    if not 0 <= count < math.inf:
        raise ValueError(given)
    return count


def _mean(given: Any) -> float:
    """A metric is one number, or one for each episode of the evaluation."""
    return sum(map(float, given)) / len(given) if isinstance(given, list) and given else float(given)
