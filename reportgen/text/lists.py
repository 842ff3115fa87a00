"""Lists, counts and plurals."""

from collections.abc import Sequence


def prose_list(items: Sequence[str], most: int = 8, conjunction: str = "and") -> str:
    """The items as "a, b and c". Past `most` of them, the last place says how many more there are."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    if len(items) <= 1:
        return "".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def clause_list(clauses: Sequence[str]) -> str:
    """The clauses as "a, b, and c". The last comma sets them apart from any lists within them."""
    *opening, last = clauses
    return f"{', '.join(opening)}, and {last}" if opening else last


def prose_range(texts: Sequence[str]) -> str:
    """The first and last of some formatted numbers, or one if they are the same."""
    return texts[0] if texts[0] == texts[-1] else f"{texts[0]} to {texts[-1]}"


def word_for(count: int, singular: str, plural: str = "") -> str:
    """The form of a noun or a verb that agrees with `count`: `word_for(n, "has", "have")`."""
    return singular if count == 1 else plural or f"{singular}s"


def count_of(count: int, noun: str, plural: str = "") -> str:
    """A count with its noun, as "1 run" or "1,200 runs"."""
    return f"{count:,} {word_for(count, noun, plural)}"


def count_out_of(count: int, total: int, noun: str, plural: str = "") -> str:
    """A part of a whole, as "1 of 12 comparisons"."""
    return f"{count:,} of {count_of(total, noun, plural)}"
