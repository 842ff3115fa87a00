"""From any table to one with a row for each record."""

from dataclasses import replace

from reportgen.readers.base import Request, Source
from reportgen.readers.tables.files.header import rename_columns
from reportgen.readers.tables.metric_column import rows_of_one_metric
from reportgen.readers.tables.parameters import with_parameters
from reportgen.readers.tables.published import check_not_published
from reportgen.readers.tables.questions import check_unsummarised
from reportgen.readers.tables.resumed import without_superseded_rows
from reportgen.readers.tables.roles import Roles, position, roles_of
from reportgen.readers.tables.selection import selected_rows, with_path_settings, without_ignored
from reportgen.readers.tables.split import with_split_names
from reportgen.readers.tables.table import Table
from reportgen.readers.tables.wide.melt import melt


def long_table(table: Table, source: Source, request: Request) -> tuple[Table, Roles]:
    """The selected rows and columns, and the roles of those."""
    settings = request.settings
    check_unsummarised(table)
    check_not_published(table, settings)
    table = without_superseded_rows(rename_columns(table, settings.columns))
    if not settings.wide:
        table, request = with_parameters(table, source, request)
        table = with_path_settings(table, source)
    table = without_ignored(selected_rows(table, request), request)
    table, of_headings = with_split_names(table, request)
    table, settings = rows_of_one_metric(table, request)
    if settings.wide:
        return melt(table, settings, source, of_headings)
    if request.shared_effort and not settings.effort and position(table, request.shared_effort) is not None:
        settings = replace(settings, effort=(request.shared_effort,))
    return table, roles_of(table, settings, source.fields, request.other_metrics)
