"""The blocks of `[[figures]]` and `[[tables]]` as files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from reportgen.document.report import Report
from reportgen.errors import ReportgenError
from reportgen.model.records import Records
from reportgen.paper.figures import Catalogue, check_figure, figure_files
from reportgen.paper.tables import DEFAULT_TABLE, check_table, default_table_files, table_files
from reportgen.requests.base import Request
from reportgen.writers.requested import RequestedFiles


def check_blocks(metrics: Sequence[Records]) -> None:
    """Refuses a block before the analysis, wherever the logs alone show its fault."""
    settings = metrics[0].settings
    for number, figure in enumerate(settings.figures, 1):
        with _naming_the_block(figure, number):
            check_figure(figure, metrics)
    for number, table in enumerate(settings.results_tables, 1):
        with _naming_the_block(table, number):
            check_table(table, metrics)


def requested_files(report: Report, formats: Sequence[str]) -> list[RequestedFiles]:
    """The LaTeX output always has a results table, for which a block of the same name stands in."""
    settings, catalogue, figures, tables = report.context.settings, Catalogue(report), [], []
    for number, figure in enumerate(settings.figures, 1):
        with _naming_the_block(figure, number):
            figures.append(figure_files(catalogue, figure, for_tex="tex" in formats))
    for number, table in enumerate(settings.results_tables, 1):
        with _naming_the_block(table, number):
            tables.append(table_files(report, table))
    if "tex" in formats and DEFAULT_TABLE.stem not in (table.name for table in tables):
        tables.append(default_table_files(report))
    return figures + tables


@contextmanager
def _naming_the_block(request: Request, number: int) -> Iterator[None]:
    try:
        yield
    except ReportgenError as error:
        block = f"[[{request.kind}s]] block {number} ({request.file_names[0]})"
        raise ReportgenError(f"{block}: {error.problem}", error.remedy) from None
