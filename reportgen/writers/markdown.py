"""A short summary for release notes, a pull request or a CI job."""

import re
from collections import Counter
from collections.abc import Iterator

from markupsafe import Markup

from reportgen.document.context import Context
from reportgen.document.parts import Table
from reportgen.document.report import Report
from reportgen.document.sections import experiment
from reportgen.document.sections.first_page import standings
from reportgen.document.sections.negative import KINDS
from reportgen.document.sections.scorecard import scorecard_tables
from reportgen.text.characters import printable
from reportgen.writers.templating import fill_template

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
    return standings(context) if len(context.pairs) > 1 and not context.single_runs else None


def _negatives(context: Context) -> Iterator[tuple[str, int]]:
    for each in context.metrics:
        counts = Counter(negative.kind for negative in each.analysis.negatives)
        which = f" ({each.label})" if len(context.metrics) > 1 else ""
        for kind in filter(counts.get, KINDS):
            yield KINDS[kind].heading.format(leader=each.analysis.leader) + which, counts[kind]


def markdown(report: Report) -> str:
    context = report.context
    values = {
        **experiment.heading(context),
        "changes": report.changes,
        "findings": report.findings,
        "table": _table(context),
        "negatives": list(_negatives(context)),
        "settings": context.settings,
    }
    return fill_template("report.md", context.settings, values, autoescape=True, finalize=escape_markdown)
