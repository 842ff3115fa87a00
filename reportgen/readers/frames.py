"""What Python holds in memory, as a pandas DataFrame: the frames of other libraries, and arrays by algorithm."""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.errors import ReportgenError
from reportgen.model.design import CHECKPOINTS
from reportgen.settings import Settings

# The options that describe the axes of arrays, and have done their work once those are a frame.
_AXIS_OPTIONS = ("columns", "efforts", "wide", "rows")


class ArrowFrame(Protocol):
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


def as_frame(data: object) -> pd.DataFrame | None:
    """`data` as a DataFrame, or None if it is no table."""
    if isinstance(data, pd.DataFrame):
        return data
    if not hasattr(type(data), "__arrow_c_stream__"):
        if hasattr(type(data), "collect"):
            raise ReportgenError(f"A {type(data).__name__} is a query, and holds no rows yet.", "Call its .collect().")
        return None
    try:
        rows = pa.chunked_array(data)
        if not pa.types.is_struct(rows.type):
            return None  # One column, such as a Series.
        table = data if isinstance(data, pa.Table) else pa.Table.from_arrays(rows.flatten(), rows.type.names)
        table = pa.Table.from_arrays(
            list(map(_decoded, table.columns)), table.column_names, metadata=table.schema.metadata
        )
        # As floats, which pandas would make of integers with gaps, large seeds would coincide.
        return table.to_pandas(integer_object_nulls=True)
    except pa.ArrowException as error:
        problem = f"This {type(data).__name__} cannot be read through Arrow ({error})."
        raise ReportgenError(problem, "Keep only columns of numbers and text.") from error


def _decoded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Categories as plain text, since pandas does not take every kind that Arrow has."""
    if pa.types.is_dictionary(column.type) and pa.types.is_string_view(column.type.value_type):
        return column.cast(pa.dictionary(column.type.index_type, pa.large_string())).cast(pa.large_string())
    return column


def joined_frames(frames: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The frames of several algorithms as one. Named index levels are kept, as they count as columns."""
    has_named_index = any(name is not None for frame in frames.values() for name in frame.index.names)
    return pd.concat([frame.assign(algorithm=name) for name, frame in frames.items()], ignore_index=not has_named_index)


def is_array(data: object) -> bool:
    return hasattr(data, "__array__") or isinstance(data, list | tuple)


def frame_of_arrays(arrays: Mapping[str, Any], options: Mapping[str, Any]) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A long table of each algorithm's runs × tasks × frames, as rliable has them, and the options to read it."""
    settings = Settings().with_options(options)
    scores = {name: _scores(name, array, settings) for name, array in arrays.items()}
    shapes = {array.shape[1:]: name for name, array in scores.items()}
    if len(shapes) > 1:
        one, other = list(shapes.values())[:2]
        problem = (
            f"The array of {one} has the shape {np.shape(arrays[one])}, and that of {other} {np.shape(arrays[other])}."
        )
        raise ReportgenError(problem, "Only the number of runs, on the first axis, may differ.")
    shape = next(iter(shapes))
    tasks = _task_names(shape[0], settings)
    effort = settings.main_effort or ("frames" if settings.efforts else CHECKPOINTS)
    efforts = _efforts(shape, settings)
    value = settings.main_value or "value"
    frames = {}
    for name, array in scores.items():
        run, task, *frame = np.indices(array.shape).reshape(array.ndim, -1)
        columns = {"problem": pd.Categorical(tasks)[task]} if tasks else {}
        columns |= {effort: efforts[frame[0]]} if frame else {}
        frames[name] = pd.DataFrame({**columns, "run": run + 1, value: array.ravel()})
    remaining = {name: option for name, option in options.items() if name not in _AXIS_OPTIONS}
    return joined_frames(frames), {"effort": effort, **remaining} if len(shape) > 1 else remaining


def _scores(name: str, data: Any, settings: Settings) -> np.ndarray:
    """Runs × tasks, or runs × tasks × frames."""
    remedy = "Give numbers as runs, runs × tasks, or runs × tasks × frames. Mark what is missing with NaN."
    try:
        array = np.ma.asarray(data)
    except (TypeError, ValueError, RuntimeError):
        raise ReportgenError(f"The results of {name} make no array.", remedy) from None
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2, 3) or not array.size:
        raise ReportgenError(f"The results of {name} have the shape {array.shape} and the type {array.dtype}.", remedy)
    if settings.rows not in (None, "runs") or settings.wide not in (None, "problems", "efforts"):
        raise ReportgenError("The first axis of each array must be its runs.", "Transpose it, and drop wide and rows.")
    scores = np.asarray(np.ma.filled(array.astype(float), np.nan))
    is_one_task = scores.ndim == 1 or (scores.ndim == 2 and settings.wide == "efforts")
    return scores[:, np.newaxis] if is_one_task else scores


def _task_names(count: int, settings: Settings) -> list[str]:
    """None for one task without a name."""
    if not settings.columns:
        return [f"task {number + 1}" for number in range(count)] if count > 1 else []
    if not len(settings.columns) == len(set(settings.columns)) == count:
        problem = f"The arrays hold {count} tasks, but columns gives {len(set(settings.columns))} different names."
        raise ReportgenError(problem, "Name each task once, in the order of the second axis.")
    return list(settings.columns)


def _efforts(shape: tuple[int, ...], settings: Settings) -> np.ndarray:
    """The effort of each frame. `shape` is that of one run."""
    count = shape[1] if len(shape) > 1 else 0
    if settings.efforts and not len(settings.efforts) == len(set(settings.efforts)) == count:
        problem = f"The arrays hold {count} frames, but efforts gives {len(set(settings.efforts))} different ones."
        raise ReportgenError(
            problem, "Give one for each place on the third axis. For runs × efforts, add wide='efforts'."
        )
    return np.array(settings.efforts or range(1, count + 1), float)
