"""The headline, and under it at most six labelled points."""

from collections.abc import Iterable, Mapping
from itertools import chain

from reportgen.document.context import Context
from reportgen.document.front.budget import budget
from reportgen.document.front.exceptions import exceptions
from reportgen.document.front.headline import headline
from reportgen.document.front.how_much import description, how_much
from reportgen.document.front.not_shown import not_shown
from reportgen.document.front.runs import runs
from reportgen.document.parts import Sentence
from reportgen.document.sections.best_known import beaten_findings
from reportgen.document.sections.reference import reference_findings
from reportgen.text.sentences import paragraph


def findings(context: Context) -> list[Sentence]:
    if not context.pairs:
        points = {
            "Results": chain(description(context), reference_findings(context)),
            "Best known": beaten_findings(context),
            "Runs": runs(context),
        }
    else:
        points = {
            "By how much": chain(how_much(context), reference_findings(context)),
            "Best known": beaten_findings(context),
            "Budget": budget(context),
            "Exceptions": exceptions(context),
            "Not shown": not_shown(context),
            "Runs": runs(context),
        }
    return [headline(context), *labelled_points(points)]


def labelled_points(points: Mapping[str, Iterable[Sentence]]) -> list[Sentence]:
    """Each label's sentences as one, with all their links. A label without any is left out."""
    joined = []
    for label, sentences in points.items():
        if own := list(sentences):
            first, *others = [anchor for sentence in own for anchor in sentence.anchors] or [""]
            joined.append(Sentence(paragraph(*(each.text for each in own)), first, also=tuple(others), label=label))
    return joined
