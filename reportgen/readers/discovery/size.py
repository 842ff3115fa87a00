"""A quick look at how large the inputs are, before any is read."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

from reportgen.settings import named_input

_LEAST_A_FILE = 4096  # bytes; opening a file costs as much as reading so many


def holds_at_least(inputs: Sequence[str], size: int) -> bool:
    sizes = (each for given in inputs for each in _file_sizes(Path(named_input(given)[1])))
    with suppress(OSError, ValueError):  # The readers say what is wrong.
        return any(total >= size for total in accumulate(sizes))
    return False


def _file_sizes(path: Path) -> Iterator[int]:
    files = (Path(folder, name) for folder, _, names in os.walk(path) for name in names) if path.is_dir() else [path]
    return (max(file.stat().st_size, _LEAST_A_FILE) for file in files)
