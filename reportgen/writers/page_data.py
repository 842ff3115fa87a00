"""What the page's script knows of the study, beyond what it reads from the figures and tables."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

from reportgen.document.context import Context
from reportgen.document.parts import Section
from reportgen.text.characters import printable
from reportgen.writers.duel_data import duel_data

_RANKS = "Ranks would differ among the chosen ones alone."
_SCORES = "Ranks, and the scale of any scores, come from all of them."
_COUNTS = "Wins and losses are counted against every rival, shown or not."
_TARGETS = "The targets, and who is fastest, may come from any of them."
# The figures and tables whose numbers depend on every algorithm, by name, with what a reader who sees only some must
# be told. One that compares only pairs, or describes each algorithm alone, does not belong here.
_AMONG_ALL = {
    "leader-map": "A leader here leads every rival, shown or not.",
    "standings": _COUNTS,
    "scorecard*": _COUNTS,
    "trade-off*": _SCORES,
    "critical-difference": _RANKS,
    "mean-rank": _RANKS,
    "rank-by-*": _RANKS,
    "by-*": _RANKS,
    "tuning*": _RANKS,
    "negative-rankings_disagree": _RANKS,
    "scores": _SCORES,
    "final-*": _SCORES,
    "interquartile-mean-curve": _SCORES,
    "runtime-distribution": _TARGETS,
    "targets-by-dimension": _TARGETS,
    "performance-profile": _TARGETS,
    "other-problems": "Any leader, rank or mark here is among all of them.",
}


def page_data(context: Context, sections: Mapping[str, Section]) -> dict[str, Any]:
    """Algorithms are in the order of their classes "a0", "a1", …, and problems in that of their anchors."""
    style, names = context.style, set(_names_in(sections))
    with_verdicts = [each for each in context.metrics if each.pairs and not each.single_runs]
    problems = list(dict.fromkeys(name for each in context.metrics for name in each.places))
    places = {name: place for place, name in enumerate(problems)}
    return {
        "algorithms": [printable(name) for name in style.algorithms],
        "colours": style.colours,
        "dashes": [" ".join(f"{length:g}" for length in style.dash(name)) or "none" for name in style.algorithms],
        "problems": [(printable(name), context.anchor(name)) for name in problems],
        "furtherTables": {
            f"{each.prefix}tables-{place}": places[name]
            for each in context.metrics[1:]
            for name, place in each.places.items()
        },
        "amongAll": {
            name: meaning
            for each in context.metrics
            for pattern, meaning in _AMONG_ALL.items()
            for name in names
            if fnmatchcase(name, each.prefix + pattern)
        },
        "duels": {each.prefix: duel_data(each) for each in with_verdicts if len(style.algorithms) > 2},
    }


def _names_in(sections: Mapping[str, Section]) -> Iterator[str]:
    for name, section in sections.items():
        for part in section.parts if name != "tables" else ():
            yield from (figure.name for figure in part.plates)
            yield from (table.name for table in part.tables)
