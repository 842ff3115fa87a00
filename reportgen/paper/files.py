"""The blocks of `[[figures]]` and `[[tables]]` as files."""

from reportgen.document.report import Report
from reportgen.writers.requested import RequestedFiles


def requested_files(report: Report) -> list[RequestedFiles]:
    return []
