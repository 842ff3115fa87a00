"""What a reader finds in an HTML report."""

import re
from html import unescape


def text_of(markup):
    return unescape(re.sub(r"<[^>]*>", "", markup))


def table_of(page, name):
    """The rows of a table's head, and those of its body, as lists of texts."""
    head, body = page.split(f' data-name="{name}"')[1].partition("</table>")[0].split("<tbody>")
    return [
        [[text_of(cell).strip() for cell in re.split(r"<t[dh]\b[^>]*>", row)[1:]] for row in part.split("<tr")[1:]]
        for part in (head, body)
    ]
