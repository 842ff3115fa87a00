"""NumPy's arrays as tables. An array does not say what its axes are, so options must, unless names do."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from reportgen.errors import Options, ReportgenError
from reportgen.model.records import Note
from reportgen.readers.base import Log, Reader, Request, Source
from reportgen.readers.discovery.archives import NPY_MAGIC, head_of
from reportgen.readers.discovery.sources import File
from reportgen.readers.phrases import quoted_list, shell_option
from reportgen.readers.tables import READER as TABLE_READER
from reportgen.readers.tables.files.containers import plain_cells, typed_table
from reportgen.readers.tables.files.npy import LEAVE_OUT, ZIP_MAGIC, array_names, read_npy, read_npz
from reportgen.readers.tables.files.types import file_type
from reportgen.readers.tables.folder import read_tables
from reportgen.readers.tables.long.log import long_log
from reportgen.readers.tables.prepare import long_table
from reportgen.readers.tables.table import Batch, NotRuns, Table, check_width, no_rows
from reportgen.readers.vocabulary.columns import ROLE_OF, key
from reportgen.settings import Settings

NAME = "NumPy array"

_UNNAMED = "arr_0"  # What np.savez() calls an array without a name.
_ROW_LABELS = ("algorithm", "problem", "run", "effort")
_NAN_IS_EMPTY = Note("layout", "NaN in an array counts as an empty cell, and only an infinite value as a failure.")

Arrays = Mapping[str, np.ndarray]


def _claims(file: File) -> bool:
    if file.head.startswith(NPY_MAGIC):
        return True
    if file.source.path.suffix.lower() not in (".npy", ".npz"):
        return False
    # A damaged start must not hide a run, while text that np.savetxt() wrote under such a name is a table.
    is_damaged = len(file.head) < 10 or b"\0" in file.head[:10]
    return is_damaged or file_type(file.source, file.head) is None


def _array_logs(source: Source, request: Request) -> list[Log]:
    if request.settings.wide == "efforts" and request.settings.rows not in (None, "runs"):
        raise ReportgenError("With --wide efforts, the rows are runs.", "Drop --rows.")
    arrays, ignored = _arrays(source, request)
    if any(array.ndim > 1 for array in arrays.values()):
        chosen = _chosen_matrix(arrays, source, request)
        table = _matrix_table(arrays, chosen, source, request.settings)
        if request.settings.wide and chosen != _UNNAMED:
            request = replace(request, settings=replace(request.settings, value=(chosen,)))
    else:
        table = _vectors_table(arrays, source, request.settings)
    if request.settings.wide == "efforts":  # The table is transposed already.
        request = replace(request, settings=replace(request.settings, wide="runs", rows="efforts"))
    log = long_log(*long_table(replace(table, ignored=ignored), source, request), source, request)
    return [replace(log, format=NAME)]


def _arrays(source: Source, request: Request) -> tuple[dict[str, np.ndarray], tuple[str, ...]]:
    """The arrays by name, with each field of a record as one, and the names that `--ignore` keeps from being read."""
    head = head_of(source.path)
    if not head:
        raise no_rows(source.shown)
    if head.startswith(ZIP_MAGIC):
        names = array_names(source)
        ignored = tuple(name for name in names if request.is_ignored(name))
        stored = read_npz(source, [name for name in names if name not in ignored])
    else:
        stored, ignored = {_UNNAMED: read_npy(source)}, ()
    if len(stored) == 1 and (records := next(iter(stored.values()))).dtype.names:
        stored = {field: records[field] for field in records.dtype.names or ()}
    if not any(array.size for array in stored.values()):
        raise no_rows(source.shown)
    is_wide = bool(request.settings.wide)
    return {name: _without_idle_axes(array, is_wide) for name, array in stored.items()}, ignored


def _without_idle_axes(array: np.ndarray, is_wide: bool) -> np.ndarray:
    """Without last axes of length 1, unless they belong to the two of a wide table."""
    while array.ndim > (2 if is_wide else 1) and array.shape[-1] == 1:
        array = array[..., 0]
    return array


def _vectors_table(arrays: Arrays, source: Source, settings: Settings) -> Table:
    """Each array is a column, and a single number or word holds for every row."""
    lengths = {name: len(array) for name, array in arrays.items() if array.ndim}
    rows = max(lengths.values(), default=1)
    if len(set(lengths.values())) > 1 and not settings.wide:
        raise _lengths_question(lengths, source)
    if settings.wide and (scalars := [name for name in arrays if name not in lengths]) and lengths:
        raise _misfits_error(scalars, source)
    columns = {name: array if array.ndim else np.full(rows, array) for name, array in arrays.items()}
    if list(columns) == [_UNNAMED]:
        columns = {"value": columns[_UNNAMED]}
        if (value := settings.main_value) and not (settings.columns or settings.wide or value == "value"):
            problem, remedy = "The array has no name for --value to choose.", f"Add {shell_option('columns', value)}."
            raise NotRuns(problem, remedy, source.shown, suggestions=[{"columns": (value,)}], supported=True)
    if settings.wide:
        return _table(list(columns), list(columns.values()), source)
    if settings.efforts:
        if len(settings.efforts) != rows:
            problem = f"--efforts gives {len(settings.efforts)} efforts, but the array has {rows} entries."
            raise ReportgenError(problem, "Give one effort for each entry.", source.shown)
        names = settings.columns if len(settings.columns) == len(columns) else columns
        return _table([*names, "effort"], [*columns.values(), np.array(settings.efforts)], source)
    if rows > 1 and not _are_rows_known([*settings.columns, *lengths], settings):
        raise NotRuns(
            f"The {rows:,} entries of an array could be the records along one run, or the results of as many runs.",
            "Add --rows efforts or --rows runs.",
            source.shown,
            suggestions=[{"rows": "efforts"}, {"rows": "runs"}],
        )
    return _table(list(columns), list(columns.values()), source)


def _lengths_question(lengths: Mapping[str, int], source: Source) -> ReportgenError:
    longer = [name for name, length in lengths.items() if length == max(lengths.values())]
    shorter = [name for name in lengths if name not in longer]
    return ReportgenError(
        f"The arrays {quoted_list(shorter)} are shorter than {quoted_list(longer)}, so they make no table.",
        f"Leave some out, as in {shell_option('ignore', shorter[0])}. If each holds the results of an "
        "algorithm, a problem or a run, say which with --wide.",
        source.shown,
        suggestions=[{"ignore": tuple(shorter)}, {"ignore": tuple(longer)}, {"wide": "algorithms", "rows": "runs"}],
    )


def _are_rows_known(names: Sequence[str], settings: Settings) -> bool:
    is_stated = bool(settings.rows or settings.effort or settings.run or settings.algorithm)
    return is_stated or (len(names) > 1 and any(ROLE_OF.get(key(name)) in _ROW_LABELS for name in names))


def _matrix_table(arrays: Arrays, chosen: str, source: Source, settings: Settings) -> Table:
    """One matrix, after the vectors that describe its rows. Matrices of the same shape hold other quantities."""
    shape = arrays[chosen].shape
    if len(shape) > 2:
        remedy = "Save a matrix for each problem, or give runs × tasks × frames to reportgen.load() in Python."
        raise ReportgenError(f"An array has {len(shape)} axes, and a table two.", f"{remedy} {LEAVE_OUT}", source.shown)
    if not settings.wide and not settings.columns:
        raise _axes_question(shape, source)
    matrix = arrays[chosen].T if settings.wide == "efforts" else arrays[chosen]
    check_width(matrix.shape[1], source.shown)
    labels = {
        name: array
        for name, array in arrays.items()
        if array.shape == matrix.shape[:1] and _describes_rows(name, settings)
    }
    others = [name for name, array in arrays.items() if array.shape == shape and name != chosen]
    if misfits := [name for name in arrays if name not in (chosen, *labels, *others)]:
        raise _misfits_error(misfits, source)
    numbers = [str(place + 1) for place in range(matrix.shape[1])]
    headings = settings.columns if len(settings.columns) == len(numbers) else numbers
    table = _table([*labels, *headings], [*labels.values(), *matrix.T], source)
    if others:
        note = Note("passed_over", f"Only the array '{chosen}' is compared, and not {quoted_list(others)}.")
        table = replace(table, notes=(*table.notes, note))
    return replace(table, headed=headings is not numbers or (bool(labels) and not settings.columns))


def _describes_rows(name: str, settings: Settings) -> bool:
    """Whether a vector is named for what the rows of the matrix are, which matters where the matrix is square."""
    along = "efforts" if settings.wide == "efforts" else settings.rows
    chosen = {"effort": settings.effort, "problem": settings.problem, "run": (settings.run,)}
    role = next((role for role, names in chosen.items() if name in names), ROLE_OF.get(key(name)))
    return role in _ROW_LABELS and (along is None or along == f"{role}s")


def _chosen_matrix(arrays: Arrays, source: Source, request: Request) -> str:
    names = [name for name, array in arrays.items() if array.ndim > 1]
    is_named_quantity = request.settings.wide and names != [_UNNAMED]
    if request.settings.main_value and (is_named_quantity or len(names) > 1):
        return request.chosen_metric(names, source.shown)
    if len(names) > 1:
        raise ReportgenError(
            f"It holds several matrices: {quoted_list(names)}.",
            "If they are quantities, choose with --value. If they are algorithms, save each in a file of its own, "
            "or give dict(np.load(path)) to reportgen.load() in Python.",
            source.shown,
            suggestions=[{"value": name} for name in names],
        )
    return names[0]


def _axes_question(shape: tuple[int, ...], source: Source) -> NotRuns:
    layouts: list[Options] = [{"wide": "efforts", "rows": "runs"}, {"wide": "runs", "rows": "efforts"}]
    return NotRuns(
        f"Nothing says what the axes of this array of {shape[0]:,} × {shape[1]:,} are.",
        "For runs × efforts add --wide efforts, for efforts × runs --wide runs --rows efforts, and for runs × problems "
        "--wide problems with their names in --columns. If each column is another quantity, name them with --columns.",
        source.shown,
        suggestions=layouts if shape[0] <= shape[1] else layouts[::-1],
    )


def _misfits_error(names: Sequence[str], source: Source) -> ReportgenError:
    return ReportgenError(
        f"The arrays {quoted_list(names)} have no place in the table of results.",
        f"If they say nothing about the runs, leave each out as in {shell_option('ignore', names[0])}.",
        source.shown,
        suggestions=[{"ignore": tuple(names)}],
    )


def _table(names: Sequence[str], columns: Sequence[np.ndarray], source: Source) -> Table:
    """Shorter columns end in empty cells."""
    rows = max(map(len, columns))
    cells = [_cells(column, source) for column in columns]
    has_nan = any(column.null_count for column in cells)
    cells = [pa.concat_arrays([column, pa.nulls(rows - len(column), column.type)]) for column in cells]
    batch = Batch(cells, partial(np.arange, rows))
    table = typed_table(source.shown, names, lambda: [batch], "position")
    return replace(table, notes=(_NAN_IS_EMPTY,) if has_nan else ())


def _cells(column: np.ndarray, source: Source) -> pa.Array:
    try:
        native = column.astype(float if column.dtype.kind == "f" else column.dtype.newbyteorder("="))
        cells = pa.array(np.char.decode(native) if native.dtype.kind == "S" else native, from_pandas=True)
        cells.validate(full=True)
        return plain_cells(cells)
    except (pa.ArrowException, ValueError, OverflowError):
        problem = f"An array of the type {column.dtype} cannot be read as real numbers or text."
        raise ReportgenError(problem, f"Save the results as floats. {LEAVE_OUT}", source.shown) from None


READER = Reader(
    name=NAME,
    claims=_claims,
    read=partial(read_tables, read=_array_logs),
    options=TABLE_READER.options,
    is_last_resort=True,
)
