"""The columns that a reader gave no role, joined over the whole study."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from reportgen.readers.base import SIGNS, Log, sign_codes
from reportgen.readers.vocabulary.outcomes import MISSING, TRUTHS


@dataclass(frozen=True, kw_only=True)
class Label:
    """A column without a role. Record i has `values[codes[i]]`, and a code of -1 where its log lacks the column."""

    name: str
    values: tuple[str, ...]
    codes: np.ndarray
    source: str

    @cached_property
    def filled_values(self) -> set[str]:
        return {cell for cell in self.values if cell.lower() not in MISSING}

    @cached_property
    def numbers(self) -> np.ndarray:
        """Each value as a number, or NaN."""
        return pd.to_numeric(pd.Series(self.values, dtype=str), errors="coerce").to_numpy(float)

    @property
    def holds_signs(self) -> bool:
        return not self.filled_values.isdisjoint(SIGNS)

    @property
    def holds_numbers(self) -> bool:
        return self.holds_signs or np.count_nonzero(~np.isnan(self.numbers)) == len(self.filled_values - {"nan", "NaN"})

    @property
    def holds_truths(self) -> bool:
        return all(cell.lower() in TRUTHS for cell in self.filled_values)

    @cached_property
    def signs(self) -> np.ndarray:
        """The place of each value's sign in `SIGNS`. One file may give signs where another gives its few numbers."""
        codes = sign_codes(self.numbers)
        for place, sign in enumerate(SIGNS):
            codes[np.array(self.values, object) == sign] = place
        return codes

    def spread(self, of_values: Sequence[int] | np.ndarray, absent: int) -> np.ndarray:
        """An entry for each value, spread over the records."""
        return np.append(of_values, absent).astype(np.int8)[self.codes]

    def of_records(self, kept: np.ndarray) -> "Label":
        """These records, and only the values that they hold."""
        codes = self.codes[kept]
        used = np.bincount(codes[codes >= 0], minlength=len(self.values)) > 0
        renumbered = np.append(used.cumsum() - 1, -1).astype(codes.dtype)
        return replace(self, values=tuple(compress(self.values, used)), codes=renumbered[codes])


def joined_label(name: str, columns: Sequence[pd.Categorical | None], logs: Sequence[Log]) -> Label:
    """One label from each log's column of that name, if it has one."""
    known: dict[str, int] = {}
    parts = []
    for column, log in zip(columns, logs, strict=True):
        numbers = (
            [] if column is None else [known.setdefault(value, len(known)) for value in column.categories.tolist()]
        )
        codes = np.array([*numbers, -1], np.min_scalar_type(-len(known) - 1))
        parts.append(codes.repeat(len(log)) if column is None else codes[column.codes])
    source = next(log.source for column, log in zip(columns, logs, strict=True) if column is not None)
    return Label(name=name, values=tuple(known), codes=np.concatenate(parts), source=source)
