"""Files that are recognised, but not read as runs."""

import re
from dataclasses import dataclass

from reportgen.errors import ReportgenError
from reportgen.readers.base import Passed
from reportgen.readers.discovery.sources import File


@dataclass(frozen=True)
class Refusal:
    """`what` completes "This is ...", and `magic` matches the start of such a file."""

    what: str
    remedy: str
    magic: bytes
    may_be_a_run: bool = False  # In a folder of tables, it may stand for a run without a result.

    def applied_to(self, file: File) -> Passed:
        """The file as passed over; an error if the user named this very file."""
        error = ReportgenError(f"This is {self.what}.", self.remedy, file.source.shown)
        if file.source.alone:
            raise error
        return Passed(file.source.name, self.what, error, file.source.size)


_TO_CSV = "Save the runs as CSV"
_GIVE_FOLDER = "Give the experiment's folder, with its .info or .json files."

UNKNOWN = Refusal("not in a known format", "Save the runs as a table: CSV, Excel, Parquet or JSON records.", b"")
REFUSALS = (
    Refusal("an empty file", "Check that the job wrote its results.", rb"\s*\Z", may_be_a_run=True),
    Refusal(
        "a COCO side log, or data that no index names",
        _GIVE_FOLDER,
        rb"% *(f evaluations|function evaluation|instance =|index =|Artificial instance)|%\s+% (index|instance) =",
    ),
    Refusal(
        "an IOHprofiler side log, or data that no index names",
        _GIVE_FOLDER,
        rb'"function evaluation" |evaluations raw_y\s',
    ),
    Refusal(
        "an ARFF file other than ASlib's table of runs",
        "Give the scenario's folder, with algorithm_runs.arff and description.txt.",
        rb"(?i)(\s*%[^\n]*\n)*\s*@relation\s",
    ),
    Refusal(
        "an SQLite database without results of MLflow or Optuna",
        "Check that the jobs logged a metric, or export its table of runs as CSV.",
        rb"SQLite format 3\0",
    ),
    Refusal("an R data file", f"{_TO_CSV} with write.csv().", rb"RD[XAB][23]\n|X\n\0\0\0[\x02\x03]"),
    Refusal(
        "a Python pickle, which could run code if it were opened",
        f"{_TO_CSV} or Parquet.",
        rb"\x80[\x02\x03][\]}(cX)]|\x80[\x04\x05]\x95|\([dl]p[01]\n|ccopy_reg\n",
    ),
    Refusal("a MATLAB or HDF5 file", f"{_TO_CSV}.", rb"MATLAB \d\.\d MAT-file|\x89HDF\r\n"),
    Refusal(
        "a 7z, RAR or Zstandard archive",
        "Unpack it, or pack it as zip or tar.",
        rb"7z\xbc\xaf\x27\x1c|Rar!\x1a\x07|\x28\xb5\x2f\xfd",
    ),
    Refusal(
        "a Git LFS pointer in place of the data", "Fetch the data with `git lfs pull`.", rb"version https://git-lfs"
    ),
)
_BY_MAGIC = {re.compile(each.magic): each for each in REFUSALS}


def refusal(file: File) -> Refusal | None:
    head = file.head.removeprefix(b"\xef\xbb\xbf")
    return next((each for magic, each in _BY_MAGIC.items() if magic.match(head)), None)
