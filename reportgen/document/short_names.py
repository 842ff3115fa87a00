"""Short forms of very long names, for paper. In full they would fill pages, and take minutes to typeset."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

from reportgen.document.context import Context
from reportgen.document.parts import Figure, Group, Part, Section, Sentence, Table
from reportgen.figures.layout.lettering import distinct_labels, text_width
from reportgen.figures.style import Style
from reportgen.text.sentences import capitalise

LONGEST_IN_FULL = 200  # characters
_SHORT_WIDTH = 16.0  # ems
_WITH_TEXT = (Section, Part, Figure, Table, Group, Sentence)

Content = TypeVar("Content")


@dataclass(frozen=True)
class ShortNames:
    """`forms` has that of each long name. No two are alike, and none is another name."""

    forms: Mapping[str, str]

    def of(self, name: str) -> str:
        return self.forms.get(name, name)

    def in_sections(self, sections: dict[str, Section]) -> dict[str, Section]:
        """The sections with short names. The last one ends with the names in full."""
        if not self.forms:
            return sections
        sections = self.within(sections)
        key = Part(
            "Names in full",
            [f"Names of more than {LONGEST_IN_FULL} characters are shortened here, but not in the attached files."],
            [Sentence(f"“{short}” is {name}") for name, short in self.forms.items()],
            anchor="names-in-full",
        )
        *_, last = sections
        return sections | {last: replace(sections[last], parts=[*sections[last].parts, key])}

    def in_style(self, style: Style) -> Style:
        """The style that knows each algorithm by its short name."""
        return replace(style, indices={self.of(name): index for name, index in style.indices.items()})

    def within(self, content: Content) -> Content:
        """Text, or pieces of a document, with short names. A figure's panel shortens its own labels."""
        if not self.forms:
            return content
        # A name may open a sentence, or be a part of another name.
        forms = {capitalise(name): capitalise(short) for name, short in self.forms.items()} | dict(self.forms)
        longest_first = sorted(forms, key=len, reverse=True)

        def shortened(value: Any) -> Any:
            if type(value) is str:
                value = forms.get(value, value)
                for name in longest_first if len(value) > LONGEST_IN_FULL else ():
                    value = value.replace(name, forms[name])
                return value
            if isinstance(value, _WITH_TEXT):
                own = [field.name for field in fields(value) if field.init]
                return replace(value, **{name: shortened(getattr(value, name)) for name in own})
            if isinstance(value, dict):
                return {key: shortened(each) for key, each in value.items()}
            return type(value)(map(shortened, value)) if isinstance(value, list | tuple) else value

        result: Content = shortened(content)
        return result


def short_names(context: Context) -> ShortNames:
    names = list(dict.fromkeys(_names(context)))
    too_long = [name for name in names if len(name) > LONGEST_IN_FULL]
    if not too_long:
        return ShortNames({})
    narrow = [name for name in names if len(name) <= LONGEST_IN_FULL and text_width(name, 1) <= _SHORT_WIDTH]
    labels = distinct_labels([*too_long, *narrow], _SHORT_WIDTH, size=1)
    return ShortNames(dict(zip(too_long, labels, strict=False)))


def _names(context: Context) -> Iterator[str]:
    yield from context.style.algorithms
    for each in context.metrics:
        records = each.analysis.records
        for problem in records.problems:
            yield from (problem.name, problem.function, problem.group)
        yield from (records.metric.name, records.design.effort_name)
