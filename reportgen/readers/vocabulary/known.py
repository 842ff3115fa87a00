"""The headings of what was known before the runs: best known values, sizes, and published summaries."""

import re
from collections.abc import Sequence
from functools import lru_cache

from reportgen.readers.vocabulary.columns import ROLE_OF, key, words_of
from reportgen.readers.vocabulary.quantities import names_cost, names_count_of_work

_QUANTITY = (
    "(value|val|solution|sol|result|cost|length|tourlength|distance|makespan|objective|obj|fitness|profit|score)"
)
_BEST_KNOWN = re.compile(rf"(bks|bkv|bkr|bestknown|knownbest){_QUANTITY}{{0,2}}")
_OPTIMUM = re.compile(rf"(known|global)?(optimum|optimal|opt){_QUANTITY}{{0,2}}|fopt|fstar")
_SIZES = ("n", "size", "problemsize", "instancesize", "nodes", "vertices", "cities", "customers", "items", "jobs")
_DIFFERENCES = {
    *("gap", "error", "err", "regret", "suboptimality", "deviation", "dev", "rpd", "arpd", "excess", "ratio"),
    *("delta", "diff", "difference", "residual", "precision"),
}
_TIMES_TO_MINIMISE = {"flow", "completion", "travel", "tour", "waiting", "cycle"}
# The headings of each part of a published result, with the preferred ones first.
_SUMMARIES = {
    "mean": ("mean", "average", "avg", "ave"),
    "sd": ("sd", "std", "stddev", "stdev", "standarddeviation", "stddeviation", "stdv"),
    "n": ("runs", "nruns", "numruns", "numberofruns", "noofruns", "trials", "seeds", "samplesize", "count", "n"),
}


def names_best_known(name: str) -> bool:
    return bool(_BEST_KNOWN.fullmatch(key(name)))


def names_optimum(name: str) -> bool:
    return bool(_OPTIMUM.fullmatch(key(name)))


def admits_better(name: str) -> bool:
    """Whether the heading of a table of optima says that they are only the best so far."""
    return names_best_known(name) or bool({"best", "record", "ub"} & set(words_of(name)))


def names_target(name: str) -> bool:
    """Whether the heading is that of a level which runs are meant to pass."""
    return bool({"target", "threshold", "goal"} & set(words_of(name)))


def names_bound(name: str) -> bool:
    """Whether the column gives a value to compare the results with, and is no result itself."""
    return names_best_known(name) or names_optimum(name) or key(name) in ("lb", "ub", "lowerbound", "upperbound")


def size_headings(names: Sequence[str]) -> list[str]:
    """Those that may give a problem's size, the most usual first."""
    return sorted((name for name in names if key(name) in _SIZES), key=lambda name: _SIZES.index(key(name)))


def may_be_objective(name: str) -> bool:
    """Whether a best known value beside this value can be one of it, unlike beside a gap or a running time."""
    words = set(words_of(name))
    is_work = (names_cost(name) or names_count_of_work(name)) and not words & _TIMES_TO_MINIMISE
    return not is_work and not words & _DIFFERENCES


def summary_columns(header: Sequence[str]) -> dict[str, list[int]]:
    """The places of the columns that fit "mean", "sd" and "n", for each that has any, the best fit first.

    A mean or a deviation may name its quantity too, as mean_error does.
    """
    places = {}
    for part, spellings in _SUMMARIES.items():
        fitting = [place for spelling in spellings for place, name in enumerate(header) if key(name) == spelling]
        if not fitting and part != "n":
            fitting = [place for place, name in enumerate(header) if _without_quantity(name) in spellings]
        if fitting:
            places[part] = fitting
    return places


@lru_cache(maxsize=4096)
def _without_quantity(name: str) -> str:
    return "".join(word for word in words_of(name) if ROLE_OF.get(word) != "value")
