"""What the undecided comparisons could have shown, and how many runs would settle them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from reportgen.model.analysis import Planning
from reportgen.model.pairs import Moment, Pair
from reportgen.model.samples import ComparedProblem, ProblemResult
from reportgen.model.verdicts import Family, Verdict
from reportgen.stats.power import runs_needed, smallest_effect

# Vargha and Delaney's (2000) sizes. The observed effect is too noisy to plan from.
EFFECTS = {"small": 0.56, "medium": 0.64, "large": 0.71}
# Short runs must win this much more often than they lose, for restarts to look better than one long run.
_CLEAR_GAIN = 0.05
_SHARE_OF_THE_END = 1 / 3  # The rest goes to the windows and the other efforts. Found by simulation.
_OPEN = (Verdict.UNDECIDED, Verdict.SUGGESTIVE)
_COLUMNS = ["problem", "a", "b", "effort", "verdict", "prob_a_better", "prob_low", "prob_high", "detectable"]
_MARGIN_COLUMNS = ["shift", "shift_low", "shift_high", "margin", "equivalent"]


def _next_claim_level(family: Family, alpha: float) -> float:
    """The threshold that one more comparison would have to pass."""
    return alpha * min(family.decided + 1, family.comparisons) / max(family.comparisons, 1)


def level_of_the_end(result: ComparedProblem, level: float) -> float:
    """What the hypotheses of one measure at the last effort get of a comparison's `level`."""
    share = _SHARE_OF_THE_END if len(result.samples.efforts) > 1 else 1
    return float(f"{level * share / len(result.samples.measures):.2g}")


def _is_judged_by_success(result: ProblemResult) -> bool:
    return result.samples.main_name == "success"


def planning_table(
    results: Sequence[ProblemResult], pairs: Sequence[Sequence[Pair]], family: Family, alpha: float
) -> pd.DataFrame:
    """A row for each pair that is open at its last common effort, or that has a margin to be held against."""
    level = _next_claim_level(family, alpha)
    rows = [
        _planning_row(result, place, pair, pair.end, level)
        for result, own_pairs in zip(results, pairs, strict=True)
        for place, pair in enumerate(own_pairs)
        if pair.end and (pair.end_verdict in _OPEN or not np.isnan(result.effects.margin[place]))
    ]
    return pd.DataFrame(rows, columns=_COLUMNS + _MARGIN_COLUMNS).astype({"equivalent": "boolean"})


def _planning_row(result: ProblemResult, place: int, pair: Pair, end: Moment, level: float) -> dict[str, object]:
    """`place` is the index of `pair` among the problem's comparisons."""
    comparisons, effects = result.comparisons, result.effects
    level_of_one_test = level_of_the_end(result, level)
    return {
        "problem": pair.problem,
        "a": pair.a,
        "b": pair.b,
        "effort": end.effort,
        "verdict": pair.end_verdict.label,
        "prob_a_better": comparisons.pointwise.columns["prob_a_better"][place, end.point],
        "prob_low": effects.prob_low[place],
        "prob_high": effects.prob_high[place],
        "detectable": smallest_effect(*end.runs, level_of_one_test, _is_judged_by_success(result)),
        "shift": effects.shift[place],
        "shift_low": effects.shift_low[place],
        "shift_high": effects.shift_high[place],
        "margin": effects.margin[place],
        "equivalent": pair.equivalent,
    }


def runs_needed_table(results: Sequence[ProblemResult], family: Family, alpha: float) -> pd.DataFrame:
    """The runs a side for 80% power: in a report like this one, and for one comparison at one effort."""
    rows = []
    if family.comparisons:
        level = level_of_the_end(results[0], _next_claim_level(family, alpha))
        by_success = _is_judged_by_success(results[0])
        for size, effect in EFFECTS.items():
            rows.append((size, effect, runs_needed(effect, level, by_success), runs_needed(effect, alpha, by_success)))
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
