"""The blocks of `[[figures]]` and `[[tables]]` as files."""

from collections.abc import Sequence

from reportgen.document.report import Report
from reportgen.paper.figures import figure_files
from reportgen.paper.tables import DEFAULT_TABLE, default_table_files, table_files
from reportgen.writers.requested import RequestedFiles


def requested_files(report: Report, formats: Sequence[str]) -> list[RequestedFiles]:
    """The LaTeX output always has a results table, for which a block of the same name stands in."""
    settings = report.context.settings
    figures = [figure_files(report, request) for request in settings.figures]
    tables = [table_files(report, request) for request in settings.results_tables]
    if "tex" in formats and DEFAULT_TABLE.stem not in (table.name for table in tables):
        tables.append(default_table_files(report))
    return figures + tables
