"""The output formats."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath

from reportgen.document.report import Report
from reportgen.writers.data import csv_bytes, results_json
from reportgen.writers.html import page
from reportgen.writers.markdown import markdown_files
from reportgen.writers.pdf import report_pdf
from reportgen.writers.requested import RequestedFiles
from reportgen.writers.tex.files import tex_files

Files = dict[str, bytes]


def _html(report: Report, data: Mapping[str, bytes], requested: Sequence[RequestedFiles]) -> Files:
    return {"report.html": page(report, "html").encode()}


def _pdf(report: Report, data: Mapping[str, bytes], requested: Sequence[RequestedFiles]) -> Files:
    tables = {PurePosixPath(name).name: content for name, content in data.items() if name.endswith(".csv")}
    return {"report.pdf": report_pdf(report, tables)}


# Each writer gets the data files and the requested tables and figures, which every format includes.
WRITERS: dict[str, Callable[[Report, Mapping[str, bytes], Sequence[RequestedFiles]], Files]] = {
    "csv": lambda report, data, requested: {},
    "html": _html,
    "pdf": _pdf,
    "tex": lambda report, data, requested: tex_files(report, requested),
    "md": lambda report, data, requested: markdown_files(report),
}


def report_files(report: Report, formats: Sequence[str], requested: Sequence[RequestedFiles] = ()) -> Files:
    data = {f"tables/{name}.csv": csv_bytes(table) for name, table in report.tables.items()}
    files = data | {"results.json": results_json(report)}
    files |= {f"paper/{name}": content for each in requested for name, content in each.files.items()}
    for name in report.tasks.progress(formats, len(formats), "Writing"):
        files |= WRITERS[name](report, data, requested)
    return files
