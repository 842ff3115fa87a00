"""Each metric's sections are made as if it stood alone, and then joined under headings that name it."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.document.context import Context
from reportgen.document.parts import Figure, Part, Section, Sentence, Table, Topic
from reportgen.figures.panel import Link, Mark

# The places that all metrics share, and those that only the main one has.
_SHARED_ANCHORS = ("problem", "other-problems", "notes", "table-algorithms", "experiment", "methods")
_MAIN_ANCHORS = ("planning", "checklist")


def joined_section(name: str, sections: Sequence[tuple[Context, Section | None]]) -> Section | None:
    """One section from each metric's. `name` is its anchor."""
    present = [(context, section) for context, section in sections if section]
    if len(sections) == 1 or not present:
        return sections[0][1]
    parts = []
    for context, section in present:
        first, *rest = section.parts
        opening = [Part(), first] if first.anchor else [first]
        if context.main:
            opening[0] = replace(opening[0], anchor=name)
        parts += [
            part_of_metric(part, context, opens_section=not place) for place, part in enumerate([*opening, *rest])
        ]
    return Section(present[0][1].title, parts)


def sentence_of_metric(sentence: Sentence, context: Context) -> Sentence:
    """The sentence with links to this metric's own figures and tables."""
    also = tuple(_anchor(anchor, context) for anchor in sentence.also)
    return replace(sentence, anchor=_anchor(sentence.anchor, context), also=also)


def part_of_metric(part: Part, context: Context, opens_section: bool = False) -> Part:
    heading = f"{context.label}: {part.heading}" if part.heading else context.label if opens_section else ""
    if not context.main:
        return replace(part, heading=heading)
    return replace(
        part,
        heading=heading,
        items=[sentence_of_metric(item, context) for item in part.items],
        plates=[_figure_of_metric(figure, context, context.main) for figure in part.plates],
        tables=[
            replace(table, name=context.prefix + table.name, topic=_topic(table, context)) for table in part.tables
        ],
        anchor=part.anchor and context.prefix + part.anchor,
    )


def _topic(piece: Figure | Table, context: Context) -> Topic:
    return replace(piece.topic or Topic(piece.name), metric=context.label)


def _anchor(anchor: str, context: Context) -> str:
    if not anchor or not context.main or anchor.startswith(_SHARED_ANCHORS):
        return anchor
    if anchor.startswith(("table-", "figure-")):
        return anchor.replace("-", f"-{context.prefix}", 1)
    return "" if anchor in _MAIN_ANCHORS else context.prefix + anchor


def _figure_of_metric(figure: Figure, context: Context, main: Context) -> Figure:
    """Its links lead to the problems' pages, which are in the order of the main metric's problems."""
    places = [main.places.get(name) for name in context.places]
    marks: list[Mark] = []
    for mark in figure.panel.marks:
        if not isinstance(mark, Link):
            marks.append(mark)
        elif (place := places[mark.problem]) is not None:
            marks.append(replace(mark, problem=place))
    panel = replace(figure.panel, marks=tuple(marks))
    return replace(figure, name=context.prefix + figure.name, panel=panel, topic=_topic(figure, context))
