"""A short summary for release notes, a pull request or a CI job."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from reportgen.document.context import Context
from reportgen.document.front.standings import standings
from reportgen.document.gate.findings import circumstances
from reportgen.document.gate.rows import changes_table
from reportgen.document.gate.verdict import verdict
from reportgen.document.parts import Table
from reportgen.document.report import Report
from reportgen.document.sections import experiment
from reportgen.document.sections.changes import speaks_as_gate
from reportgen.document.sections.negative import KINDS
from reportgen.document.sections.scorecard import scorecard_tables
from reportgen.text.characters import printable
from reportgen.writers.lasting_names import lasting_names, topic_of
from reportgen.writers.templating import fill_template

MOST_BYTES = 65_536  # GitHub takes no longer comment.
_MOST_ROWS = 20
_LONGEST_TEXT = 5000
_SPECIAL = re.compile(r"[\\`*_\[\]<>|~$&!#@]|^[-+=]|:(?=\S)|(?<=www)\.")
_NUMBERED = re.compile(r"^\d+(?=[.)](\s|$))")


def escape_markdown(text: object) -> Markup:
    """Marked as safe, so that what a block has written is not escaped again by `super()`."""
    if isinstance(text, Markup):
        return text
    return Markup(_NUMBERED.sub(r"\g<0>\\", _SPECIAL.sub(r"\\\g<0>", printable(str(text).strip()))))


def _table(context: Context) -> Table | None:
    if scorecard := context.analysis.scorecard:
        return scorecard_tables(scorecard, context, most_columns=len(scorecard.scores))[0]
    return standings(context) if context.pairs else None


def _negatives(context: Context) -> Iterator[tuple[str, int]]:
    for each in context.metrics:
        counts = Counter(negative.kind for negative in each.analysis.negatives)
        which = f" ({each.label})" if len(context.metrics) > 1 else ""
        for kind in filter(counts.get, KINDS):
            yield KINDS[kind].heading.format(leader=each.analysis.leader) + which, counts[kind]


@dataclass(frozen=True, kw_only=True)
class GateComment:
    """`links` lead from the rows of `table` to their figures, and `rest` has the changes that are folded away."""

    word: str
    reason: str
    table: Table | None
    links: Sequence[Markup]
    notes: Sequence[str]
    rest: Table | None


def _gate_comment(report: Report, most_rows: int) -> GateComment | None:
    context, (rows, rest) = report.context, report.change_rows
    if not speaks_as_gate(context) or not (outcome := verdict(context)):
        return None
    table = changes_table(rows, context, most_rows)
    folded = [*rows[sum(map(bool, table.links)) if table else 0 :], *rest]
    files = _figure_files(report)
    return GateComment(
        word=outcome[0],
        reason=outcome[1],
        table=table,
        links=[Markup(anchor and files[anchor]) for anchor in (table.links if table else ())],
        notes=circumstances(context),
        rest=changes_table(folded, context, 5 * most_rows, "other-changes"),
    )


def _figure_files(report: Report) -> dict[str, str]:
    """The file of each change's figure, by its anchor."""
    figures = report.change_figures if speaks_as_gate(report.context) else []
    names = lasting_names(map(topic_of, figures), report.context)
    return {figure.anchor: f"figures/{names[topic_of(figure)]}.svg" for figure in figures}


def markdown_files(report: Report) -> dict[str, bytes]:
    """The summary, and the figures that a gate's comment links to."""
    names = _figure_files(report)
    files = {names[figure.anchor]: _on_white(figure.svg).encode() for figure in report.change_figures} if names else {}
    text = _markdown(report, _MOST_ROWS, _LONGEST_TEXT)
    for rows, length in (_MOST_ROWS // 2, 300), (2, 100):  # Only very long names call for these.
        text = text if len(text) <= MOST_BYTES else _markdown(report, rows, length)
    return files | {"report.md": text}


def _on_white(svg: str) -> str:
    return svg.replace("<svg ", '<svg style="background: white" ', 1)


def _markdown(report: Report, most_rows: int, longest_text: int) -> bytes:
    context = report.context
    values = {
        **experiment.heading(context),
        "gate": _gate_comment(report, most_rows),
        "changes": report.changes,
        "findings": report.findings,
        "table": _table(context),
        "negatives": list(_negatives(context)),
        "settings": context.settings,
    }

    def shortened(text: object) -> Markup:
        is_long = not isinstance(text, Markup) and len(str(text)) > longest_text
        return escape_markdown(f"{str(text)[:longest_text]}…" if is_long else text)

    return fill_template("report.md", context.settings, values, autoescape=True, finalize=shortened).encode()
