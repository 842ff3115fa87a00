"""What changed since the baseline, the trend over earlier reports, and a figure for each change."""

from collections.abc import Sequence

from reportgen.document.context import Context
from reportgen.document.gate.figures import trend_figure
from reportgen.document.gate.rows import Row, changes_table
from reportgen.document.gate.verdict import verdict
from reportgen.document.parts import Figure, Part, Section, Sentence

_MOST_ROWS = 14
_NO_BASELINE = "No baseline was given, so nothing is compared with earlier runs."


def speaks_as_gate(context: Context) -> bool:
    """Release notes tell the changes without a verdict, unless the build is a gate."""
    settings = context.settings
    return context.analysis.gate is not None and (settings.preset != "release" or settings.fail_on_regression)


def changes_section(context: Context, sentences: Sequence[Sentence], rows: Sequence[Row]) -> Section | None:
    trends = [trend_figure(each.analysis.trend, each) for each in context.metrics if each.analysis.trend]
    outcome = verdict(context)
    if not outcome and not trends and context.settings.preset != "weekly":
        return None
    paragraphs = [_NO_BASELINE] if not outcome else [": ".join(outcome)] if speaks_as_gate(context) else []
    table = changes_table(rows, context, _MOST_ROWS) if outcome else None
    items = [Sentence(each.text) if each.anchor == "changes" else each for each in sentences]
    parts = [Part(paragraphs=paragraphs, items=items, tables=[table] if table else []), Part(plates=trends)]
    return Section("Changes", parts if trends else parts[:1])


def before_and_now_section(figures: Sequence[Figure]) -> Section | None:
    return Section("Before and now", [Part(plates=figures)]) if figures else None
