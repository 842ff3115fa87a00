"""A table's cells as HTML. Full tables have 100,000 cells, too many to send through a template one by one."""

from collections.abc import Sequence
from dataclasses import dataclass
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

_PAIR_SEPARATORS = (" – ", " vs ", " against ")


@dataclass(frozen=True)
class TableMarkup:
    """Writes the tables of one report. `for_screen`, they carry what the page's script needs."""

    style: Style
    problems: frozenset[str]
    for_screen: bool

    def head(self, table: Table) -> Markup:
        """The row of headings, under that of the groups if there are any."""
        about = [self._named_in(heading.strip()) for heading in table.columns]
        about[: table.labels] = [()] * table.labels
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
            f'<th scope="col"{_class_of(table, column)}{self._about(about[column])}>{self._words(heading)}</th>'
            for column, heading in enumerate(table.columns)
        ]
        return Markup("".join([*rows, f"<tr>{''.join(cells)}</tr>"]))

    def rows(self, table: Table) -> Markup:
        """The body. For the screen, each cell of the first row carries the numbers of its whole column."""
        columns = [self._cells(table, column, cells) for column, cells in enumerate(printed_columns(table))]
        starts = [f"<tr{self._about(names)}>" for names in self._rows_about(table)]
        return Markup("\n".join(map("".join, zip(starts, *columns, strict=True))))

    def _cells(self, table: Table, column: int, cells: Sequence[str]) -> list[str]:
        contents = list(map(self._words, cells)) if table.is_text(column) else _aligned(cells)
        for row in (row for row, place in table.strong if place == column):
            contents[row] = f"<b>{contents[row]}</b>"
        if table.keyed and column == 0:
            contents = [self._dot(name) + content for name, content in zip(cells, contents, strict=True)]
        if column == table.tally_column:
            contents = [content + _tally_bar(cell) for cell, content in zip(cells, contents, strict=True)]
        if table.links and column == table.link_column % len(table.columns):
            links = zip(table.links, contents, strict=True)
            contents = [f'<a href="#{anchor}">{content}</a>' if anchor else content for anchor, content in links]
        lists = column_data(cells) if self.for_screen else {}
        attributes = "".join(f' {name}="{escape(entries)}"' for name, entries in lists.items())
        tag = f"<td{_class_of(table, column)}"
        return [f"{tag}{attributes}>{contents[0]}", *(f"{tag}>{content}" for content in contents[1:])]

    def _words(self, text: str) -> str:
        """Paper cannot scroll, so there a very long word may be broken."""
        text = printable(text)
        return escape(text if self.for_screen else breakable(text), quote=False)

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
            about = [(*names, *self._named_in(label)) for names, label in zip(about, labels, strict=True)]
        return about

    def _named_in(self, label: str) -> tuple[str, ...]:
        """The algorithm, or the pair, that a label consists of."""
        if isinstance(label, Cell):
            return ()
        if label in self.style.indices:
            return (label,)
        for separator in _PAIR_SEPARATORS:
            first, _, second = label.partition(separator)
            if first in self.style.indices and second in self.style.indices:
                return first, second
        return ()

    def _about(self, names: Sequence[str]) -> str:
        if not names or not self.for_screen:
            return ""
        return f' data-about="{" ".join(str(self.style.index(name)) for name in dict.fromkeys(names))}"'


def _class_of(table: Table, column: int) -> str:
    """Marks the first column of each group."""
    starts = accumulate((group.span for group in table.groups), initial=table.ungrouped)
    return ' class="first"' if column in starts else ""


def _aligned(cells: Sequence[str]) -> list[str]:
    """The cells' markup. Their first numbers are aligned, and what follows in brackets is muted."""
    overhangs = list(map(overhang_of, cells))
    if not any(overhangs):
        whole = "".join(cells)
        return list(cells if _text(whole) == whole else map(_text, cells))
    widest, contents = max(map(tabular_width, overhangs)), []
    for cell, overhang in zip(cells, overhangs, strict=True):
        content, rest = _text(cell), cell.rest if isinstance(cell, Cell) else ""
        if rest.startswith(" ("):
            content = f'{_text(cell.removesuffix(rest))}<span class="aside">{_text(rest)}</span>'
        room = round(widest - tabular_width(overhang), 2)
        if room and (isinstance(cell, Cell) or cell == MISSING):
            content = f'<span style="margin-right: {room:g}em">{content}</span>'
        contents.append(content)
    return contents


def _text(text: str) -> str:
    return escape(printable(text), quote=False)


def column_data(cells: Sequence[str]) -> dict[str, str]:
    """What the page script knows of a column: its values, its other numbers by name, and its marks.

    Each is a list with an entry for every row, joined by commas. That is far smaller than an attribute on each cell.
    """
    numeric = {row: cell for row, cell in enumerate(cells) if isinstance(cell, Cell)}
    if not numeric:
        return {}
    values = [literal(cell.value, cell.digits) if isinstance(cell, Cell) else "" for cell in cells]
    lists = {"value": values}
    for row, cell in numeric.items():
        for name, other in cell.others if cell.names else ():
            _entries(lists, name, len(cells))[row] = literal(other.value, other.digits)
        if cell.mark:
            _entries(lists, "mark", len(cells))[row] = cell.mark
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
