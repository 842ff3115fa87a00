"""How the comparisons on one problem end, by the verdicts that a report counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reportgen.model.analysis import counted_verdict
from reportgen.model.design import Design
from reportgen.model.pairs import Pair
from reportgen.model.verdicts import Verdict


@dataclass(frozen=True)
class Ending:
    """`beats` has each algorithm with those that it beats, all in one order."""

    beats: Mapping[str, tuple[str, ...]]

    @classmethod
    def of(cls, algorithms: Sequence[str], pairs: Sequence[Pair], design: Design) -> "Ending":
        wins = set()
        for pair in pairs:
            verdict = counted_verdict(pair, design)
            if verdict in (Verdict.A, Verdict.B):
                wins.add((pair.a, pair.b) if verdict is Verdict.A else (pair.b, pair.a))
        return cls({name: tuple(other for other in algorithms if (name, other) in wins) for name in algorithms})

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
        return [name for name in self.by_wins if name not in losers]

    @property
    def best(self) -> list[str]:
        """The unbeaten algorithms, if each of them beats all the rest; otherwise nobody."""
        unbeaten = self.unbeaten
        rest = set(self.beats) - set(unbeaten)
        return unbeaten if rest and all(rest <= set(self.beats[name]) for name in unbeaten) else []
