"""The figures' font, and the measuring and shortening of their text."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from reportgen.figures.panel import TEXT_SIZE
from reportgen.text.characters import printable

FONT_FILE = "DejaVuSans.ttf"
FONT_FAMILY = "ReportSans, DejaVu Sans, Verdana, sans-serif"


def font_path(file_name: str) -> Path:
    """A TrueType file that matplotlib bundles, found without the cost of importing it."""
    spec = find_spec("matplotlib")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("No module named 'matplotlib'")
    return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / file_name


@cache
def _advances() -> Mapping[str, float]:
    from fontTools.ttLib import TTFont

    with TTFont(font_path(FONT_FILE), lazy=True) as font:
        # Numbering the glyphs saves reading their names.
        font.setGlyphOrder(list(map(str, range(font["maxp"].numGlyphs))))
        metrics, em = font["hmtx"].metrics, font["head"].unitsPerEm
        return {chr(code): metrics[glyph][0] / em for code, glyph in font.getBestCmap().items()}


def font_covers(text: str) -> bool:
    """Whether the font has every character."""
    return _advances().keys() >= set(printable(text))


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and any(unicodedata.bidirectional(character) in ("R", "AL") for character in set(text))


@lru_cache(maxsize=4096)
def text_width(text: str, size: float = TEXT_SIZE) -> float:
    """The width in points, without kerning. A character that the font lacks counts as wide as its missing sign."""
    advances = _advances()
    return size * sum(advances.get(character, 1.15) for character in printable(text))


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
