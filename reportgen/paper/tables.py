"""The results table: `results.table`, each `[[tables]]` block, and the one that the LaTeX output always has."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from reportgen.analysis.chosen import chosen_metric
from reportgen.analysis.results_table.plan import check_effort_ahead, draft_plan, plan_table
from reportgen.analysis.results_table.table import results_table
from reportgen.document.context import PAGES_IN_A_LARGE_STUDY
from reportgen.document.report import Report
from reportgen.document.results_table.printed import PrintedTable
from reportgen.document.results_table.table import printed_table
from reportgen.model.records import Records
from reportgen.model.results_table import ResultsTable
from reportgen.requests.table import TableRequest
from reportgen.writers.requested import RequestedFiles
from reportgen.writers.results_table.frame import table_csv, table_frame
from reportgen.writers.results_table.markup import table_html, table_markdown
from reportgen.writers.results_table.tex import table_tex
from reportgen.writers.tex.prefix import with_prefix

DEFAULT_TABLE = TableRequest()
MOST_CELLS = 6000


@dataclass(frozen=True, repr=False)
class Table:
    """A results table. In a notebook it displays itself."""

    _decided: ResultsTable
    _printed: PrintedTable
    _size: str | None
    _prefix: str

    @property
    def caption(self) -> str:
        """What the numbers, the marks and all signs mean, as plain text."""
        return " ".join([self._printed.caption, *map(str, self._printed.notes)])

    def to_frame(self) -> pd.DataFrame:
        """The printed cells, with problems down and algorithms across. The summary rows come last."""
        return table_frame(self._printed)

    def to_latex(self) -> str:
        """One float or more, which need only the package booktabs."""
        return with_prefix(table_tex(self._printed, self._size, in_report=False), self._prefix)

    def to_markdown(self) -> str:
        return table_markdown(self._printed)

    def __repr__(self) -> str:
        return f"{self.to_frame().to_string()}\n{self.caption}"

    def _repr_html_(self) -> str:
        return table_html(self._printed)


def requested_table(report: Report, request: TableRequest, places: Collection[int] | None = None) -> Table:
    contexts = report.context.metrics
    context = contexts[chosen_metric(request.metric, [each.analysis.records for each in contexts])]
    decided = results_table(context.analysis, plan_table(context.analysis, request, context.algorithms))
    printed = printed_table(decided, context, request, places)
    return Table(decided, printed, request.size, report.context.settings.tex_prefix)


def table_files(report: Report, request: TableRequest) -> RequestedFiles:
    table = requested_table(report, request)
    texts = (table.to_latex(), table.to_markdown(), table_csv(table._printed))
    files = {name: text.encode() for name, text in zip(request.file_names, texts, strict=True)}
    return RequestedFiles(
        name=request.stem, files=files, tex_table=table_tex(table._printed, request.size, in_report=True)
    )


def default_table_files(report: Report) -> RequestedFiles:
    """Of a large study, it prints the problems that have a page."""
    context, places = report.context, None
    if len(context.places) * len(context.algorithms) > MOST_CELLS and context.settings.tables != "full":
        places = context.places_with_a_page or frozenset(range(PAGES_IN_A_LARGE_STUDY))
    source = table_tex(requested_table(report, DEFAULT_TABLE, places)._printed, None, in_report=True)
    return RequestedFiles(name=DEFAULT_TABLE.stem, files={}, tex_table=source)


def check_table(request: TableRequest, metrics: Sequence[Records]) -> None:
    """Refuses what the logs alone speak against."""
    records = metrics[chosen_metric(request.metric, metrics)]
    settings = records.settings
    check_effort_ahead(
        records, draft_plan(records, settings, request, records.algorithms, records.problems, settings.focus)
    )
