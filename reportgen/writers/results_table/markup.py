"""A results table as Markdown, and as HTML for a notebook."""

import html
from collections.abc import Callable, Iterator

from reportgen.document.results_table.printed import Entry, Line, PrintedTable, with_true_minus
from reportgen.text.characters import printable
from reportgen.writers.markdown import escape_markdown


def _heads(table: PrintedTable) -> list[str]:
    return [table.corner, *(f"{group.head} {part}".strip() for group in table.groups for part in group.parts)]


def _cells(table: PrintedTable, line: Line, escape: Callable[[str], str], bold: str) -> Iterator[str]:
    """An entry that spans several columns stands under the mean. `bold` is a format."""
    yield escape(line.label)
    for group, entries in zip(table.groups, line.entries, strict=True):
        if len(entries) < len(group.parts):
            entries = tuple(entries[0] if part == "mean" else Entry() for part in group.parts)
        for entry in entries:
            number = with_true_minus(entry.number)
            text = f"{bold.format(number) if entry.is_best else number} {with_true_minus(entry.spread)}".strip()
            yield text + (f" {escape(entry.signs.strip())}" if entry.signs else "")


def _markdown_text(text: str) -> str:
    return str(escape_markdown(text))


def table_markdown(table: PrintedTable) -> str:
    heads = _heads(table)
    rows = [list(map(_markdown_text, heads)), [":--", *["--:"] * (len(heads) - 1)]]
    for block in table.blocks:
        if block.heading:
            rows.append([f"**{_markdown_text(block.heading)}**", *[""] * (len(heads) - 1)])
        rows += [list(_cells(table, line, _markdown_text, "**{}**")) for line in (*block.lines, *block.summary)]
    body = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    notes = _markdown_text(" ".join(map(str, table.notes)))
    return "\n\n".join(filter(None, [_markdown_text(table.caption), body, notes])) + "\n"


def _html_text(text: str) -> str:
    return html.escape(printable(text))


def table_html(table: PrintedTable) -> str:
    heads, bodies = _heads(table), []
    for block in table.blocks:
        heading = f'<tr><th colspan="{len(heads)}" style="text-align:left">{_html_text(block.heading)}</th></tr>'
        rows = [heading] if block.heading else []
        for line in *block.lines, *block.summary:
            label, *cells = _cells(table, line, _html_text, "<b>{}</b>")
            rows.append(f'<tr><th scope="row">{label}</th>{"".join(f"<td>{cell}</td>" for cell in cells)}</tr>')
        bodies.append("<tbody>" + "\n".join(rows) + "</tbody>")
    head = "".join(f"<th>{_html_text(each)}</th>" for each in heads)
    return (
        f'<div class="tex2jax_ignore mathjax_ignore">\n<p>{_html_text(table.caption)}</p>\n'
        f'<table style="white-space:nowrap;text-align:right">\n<thead><tr>{head}</tr></thead>\n{"".join(bodies)}\n'
        f"</table>\n<p><small>{_html_text(' '.join(map(str, table.notes)))}</small></p>\n</div>"
    )
