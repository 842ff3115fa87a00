"""Which of two algorithms wins more often, on average over given problems: a rank sum within each problem.

The statistic is van Elteren's (1960) with every problem weighted alike. Its deviate is lowered where the two sides
differ in spread (Brunner and Munzel 2000), and where runs with one id share their luck across problems.

    strata = strata_of(ids_a, ids_b)
    lead, null_variance, z = stratified_lead(merits_of(scores, strata), strata)
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtr

from reportgen.stats.ranks import RankSums, mean_signs, midranks, rank_sums

RunIds = Sequence[Hashable]
_ROUNDING = 1e-12  # A smaller sum of squares is rounding error.


@dataclass(frozen=True, kw_only=True)
class Matching:
    """Runs compared one against one: run `a[i]` of a meets run `b[i]` of b, and `luck[i]` names what they draw on."""

    a: np.ndarray
    b: np.ndarray
    luck: list[tuple[str, Hashable]]


def matching_of(ids_a: RunIds, ids_b: RunIds, paired: bool, deterministic: Sequence[bool]) -> Matching | None:
    """A deterministic side's one run meets every run of the other, and paired runs meet by id. Else there is none."""
    na, nb = len(ids_a), len(ids_b)
    if deterministic[0] and na == 1:
        return Matching(a=np.zeros(nb, int), b=np.arange(nb), luck=[("b", run) for run in ids_b])
    if deterministic[1] and nb == 1:
        return Matching(a=np.arange(na), b=np.zeros(na, int), luck=[("a", run) for run in ids_a])
    if not paired:
        return None
    place_in_b = {run: place for place, run in enumerate(ids_b)}
    own = [place for place, run in enumerate(ids_a) if run in place_in_b]
    return Matching(
        a=np.array(own, int),
        b=np.array([place_in_b[ids_a[place]] for place in own], int),
        luck=[("both", ids_a[place]) for place in own],
    )


@dataclass(frozen=True, kw_only=True)
class Strata:
    """How two algorithms' runs lie on the problems.

    The statistic sums over units, problem by problem: a's runs and then b's, or the matches where there is a matching.
    `runs` (problems, 2) counts each side's runs, and `units` its units; matches count as a's. `luck` (units,) has one
    code for the units that may share their luck, and `luck_df` is the degrees of freedom that these codes leave.
    """

    runs: np.ndarray
    units: np.ndarray
    matchings: tuple[Matching | None, ...]
    luck: np.ndarray
    luck_df: float

    @cached_property
    def is_a(self) -> np.ndarray:
        """For each unit, whether it counts towards the lead."""
        return np.repeat(np.tile([True, False], len(self.units)), self.units.ravel())

    @cached_property
    def variance_weights(self) -> np.ndarray:
        """For each unit, what its squared merit adds to the variance of the lead over all relabellings."""
        na, nb = self.units.T
        n = na + nb
        return np.repeat(np.where(nb > 0, na * nb / np.maximum(n * (n - 1), 1), 1.0), n)

    @property
    def step(self) -> float:
        """The mean over problems of what one tie in place of a win takes from the lead."""
        na, nb = self.units[self.units[:, 0] > 0].T
        return float(np.mean(1 / (na * np.maximum(nb, 1))))


def strata_of(
    ids_a: Sequence[RunIds],
    ids_b: Sequence[RunIds],
    *,
    independent: bool = False,
    paired: bool = False,
    deterministic: Sequence[bool] = (False, False),
) -> Strata:
    """`ids_a` and `ids_b` have each problem's run ids. With `independent`, equal ids on two problems mean nothing."""
    matchings, units, luck = [], [], []
    for own, other in zip(ids_a, ids_b, strict=True):
        matching = matching_of(own, other, paired, deterministic)
        matchings.append(matching)
        units.append((len(matching.a), 0) if matching else (len(own), len(other)))
        luck += matching.luck if matching else [*(("a", run) for run in own), *(("b", run) for run in other)]
    code_of: dict[tuple[str, Hashable], int] = {}
    codes = np.array([code_of.setdefault(name, len(code_of)) for name in luck], int)
    return Strata(
        runs=np.array([(len(own), len(other)) for own, other in zip(ids_a, ids_b, strict=True)]),
        units=np.array(units),
        matchings=tuple(matchings),
        luck=codes,
        luck_df=np.inf if independent else _luck_df(np.bincount(codes), np.array([side for side, _ in code_of])),
    )


