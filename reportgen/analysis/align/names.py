"""What the logged names of the effort and the value say about the records."""

import re

from reportgen.model.design import Design
from reportgen.model.units import TIME_UNITS
from reportgen.settings import Settings

_CLOCK_WORDS = {"time", "runtime", "walltime", "cputime", "wall", "cpu", "elapsed", "duration", "clock"}
_CLOCK_WORDS |= {word for _, words in TIME_UNITS.values() for word in words.split()}
_STEP = re.compile(r"^(steps?|timesteps?|frames?)$")
_EPISODE = re.compile(r"episod|^(eps?|games?)$")
_REWARD = re.compile(r"^(rewards?|rew|returns?|ret|scores?|r)$")
_SUMMARY = re.compile(r"^(mean|avg|average|median|smoothed|running|moving|eval|evaluation|test)$")
_ROUND_OF_TRAINING = re.compile(r"^(iter|epoch|gen|eval|round|update)")


def names_a_clock(design: Design, settings: Settings) -> bool:
    effort = _logged_words(design.effort_name, settings)
    return bool(_CLOCK_WORDS.intersection(effort)) and not _has(effort, _STEP)


def names_single_episodes(design: Design, settings: Settings) -> bool:
    """Whether the value is called that of an episode, as "episode return" is and "mean episode return" is not."""
    return _has(_logged_words(design.metric.name, settings), _EPISODE) and not _names_a_summary(design, settings)


def may_count_episodes(design: Design, settings: Settings) -> bool:
    """Whether efforts that rise in steps of one would be the numbers of episodes."""
    if _has(_logged_words(design.effort_name, settings), _EPISODE):
        return True
    return _has(_logged_words(design.metric.name, settings), _REWARD) and not _names_a_summary(design, settings)


def _names_a_summary(design: Design, settings: Settings) -> bool:
    effort, value = (_logged_words(name, settings) for name in (design.effort_name, design.metric.name))
    return _has(value, _SUMMARY) or _has(effort, _ROUND_OF_TRAINING)


def _logged_words(name: str, settings: Settings) -> list[str]:
    """The words of a name as it was before `--names`, which must move no result."""
    logged = next((old for old, new in settings.names.items() if new == name), name)
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", logged).lower())


def _has(words: list[str], pattern: re.Pattern[str]) -> bool:
    return any(pattern.search(word) for word in words)
