"""Cells as numbers, truths and names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.readers.tables.table import Batch, Table, listed

MISSING = ("", "na", "n/a", "#n/a", "<na>", "null", "none", "missing", "-", "--", "–", "—", "?")
_YES = "1|1.0|1,0|true|t|yes|y|ok|solved|success|found|optimal|wahr|vrai|ja|oui"
_NO = "0|0.0|0,0|false|f|no|n|unsolved|not found|fail|failed|failure|timeout|memout|falsch|faux|nein|non"
TRUTHS = dict.fromkeys(_YES.split("|"), 1.0) | dict.fromkeys(_NO.split("|"), 0.0)

_NUMBER = re.compile(r"[-+−]?((\d[\d.,'’\u00a0\u202f]*|[.,]\d+)([ed][-+−]?\d+)?%?|nan(\(ind\))?|inf(inity)?|∞)", re.I)
_READABLE = r"^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)$"
_DURATION = r"^(\d+ days?,? )?\d+:\d\d:\d\d(\.\d+)?$"
_SPELLINGS = (
    ("−", "-"),
    ("∞", "inf"),
    (r"^nan\(ind\)$|^-nan\(ind\)$", "nan"),
    (r"(\d)d([-+]?\d+)$", r"\1e\2"),
    (r"[ '’\x{a0}\x{202f}](\d{3})\b", r"\1"),
    (r"^([-+]?[\d.,]+)[ \x{a0}]?%$", r"\1"),
)


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def is_word(text: str) -> bool:
    return not is_number(text) and text.lower() not in MISSING


def as_text(cell: object) -> str:
    """A typed cell as a text file would hold it: the whole number 3.0 is the name 3."""
    if isinstance(cell, float | np.floating):
        return repr(float(cell)).removesuffix(".0")
    return "" if cell is None else str(cell).strip()


@dataclass(frozen=True)
class Names:
    """A column of names: row i is called `names[codes[i]]`."""

    codes: np.ndarray
    names: Sequence[str]

    @classmethod
    def repeated(cls, name: str, rows: int) -> "Names":
        return cls(np.zeros(rows, np.int8), [name])

    @classmethod
    def counted(cls, codes: np.ndarray) -> "Names":
        return cls(codes, [str(number + 1) for number in range(int(codes.max(initial=0)) + 1)])

    def __getitem__(self, rows: np.ndarray) -> "Names":
        return Names(self.codes[rows], self.names)

    def at(self, row: int) -> str:
        return self.names[self.codes[row]]

    def where(self, wanted: Iterable[bool]) -> np.ndarray:
        """A flag for each name, spread over the rows."""
        return np.fromiter(wanted, bool, len(self.names))[self.codes]

    def used(self) -> list[str]:
        seen = np.zeros(len(self.names), bool)
        seen[self.codes] = True
        return [name for name, there in zip(self.names, seen, strict=True) if there]

    def categorical(self) -> pd.Categorical:
        return pd.Categorical.from_codes(self.codes, dtype=_categories(tuple(self.names)), validate=False)


@lru_cache(maxsize=1024)
def _categories(names: tuple[str, ...]) -> pd.CategoricalDtype:
    """The files of single runs repeat a few names, and pandas takes longer to check those than we to read a file."""
    return pd.CategoricalDtype(pd.Index(names, dtype=object))


def small(codes: Sequence[int] | np.ndarray, count: int) -> np.ndarray:
    """Codes in the narrowest signed type, since there is one for every row."""
    return np.asarray(codes, np.min_scalar_type(-count - 1))


def _codes(column: pa.Array, known: dict[str, int]) -> np.ndarray:
    """`known` gathers the names of several batches."""
    coded = pc.dictionary_encode(column, null_encoding="encode")
    # Names that look the same must be the same, however their accents and blanks were encoded.
    names = (normalize("NFC", as_text(name)).replace("\u00a0", " ") for name in coded.dictionary.to_pylist())
    codes = [known.setdefault(name, len(known)) for name in names]
    return small(codes, len(known))[coded.indices.to_numpy()]


def names_of(column: pa.Array) -> Names:
    known: dict[str, int] = {}
    return Names(_codes(column, known), list(known))


def numbers_of(table: Table, batch: Batch, columns: Sequence[int]) -> list[pa.Array]:
    """Doubles, null where a cell is empty. The columns are read together, since they share a decimal mark."""
    cells = [batch.cells[column] for column in columns]
    try:
        return [column.cast(pa.float64(), safe=False) for column in cells]
    except pa.ArrowException:
        text = pa.concat_arrays([column.cast(pa.string()) for column in cells])
    typed, text = text, pc.utf8_lower(pc.utf8_trim_whitespace(text))
    text = pc.if_else(pc.is_in(text, pa.array(MISSING)), pa.scalar(None, pa.string()), text)

    def refuse(wrong: pa.Array, cause: str, remedy: str) -> None:
        if len(places := np.flatnonzero(wrong.fill_null(False).to_numpy(zero_copy_only=False))):
            place = int(places[np.argmin(places % len(batch))])
            column, row = divmod(place, len(batch))
            problem = f"{listed([typed[place].as_py()])} in column {listed([table.header[columns[column]]])} {cause}."
            raise table.error(problem, remedy, int(batch.lines()[row]))

    def like(pattern: str) -> pa.Array:
        return pc.match_substring_regex(text, pattern)

    if pc.any(like(r"^(0 days )?00?:\d\d:")).as_py():  # A time of day looks like a duration, but seldom so short a one.
        durations = pc.if_else(like(_DURATION), text, pa.scalar(None, pa.string())).to_pandas()
        seconds = pd.to_timedelta(durations, errors="coerce").dt.total_seconds()
        text = pc.coalesce(pa.array(seconds, from_pandas=True).cast(pa.string()), text)
    if not pc.all(like(_READABLE), min_count=0).as_py():
        for spelling, plain in _SPELLINGS:
            text = pc.replace_substring_regex(text, spelling, plain)
        either = {mark: like(rf"^[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$") for mark in ".,"}
        grouped = {
            mark: like(rf"^[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{other}]\d+)?$") for mark, other in (".,", ",.")
        }
        groups = {mark: pc.any(pc.and_not(grouped[mark], either[mark])).as_py() for mark in ".,"}
        points = {m: pc.any(pc.and_not(like(rf"^[-+]?\d*[{m}]\d+(e[-+]?\d+)?$"), either[m])).as_py() for m in ".,"}
        comma = groups["."] or points[","]
        if comma and (groups[","] or points["."]):
            rarer = min((like(r"\d,\d"), like(r"\d\.\d")), key=lambda found: pc.sum(found).as_py())
            refuse(rarer, "has another decimal mark than the other numbers", "Use one decimal mark throughout.")
        mark = "." if comma else ","
        if not groups[mark]:
            cause = f"is ambiguous: its '{mark}' can mark decimals or thousands"
            refuse(either[mark], cause, "Write numbers with a decimal point and no thousands separator.")
        text = pc.if_else(grouped[mark], pc.replace_substring(text, mark, ""), text)
        text = pc.replace_substring(text, ",", ".") if comma else text
        refuse(like(r"\d\s*(±|\+/?-)"), "is a summary, not the value of a run", "The tests need every run's value.")
        refuse(pc.invert(like(_READABLE)), "is not a number", "Correct it, empty the cell, or remove the row.")
    numbers = text.cast(pa.float64())
    return [numbers.slice(place * len(batch), len(batch)) for place in range(len(cells))]


@dataclass(frozen=True)
class Columns:
    """Whole columns by position. A number is NaN where its cell is empty, and `empty` says which those are."""

    rows: int
    names: Mapping[int, Names]
    numbers: Mapping[int, np.ndarray]
    empty: Mapping[int, np.ndarray]


def columns_of(table: Table, names: Iterable[int], numbers: Iterable[int] = ()) -> Columns:
    known: dict[int, dict[str, int]] = {column: {} for column in names}
    codes: dict[int, list[np.ndarray]] = {column: [np.empty(0, np.int8)] for column in known}
    parsed = {column: bytearray() for column in numbers}  # These grow in place, where joining would double them.
    empty = {column: bytearray() for column in parsed}
    rows = 0
    for batch in filter(len, table.batches()):
        rows += len(batch)
        for column in known:
            codes[column].append(_codes(batch.cells[column], known[column]))
        for column, values in zip(parsed, numbers_of(table, batch, list(parsed)), strict=True):
            parsed[column] += values.to_numpy(zero_copy_only=False).data
            empty[column] += values.is_null().to_numpy(zero_copy_only=False).data
    return Columns(
        rows,
        {column: Names(np.concatenate(codes[column]), list(known[column])) for column in known},
        {column: np.frombuffer(data) for column, data in parsed.items()},
        {column: np.frombuffer(data, bool) for column, data in empty.items()},
    )