def _luck_df(uses: np.ndarray, sides: np.ndarray) -> float:
    """The degrees of freedom of the luck of ids that each serve one of `sides` on `uses` problems.

    They are infinite if no id repeats, or if each side has only one, whose luck cannot be seen. An id's luck weighs as
    the square of its uses, so a few that are used far more than the others count as few (Satterthwaite 1946).
    """
    weights = [np.square(uses[sides == side], dtype=float) for side in np.unique(sides)]
    if not (uses > 1).any() or len(uses) == len(weights):
        return np.inf
    free_ids = sum(own.sum() ** 2 / np.square(own).sum() - 1 for own in weights)
    problems_an_id = np.square(uses).sum() / uses.sum()
    return float(max(free_ids, 1) * (1 + 4 / (problems_an_id - 1)) ** 2)


class Merits(NamedTuple):
    """How each unit fares, as (..., units). Both are linear in wins, so a window of efforts takes their means.

    `among_all` is a run's wins minus losses against all runs of its problem, over the number of pairs of opposing runs.
    `against_other` is its mean sign against the other side, positive where a wins. For a match, these are its sign over
    the number of matches and the centred rank of its difference, which shows luck even where all signs agree.
    """

    among_all: np.ndarray
    against_other: np.ndarray


def ranked_merits(a: np.ndarray, b: np.ndarray, ranks: RankSums) -> Merits:
    """One problem's merits (columns, units), where `ranks` is `rank_sums(a, b)`."""
    return Merits(ranks.centred_ranks / (ranks.na * ranks.nb), mean_signs(a, b, ranks))


def matched_merits(a: np.ndarray, b: np.ndarray) -> Merits:
    """One problem's merits (..., units) from the scores (units, ...) that meet."""
    with np.errstate(invalid="ignore", over="ignore"):
        differences = np.where(a == b, 0.0, b - a)
    matches = len(differences)
    ranks = (2 * midranks(differences) - matches - 1) / matches**2 if matches else differences
    return Merits(np.moveaxis(np.sign(differences) / max(matches, 1), 0, -1), np.moveaxis(ranks, 0, -1))


def merits_of(scores: np.ndarray, strata: Strata) -> Merits:
    """`scores` (..., runs) has each problem's runs of a and then of b. Lower is better, and there is no NaN."""
    by_run = np.moveaxis(scores, -1, 0)
    first_run, first_unit = (np.cumsum(each.sum(axis=1)) - each.sum(axis=1) for each in (strata.runs, strata.units))
    merits = np.zeros((2, *scores.shape[:-1], len(strata.luck)))
    alike: dict[tuple[int, int], list[int]] = {}
    for problem, ((na, nb), matching) in enumerate(zip(strata.runs.tolist(), strata.matchings, strict=True)):
        if matching:
            a, b = by_run[first_run[problem] + matching.a], by_run[first_run[problem] + na + matching.b]
            merits[..., first_unit[problem] : first_unit[problem] + len(a)] = matched_merits(a, b)
        else:
            alike.setdefault((na, nb), []).append(problem)
    for (na, nb), problems in alike.items():
        places = np.arange(na + nb)
        runs = np.moveaxis(scores[..., first_run[problems, None] + places], -1, 0)
        ranked = ranked_merits(runs[:na], runs[na:], rank_sums(runs[:na], runs[na:]))
        merits[..., first_unit[problems, None] + places] = np.reshape(ranked, (2, *runs.shape[1:], na + nb))
    return Merits(*merits)


