"""What the name of a value says, by its head noun: `train_loss` is a loss, and `time_saved` is no time."""

import re

from reportgen.model.units import unit_of
from reportgen.readers.vocabulary.columns import BEST, ROLE_OF, TIMES, key, words_of

_TIMES = "time runtime cputime walltime duration latency elapsed par"
_LOWER = f"""{_TIMES} cost loss error err regret length makespan distance gap rmse mse mae logloss perplexity nll
    violation penalty unsatisfied tardiness residual suboptimality memory rss nhv igd igdplus gd gspread"""
_HIGHER = "reward rew return accuracy acc coverage covered profit throughput speedup auc hypervolume hv"
_MAXIMIZE = dict.fromkeys(_LOWER.split(), False) | dict.fromkeys(_HIGHER.split(), True)
# Words that can follow the head noun without taking its place.
_TRAILING = """mean avg average median min max best final last total sum so far value val rate ratio count pct percent
    percentage train training test eval evaluation validation valid top plus usage used"""
_AMOUNTS = "cost length makespan distance tardiness memory rmse mse mae"
_OF_RESOURCES = ("peak", "cpu", "wall", "mem")
_MEMORY = {"memory", "mem", "rss", "maxrss", "ram", "vram", "heap"}
_WORK = "op req request query item iteration iter sample token frame step eval evaluation exec"
_SEARCH_WORK = "node expansion conflict decision backtrack iteration evaluation step call"
_PREPOSITIONS = {"to", "per", "at", "of", "in", "on", "for", "after", "until"}
# Words that can turn a name's meaning round: a negative loss, the time that remains.
_TURNING = """neg negative negated minus inverse inv reduction improvement decrease drop closed saved remaining spare
    free no left alive flight battery life lifetime"""
_TURNING_SIGN = re.compile(r"^\s*-|(?<![\w.])(1|100)(\.0)?\s*[-−/]|\*\s*-")
_SURVIVAL = {"episode", "episodic", "ep", "survival"}
_LEARNING_EFFORTS = {"step", "timestep", "epoch", "episode", "frame"}
_LEARNING_VALUES = {"reward", "rew", "return"}


def _singular(word: str) -> str:
    return word if word in _MAXIMIZE or unit_of(word) else word.removesuffix("s")


def _head_noun(name: str) -> str:
    """The last word that says what is measured. A unit stands in for it where no known noun comes before."""
    words = list(map(_singular, words_of(name)))
    end = next((place for place, word in enumerate(words) if place and word in _PREPOSITIONS), len(words))
    nouns = [word for word in words[:end] if word not in _TRAILING.split()]
    if len(nouns) > 1 and unit_of(nouns[-1]) and nouns[-2] in _MAXIMIZE:
        nouns.pop()
    # One letter is too easily something else.
    return nouns[-1] if nouns and len(nouns[-1]) > 1 else ""


def turns_meaning(name: str) -> bool:
    """Whether the name has a word or a sign that may make more of a bad thing good, or the reverse."""
    words = set(map(_singular, words_of(name)))
    is_survival = bool(words & _SURVIVAL) and (_head_noun(name) == "length" or names_time(name))
    is_survival |= names_time(name) and {"to", "failure"} <= words
    return bool(words & set(_TURNING.split()) or _TURNING_SIGN.search(name) or is_survival)


def named_maximize(name: str) -> bool | None:
    """Whether the name says that higher is better, that lower is, or neither."""
    words, head = list(map(_singular, words_of(name))), _head_noun(name)
    if turns_meaning(name):
        return None
    if head in _MAXIMIZE:
        return _MAXIMIZE[head] if len({_MAXIMIZE[word] for word in words if word in _MAXIMIZE}) == 1 else None
    if names_memory(name) or key(name) in TIMES or key(name) in ("fmin", "ep", "epsilon", "spread"):
        return False
    # A unit is evidence only if nothing but a qualifier stands before it: peak_mb, but not uptime_ms.
    nouns = [word for word in words_of(name.replace("/", " per ")) if word not in (*_TRAILING.split(), *_OF_RESOURCES)]
    unit = unit_of(" ".join(nouns)) if nouns and len(nouns[0]) > 1 else None
    is_work = bool(unit) and (_singular(nouns[0]) in _WORK.split() or unit_of(nouns[0]) is not None)
    return unit.maximize if unit and is_work else None


def is_generic(name: str) -> bool:
    """Whether the name leaves open what was measured."""
    return key(name) in ("value", "score", "result", "measurement", "mean", "median")


def names_time(name: str) -> bool:
    head = _head_noun(name)
    return not names_logarithm(name) and (
        key(name) in TIMES or head in _TIMES.split() or bool((unit := unit_of(head)) and unit.is_time)
    )


def names_memory(name: str) -> bool:
    """Whether the name is that of the memory that a run took, as peak_mb and max_rss are, but not size_mb."""
    nouns = [word for word in words_of(name) if word not in _TRAILING.split()]
    units = [word for word in nouns if (unit := unit_of(word)) and unit.quantity == "memory"]
    says_memory = bool(_MEMORY & set(nouns)) or ("peak" in nouns and bool(units))
    return says_memory and set(nouns) <= {*units, *_MEMORY, "peak", "gpu", "cpu", "allocated", "resident"}


def names_cost(name: str) -> bool:
    """Whether the name is that of the time or the memory that a run used up."""
    return names_memory(name) or (names_time(name) and named_maximize(name) is False)


def names_count_of_work(name: str) -> bool:
    """Whether the name is that of work done until a solution, which like a time means nothing without one."""
    return ROLE_OF.get(key(name)) == "effort" or _head_noun(name) in _SEARCH_WORK.split()


def names_quality(name: str) -> bool:
    """Whether the name is that of a solution's quality, which holds however the search ended."""
    return (
        ROLE_OF.get(key(name)) == "value"
        or ROLE_OF.get(_head_noun(name)) == "value"
        or named_maximize(name) is not None
    )


def names_amount(name: str) -> bool:
    """Whether the name is that of something that is never below zero."""
    return _head_noun(name) in _AMOUNTS.split() and not turns_meaning(name) and not names_logarithm(name)


def names_learning_curve(value: str, effort: str) -> bool:
    efforts, values = (set(map(_singular, words_of(name))) for name in (effort, value))
    return bool(efforts & _LEARNING_EFFORTS or values & _LEARNING_VALUES)


def names_best_solution(name: str) -> bool:
    """Whether each value is that of the best solution at hand, as the best of a generation is."""
    return key(name) in BEST or bool({"best", "min", "max"} & set(words_of(name)))


def names_logarithm(name: str) -> bool:
    return bool({"log", "ln", "lg", "db"} & set(words_of(name)))
