"""What other versions of the libraries change in a report's text: their own numbers, and a digit that noise tips."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.text.numbers import fixed_point, number
from reportgen.verify.cells import differ_beyond_noise, noise_of, read_cells
from reportgen.writers.tex.text import prose

_MINUS = rf"(?:[−-]|{re.escape(prose('−'))})"
_NUMBER = re.compile(rf"(?<![\w.])(?:\d{{1,3}}(?:,\d{{3}})+(?![\d,])|\d+)(?:\.\d+)?(?:e{_MINUS}\d+)?%?")
_RELEASE = re.compile(r"[0-9][\w.+!]*")


@dataclass(frozen=True, kw_only=True)
class Tolerance:
    """`libraries` has the versions there and here, and `names` are those of the algorithms and problems."""

    libraries: Sequence[Mapping[str, object]]
    stored: Mapping[str, bytes]
    rebuilt: Mapping[str, bytes]
    names: Sequence[str]

    def without_versions(self, text: str) -> str:
        return self._versions.sub("", text)

    def without_noise(self, text: str) -> str:
        """`text` with one spelling for the two ways in which a number of the tables can be rounded."""
        if not self._spellings:
            return text
        return _NUMBER.sub(lambda match: self._spellings.get(_plain(match[0]), match[0]), text)

    @cached_property
    def _versions(self) -> re.Pattern[str]:
        """A version follows its library's name, or begins a line where the PDF breaks between the two."""
        versions = [
            rf"(?:(?<={re.escape(name)} )|^){re.escape(str(release))}(?=[,.](?!\w))"
            for libraries in self.libraries
            for name, release in libraries.items()
            if name in self.libraries[-1] and _RELEASE.fullmatch(str(release))
        ]
        return re.compile("|".join(versions))

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Only a number that lies on the edge between two roundings has two, and a number in a name has one."""
        in_names = {_plain(each) for name in self.names for each in _NUMBER.findall(name.replace("_", " "))}
        spellings: dict[str, str] = {}
        for old, new in set(self._noisy_numbers()):
            for pair in zip(_roundings(old), _roundings(new), strict=True):
                if pair[0] != pair[1] and not in_names.issuperset(pair):
                    first, second = map(_plain, pair)
                    spellings[first] = spellings[second] = spellings.get(first) or spellings.get(second) or second
        return spellings

    def _noisy_numbers(self) -> Iterator[tuple[float, float]]:
        """The stored and the rebuilt number of each cell where they differ by no more than noise."""
        for name, content in self.rebuilt.items():
            if not name.endswith(".csv") or self.stored.get(name, content) == content:
                continue
            try:
                old, new = read_cells(self.stored[name]), read_cells(content)
            except ValueError:
                continue
            for column in old.columns.intersection(new.columns) if len(old) == len(new) else ():
                is_noisy = np.array(old[column] != new[column], bool)
                is_noisy &= ~differ_beyond_noise(old[column], new[column], noise_of(column))
                # Python reads every digit, and pandas may miss the last.
                yield from zip(map(float, old[column][is_noisy]), map(float, new[column][is_noisy]), strict=True)


def _roundings(value: float) -> list[str]:
    """The ways in which a document prints a number. A whole number below 100 is left out, since it may be a count."""
    size = abs(value)
    significant = [number(size, digits) for digits in range(2 if size < 10 else 3, 11)]
    decimals = [fixed_point(size, places) for places in range(1, 5)]
    return [*significant, *decimals, *(f"{fixed_point(100 * size, places)}%" for places in (0, 1))]


def _plain(printed: str) -> str:
    """One spelling for a number in a sentence, in LaTeX and in the data of a page."""
    digits = re.sub(_MINUS, "-", printed).replace(",", "").removesuffix("%")
    return f"{float(digits)!r}%" if printed.endswith("%") else repr(float(digits))
