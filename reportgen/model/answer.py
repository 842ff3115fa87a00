"""The study's answer to "who is best?", gathered from the claims for page one."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from reportgen.model.ending import Ending, Win
from reportgen.model.pairs import Pair
from reportgen.model.verdicts import Scope, Verdict


@dataclass(frozen=True, kw_only=True)
class Duel:
    """The answer's subject against one rival, at the end of the runs and over the whole study.

    `verdict` is A if the subject wins, B if the rival does, UNOBSERVED if nothing could be tested, and otherwise
    UNDECIDED or IDENTICAL. `prob` is the chance that a run of the subject wins, or NaN. `holds_elsewhere` says that
    the win is also shown on problems like these. `pair` is their comparison in a study of a single problem.
    """

    rival: str
    verdict: Verdict
    prob: float
    stopped: str  # Whichever of the two stops early and is passed by the other, if either.
    observed: tuple[int, int, int]  # The problems on which the subject's runs are better, level and worse, untested.
    is_within_margin: bool  # On every problem.
    holds_elsewhere: bool
    problems_lost: tuple[str, ...]
    earlier_losses: int  # The other problems on which the rival leads, later than at the very start.
    ever_lost: int  # The problems on which it leads at any effort.
    lead_changes: int
    passed_on: int  # The problems on which the winner stops early and is passed.
    rival_has_better_par2: bool
    pair: Pair | None


class Reach(Enum):
    """What a claim over the whole study is about."""

    ONE_PROBLEM = auto()
    THESE_PROBLEMS = auto()  # Along the axis, such a claim is always on the average over the whole run.
    PROBLEMS_LIKE_THESE = auto()


@dataclass(frozen=True, kw_only=True)
class StudyLead:
    """A claim along the effort axis that holds for the whole study. `share` and `elsewhere` are as in `Lead`.

    `lasts` says that the winner also wins at the end. A lead `at_start` is over so soon that it tells of how the
    algorithms are initialised, and not of how they search.
    """

    winner: str
    loser: str
    reach: Reach
    scope: Scope
    effort_from: float
    effort_to: float
    share: float
    elsewhere: bool
    lasts: bool
    at_start: bool


@dataclass(frozen=True, kw_only=True)
class Leaders:
    """Who leads over all problems at each of the `efforts`, in the manner of `Claims.leader` and its fellows."""

    algorithms: tuple[str, ...]
    efforts: np.ndarray
    per_dimension: bool
    leader: np.ndarray
    beats_all: np.ndarray
    on_average: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Answer:
    """`order` is that of the standings. The `subject` is the focus, or else the first of them.

    `duels` and the subject's `leads` are in the order of the rivals.
    """

    order: tuple[str, ...]
    subject: str
    wins: frozenset[Win]  # At the end, over the whole study.
    ending: Ending
    duels: tuple[Duel, ...]
    leads: tuple[StudyLead, ...]
    leaders: Leaders | None

    @property
    def has_clear_favourite(self) -> bool:
        """Whether the subject is unbeaten, beats some rival, and trails none even by a margin that is not shown."""
        return bool(self.rivals(Verdict.A)) and all(
            duel.verdict is Verdict.A
            or (duel.verdict is not Verdict.B and (duel.prob >= 0.5 or duel.stopped == duel.rival))
            for duel in self.duels
        )

    @property
    def slower_with_better_par2(self) -> list[str]:
        return [duel.rival for duel in self.duels if duel.rival_has_better_par2 and duel.verdict is Verdict.A]

    def rivals(self, *verdicts: Verdict) -> list[str]:
        return [duel.rival for duel in self.duels if duel.verdict in verdicts]
