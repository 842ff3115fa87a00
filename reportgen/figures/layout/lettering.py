"""The figures' font, and the measuring and shortening of their text."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from reportgen.figures.panel import TEXT_SIZE
from reportgen.fonts import advances, face_for
from reportgen.text.characters import printable

FONT_FAMILY = "ReportSans, ReportFallback, Inter, sans-serif"
_UNKNOWN_WIDTH = 1.15  # ems


def font_covers(text: str) -> bool:
    """Whether the font, or its fallback, has every character."""
    return all(character in advances(face_for(character)) for character in set(printable(text)))


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and any(unicodedata.bidirectional(character) in ("R", "AL") for character in set(text))


@lru_cache(maxsize=4096)
def text_width(text: str, size: float = TEXT_SIZE, bold: bool = False) -> float:
    """The width in points, without kerning. A character that the fonts lack counts as a wide one."""
    return size * sum(map(_bold_advance if bold else _advance, printable(text)))


@lru_cache(maxsize=4096)
def _advance(character: str) -> float:
    return advances(face_for(character)).get(character, _UNKNOWN_WIDTH)


@lru_cache(maxsize=4096)
def _bold_advance(character: str) -> float:
    return advances(face_for(character, bold=True)).get(character, _UNKNOWN_WIDTH)


@lru_cache(maxsize=4096, typed=True)
def shorten(text: str, width: float, size: float = TEXT_SIZE, tail: float = 0.5) -> str:
    """`text`, with an ellipsis for as much as it takes to fit. `tail` of what is kept comes from its end."""
    candidate, kept = text, min(len(text), int(4 * width / size))
    while kept > 1 and text_width(candidate, size) > width + 1e-6:
        kept -= 1
        after = int(tail * kept)
        candidate = text[: kept - after] + "…" + text[len(text) - after :]
    return candidate


def distinct_labels(names: Sequence[str], width: float, size: float = TEXT_SIZE) -> list[str]:
    """The names shortened to `width`. Different names keep different labels, by their number if all else fails."""
    labels = {name: shorten(name, width, size) for name in names}
    if len(set(labels.values())) == len(labels):
        return [labels[name] for name in names]
    for label, count in Counter(labels.values()).items():
        if count > 1:
            alike = [name for name in labels if labels[name] == label and name != label]
            differences = (at for at, letters in enumerate(zip(*alike, strict=False)) if len(set(letters)) > 1)
            first = next(differences, min(map(len, alike)))
            start = max(alike[0].rfind(" ", 0, first) + 1, first - 3)
            labels |= {name: shorten("…" + name[start:], width, size, tail=0) for name in alike}
    if len(set(labels.values())) < len(labels):
        for number, name in enumerate(labels, 1):
            if labels[name] != name:
                suffix = f" #{number}"
                labels[name] = shorten(name, width - text_width(suffix, size), size) + suffix
    return [labels[name] for name in names]
