"""Whole columns as numbers, however people spell them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.model.units import unit_of
from reportgen.readers.base import Outcome
from reportgen.readers.phrases import quoted_list
from reportgen.readers.tables.cells import Names, codes_of, names_of
from reportgen.readers.tables.table import Batch, Table
from reportgen.readers.vocabulary.outcomes import MISSING, outcome_of_cell

_READABLE = r"^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)$"
_DIGITS_AND_MARKS = r"^[-+]?\d[\d.,]*(e[-+]?\d+)?$"
_DURATION = r"^(\d+ days?,? )?\d+:\d\d:\d\d(\.\d+)?$"
_SPELLINGS = (
    ("−", "-"),
    ("∞", "inf"),
    (r"^nan\(ind\)$|^-nan\(ind\)$", "nan"),
    (r"(\d)d([-+]?\d+)$", r"\1e\2"),
    (r"[ '’\x{a0}\x{202f}](\d{3})\b", r"\1"),
)
_WITH_UNIT = r"^(?P<number>[-+−]?[\d.,]+(?:e[-+]?\d+)?)[ \x{a0}]?(?P<unit>%|[a-zµμ]+(?:/[a-z]+)?)$"
_NULL = pa.scalar(None, pa.string())
_TO_DOUBLES = pc.CastOptions.unsafe(pa.float64())
_PLAIN_NUMBERS = "Write numbers with a decimal point and no thousands separator."


class _Cells:
    """The cells of some columns of a batch, one column after the other. They share a decimal mark.

    Each step rewrites `text`, until it holds only what Arrow reads as numbers.
    """

    def __init__(self, table: Table, batch: Batch, columns: Sequence[int]) -> None:
        self.table, self.batch, self.columns = table, batch, columns
        self.typed = pa.concat_arrays([batch.cells[column].cast(pa.string()) for column in columns])
        text = pc.utf8_lower(pc.utf8_trim_whitespace(self.typed))
        self.text = pc.if_else(pc.is_in(text, pa.array(sorted(MISSING))), _NULL, text)
        self.outcomes = np.where(_flags(self.text.is_null()), Outcome.NO_RESULT, Outcome.OK).astype(np.int8)
        self.units: pa.Array | None = None
        self.has_durations = False

    def like(self, pattern: str) -> pa.Array:
        return pc.match_substring_regex(self.text, pattern)

    def _are_all_like(self, pattern: str) -> bool:
        return bool(pc.all(self.like(pattern), min_count=0).as_py())

    def refuse(self, wrong: pa.Array, cause: str, remedy: str) -> None:
        if len(places := np.flatnonzero(_flags(wrong))):
            place = int(places[np.argmin(places % len(self.batch))])
            column, row = divmod(place, len(self.batch))
            cell, heading = self.typed[place].as_py(), self.table.header[self.columns[column]]
            problem = f"{quoted_list([cell])} in column {quoted_list([heading])} {cause}."
            raise self.table.error(problem, remedy, int(self.batch.lines()[row]))

    def read(self) -> pa.Array:
        all_steps = [self._read_outcomes, self._read_durations, self._read_units, self._read_spellings_and_marks]
        for step in [self._read_marks] if self._are_all_like(_DIGITS_AND_MARKS) else all_steps:
            if self._are_all_like(_READABLE):
                break
            step()
        return self.text.cast(pa.float64())

    def _read_outcomes(self) -> None:
        """A word such as "timeout" stands in for the result."""
        words = names_of(pc.if_else(self.like(r"^[^\d.+−-]"), self.text, _NULL))
        outcomes = np.array([outcome_of_cell(word) or Outcome.OK for word in words.names], np.int8)[words.codes]
        self.outcomes = np.maximum(self.outcomes, outcomes)
        self.text = pc.if_else(pa.array(outcomes > 0), _NULL, self.text)

    def _read_durations(self) -> None:
        if pc.any(durations := self.like(_DURATION)).as_py():
            spans = pd.to_timedelta(pc.if_else(durations, self.text, _NULL).to_pandas(), errors="coerce")
            self.text = pc.coalesce(pa.array(spans.dt.total_seconds(), from_pandas=True).cast(pa.string()), self.text)
            self.has_durations = True

    def _read_units(self) -> None:
        parts = pc.extract_regex(self.text, _WITH_UNIT)
        units = names_of(pc.struct_field(parts, "unit"))
        if (known := units.where(name == "%" or unit_of(name) is not None for name in units.names)).any():
            self.units = pc.if_else(pa.array(known), pc.struct_field(parts, "unit"), _NULL)
            self.text = pc.if_else(pa.array(known), pc.struct_field(parts, "number"), self.text)

    def _read_spellings_and_marks(self) -> None:
        for spelling, plain in _SPELLINGS:
            self.text = pc.replace_substring_regex(self.text, spelling, plain)
        self._read_marks()

    def _read_marks(self) -> None:
        """Decimal commas and thousands separators, where the other numbers show which is which."""
        like = self.like
        either = {mark: like(rf"^[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$") for mark in ".,"}
        grouped = {
            mark: like(rf"^[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{other}]\d+)?$") for mark, other in (".,", ",.")
        }
        groups = {mark: pc.any(pc.and_not(grouped[mark], either[mark])).as_py() for mark in ".,"}
        points = {m: pc.any(pc.and_not(like(rf"^[-+]?\d*[{m}]\d+(e[-+]?\d+)?$"), either[m])).as_py() for m in ".,"}
        comma = groups["."] or points[","]
        if comma and (groups[","] or points["."]):
            rarer = min((like(r"\d,\d"), like(r"\d\.\d")), key=lambda cells: pc.sum(cells).as_py())
            self.refuse(rarer, "has another decimal mark than the other numbers", "Use one decimal mark throughout.")
        mark = "." if comma else ","
        if not groups[mark]:
            self.refuse(either[mark], f"is ambiguous: its '{mark}' can mark decimals or thousands", _PLAIN_NUMBERS)
        self.text = pc.if_else(grouped[mark], pc.replace_substring(self.text, mark, ""), self.text)
        self.text = pc.replace_substring(self.text, ",", ".") if comma else self.text
        remedy = "The tests need every run's value."
        self.refuse(like(r"\d\s*(±|\+/?-)"), "is a summary, not the value of a run", remedy)
        remedy = "Correct it. For a run that broke down, write 'failed'."
        self.refuse(pc.invert(like(_READABLE)), "is not a number", remedy)


def _flags(cells: pa.Array) -> np.ndarray:
    return cells.fill_null(False).to_numpy(zero_copy_only=False)


def _check_thousands(table: Table, batch: Batch, column: int, numbers: np.ndarray) -> None:
    """Refuse 905 beside 1.240, which read as decimals would put the larger number first."""
    if not table.delimiter or not 100 <= np.fmax.reduce(np.abs(numbers), initial=0) < 1000:
        return
    start = (row[column].lstrip("+-") for row in table.start if column < len(row))
    if not all(len(cell) <= 3 or cell[-4] == "." for cell in start) or (numbers == np.floor(numbers)).all():
        return
    cells = _Cells(table, batch, [column])
    dotted, whole = _flags(cells.like(r"^[-+]?[1-9]\d{0,2}\.\d{3}$")), _flags(cells.like(r"^[-+]?\d{1,3}$"))
    hundreds = np.unique(np.abs(numbers[whole & (np.abs(numbers) >= 100)]))
    if not (dotted.any() and len(hundreds) and (dotted | whole | np.isnan(numbers)).all()):
        return
    # Semicolons are the mark of languages that write thousands so. Elsewhere a gap in the values has to show it.
    if table.delimiter == ";" or (len(hundreds) >= 3 and np.abs(numbers[dotted]).max() < 100):
        cause = f"is ambiguous beside {hundreds[0]:.0f}: its '.' can mark decimals or thousands"
        cells.refuse(pa.array(dotted), cause, f"Remove thousands separators, or write {hundreds[0]:.1f} for decimals.")


@dataclass(frozen=True, kw_only=True)
class Columns:
    """Whole columns by position.

    A number is NaN where its cell holds none, and `outcomes` then says what the cell holds instead. `units` has the
    columns in which numbers carry one, as in 78% or 12 ms. `has_durations` says that some were written as 1:02:03.
    """

    rows: int
    names: Mapping[int, Names]
    numbers: Mapping[int, np.ndarray]
    outcomes: Mapping[int, np.ndarray]
    units: Mapping[int, Names]
    has_durations: bool


def _numbers_of(table: Table, batch: Batch, columns: Sequence[int]) -> tuple[list[pa.Array], _Cells | None]:
    """The columns as doubles, and the cells unless all were plain numbers."""
    try:
        return [pc.call_function("cast", [batch.cells[column]], _TO_DOUBLES) for column in columns], None
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        cells = _Cells(table, batch, columns)
        numbers = cells.read()
        return [numbers.slice(place * len(batch), len(batch)) for place in range(len(columns))], cells


def _outcomes_of_plain_numbers(numbers: pa.Array) -> bytes:
    """As bytes, False is `Outcome.OK` and True is `Outcome.NO_RESULT`."""
    return _flags(numbers.is_null()).tobytes() if numbers.null_count else bytes(len(numbers))


def _has_units(part: pa.Array | int) -> bool:
    return not isinstance(part, int) and part.null_count < len(part)


def _unit_names(parts: Iterable[pa.Array | int]) -> Names:
    """Each part holds the units of a batch's rows, or is the number of rows in a batch without any."""
    arrays = [pa.nulls(part, pa.string()) if isinstance(part, int) else part for part in parts]
    return names_of(pa.concat_arrays(arrays))


