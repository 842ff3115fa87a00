"""The blocks of `[[figures]]` and `[[tables]]` as files."""

from reportgen.document.report import Report
from reportgen.paper.figures import figure_files
from reportgen.paper.tables import table_files
from reportgen.writers.requested import RequestedFiles


def requested_files(report: Report) -> list[RequestedFiles]:
    settings = report.context.settings
    figures = [figure_files(report, request) for request in settings.figures]
    return figures + [table_files(report, request) for request in settings.results_tables]
