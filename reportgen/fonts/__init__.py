"""The report's typeface, Inter, and the one that stands in for the scripts that it lacks."""

import json
from base64 import b64encode
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fontTools.ttLib import TTFont

REGULAR, BOLD, FALLBACK, BOLD_FALLBACK = "Inter-Regular", "Inter-SemiBold", "DejaVuSans", "DejaVuSans-Bold"
FACES = (REGULAR, BOLD, FALLBACK, BOLD_FALLBACK)
UNKNOWN_WIDTH = 1.0  # ems. A character that no face has counts as square, as Chinese ones are.

_FOLDER = Path(__file__).parent


def font_path(face: str) -> Path:
    """A face's TrueType file. The fallback is matplotlib's, and is found without the cost of importing that."""
    if face in (REGULAR, BOLD):
        return _FOLDER / f"{face}.ttf"
    spec = find_spec("matplotlib")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("No module named 'matplotlib'")
    return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / f"{face}.ttf"


def web_font_url(face: str) -> str:
    """A data URL with the face's common characters."""
    return "data:font/woff2;base64," + b64encode((_FOLDER / f"{face}.woff2").read_bytes()).decode()


@cache
def advances(face: str, tabular: bool = False) -> Mapping[str, float]:
    """The width of each of a face's characters, in ems. `tabular` figures all have the same width."""
    if face not in (REGULAR, BOLD):
        return advances_in_font(face, tabular)
    stored = json.loads((_FOLDER / f"{face}.json").read_bytes())
    return {**stored["usual"], **(stored["tabular"] if tabular else {})}


def stored_advances(face: str) -> str:
    """The content of Inter's JSON files, which are twenty times as quick to read as the fonts."""
    usual, tabular = advances_in_font(face), advances_in_font(face, tabular=True)
    changed = {character: width for character, width in tabular.items() if width != usual[character]}
    return json.dumps({"usual": usual, "tabular": changed}, separators=(",", ":")) + "\n"


def advances_in_font(face: str, tabular: bool = False) -> Mapping[str, float]:
    from fontTools.ttLib import TTFont

    with TTFont(font_path(face), lazy=True) as font:
        # Numbering the glyphs saves reading their names.
        font.setGlyphOrder(list(map(str, range(font["maxp"].numGlyphs))))
        metrics, em = font["hmtx"].metrics, font["head"].unitsPerEm
        substitutes = tabular_glyphs(font) if tabular else {}
        return {chr(code): metrics[substitutes.get(glyph, glyph)][0] / em for code, glyph in font.getBestCmap().items()}


def tabular_glyphs(font: "TTFont") -> Mapping[str, str]:
    """The glyphs that take the place of others where all figures are to have the same width."""
    layout = font["GSUB"].table
    feature = next(each.Feature for each in layout.FeatureList.FeatureRecord if each.FeatureTag == "tnum")
    return layout.LookupList.Lookup[feature.LookupListIndex[0]].SubTable[0].mapping


def face_for(character: str, bold: bool = False) -> str:
    """The face that sets a character. One that no face has is set as the first one's missing sign."""
    own, fallback = (BOLD, BOLD_FALLBACK) if bold else (REGULAR, FALLBACK)
    return fallback if character not in advances(own) and character in advances(fallback) else own


def width_in_ems(text: str, bold: bool = False, tabular: bool = False) -> float:
    """Without kerning."""
    own, fallback = (BOLD, BOLD_FALLBACK) if bold else (REGULAR, FALLBACK)
    widths = advances(own, tabular)
    try:
        return sum(map(widths.__getitem__, text))
    except KeyError:
        return sum(widths[each] if each in widths else advances(fallback).get(each, UNKNOWN_WIDTH) for each in text)


@lru_cache(maxsize=16384)
def tabular_width(text: str) -> float:
    """The width in ems of a text in a table."""
    return width_in_ems(text, False, True)
