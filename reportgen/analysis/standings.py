"""The wins and losses of all problems together, and who leads on balance."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

import numpy as np
import pandas as pd

from reportgen.analysis.verdicts.wins import count_wins
from reportgen.model.overall import OverallLead
from reportgen.model.pairs import Pair
from reportgen.model.samples import ProblemResult
from reportgen.model.verdicts import Verdict, WinCounts


def standings_table(pairs: Iterable[Pair], algorithms: Sequence[str]) -> pd.DataFrame:
    by_names: dict[tuple[str, str], list[Pair]] = defaultdict(list)
    for pair in pairs:
        by_names[pair.a, pair.b].append(pair)
    place, rows = {name: i for i, name in enumerate(algorithms)}, []
    for a, b in sorted(by_names, key=lambda names: (place[names[0]], place[names[1]])):
        at_end, anywhere = total_wins(by_names[a, b], [a, b])
        rows.append((a, b, at_end.wins[0], at_end.losses[0], at_end.undecided[0], anywhere.wins[0], anywhere.losses[0]))
    return pd.DataFrame(rows, columns=["a", "b", "wins", "losses", "undecided", "ever_wins", "ever_loses"])


def total_wins(pairs: Sequence[Pair], algorithms: Sequence[str]) -> tuple[WinCounts, WinCounts]:
    """Each algorithm's counts over all its comparisons: at their last common effort, and at any effort."""
    place = {name: i for i, name in enumerate(algorithms)}
    members = np.array([(place[pair.a], place[pair.b]) for pair in pairs], int).reshape(-1, 2)
    at_end, anywhere = np.array([pair.end_verdict for pair in pairs]), np.array([pair.outcome for pair in pairs])
    return count_wins(len(algorithms), members, at_end), count_wins(len(algorithms), members, anywhere)


def problems_won(results: Iterable[ProblemResult]) -> Counter[str]:
    """On how many problems each algorithm beats all others that ran there, each at the pair's last common effort."""
    winners: Counter[str] = Counter()
    for result in results:
        samples, pairs, last = result.samples, result.comparisons.pairs, result.comparisons.last_common_point
        verdicts = np.where(last >= 0, result.claims.verdict[np.arange(len(pairs)), last], Verdict.UNOBSERVED)
        wins = count_wins(len(samples.algorithms), pairs, verdicts).wins
        rivals = len(samples.algorithms) + len(samples.absent) - 1
        winners.update(samples.algorithms[i] for i in np.flatnonzero((wins > 0) & (wins == rivals)))
    return winners


def possible_losses(results: Iterable[ProblemResult]) -> Iterator[tuple[str, str]]:
    """An algorithm and a rival, for each open comparison in which it trails if its unknown results are worst."""
    for result in (result for result in results if result.samples.unknown):
        samples, comparisons = result.samples, result.comparisons
        yield from product(samples.absent, samples.algorithms)
        for pair, last in enumerate(comparisons.last_common_point.tolist()):
            a, b = (samples.algorithms[i] for i in comparisons.pairs[pair])
            for side, (name, rival) in enumerate([(a, b), (b, a)]):
                trails = name in samples.unknown and comparisons.win_margin[pair, side, last] < 0
                if trails and not Verdict(result.claims.verdict[pair, last]).is_claim:
                    yield name, rival


def leader_of(
    algorithms: Sequence[str],
    at_end: WinCounts,
    anywhere: WinCounts,
    over_problems: Iterable[OverallLead],
    losses: Iterable[tuple[str, str]],
) -> str:
    """Of those unbeaten over problems, who has the best balance of wins at the end, then along the way; or "".

    It must stay ahead even if its share of the possible `losses` is real.
    """
    balance: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2, int))
    for i in np.flatnonzero(at_end.comparisons).tolist():
        balance[algorithms[i]] += at_end.balance[i], anywhere.balance[i]
    beaten = {lead.loser for lead in over_problems if lead.at_end}

    def score(name: str) -> tuple[int, ...]:
        return name not in beaten, *balance[name].tolist()

    best = max(balance, key=score, default="")
    for name, rival in losses:
        if name == best:
            balance[name] -= 1
            balance[rival] += 1
    return best if all(score(name) < score(best) for name in balance if name != best) else ""
