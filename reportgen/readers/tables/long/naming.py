"""Algorithms and problems whose names are made of several columns."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from reportgen.model.problem import Problem
from reportgen.model.records import Variant
from reportgen.readers.tables.cells import Names, as_text, is_number, small
from reportgen.readers.tables.long.runs import group_numbers
from reportgen.readers.tables.table import Table
from reportgen.settings import as_number

_QUALIFIERS = ("dimension", "budget", "group")

Parts = Mapping[str, Sequence[tuple[str, Names]]]
"""For each role, its columns with their headings."""


def combine_names(columns: Sequence[Names], name: Callable[..., str]) -> Names:
    """The rows named by `name`, which is called once for each distinct combination."""
    varying = [column for column in columns if len(column.names) > 1]
    if len(varying) > 1:
        codes = group_numbers(varying)
        rows = np.empty(codes.max() + 1, np.int64)
        rows[codes] = np.arange(len(codes))
        combinations = [[column.at(row) for column in columns] for row in rows]
    else:
        codes, count = (varying or columns)[0].codes, len((varying or columns)[0].names)
        combinations = [[column.names[code % len(column.names)] for column in columns] for code in range(count)]
    known: dict[str, int] = {}
    recoded = [known.setdefault(name(*combination), len(known)) for combination in combinations]
    return Names(small(recoded, len(known))[codes], list(known))


def join_columns(columns: Sequence[tuple[str, Names]]) -> Names:
    """Several columns as one name. A bare number says nothing, so it keeps its heading."""
    if len(columns) == 1:
        return columns[0][1]

    def name(*cells: str) -> str:
        pairs = zip(columns, cells, strict=True)
        return ", ".join(f"{heading}={cell}" if is_number(cell) else cell for (heading, _), cell in pairs if cell)

    return combine_names([names for _, names in columns], name)


def algorithms(parts: Parts) -> tuple[Names, tuple[Variant, ...]]:
    if "parameter" not in parts:
        return join_columns(parts["algorithm"]), ()
    heading, settings = parts["parameter"][0]
    variants: dict[str, Variant] = {}

    def name(base: str, setting: str) -> str:
        if not setting:
            return base
        full = f"{base} ({heading}={setting})"
        variants[full] = Variant(full, base, setting)
        return full

    names = combine_names([join_columns(parts["algorithm"]), settings], name)
    return names, tuple(variants[name] for name in names.used_names() if name in variants)


def problems(table: Table, parts: Parts, rows: int) -> tuple[Names, tuple[Problem, ...]]:
    def names_for(role: str) -> Names:
        return join_columns(parts[role]) if role in parts else Names.constant("", rows)

    if parts.keys().isdisjoint(_QUALIFIERS):
        return names_for("problem"), ()
    described: dict[str, Problem] = {}

    def name(function: str, dimension: str, budget: str, group: str) -> str:
        size = as_number(dimension.strip("Dd"))
        if dimension and (size is None or size < 0 or size % 1):
            remedy = "Correct it, or make the column part of the name with --problem."
            raise table.error(f"The dimension '{dimension}' is not a whole number.", remedy)
        allowed = f"budget {as_text(as_number(budget)) or budget}" if budget else ""
        sized = function if size is None else f"{function} {size:.0f}D".strip()
        full, family = (", ".join(filter(None, [start, allowed])) for start in (sized, function))
        problem = (
            Problem(full, function="", dimension=None, group=group)
            if size is None
            else Problem(full, function=family, dimension=int(size), group=group)
        )
        if described.setdefault(full, problem) != problem:
            remedy = "Add that column to --problem, or choose one group with --where."
            raise table.error(
                f"The runs of one problem lie in the groups '{described[full].group}' and '{group}'.", remedy
            )
        return full

    return combine_names([names_for(role) for role in ("problem", *_QUALIFIERS)], name), tuple(described.values())
