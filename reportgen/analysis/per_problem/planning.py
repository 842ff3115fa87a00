"""What the undecided comparisons could have shown, and how many runs would settle them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from reportgen.model.analysis import Planning
from reportgen.model.pairs import Pair
from reportgen.model.samples import ProblemResult
from reportgen.model.verdicts import Family, Verdict
from reportgen.stats.power import runs_needed, smallest_effect

# Vargha and Delaney's (2000) sizes. The observed effect is too noisy to plan from.
EFFECTS = {"small": 0.56, "medium": 0.64, "large": 0.71}
# Short runs must win this much more often than they lose, for restarts to look better than one long run.
_CLEAR_GAIN = 0.05
_OPEN = (Verdict.UNDECIDED, Verdict.SUGGESTIVE)
_COLUMNS = ["problem", "a", "b", "effort", "verdict", "prob_a_better", "prob_low", "prob_high", "detectable"]
_MARGIN_COLUMNS = ["shift", "shift_low", "shift_high", "margin", "equivalent"]


def _level(family: Family, alpha: float) -> float:
    """The threshold that one more comparison would have to pass."""
    return alpha * min(family.decided + 1, family.comparisons) / max(family.comparisons, 1)


def _on_successes(result: ProblemResult) -> bool:
    return result.samples.main_name == "success"


def planning_table(
    results: Sequence[ProblemResult], pairs: Sequence[Sequence[Pair]], family: Family, alpha: float
) -> pd.DataFrame:
    """A row for each pair that is open at its last common effort, or that has a margin to be held against."""
    rows, level = [], _level(family, alpha)
    for result, own_pairs in zip(results, pairs, strict=True):
        effects = result.effects
        for i, pair in enumerate(own_pairs):
            if pair.end and (pair.end_verdict in _OPEN or not np.isnan(effects.margin[i])):
                tests = (
                    result.comparisons.planning.independent_tests[i]
                    if result.comparisons.evidence.efforts_tested[i] > 1
                    else 1
                )
                detectable = smallest_effect(*pair.end.runs, float(f"{level / tests:.2g}"), _on_successes(result))
                prob = result.comparisons.pointwise.columns["prob_a_better"][i, pair.end.point]
                interval = prob, effects.prob_low[i], effects.prob_high[i], detectable
                shift = (
                    effects.shift[i],
                    effects.shift_low[i],
                    effects.shift_high[i],
                    effects.margin[i],
                    pair.equivalent,
                )
                rows.append((pair.problem, pair.a, pair.b, pair.end.effort, pair.end_verdict.label, *interval, *shift))
    return pd.DataFrame(rows, columns=_COLUMNS + _MARGIN_COLUMNS).astype({"equivalent": "boolean"})


def runs_needed_table(results: Sequence[ProblemResult], family: Family, alpha: float) -> pd.DataFrame:
    """The runs a side for 80% power: in a report like this one, and for one comparison at one effort."""
    rows = []
    if family.comparisons:
        tests = float(np.median(np.concatenate([result.comparisons.planning.independent_tests for result in results])))
        levels, successes = (_level(family, alpha) / tests, alpha), _on_successes(results[0])
        rows = [
            (size, effect, *(runs_needed(effect, at, successes) for at in levels)) for size, effect in EFFECTS.items()
        ]
    return pd.DataFrame(rows, columns=["size", "prob_better", "runs", "runs_one_test"])


def planning_summary(planning: pd.DataFrame, best_of_k: pd.DataFrame, restarts: pd.DataFrame) -> Planning:
    """What the tables of those names come to."""
    undecided = planning[planning["verdict"].isin([verdict.label for verdict in _OPEN])]
    detectable = undecided["detectable"].astype(float).fillna(1)
    typical = detectable.quantile(0.5, "higher")
    favoured_side = np.sign((best_of_k["a_better"] - best_of_k["b_better"]).round(9))
    as_k_grows = best_of_k.assign(side=favoured_side).groupby(["problem", "a", "b"])["side"]
    chances = restarts.groupby(["algorithm", "k"])[["short_better", "long_better"]].mean()
    gains = chances[chances["short_better"] > chances["long_better"] + _CLEAR_GAIN]
    return Planning(
        undecided=len(undecided),
        typical_detectable=float(typical) if typical < 1 else None,
        detectable_varies=detectable.nunique() > 1,
        within_margin=int(planning["equivalent"].eq(True).sum()),
        best_of_k_comparisons=as_k_grows.ngroups,
        favourite_changes=int((as_k_grows.first() * as_k_grows.last() < 0).sum()),
        gain_from_restarts=frozenset(gains.index.get_level_values("algorithm")),
    )
