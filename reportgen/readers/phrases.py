"""Names, lists and counts as the loader's messages write them."""

import re
import shlex
from collections.abc import Iterable, Sequence

from reportgen.text.lists import prose_list


def stem(name: str) -> str:
    """A path's last part without its suffix."""
    return re.sub(r".*/|(?<=[^/])\.\w+$", "", name)


def first_few(names: Sequence[str]) -> str:
    """A list in prose, short enough for a message."""
    return prose_list(names, most=4)


def _shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def quoted_list(names: Iterable[str], most: int = 12) -> str:
    """Quoted names for a message, cut short where they are many or long."""
    quoted = [f"'{_shorten(name, 60)}'" for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most:,} more" if len(quoted) > most else "")


def first_values(cells: Iterable[str], most: int = 4, width: int = 30) -> list[str]:
    """The first different cells, each on one line, and a mark if there are more."""
    distinct = list(dict.fromkeys(cells))
    shown = [_shorten(" ".join(cell.split()), width) or "(empty)" for cell in distinct[:most]]
    return [*shown, "..."] if len(distinct) > most else shown


def shell_option(option: str, *values: str) -> str:
    """An option as a shell takes it, with its values as one list."""
    return f"--{option} {shlex.quote(','.join(values))}"
