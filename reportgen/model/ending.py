"""Who beats whom in the end, on one problem or over a whole study."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.model.design import Design
from reportgen.settings import Settings

Win = tuple[str, str]  # The winner and the loser.

# The start of a run is what lies both in this share of its effort and in the first half of the logarithmic axis.
_START = 0.05


def is_at_start(effort: float, efforts: np.ndarray, design: Design, settings: Settings) -> bool:
    """Whether `effort` lies so early on the axis `efforts` that the algorithms have hardly begun.

    An effort that the user chose never does.
    """
    if not design.has_traces or settings.at:
        return False
    first, last = float(efforts[0]), float(efforts[-1])
    return effort <= _START * last and (first <= 0 or effort**2 <= first * last)


@dataclass(frozen=True)
class Ending:
    """`beats` has each algorithm with those that it beats, all in one order.

    The `passed` ones stop early, and a rival goes on to better their results. They cannot lose, but are not unbeaten.
    """

    beats: Mapping[str, tuple[str, ...]]
    passed: Container[str]

    @classmethod
    def of(cls, algorithms: Sequence[str], wins: Container[Win], passed: Container[str]) -> "Ending":
        beats = {name: tuple(other for other in algorithms if (name, other) in wins) for name in algorithms}
        return cls(beats, passed)

    @property
    def has_winners(self) -> bool:
        return any(self.beats.values())

    def beaten_by(self, name: str) -> list[str]:
        return [other for other, losers in self.beats.items() if name in losers]

    def open_against(self, name: str) -> list[str]:
        decided = {name, *self.beats[name], *self.beaten_by(name)}
        return [other for other in self.beats if other not in decided]

    @property
    def by_wins(self) -> list[str]:
        return sorted(self.beats, key=lambda name: -len(self.beats[name]))

    @property
    def unbeaten(self) -> list[str]:
        """Those with most wins come first."""
        losers = {loser for own in self.beats.values() for loser in own}
        return [name for name in self.by_wins if name not in losers and name not in self.passed]

    @property
    def best(self) -> list[str]:
        """The unbeaten algorithms, if each of them beats all the rest; otherwise nobody."""
        unbeaten = self.unbeaten
        rest = set(self.beats) - set(unbeaten)
        return unbeaten if rest and all(rest <= set(self.beats[name]) for name in unbeaten) else []
