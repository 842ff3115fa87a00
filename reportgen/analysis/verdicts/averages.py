"""Which of a pair's significant windows become claims "on average from X to Y"."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.model.verdicts import Claim, Evidence, Scope, Verdict

_SIDES = (Verdict.A, Verdict.B)


def average_claims(
    evidence: Evidence, pair: int, threshold: float, claimed_at_each: Mapping[str, np.ndarray]
) -> Iterator[Claim]:
    """`claimed_at_each` has each measure's sides (pairs, efforts). A window is stated where they fill under half."""
    windows = list(_significant_windows(evidence, pair, threshold))
    passes_alone = dict(zip(_SIDES, evidence.p_each[pair] <= threshold, strict=True))
    contested = {side: passes_alone[Verdict(-side)].tolist() for side in _SIDES}
    is_one_sided = len({window.side for window in windows}) == 1
    uncontested = [
        window
        for window in windows
        if not any(contested[window.side][window.first : window.last + 1])
        and (is_one_sided or not any(_contradicts(other, window) for other in windows))
    ]
    for claim in _join_neighbours(_clearest_without_overlap(uncontested)):
        if 2 * np.count_nonzero(claimed_at_each[claim.measure][pair, claim.first : claim.last + 1]) < len(claim.points):
            yield claim


def _significant_windows(evidence: Evidence, pair: int, threshold: float) -> Iterator[Claim]:
    for name, measure in evidence.by_measure.items():
        for side, p_values, windows in zip(
            _SIDES, measure.p_average[pair].tolist(), measure.windows[pair].tolist(), strict=True
        ):
            for p, (first, last) in zip(p_values, windows, strict=True):
                if p <= threshold:
                    yield Claim(pair=pair, side=side, measure=name, scope=Scope.AVERAGE, first=first, last=last, p=p)


def _overlap(one: Claim, other: Claim) -> bool:
    return one.first <= other.last and other.first <= one.last


def _contradicts(other: Claim, window: Claim) -> bool:
    """A narrower window stands against a wider one around it, and not the other way round."""
    surrounds = other.first <= window.first and window.last <= other.last and other.points != window.points
    return other.side != window.side and _overlap(other, window) and not surrounds


def _clearest_without_overlap(windows: Sequence[Claim]) -> list[Claim]:
    """Of windows in one measure that overlap, the one with the smallest p tells best where the lead is."""
    chosen: list[Claim] = []
    for window in sorted(windows, key=lambda window: (window.p, -len(window.points))):
        if not any(other.measure == window.measure and _overlap(other, window) for other in chosen):
            chosen.append(window)
    return chosen


def _join_neighbours(windows: Sequence[Claim]) -> list[Claim]:
    """A lead on average over each of two adjacent windows is one over both."""
    joined: list[Claim] = []
    for window in sorted(windows, key=lambda window: (window.measure, window.first)):
        previous = joined[-1] if joined else window
        if (previous.measure, previous.side, previous.last + 1) == (window.measure, window.side, window.first):
            joined[-1] = replace(previous, last=window.last, p=max(previous.p, window.p))
        else:
            joined.append(window)
    return joined
