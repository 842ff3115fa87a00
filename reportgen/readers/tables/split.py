"""Split the names in one column of a table, or in a wide table's headings, as `--pattern` asks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import pyarrow as pa

from reportgen.model.records import Note, natural_order
from reportgen.readers.base import Request
from reportgen.readers.discovery.passed_over import UNMATCHED
from reportgen.readers.discovery.pattern import Fields, compile_pattern, spells_suffix, split_names
from reportgen.readers.discovery.pattern_use import FITS_CELLS, FitsCellsToo, NoCellFits
from reportgen.readers.phrases import first_values, quoted_list, shell_option
from reportgen.readers.tables.cells import is_number, is_word, names_of
from reportgen.readers.tables.numbers import columns_of
from reportgen.readers.tables.table import Batch, Deselected, Table
from reportgen.readers.vocabulary.columns import ROLE_OF, incidental_role, key
from reportgen.readers.vocabulary.outcomes import may_say_outcome

HEADINGS = "headings"  # What a wide table's headings are called where a column would be named.


class Unmatched(NoCellFits, Deselected):
    cause = UNMATCHED


def with_split_names(table: Table, request: Request, usual: str = "", is_folder: bool = False) -> tuple[Table, str]:
    """The table with a column for each field of a pattern for cells; or with the template, if that fits the headings.

    `usual` is the column in which a format keeps its names. With `is_folder` they are paths, whose ends are split.
    """
    if request.settings.pattern:
        _check_fits_only_paths(table, request, usual)
    if not request.cell_pattern:
        return table, ""
    heading, template, names = _column_to_split(table, request, usual)
    request.count_as_matched(*FITS_CELLS)
    if heading not in table.header:
        return table, template
    fields, notes = split_names(names, f"**/{template}" if is_folder and heading == usual else template)
    notes += unmatched_notes([name for name in names if name and name not in fields], "Runs")
    return replace(_with_fields(table, heading, fields), notes=(*table.notes, *notes)), ""


def unmatched_error(table: Table, candidates: Mapping[str, Sequence[str]]) -> Unmatched:
    remedy = "It must fit a whole name; * stands for any text."
    return Unmatched("--pattern fits the names in no column.", remedy, table.shown, candidates=candidates)


def unmatched_notes(names: Sequence[str], what: str) -> list[Note]:
    text = f"{what} whose names do not fit the pattern are left out: {quoted_list(natural_order(names))}."
    return [Note("passed_over", text)] if names else []


def _names_by_column(table: Table, is_wide: bool) -> dict[str, Sequence[str]]:
    """The different cells of each column of text, and in a wide table the headings of the other columns."""
    worded = [place for place in range(len(table.header)) if any(map(is_word, table.sample(place)))]
    columns = columns_of(table, worded).names if worded else {}
    names = {table.header[place]: column.names for place, column in columns.items()}
    if is_wide:
        headings = [name for place, name in enumerate(table.header) if any(map(is_number, table.sample(place)))]
        names = {heading: cells for heading, cells in names.items() if heading not in headings}
        # Weights & Biases heads its columns "run - metric".
        names[HEADINGS] = [heading.rpartition(" - ")[0] or heading for heading in headings]
    return names


def _fitting(names: Sequence[str], template: str) -> list[str]:
    return list(filter(compile_pattern(template, is_for_cells=True).longest.match, names))


def _could_hold_fields(heading: str, names: Sequence[str], template: str) -> bool:
    """Whether the column has no other meaning, or that of one of the template's fields."""
    if role := ROLE_OF.get(key(heading)):
        return role in compile_pattern(template).names
    return not (may_say_outcome(heading) or incidental_role(heading, names[:20]))


def _column_to_split(table: Table, request: Request, usual: str) -> tuple[str, str, Sequence[str]]:
    """The heading of the one column that the pattern is for, the pattern without a leading COLUMN=, and the names."""
    template, columns = request.cell_pattern, _names_by_column(table, bool(request.settings.wide))
    if not compile_pattern(template).names:
        raise unmatched_error(table, {})
    named, _, rest = template.partition("=")
    if named in columns and _fitting(columns[named], rest):
        return named, rest, columns[named]
    fitting = [heading for heading, names in columns.items() if _fitting(names, template)]
    likely = [heading for heading in fitting if _could_hold_fields(heading, columns[heading], template)]
    headings = [usual] if usual in fitting else likely or fitting
    if not headings:
        shown = [usual] if usual in columns else list(columns)[:8]
        raise unmatched_error(table, {heading: first_values(columns[heading], width=50) for heading in shown})
    if len(headings) > 1:
        raise table.error(
            f"--pattern fits the names in {quoted_list(headings)}.",
            f"Put the one that you mean before it, as in {shell_option('pattern', f'{headings[0]}={template}')}.",
            suggestions=[{"pattern": f"{heading}={template}"} for heading in headings],
            candidates={heading: first_values(_fitting(columns[heading], template), width=50) for heading in headings},
        )
    return headings[0], template, columns[headings[0]]


def _check_fits_only_paths(table: Table, request: Request, usual: str) -> None:
    """Refuse a pattern that fits the path, if it also fits most names of a column, and splits them differently."""
    template = request.settings.pattern or ""
    if spells_suffix(template) or not re.search(r"[^*]", re.sub(r"{\w+}", "", template)):
        return
    pattern = compile_pattern(template, is_for_cells=True)
    for heading, names in _names_by_column(table, bool(request.settings.wide)).items():
        if heading != usual and (usual or not _could_hold_fields(heading, names, template)):
            continue
        fitting = _fitting(names, template)
        readings = {tuple((pattern.fields(name) or {}).values()) for name in fitting}
        if (len(readings) > 1 or heading == usual) and 2 * len(fitting) >= len(names):
            for_cells = f"{heading}={template}"
            raise FitsCellsToo(
                f"--pattern fits both the paths and the names in '{heading}'.",
                f"For those names write {shell_option('pattern', for_cells)}. For the paths, end it with the files' "
                f"suffix, or add {shell_option('ignore', heading)}.",
                table.shown,
                suggestions=[{"pattern": for_cells}],
                candidates={heading: first_values(fitting, width=50)},
            )


def _with_fields(table: Table, heading: str, fields: Mapping[str, Fields]) -> Table:
    """The rows that have fields, with those in front. A blank name stays, for the rules about missing names."""
    place, roles = table.header.index(heading), list(next(iter(fields.values())))
    # A column of run names still names the runs if the pattern does not.
    keeps_role = ROLE_OF.get(key(heading)) in {"algorithm", "problem", "run"}.difference(roles)
    others = [at for at in range(len(table.header)) if at != place or keeps_role]

    def batches() -> Iterator[Batch]:
        for batch in table.batches():
            column = names_of(batch.cells[place])
            parts = [[fields.get(name, {}).get(role, "") for name in column.names] for role in roles]
            cells = [pa.array(names, pa.string()).take(column.codes) for names in parts]
            whole = Batch([*cells, *(batch.cells[at] for at in others)], batch.lines)
            yield whole.kept(column.where(not name or name in fields for name in column.names))

    header = [f"{name} (column)" if name in roles else name for name in (table.header[at] for at in others)]
    from_path = sum(at >= len(table.header) - table.from_path for at in others)
    split = replace(table, header=(*roles, *header), batches=batches, split=heading, from_path=from_path)
    return split.with_fresh_start()
