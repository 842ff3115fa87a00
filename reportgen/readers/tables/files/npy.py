"""The arrays of NumPy's .npy and .npz files. Nothing is unpickled, and no header is trusted about a size."""

import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np
from numpy.lib import format as npy_format

from reportgen.errors import ReportgenError
from reportgen.readers.base import Source
from reportgen.readers.discovery.archives import unpacked_limit
from reportgen.readers.tables.files.containers import MOST_CELLS

ZIP_MAGIC = b"PK\x03\x04"
LEAVE_OUT = "If it holds no runs, leave it out with --exclude."


@contextmanager
def _damage_reported(source: Source) -> Iterator[None]:
    """NumPy and zipfile raise many types for a damaged file."""
    try:
        yield
    except (ReportgenError, MemoryError):
        raise
    except Exception:
        remedy = "Copy it again when the job has written it, or leave it out with --exclude."
        raise ReportgenError("This NumPy file is damaged or cut short.", remedy, source.shown) from None


def array_names(source: Source) -> list[str]:
    """The names of the arrays in an .npz file."""
    with _damage_reported(source), zipfile.ZipFile(source.path) as archive:
        members = archive.infolist()
        # A damaged length in the zip's index swallows the entries after it as a comment.
        if any(member.comment or not member.filename.endswith(".npy") for member in members):
            raise ValueError("NumPy did not write this index.")
        for member in members:
            archive.open(member).close()  # No checksum covers the index, but opening compares a name with its copy.
        return [member.filename.removesuffix(".npy") for member in members]


def read_npz(source: Source, names: list[str]) -> dict[str, np.ndarray]:
    """These arrays of an .npz file. The others are not unpacked."""
    with _damage_reported(source), zipfile.ZipFile(source.path) as archive:
        members = {name: archive.getinfo(f"{name}.npy") for name in names}
        limit = unpacked_limit(source.path.stat().st_size)
        if sum(member.file_size for member in members.values()) > limit:
            problem = f"It unpacks to more than {limit // 2**20:,} MiB, the limit for packed inputs of this size."
            raise ReportgenError(problem, f"If it is sound, save it with np.savez(). {LEAVE_OUT}", source.shown)
        arrays = {}
        for name, member in members.items():
            with archive.open(member) as stream:
                arrays[name] = _read_array(stream, member.file_size, f"{source.shown}, array '{name}'")
        return arrays


def read_npy(source: Source) -> np.ndarray:
    with _damage_reported(source), source.path.open("rb") as stream:
        return _read_array(stream, source.path.stat().st_size, source.shown)


def _read_array(stream: IO[bytes], size: int, shown: str) -> np.ndarray:
    """`size` is the number of bytes in the stream, which the header must account for before any memory is taken."""
    # Version 3 differs from 2 only in how the names of fields are encoded.
    is_first_version = npy_format.read_magic(stream) == (1, 0)
    read_header = npy_format.read_array_header_1_0 if is_first_version else npy_format.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        problem = "It holds Python objects as a pickle, which could run code if it were opened."
        raise ReportgenError(
            problem, f"Save plain numbers, with a file for each run if lengths differ. {LEAVE_OUT}", shown
        )
    end = stream.tell() + math.prod(shape) * dtype.itemsize
    if end < size:
        problem = "More follows the array than its header states, as when np.save() has appended to the file."
        raise ReportgenError(problem, "Save one array to a file, or several with np.savez().", shown)
    if end > size:
        raise EOFError("The array is shorter than its header states.")
    if math.prod(length or 1 for length in shape) > MOST_CELLS:
        problem = f"It holds more than {MOST_CELLS:,} cells, which is the limit."
        raise ReportgenError(problem, f"Save the runs as Parquet. {LEAVE_OUT}", shown)
    stream.seek(0)
    array = npy_format.read_array(stream, allow_pickle=False)
    if not all(name.isprintable() for name in array.dtype.names or ()):
        raise ValueError("The name of a field is garbled.")
    return array