class StratifiedLead(NamedTuple):
    """Each is (...). On K problems, the mean chance that a's run beats b's is 1/2 + `lead` / 2K.

    `null_variance` is the lead's variance over all relabellings. `z` is a normal deviate with the sign of the lead.
    """

    lead: np.ndarray
    null_variance: np.ndarray
    z: np.ndarray


def stratified_lead(merits: Merits, strata: Strata, continuity: bool = False) -> StratifiedLead:
    """Does a win more often than b, on average over these problems? Ties count half.

    With `continuity`, `z` is that of a lead which is one `Strata.step` nearer to 0, as an interval needs.
    """
    lead = np.round(merits.among_all[..., strata.is_a].sum(axis=-1), 12)
    null_variance = (np.square(merits.among_all) * strata.variance_weights).sum(axis=-1)
    own_variance, own_df = _own_variance(merits.against_other, strata)
    size = np.maximum(np.abs(lead) - (strata.step if continuity else 0), 0)
    variance = _luck_factor(merits, strata) * np.maximum(null_variance, own_variance)
    z = _normal_deviate(size / np.sqrt(np.maximum(variance, _ROUNDING)), strata.luck_df)
    studentised = _normal_deviate(size / np.sqrt(np.maximum(own_variance, _ROUNDING)), own_df)
    z = np.where(own_variance > _ROUNDING, np.minimum(z, studentised), z)
    return StratifiedLead(lead, null_variance, np.sign(lead) * z)


def _side_sums(values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The sums of `values` (..., units) over consecutive groups with these positive `sizes`."""
    return np.asarray(np.add.reduceat(values, np.cumsum(sizes) - sizes, axis=-1))


def _residuals(values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return np.asarray(values - np.repeat(_side_sums(values, sizes) / sizes, sizes, axis=-1))


def _own_variance(signs: np.ndarray, strata: Strata) -> tuple[np.ndarray, np.ndarray]:
    """The lead's variance from each side's own spread, and Satterthwaite's degrees of freedom.

    A lone run shows no spread, so all of its problem's lead may be chance. Matches need none of this, since flipping
    their signs is exact whatever the spreads.
    """
    na, nb = strata.units.T
    is_side = strata.units.ravel() > 0
    sizes = strata.units.ravel()[is_side]
    has_spread = np.repeat((na > 1) & (nb > 1), 2)[is_side]
    is_beside_lone_run = np.repeat(np.minimum(na, nb) == 1, 2)[is_side]
    df = np.maximum(sizes - 1, 1)
    variances = _side_sums(np.square(_residuals(signs, sizes)), sizes) / (df * sizes) * has_spread
    # Both sides of a problem have its lead as their mean sign, so each gives half of the square.
    unexplained = np.square(_side_sums(signs, sizes) / sizes) / 2 * is_beside_lone_run
    total = (variances + unexplained).sum(axis=-1)
    uncertainty = (np.square(variances) / df).sum(axis=-1)
    return total, np.maximum(np.square(total) / np.maximum(uncertainty, _ROUNDING**2), 1)


def _luck_factor(merits: Merits, strata: Strata) -> np.ndarray | float:
    """How many times larger the variance is since an id that is lucky on one problem is lucky on others; at least 1."""
    if np.isinf(strata.luck_df):
        return 1.0
    is_match = np.repeat(strata.units[:, 1] == 0, strata.units.sum(axis=1))
    residuals = _residuals(np.where(is_match, merits.against_other, merits.among_all), strata.units[strata.units > 0])
    by_id = _side_sums(residuals[..., np.argsort(strata.luck, kind="stable")], np.bincount(strata.luck))
    together, apart = np.square(by_id).sum(axis=-1), np.square(residuals).sum(axis=-1)
    return np.asarray(np.maximum(together / np.maximum(apart, _ROUNDING), 1))


def _normal_deviate(t: np.ndarray, df: np.ndarray | float) -> np.ndarray:
    """The normal deviate with the tail that Student's distribution has at `t`, which is not negative."""
    return np.asarray(np.minimum(np.abs(ndtri(stdtr(df, -t))), t))
