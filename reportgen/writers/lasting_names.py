"""The names by which a paper or a comment refers to figures and tables, such as "f8-10d-convergence".

A name is made of what its figure is about, never of a position. One that two could claim goes to neither, and each gets
a digest of its own spelling instead. So a new problem cannot take over another's name.
"""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import astuple
from typing import TypeVar

from reportgen.document.context import Context
from reportgen.document.parts import Figure, Table, Topic

Named = TypeVar("Named", str, Topic)

_LONGEST = 40  # The characters that are kept of one name.
# Words with a single separator between them. Any other sign may be all that sets a name apart, as in "shift=-1".
_PLAIN = re.compile(r"([A-Za-z0-9]+((, |[-_ ./=:])[A-Za-z0-9]+)*)?")


def topic_of(piece: Figure | Table) -> Topic:
    return piece.topic or Topic(piece.name)


def lasting_names(topics: Iterable[Topic], context: Context, reserved: Collection[str] = ()) -> dict[Topic, str]:
    """A distinct name for each topic, and none of the `reserved` ones in any letter case."""
    studies = [each.analysis.records for each in context.metrics]
    topics = list(topics)
    # All of the study's names compete, also those that have no figure in this report.
    metrics = _short_names([*(each.label for each in studies), *(topic.metric for topic in topics)])
    algorithms = _short_names(
        [*(name for each in studies for name in each.algorithms), *(topic.algorithm for topic in topics)]
    )
    problems = _short_names(
        [*(problem.name for each in studies for problem in each.problems), *(topic.problem for topic in topics)]
    )
    groups = _short_names(
        [*(problem.group for each in studies for problem in each.problems), *(topic.group for topic in topics)]
    )
    wishes = {
        topic: _joined(
            metrics[topic.metric],
            algorithms[topic.algorithm],
            problems[topic.problem],
            _short_name(topic.kind),
            groups[topic.group],
            f"{topic.dimension}d" if topic.dimension else "",
        )
        for topic in topics
    }
    return _uncontested(wishes, reserved)


def _short_names(names: Iterable[str]) -> dict[str, str]:
    return _uncontested({name: _short_name(name) for name in names})


def _short_name(name: str) -> str:
    latin = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    words = "-".join(re.findall("[a-z0-9]+", latin.lower()))
    if len(name) <= _LONGEST and _PLAIN.fullmatch(name):
        return words
    return _joined(words[:_LONGEST].rstrip("-"), _digest(name))


def _uncontested(wishes: Mapping[Named, str], reserved: Collection[str] = ()) -> dict[Named, str]:
    claims = Counter([*wishes.values(), *(name.lower() for name in reserved)])
    return {named: wish if claims[wish] == 1 else _joined(wish, _digest(named)) for named, wish in wishes.items()}


def _digest(named: str | Topic) -> str:
    text = named if isinstance(named, str) else "\0".join(str(each or "") for each in astuple(named))
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:8]


def _joined(*words: str) -> str:
    return "-".join(filter(None, words))
