"""Names, lists and counts as the loader's messages write them."""

import re
import shlex
from collections.abc import Iterable, Sequence


def stem(name: str) -> str:
    """A path's last part without its suffix."""
    return re.sub(r".*/|(?<=[^/])\.\w+$", "", name)


def some(names: Sequence[str], limit: int = 3) -> str:
    """A list in prose, cut to a few."""
    if len(names) > limit + 1:
        return f"{', '.join(names[:limit])} and {len(names) - limit:,} more"
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def listed(names: Iterable[str], most: int = 12) -> str:
    """Quoted names for a message, cut short where they are many or long."""
    quoted = [f"'{_shortened(name, 60)}'" for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most:,} more" if len(quoted) > most else "")


def first_values(cells: Iterable[str], most: int = 4, width: int = 30) -> list[str]:
    """The first different cells, each on one line, and a mark if there are more."""
    distinct = list(dict.fromkeys(cells))
    shown = [_shortened(" ".join(cell.split()), width) or "(empty)" for cell in distinct[:most]]
    return [*shown, "..."] if len(distinct) > most else shown


def typed(option: str, *values: str) -> str:
    """An option as a shell takes it, with its values as one list."""
    return f"--{option} {shlex.quote(','.join(values))}"
