"""The deciding test written as plainly as possible, to check the fast one against."""

from itertools import combinations, product

import numpy as np
from scipy.stats import rankdata
from scipy.stats import t as student


def plain_step_down(z, penalties=0, bounds=np.inf):
    """Adjusted p-values from z (arrangements, hypotheses), of which the first row is the observed one."""
    scores, observed_z = z * abs(z) - penalties, np.minimum(z[0], bounds)
    observed = observed_z * abs(observed_z) - penalties
    order, p, highest = np.argsort(-observed), np.ones(z.shape[1]), 0
    for place, hypothesis in enumerate(order):
        share = np.mean(scores[:, order[place:]].max(axis=1) >= observed[hypothesis] - 1e-4)
        p[hypothesis] = highest = max(highest, share if observed_z[hypothesis] > 1e-9 else 1)
    return p


def windows_of(efforts):
    """(kind, first, last) for an axis on which every effort may be claimed."""
    yield from (("last" if point == efforts - 1 else "single", point, point) for point in range(efforts))
    for parts in 1, 2, 4, 8:
        for i in range(parts if efforts >= 2 * parts else 0):
            yield "whole" if parts == 1 else "span", i * efforts // parts, (i + 1) * efforts // parts - 1


def is_wide(own, other, best):
    def varies_more(change):
        return np.var(change(own), ddof=1) > min(2, 6 * len(own) / len(other)) * np.var(change(other), ddof=1) + 1e-25

    both, close = np.append(own, other), 2.5
    if len(own) < len(other) and own.var(ddof=1) > 3 * other.var(ddof=1):
        close = max(close, student.isf(0.00025, len(own) - 1) / np.sqrt(len(own)))
    return (
        abs(own.mean() - other.mean()) < close * own.std(ddof=1)
        and varies_more(lambda x: x)
        and (not (all(both > 0) or all(both < 0)) or varies_more(lambda x: np.log(abs(x))))
        and (not all(both > best) or varies_more(lambda x: np.log(x - best)))
    )


def unpaired(a, b, sign, wide):
    """The z of every relabelling and the bound on the observed one, for scores (runs, the window's efforts)."""
    na, nb, both = len(a), len(b), np.concatenate([a, b])
    wins = sign * np.sign(both[None] - both[:, None]).mean(axis=2)
    merits = wins.sum(axis=1).round(9)
    spread = np.sqrt(na * nb * np.square(merits).sum() / ((na + nb) * (na + nb - 1)))
    z = merits[np.array(list(combinations(range(na + nb), na)))].sum(axis=1) / (spread or 1)
    signs = wins[:na, na:].mean(axis=1), wins[:na, na:].mean(axis=0)
    d, (va, vb) = signs[0].mean(), (np.var(own, ddof=1) / len(own) for own in signs)
    bounds = [own.sum() / (np.sqrt(np.square(own).sum()) or 1) for own, flag in zip(signs, wide, strict=True) if flag]
    if va + vb > 1e-20:
        f = max((x + y) ** 2 / (x**2 / (na - 1) + y**2 / (nb - 1)) for x, y in [(va, vb), (1 / na, 1 / nb)])
        bounds.append(d * np.sqrt((f + 1) / (f * (va + vb) + d**2)))
    return z, min(bounds, default=np.inf)


def paired(a, b, sign):
    differences = sign * (b - a)
    merits = (np.sign(differences) * rankdata(abs(differences).round(10), axis=0)).mean(axis=1)
    z = np.array(list(product([1, -1], repeat=len(a)))) @ merits / (np.sqrt(np.square(merits).sum()) or 1)
    signs = np.sign(differences).mean(axis=1)
    return z, signs.sum() / np.sqrt(np.square(signs).sum()) + 0.3 if signs.sum() > 1e-9 else 0


def plain_p_values(measures, is_paired):
    """{(measure, direction, first, last): p} from each measure's [(a, b) as logged, (a, b) at best]."""
    hypotheses = {}
    for name, ((a, b), (best_a, best_b)) in measures.items():
        best = min(a.min(), b.min())
        wide = np.array([(is_wide(x, y, best), is_wide(y, x, best)) for x, y in zip(a.T, b.T, strict=True)])
        for (direction, (x, y)), (kind, first, last) in product(
            enumerate([(a, best_b), (best_a, b)]), windows_of(len(wide))
        ):
            window = slice(first, last + 1)
            scores = x[:, window], y[:, window], (1, -1)[direction]
            is_wide_mostly = (wide[window].mean(axis=0) >= 0.5) & (name == "value")
            hypotheses[name, direction, first, last] = (
                kind,
                *(paired(*scores) if is_paired else unpaired(*scores, is_wide_mostly)),
            )
    kinds, z, bounds = zip(*hypotheses.values(), strict=True)
    penalties = 1.35 * np.log([kinds.count(kind) for kind in kinds])
    return dict(zip(hypotheses, plain_step_down(np.transpose(z), penalties, np.array(bounds)), strict=True))
