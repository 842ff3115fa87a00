"""Cells as names and as words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.readers.vocabulary.outcomes import MISSING

_NUMBER = re.compile(r"[-+−]?((\d[\d.,'’\u00a0\u202f]*|[.,]\d+)([ed][-+−]?\d+)?%?|nan(\(ind\))?|inf(inity)?|∞)", re.I)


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
    def constant(cls, name: str, rows: int) -> "Names":
        return cls(np.zeros(rows, np.int8), [name])

    @classmethod
    def from_numbers(cls, codes: np.ndarray) -> "Names":
        return cls(codes, [str(number + 1) for number in range(int(codes.max(initial=0)) + 1)])

    def __getitem__(self, rows: np.ndarray | slice) -> "Names":
        return Names(self.codes[rows], self.names)

    def at(self, row: int) -> str:
        return self.names[self.codes[row]]

    def where(self, wanted: Iterable[bool]) -> np.ndarray:
        """A flag for each name, spread over the rows."""
        return np.fromiter(wanted, bool, len(self.names))[self.codes]

    def used_names(self) -> list[str]:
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


def codes_of(column: pa.Array, known: dict[str, int]) -> np.ndarray:
    """`known` gathers the names of several batches."""
    coded = pc.dictionary_encode(column, null_encoding="encode")
    # Names that look the same must be the same, however their accents and blanks were encoded.
    names = (normalize("NFC", as_text(name)).replace("\u00a0", " ") for name in coded.dictionary.to_pylist())
    codes = [known.setdefault(name, len(known)) for name in names]
    return small(codes, len(known))[coded.indices.to_numpy()]


def names_of(column: pa.Array) -> Names:
    known: dict[str, int] = {}
    return Names(codes_of(column, known), list(known))
