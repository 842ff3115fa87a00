"""Stretches of the effort axis with one winner."""

from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

import numpy as np

from reportgen.model.verdicts import Verdict

_FAR = 4  # grid points


def own_and_other(members: np.ndarray, side: int) -> tuple[int, int]:
    """A pair's two algorithms, with that of `side` first."""
    a, b = members.tolist()
    return (a, b) if side == Verdict.A else (b, a)


def spans(sides: np.ndarray) -> Iterable[tuple[int, int, int, int]]:
    """(row, side, first, last) for each unbroken stretch of `Verdict.A` or `B` in the rows of `sides`."""
    padded = np.zeros((len(sides), sides.shape[1] + 2), np.int8)
    padded[:, 1:-1] = sides
    rows, firsts = np.nonzero((sides != 0) & (sides != padded[:, :-2]))
    lasts = np.nonzero((sides != 0) & (sides != padded[:, 2:]))[1]
    return zip(rows.tolist(), sides[rows, firsts].tolist(), firsts.tolist(), lasts.tolist(), strict=True)


def turns(sides: Sequence[int]) -> list[tuple[int, list[int]]]:
    """The points at which each side (`Verdict.A` or `B`) wins, cut wherever the other takes over."""
    won = [point for point, side in enumerate(sides) if side]
    return [(side, list(points)) for side, points in groupby(won, sides.__getitem__)]


def main_stretch(points: list[int]) -> list[int]:
    """`points` without a few that lie far from the rest, and would stretch a span into saying too much."""
    cuts = [0, *(i for i in range(1, len(points)) if points[i] - points[i - 1] > _FAR), len(points)]
    longest = max((points[start:end] for start, end in pairwise(cuts)), key=len)
    return longest if 4 * len(longest) >= 3 * len(points) else points
