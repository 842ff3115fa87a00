"""A short summary for release notes, a pull request or a CI job."""

import re
from collections import Counter

from markupsafe import Markup

from reportgen.document.report import Report
from reportgen.document.sections import experiment
from reportgen.document.sections.first_page import standings
from reportgen.document.sections.negative import KINDS
from reportgen.text.characters import printable
from reportgen.writers.templating import fill_template

_SPECIAL = re.compile(r"[\\`*_\[\]<>|~$&!#@]|^[-+=]|:(?=\S)|(?<=www)\.")
_NUMBERED = re.compile(r"^\d+(?=[.)](\s|$))")


def escape_markdown(text: object) -> Markup:
    """Marked as safe, so that what a block has written is not escaped again by `super()`."""
    if isinstance(text, Markup):
        return text
    return Markup(_NUMBERED.sub(r"\g<0>\\", _SPECIAL.sub(r"\\\g<0>", printable(str(text).strip()))))


def markdown(report: Report) -> str:
    context = report.context
    counts = Counter(negative.kind for negative in context.analysis.negatives)
    values = {
        **experiment.heading(context),
        "changes": report.changes,
        "findings": report.findings,
        "table": standings(context) if len(context.pairs) > 1 and not context.single_runs else None,
        "negatives": [
            (KINDS[kind].heading.format(leader=context.analysis.leader), counts[kind]) for kind in KINDS if counts[kind]
        ],
        "settings": context.settings,
    }
    return fill_template("report.md", context.settings, values, autoescape=True, finalize=escape_markdown)
