"""A stored table or results.json set against its rebuild."""

import json
import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from reportgen.verify.cells import MOST_NAMED, TOLERANCE, differ_beyond_noise, name_cells, noise_of, read_cells
from reportgen.verify.tolerance import Tolerance


def differences_in_file(name: str, stored: bytes, rebuilt: bytes, tolerance: Tolerance | None) -> list[str]:
    """Without a `tolerance`, any file must be the same to the byte."""
    if stored == rebuilt:
        return []
    details: list[str] = []
    if name == "results.json":
        details += _differing_results(name, stored, rebuilt, tolerance)
    elif name.endswith(".csv"):
        details += _differing_cells(name, stored, rebuilt, tolerance)
    return details if details or tolerance else [f"{name} differs from its rebuild."]


def _differing_results(name: str, stored: bytes, rebuilt: bytes, tolerance: Tolerance | None) -> Iterator[str]:
    def walk(place: str, old: Any, new: Any) -> Iterator[str]:
        if isinstance(old, dict) and isinstance(new, dict):
            for key in new | old:
                inner = f"{place}.{key}".lstrip(".")
                if key in old and key in new:
                    yield from walk(inner, old[key], new[key])
                else:
                    yield f"{name}: {inner} is {'missing' if key in new else 'not in its rebuild'}."
        elif isinstance(old, list) and isinstance(new, list):
            if len(old) != len(new):
                yield f"{name}: {place} has {len(old):,} entries, and its rebuild {len(new):,}."
                return
            for i, pair in enumerate(zip(old, new, strict=True)):
                yield from walk(f"{place}[{i}]", *pair)
        elif old != new and not (tolerance and _is_noise(old, new, place.rpartition(".")[2], tolerance)):
            was, now = (json.dumps(each, ensure_ascii=False) for each in (old, new))
            yield f"{name}: {place} is {was}, and {now} when rebuilt."

    try:
        yield from islice(walk("", json.loads(stored), json.loads(rebuilt)), MOST_NAMED)
    except (ValueError, RecursionError):
        yield f"{name} cannot be read as JSON."


def _is_noise(old: object, new: object, key: str, tolerance: Tolerance) -> bool:
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=TOLERANCE, abs_tol=noise_of(key))
    are_sentences = isinstance(old, str) and isinstance(new, str) and " " in new
    return are_sentences and tolerance.without_noise(str(old)) == tolerance.without_noise(str(new))


def _differing_cells(name: str, stored: bytes, rebuilt: bytes, tolerance: Tolerance | None) -> Iterator[str]:
    try:
        old, new = read_cells(stored), read_cells(rebuilt)
    except ValueError:
        yield f"{name} cannot be read as a table."
        return
    if len(old) != len(new):
        yield f"{name} has {len(old):,} rows, and its rebuild {len(new):,}."
        return
    yield from (f"{name} has no column {column}." for column in new if column not in old)
    yield from (f"{name} has a column {column}, and its rebuild has none." for column in old if column not in new)
    cells = []
    for column in old.columns.intersection(new.columns):
        was, now = old[column], new[column]
        if tolerance:
            rows = np.flatnonzero(differ_beyond_noise(was, now, noise_of(column))).tolist()
            cells += [(row, column) for row in rows if not _is_noise(was[row], now[row], column, tolerance)]
        else:
            cells += [(row, column) for row in np.flatnonzero(was != now).tolist()]
    yield from name_cells(name, old, new, cells)
