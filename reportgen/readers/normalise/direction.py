"""Whether lower or higher is better, and whether values are best so far or current."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.base import Log
from reportgen.settings import Settings

_LOWER = """cost loss error err regret length makespan distance gap rmse mse mae perplexity nll runtime time seconds
    duration latency violation penalty unsatisfied tardiness residual suboptimality"""
_HIGHER = "reward rew return accuracy acc coverage covered profit throughput auc hypervolume"
_LEARNING_EFFORTS = {"step", "timestep", "epoch", "episode", "frame"}
_LEARNING_VALUES = {"reward", "rew", "return"}
# Words that can turn a name's meaning round: a negative loss, an error reduction, an episode's length.
_TURNING = {"neg", "negative", "negated", "minus", "inverse", "reduction", "improvement", "decrease", "drop", "closed"}
_SURVIVAL = {"episode", "episodic", "ep", "survival"}
_REMEDY = "Add --minimize if lower is better, or --maximize if higher is."


class Moves(NamedTuple):
    """How many runs only fall, only rise, or do both, counting finite values."""

    falling: int
    rising: int
    mixed: int


def moves(value: np.ndarray, starts: np.ndarray) -> Moves:
    """`starts` indexes each run's first record."""
    finite = np.isfinite(value)
    within = np.concatenate([[False], finite[1:] & finite[:-1]])
    within[starts] = False
    falls, rises = within.copy(), within
    falls[1:] &= value[1:] < value[:-1]
    rises[1:] &= value[1:] > value[:-1]
    fell, rose = np.logical_or.reduceat(falls, starts), np.logical_or.reduceat(rises, starts)
    return Moves(int((fell & ~rose).sum()), int((rose & ~fell).sum()), int((fell & rose).sum()))


def _words(name: str) -> set[str]:
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return {*words, *(word.removesuffix("s") for word in words)}


def _named_maximize(name: str) -> bool | None:
    words = _words(name)
    lower, higher = words & set(_LOWER.split()), words & set(_HIGHER.split())
    if words & _TURNING or bool(lower) == bool(higher) or (words & _SURVIVAL and lower & {"length", "time"}):
        return None
    return bool(higher)


def direction(logs: Sequence[Log], name: str, traces: Moves, settings: Settings) -> tuple[bool, Note]:
    """Whether to maximise, and the reason. It is never guessed: without evidence, or against it, this refuses."""

    def because(maximize: bool, reason: str) -> tuple[bool, Note]:
        better, other = ("Higher", "--minimize") if maximize else ("Lower", "--maximize")
        return maximize, Note("direction", f"{better} {name} is better, {reason} ({other} reverses this).")

    source = logs[0].source
    if settings.minimize or settings.maximize:
        return settings.maximize, Note(
            "direction", f"{'Higher' if settings.maximize else 'Lower'} {name} is better, as the author states."
        )
    stated = {log.maximize for log in logs} - {None}
    if len(stated) > 1:
        raise ReportgenError(
            "Some of these logs are minimised and others maximised.",
            "Make a report for each kind (--exclude skips files), or add --minimize or --maximize if one is wrong.",
        )
    if stated:
        return because(bool(stated.pop()), "as the log format defines it")
    one_way = not traces.mixed and bool(traces.falling) != bool(traces.rising)
    named = _named_maximize(name)
    if named is not None and one_way and named != bool(traces.rising):
        suggests, move = ("higher", "falls") if named else ("lower", "rises")
        problem = f"The name '{name}' suggests that {suggests} is better, but every trace {move}."
        raise ReportgenError(problem, _REMEDY, source)
    if named is not None:
        return because(named, "judging by its name")
    if one_way:
        return because(bool(traces.rising), f"since every trace only {'rises' if traces.rising else 'falls'}")
    raise ReportgenError(f"Nothing says whether a lower or a higher '{name}' is better.", _REMEDY, source)


def tracking(
    logs: Sequence[Log], value: str, effort: str, worsens: bool, settings: Settings
) -> tuple[Literal["best", "current"], Note]:
    """Whether traces become best-so-far, or are learning curves that stay as logged."""
    stated = {log.track for log in logs} - {None}
    learning = bool(_words(effort) & _LEARNING_EFFORTS or _words(value) & _LEARNING_VALUES)
    if (settings.track or (stated.pop() if len(stated) == 1 else worsens and learning and "current")) == "current":
        text = "Values are compared as logged, as in a learning curve (--track best takes the best so far)."
        return "current", Note("track", text)
    return "best", Note("track", "Each run counts with its best value so far (--track current takes values as logged).")
