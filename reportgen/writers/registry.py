"""The output formats."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import PurePosixPath

from reportgen.document.report import Report
from reportgen.writers.data import Content, data_files
from reportgen.writers.html import page
from reportgen.writers.markdown import markdown_files
from reportgen.writers.pdf import start_pdf
from reportgen.writers.requested import RequestedFiles
from reportgen.writers.tex.files import tex_files

Files = dict[str, bytes]
Requested = Sequence[RequestedFiles]
Finish = Callable[[], Files]


def _start_pdf(report: Report, data: Files, requested: Requested) -> Finish:
    tables = {PurePosixPath(name).name: content for name, content in data.items()}
    finish = start_pdf(report, tables)
    return lambda: {"report.pdf": finish()}


# A writer gets any CSV files that are whole, and the requested tables and figures. It starts whatever
# can go on elsewhere, and returns the rest of its work. The PDF comes last, since most of it is set meanwhile.
WRITERS: dict[str, Callable[[Report, Files, Requested], Finish]] = {
    "csv": lambda report, data, requested: dict,  # No further files: every report has the data files.
    "html": lambda report, data, requested: lambda: {"report.html": page(report, "html").encode()},
    "pdf": _start_pdf,
    "tex": lambda report, data, requested: partial(tex_files, report, requested),
    "md": lambda report, data, requested: partial(markdown_files, report),
}


def report_files(report: Report, formats: Sequence[str], requested: Requested = ()) -> dict[str, Content]:
    """The data files are made only as they are written, unless a PDF needs the tables whole."""
    in_pieces = data_files(report)
    data = {name: bytes(file) for name, file in in_pieces.items() if "pdf" in formats and name.endswith(".csv")}
    started = [WRITERS[name](report, data, requested) for name in sorted(formats, key="pdf".__eq__)]
    files: dict[str, Content] = {**in_pieces, **data}
    files |= {f"paper/{name}": content for each in requested for name, content in each.files.items()}
    for finish in report.tasks.progress(started, len(started), "Writing"):
        files |= finish()
    return files
