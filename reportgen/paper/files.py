"""The blocks of `[[figures]]` and `[[tables]]` as files."""

from reportgen.document.report import Report
from reportgen.paper.figures import figure_files
from reportgen.writers.requested import RequestedFiles


def requested_files(report: Report) -> list[RequestedFiles]:
    return [figure_files(report, request) for request in report.context.settings.figures]
