"""Names, lists and counts as the loader's messages write them."""

import re
from collections.abc import Sequence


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