def columns_of(table: Table, names: Iterable[int], numbers: Iterable[int] = ()) -> Columns:
    known: dict[int, dict[str, int]] = {column: {} for column in names}
    codes: dict[int, list[np.ndarray]] = {column: [np.empty(0, np.int8)] for column in known}
    parsed = {column: bytearray() for column in numbers}  # These grow in place, where joining would double them.
    outcomes = {column: bytearray() for column in parsed}
    units: dict[int, list[pa.Array | int]] = {column: [] for column in parsed}  # or the number of rows without any
    rows, has_durations = 0, False
    for batch in filter(len, table.batches()):
        for column in known:
            codes[column].append(codes_of(batch.cells[column], known[column]))
        arrays, cells = _numbers_of(table, batch, list(parsed))
        for place, (column, array) in enumerate(zip(parsed, arrays, strict=True)):
            part, values = slice(place * len(batch), (place + 1) * len(batch)), array.to_numpy(zero_copy_only=False)
            if not rows:
                _check_thousands(table, batch, column, values)
            parsed[column] += values.data
            outcomes[column] += cells.outcomes[part].data if cells else _outcomes_of_plain_numbers(array)
            units[column].append(cells.units[part] if cells and cells.units is not None else len(batch))
        rows, has_durations = rows + len(batch), has_durations or bool(cells and cells.has_durations)
    return Columns(
        rows=rows,
        names={column: Names(np.concatenate(codes[column]), list(known[column])) for column in known},
        numbers={column: np.frombuffer(data) for column, data in parsed.items()},
        outcomes={column: np.frombuffer(data, np.int8) for column, data in outcomes.items()},
        units={column: _unit_names(parts) for column, parts in units.items() if any(map(_has_units, parts))},
        has_durations=has_durations,
    )
