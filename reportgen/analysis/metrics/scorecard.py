"""The algorithms by the metrics: a figure and a score for each, where the metrics disagree, and who is dominated."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import chain, compress

import numpy as np
import pandas as pd

from reportgen.model.analysis import Analysis, counted_win
from reportgen.model.ending import Win
from reportgen.model.metrics import Disagreement, Scorecard, Scores, Typical
from reportgen.model.records import natural_order


def scorecard_of(analyses: Sequence[Analysis], costs: Container[str]) -> Scorecard:
    """`costs` are the labels of the metrics that are a time or a memory."""
    algorithms = tuple(natural_order(chain.from_iterable(each.records.algorithms for each in analyses)))
    scores = tuple(_scores(each, algorithms, each.records.label in costs) for each in analyses)
    figures = np.column_stack([each.losing_figures for each in scores])

    places: dict[str | None, int] = {None: -1}  # Disagreements over all problems come first.
    places |= {problem.name: place for place, problem in enumerate(analyses[0].records.problems)}

    def front(metrics: Sequence[int]) -> tuple[str, ...]:
        return tuple(compress(algorithms, is_non_dominated(figures[:, metrics])))

    return Scorecard(
        algorithms=algorithms,
        scores=scores,
        non_dominated=front(np.flatnonzero(~np.isnan(figures).all(axis=0)).tolist()),
        fronts=tuple(front([0, further]) for further in range(1, len(scores))),
        disagreements=tuple(sorted(_disagreements(analyses), key=lambda each: places.get(each.problem, len(places)))),
    )


def is_non_dominated(figures: np.ndarray) -> np.ndarray:
    """For each row, whether it is complete and no other is as low throughout and lower somewhere."""
    rivals, own = figures[None], figures[:, None]
    is_dominated = np.any(np.all(rivals <= own, axis=2) & np.any(rivals < own, axis=2), axis=1)
    return ~is_dominated & ~np.isnan(figures).any(axis=1) & (figures.shape[1] > 0)


def _scores(analysis: Analysis, algorithms: Sequence[str], is_cost: bool) -> Scores:
    records, counts = analysis.records, analysis.win_counts
    typical, figures = _figures(analysis, is_cost)
    table = pd.DataFrame({"figures": figures, "wins": counts.wins, "losses": counts.losses}, records.algorithms)
    table = table.reindex(algorithms)
    wins = analysis.answer.wins
    beats_all = [name for name in algorithms if all((name, rival) in wins for rival in algorithms if rival != name)]
    return Scores(
        metric=records.label,
        typical=typical,
        higher_is_better=typical is not Typical.MEAN_RANK and analysis.problems[0].samples.metric.maximize,
        figures=table["figures"].to_numpy(),
        wins=table["wins"].fillna(0).to_numpy(int),
        losses=table["losses"].fillna(0).to_numpy(int),
        best=beats_all[0] if wins and beats_all else "",
    )


def _figures(analysis: Analysis, is_cost: bool) -> tuple[Typical, np.ndarray]:
    """Values are given where they can be averaged, and else ranks. Only problems that all algorithms ran count."""
    overall, design = analysis.overall, analysis.records.design
    shared = [analysis.problems[place] for place in overall.shared]
    if shared and not design.is_judged_by_success:
        medians = np.array([result.summary["median"][:, result.samples.shown] for result in shared])
        if len(analysis.problems) == 1 and np.isfinite(medians).all():
            return Typical.MEDIAN, medians[0]
        if is_cost and (np.isfinite(medians) & (medians > 0)).all():
            return Typical.GEOMETRIC_MEAN, np.exp(np.sort(np.log(medians), axis=0).mean(axis=0))
    if overall.ranking:
        return Typical.MEAN_RANK, overall.ranking.at_end.means.round(9)
    return Typical.MEAN_RANK, np.full(len(analysis.records.algorithms), np.nan)


def _wins_on_problems(analysis: Analysis) -> Iterator[tuple[str, Win]]:
    for pair in chain.from_iterable(analysis.pairs):
        if win := counted_win(pair, analysis.records.design):
            yield pair.problem, win


def _disagreements(analyses: Sequence[Analysis]) -> Iterator[Disagreement]:
    """Of each pair, `a` wins on the earlier metric."""
    metrics: dict[tuple[str | None, str, str], list[str]] = defaultdict(list)
    for analysis in analyses:
        order = analysis.records.algorithms.index
        for win in sorted(analysis.answer.wins, key=lambda win: [*map(order, win)]):
            metrics[None, *win].append(analysis.records.label)
    for analysis in analyses if any(len(each.records.problems) > 1 for each in analyses) else ():
        for problem, win in _wins_on_problems(analysis):
            metrics[problem, *win].append(analysis.records.label)
    told = set()
    for (place, a, b), for_a in metrics.items():
        if (place, b, a) in metrics and (place, b, a) not in told:
            told.add((place, a, b))
            yield Disagreement(problem=place, a=a, b=b, for_a=tuple(for_a), for_b=tuple(metrics[place, b, a]))
