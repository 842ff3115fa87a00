"""The wins and losses of all problems together, and who leads on balance."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import product

import numpy as np
import pandas as pd

from reportgen.analysis.verdicts.wins import count_wins
from reportgen.model.analysis import counted_verdict
from reportgen.model.overall import Overall
from reportgen.model.pairs import Pair
from reportgen.model.samples import ProblemResult
from reportgen.model.verdicts import Verdict, WinCounts


def usual_passings(pairs: Iterable[Pair]) -> Counter[tuple[str, str]]:
    """Who stops early and is passed by whom, on at least half of the problems that they share; and on how many."""
    shared: Counter[frozenset[str]] = Counter()
    passings: Counter[tuple[str, str]] = Counter()
    for pair in pairs:
        shared[frozenset((pair.a, pair.b))] += 1
        if pair.passing:
            passings[pair.passing.stopped, pair.passing.going] += 1
    return Counter({names: count for names, count in passings.items() if 2 * count >= shared[frozenset(names)]})


def standings_table(
    pairs: Iterable[Pair], algorithms: Sequence[str], verdict_of: Callable[[Pair], Verdict]
) -> pd.DataFrame:
    by_names: dict[tuple[str, str], list[Pair]] = defaultdict(list)
    for pair in pairs:
        by_names[pair.a, pair.b].append(pair)
    place, rows = {name: i for i, name in enumerate(algorithms)}, []
    for a, b in sorted(by_names, key=lambda names: (place[names[0]], place[names[1]])):
        at_end, anywhere = total_wins(by_names[a, b], [a, b], verdict_of)
        rows.append((a, b, at_end.wins[0], at_end.losses[0], at_end.undecided[0], anywhere.wins[0], anywhere.losses[0]))
    return pd.DataFrame(rows, columns=["a", "b", "wins", "losses", "undecided", "ever_wins", "ever_loses"])


def total_wins(
    pairs: Sequence[Pair], algorithms: Sequence[str], verdict_of: Callable[[Pair], Verdict]
) -> tuple[WinCounts, WinCounts]:
    """Each algorithm's counts over all its comparisons: by `verdict_of` each, and at any effort."""
    place = {name: i for i, name in enumerate(algorithms)}
    members = np.array([(place[pair.a], place[pair.b]) for pair in pairs], int).reshape(-1, 2)
    at_end, anywhere = np.array([verdict_of(pair) for pair in pairs]), np.array([pair.outcome for pair in pairs])
    return count_wins(len(algorithms), members, at_end), count_wins(len(algorithms), members, anywhere)


def problems_won(results: Iterable[ProblemResult], pairs: Iterable[Sequence[Pair]]) -> Counter[str]:
    """On how many problems each algorithm beats all others that ran there, each by the pair's `counted_verdict`."""
    winners: Counter[str] = Counter()
    for result, own_pairs in zip(results, pairs, strict=True):
        samples = result.samples
        verdicts = np.array([counted_verdict(pair, samples.design) for pair in own_pairs])
        wins = count_wins(len(samples.algorithms), result.comparisons.pairs, verdicts).wins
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
    overall: Overall,
    *,
    losses: Iterable[tuple[str, str]],
    passed: Container[str],
) -> str:
    """Of those unbeaten over problems at the end, who has the best balance of wins; or "" if that one is `passed`.

    Wins at the end come before those along the way, and of each kind those over these problems come first.
    It must stay ahead even if its share of the possible `losses` is real.
    """
    balance: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2, int))
    for i in np.flatnonzero(at_end.comparisons).tolist():
        balance[algorithms[i]] += at_end.balance[i], anywhere.balance[i]
    claims = overall.suite_claims
    suite_balance = Counter((claim.winner, claim.at_end) for claim in claims)
    suite_balance.subtract((claim.loser, claim.at_end) for claim in claims)
    beaten = {lead.loser for lead in overall.leads if lead.at_end} | {claim.loser for claim in claims if claim.at_end}

    def score(name: str) -> tuple[int, ...]:
        on_problems_at_end, on_problems_anywhere = balance[name].tolist()
        return (
            name not in beaten,
            suite_balance[name, True],
            on_problems_at_end,
            suite_balance[name, False],
            on_problems_anywhere,
        )

    best = max(balance, key=score, default="")
    for name, rival in losses:
        if name == best:
            balance[name] -= 1
            balance[rival] += 1
    is_alone = all(score(name) < score(best) for name in balance if name != best)
    return best if is_alone and best not in passed else ""
