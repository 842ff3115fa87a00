"""A table's cells as HTML. Full tables have 100,000 cells, too many to send through a template one by one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from itertools import accumulate

from markupsafe import Markup

from reportgen.document.columns import overhang_of, printed_columns
from reportgen.document.parts import Cell, Table
from reportgen.figures.style import Style
from reportgen.fonts import tabular_width
from reportgen.text.characters import printable
from reportgen.text.numbers import MISSING, literal
from reportgen.writers.table_widths import breakable


@dataclass(frozen=True)
class TableMarkup:
    """Writes the tables of one report. `for_screen`, they carry what the page's script needs."""

    style: Style
    problems: frozenset[str]
    for_screen: bool

    def head(self, table: Table) -> Markup:
        """The row of headings, under that of the groups if there are any."""
        about: list[tuple[str, ...]] = [()] * len(table.columns)
        for column in range(table.labels, table.ungrouped):
            about[column] = self._named_in(table.columns[column].strip())
        rows = []
        if table.groups:
            about[table.ungrouped :] = [group.about for group in table.groups for _ in range(group.span)]
            cells = [
                f'<th scope="colgroup" colspan="{group.span}"{self._about(group.about)}>'
                f"{''.join(map(self._dot, group.about))}{self._words(group.heading)}</th>"
                for group in table.groups
            ]
            rows.append(f'<tr class="groups">{"<td></td>" * table.ungrouped}{"".join(cells)}</tr>')
        cells = [
            f'<th scope="col"{own_class}{self._about(names)}>{self._words(heading)}</th>'
            for heading, own_class, names in zip(table.columns, _classes(table), about, strict=True)
        ]
        return Markup("".join([*rows, f"<tr>{''.join(cells)}</tr>"]))

    def rows(self, table: Table) -> Markup:
        """The body. For the screen, each cell of the first row carries the numbers of its whole column."""
        printed = zip(printed_columns(table), _classes(table), strict=True)
        columns = [self._cells(table, column, *each) for column, each in enumerate(printed)]
        starts = [f"<tr{self._about(names)}>" for names in self._rows_about(table)]
        return Markup("\n".join(map("".join, zip(starts, *columns, strict=True))))

    def _cells(self, table: Table, column: int, cells: Sequence[str], own_class: str) -> list[str]:
        contents = list(map(self._words, cells)) if table.is_text(column) else _aligned(cells)
        for row, place in table.strong:
            if place == column:
                contents[row] = f"<b>{contents[row]}</b>"
        if table.keyed and column == 0:
            contents = [self._dot(name) + content for name, content in zip(cells, contents, strict=True)]
        if column == table.tally_column:
            contents = [content + _tally_bar(cell) for cell, content in zip(cells, contents, strict=True)]
        if table.links and column == table.link_column % len(table.columns):
            links = zip(table.links, contents, strict=True)
            contents = [f'<a href="#{anchor}">{content}</a>' if anchor else content for anchor, content in links]
        lists = column_data(cells) if self.for_screen else {}
        attributes = "".join([f' {name}="{entries}"' for name, entries in lists.items()])
        tag = f"<td{own_class}>"
        return [f"<td{own_class}{attributes}>{contents[0]}", *map(tag.__add__, contents[1:])]

    def _words(self, text: str) -> str:
        """Paper cannot scroll, so there a very long word may be broken."""
        return _text(text if self.for_screen else breakable(printable(text)))

    def _dot(self, name: str) -> str:
        if name not in self.style.indices:
            return ""
        return f'<span class="dot a{self.style.index(name)}" style="color: {self.style.colour(name)}"></span>'

    def _rows_about(self, table: Table) -> list[tuple[str, ...]]:
        """The algorithms that each row's labels name. A column of problems names none, whatever they are called."""
        about: list[tuple[str, ...]] = [()] * len(table.rows)
        for column in range(table.labels if self.for_screen else 0):
            labels, heading = [row[column] for row in table.rows], table.columns[column]
            if heading.startswith("Problem") or not self.problems.isdisjoint(set(labels) - set(self.style.indices)):
                continue
            about = [names + self._named_in(label) for names, label in zip(about, labels, strict=True)]
        return about

    def _named_in(self, label: str) -> tuple[str, ...]:
        """The algorithm that a label names, if any. A number names none, even if an algorithm is called so."""
        return (label,) if label in self.style.indices and not isinstance(label, Cell) else ()

    def _about(self, names: Sequence[str]) -> str:
        if not names or not self.for_screen:
            return ""
        return f' data-about="{" ".join([str(self.style.indices[name]) for name in dict.fromkeys(names)])}"'


def _classes(table: Table) -> list[str]:
    """An attribute for each column, which marks the first of each group."""
    starts = set(accumulate((group.span for group in table.groups), initial=table.ungrouped))
    return [' class="first"' if column in starts else "" for column in range(len(table.columns))]


def _aligned(cells: Sequence[str]) -> list[str]:
    """The cells' markup. Their first numbers are aligned, and what follows in brackets is muted."""
    overhangs = list(map(overhang_of, cells))
    if not any(overhangs):
        return list(map(_text, cells))
    widths = list(map(tabular_width, overhangs))
    widest, contents = max(widths), []
    for cell, width in zip(cells, widths, strict=True):
        if isinstance(cell, Cell) and cell.rest.startswith(" ("):
            content = f'{_text(cell.removesuffix(cell.rest))}<span class="aside">{_text(cell.rest)}</span>'
        else:
            content = _text(cell)
        if width < widest and (isinstance(cell, Cell) or cell == MISSING) and (room := round(widest - width, 2)):
            content = f'<span style="margin-right: {room:g}em">{content}</span>'
        contents.append(content)
    return contents


@lru_cache(maxsize=4096)
def _text(text: str) -> str:
    return escape(printable(text), quote=False)


def column_data(cells: Sequence[str]) -> dict[str, str]:
    """What the page script knows of a column: its values, its other numbers by name, and its marks.

    Each is a list with an entry for every row, joined by commas. That is far smaller than an attribute on each cell.
    Each is fit to stand between quotes.
    """
    values, lists = [""] * len(cells), dict[str, list[str]]()
    for row, cell in enumerate(cells):
        if not isinstance(cell, Cell):
            continue
        lists["value"] = values
        values[row] = literal(cell.value, cell.digits)
        for name, other in cell.others if cell.names else ():
            _entries(lists, name, len(cells))[row] = literal(other.value, other.digits)
        if cell.mark:
            _entries(lists, "mark", len(cells))[row] = escape(cell.mark)
    return {f"data-{name.replace('_', '-')}": ",".join(entries) for name, entries in lists.items()}


def _entries(lists: dict[str, list[str]], name: str, length: int) -> list[str]:
    if name not in lists:
        lists[name] = [""] * length
    return lists[name]


def _tally_bar(cell: str) -> str:
    """The wins and the open comparisons, on a ground that shows the losses."""
    counts = [cell.value, *(other.value for _, other in cell.others)] if isinstance(cell, Cell) else []
    if not sum(counts):
        return ""
    won, not_lost = (f"{100 * sum(counts[:end]) / sum(counts):.1f}%" for end in (1, 2))
    return f'<span class="tally"><span style="width: {not_lost}"></span><span style="width: {won}"></span></span>'
