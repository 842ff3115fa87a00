"""Hebrew and Arabic in the order in which they are painted.

This is Unicode's bidirectional algorithm (UAX #9) for one line without directional controls, with its names for the
rules and the classes: L and R are the directions, AL is an Arabic letter, EN and AN are European and Arabic digits.
"""

import unicodedata
from collections.abc import Container, Iterator
from itertools import groupby

from reportgen.figures.layout.lettering import has_right_to_left

_CLOSING_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_MIRRORED = str.maketrans("()[]{}<>≤≥«»", ")(][}{><≥≤»«")
_DIRECTIONS = {"L": "L", "R": "R", "EN": "R", "AN": "R"}  # How each class acts on the neutral signs next to it.
_LEVELS = {"L": {"L": 0, "R": 1, "EN": 2, "AN": 2}, "R": {"R": 1, "L": 2, "EN": 2, "AN": 2}}  # By the line's direction.


def visual_order(text: str) -> str:
    """The characters from left to right. The first letter decides the direction of the line."""
    if not has_right_to_left(text):
        return text
    classes = [unicodedata.bidirectional(character) for character in text]
    first_letter = next(each for each in classes if each in ("L", "R", "AL"))
    line = "L" if first_letter == "L" else "R"
    _resolve_numbers(classes, line)
    _resolve_brackets(classes, line, text)
    for start, end in _runs(classes, set(classes) - _DIRECTIONS.keys()):  # N1, N2
        before = _DIRECTIONS[classes[start - 1]] if start else line
        after = _DIRECTIONS[classes[end]] if end < len(classes) else line
        classes[start:end] = [before if before == after else line] * (end - start)
    levels = [_LEVELS[line][each] for each in classes]
    signs = [sign.translate(_MIRRORED) if level == 1 else sign for sign, level in zip(text, levels, strict=True)]
    for reversed_levels in {2}, {1, 2}:  # L2
        for start, end in _runs(levels, reversed_levels):
            signs[start:end] = reversed(signs[start:end])
    return "".join(signs)


def _runs(values: list[str] | list[int], wanted: Container[object]) -> Iterator[tuple[int, int]]:
    """The start and end of each stretch of `wanted` values."""
    start = 0
    for is_wanted, run in groupby([value in wanted for value in values]):
        end = start + len(list(run))
        if is_wanted:
            yield start, end
        start = end


def _resolve_numbers(classes: list[str], line: str) -> None:
    """Join accents to their letters, and separators and signs such as % to their numbers."""
    last_letter, follows_latin = line, []
    for place in range(len(classes)):
        if classes[place] == "NSM":  # W1
            classes[place] = classes[place - 1] if place else line
        elif classes[place] in ("L", "R", "AL"):
            last_letter = classes[place]
        if classes[place] == "EN" and last_letter == "AL":  # W2
            classes[place] = "AN"
        elif classes[place] == "AL":  # W3
            classes[place] = "R"
        follows_latin.append(last_letter == "L")
    for place in range(1, len(classes) - 1):  # W4
        before, separator, after = classes[place - 1 : place + 2]
        if before == after and (before, separator) in (("EN", "ES"), ("EN", "CS"), ("AN", "CS")):
            classes[place] = before
    for start, end in _runs(classes, {"ET", "EN"}):  # W5, W7
        if "EN" in classes[start:end]:
            classes[start:end] = ["L" if follows_latin[start] else "EN"] * (end - start)


def _resolve_brackets(classes: list[str], line: str, text: str) -> None:
    """Give both brackets of a pair one direction (N0)."""
    for start, end in _bracket_pairs(text):
        inside = {_DIRECTIONS[each] for each in classes[start:end] if each in _DIRECTIONS}
        before = next((_DIRECTIONS[each] for each in reversed(classes[:start]) if each in _DIRECTIONS), line)
        if inside:
            classes[start] = classes[end] = line if line in inside else before


def _bracket_pairs(text: str) -> list[tuple[int, int]]:
    pairs, still_open = [], []
    for place, sign in enumerate(text):
        if sign in _CLOSING_BRACKETS:
            still_open.append(place)
        elif starts := [start for start in still_open if _CLOSING_BRACKETS[text[start]] == sign]:
            pairs.append((starts[-1], place))
            still_open = [start for start in still_open if start < starts[-1]]
    return sorted(pairs)
