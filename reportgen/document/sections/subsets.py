"""Mean ranks by problem group and by dimension."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from reportgen.document.context import Context
from reportgen.document.parts import Figure, Part, Table
from reportgen.document.scope import highest, in_the_end
from reportgen.figures.panel import Axis
from reportgen.figures.plots.over_problems import banded_curves, rank_curves
from reportgen.model.overall import Ranking
from reportgen.model.records import natural_order
from reportgen.text.numbers import listed

_MOST_COLUMNS, _MOST_LEADERS = 8, 5
_OPTIONS = {"group": "--group or --groups", "dimension": "--dimension"}


def subsets_part(ranks: Ranking, context: Context) -> Part:
    overall, results, names = context.analysis.overall, context.analysis.problems, context.analysis.records.algorithms
    problems, ends = [results[place].samples.problem for place in overall.shared], pd.DataFrame(ranks.by_problem)
    order = np.argsort(ranks.at_end.means, kind="stable")[:_MOST_COLUMNS].tolist()
    texts, tables, missing = [], [], []
    plates: list[Figure] = []
    for kind, options in _OPTIONS.items():
        labels = [str(getattr(problem, kind) or "") for problem in problems]
        subsets = natural_order(label for label in labels if label)
        if len(subsets) < 2:
            missing.append(f"by {kind} need at least two {kind}s ({options})")
            continue
        means = ends.groupby(np.array(labels)).mean().loc[subsets].to_numpy()
        bests = [highest(-row, context)[1] for row in means]
        texts.append(_leaders(kind, subsets, bests) + context.caveat)
        rows = [
            (subset, f"{labels.count(subset):,}", *(f"{row[i]:.2f}" for i in order), best)
            for subset, row, best in zip(subsets, means, bests, strict=True)
        ]
        columns = [kind.capitalize(), "Problems", *(names[i] for i in order), "First"]
        some = f" of the {len(order)} best algorithms" * (len(order) < len(names))
        caption = f"Mean ranks{some}{in_the_end(context)} on these problems; they describe, and are no test."
        tables.append(Table(f"by-{kind}", f"By {kind}", caption, columns, rows, 1, 1))
        if kind == "dimension":
            plates += _scaling(np.array(subsets, float), means.T, context)
    texts += [f"Results {', and results '.join(missing)}."] * bool(missing)
    return Part("Groups and dimensions" * bool(tables), [" ".join(texts)], plates=plates, tables=tables)


def _leaders(kind: str, subsets: list[str], bests: list[str]) -> str:
    if len(set(bests)) == 1:
        return f"In every {kind}, the best mean rank on these problems belongs to {bests[0]}."
    led: dict[str, list[str]] = {}
    for subset, best in zip(subsets, bests, strict=True):
        led.setdefault(best, []).append(f"“{subset}”" if kind == "group" else subset)
    shares = [f"to {best} in {'dimension ' * (kind != 'group')}{listed(own, 5)}" for best, own in led.items()]
    rest = "; and to others elsewhere" * (len(shares) > _MOST_LEADERS)
    return f"On these problems, the best mean rank belongs {'; '.join(shares[:_MOST_LEADERS])}{rest}."


def _scaling(dimensions: np.ndarray, ranks: np.ndarray, context: Context) -> Iterator[Figure]:
    names, runtimes, style = context.analysis.records.algorithms, context.analysis.overall.runtimes, context.style
    x = Axis("dimension", "log", dimensions[0], dimensions[-1], pad=0.05, whole=True)
    panel = rank_curves("Mean rank against dimension", x, dimensions, ranks, np.ones_like(ranks, bool), names, style)
    caption = "A rising curve gains on the others as the dimension grows."
    yield Figure("rank-by-dimension", "Rank against dimension", caption, panel)
    if runtimes and len(runtimes.by_dimension) > 1:
        shares = runtimes.by_dimension.to_numpy().T[:, None] * np.array([[1], [np.nan], [np.nan]])
        at, y = runtimes.by_dimension.index.to_numpy(), Axis("targets reached", pad=0.03, percent=True, grid=True)
        panel = banded_curves("Targets reached against dimension", x, y, at, shares, names, style)
        caption = "The share of targets that a run reaches within its budget."
        yield Figure("targets-by-dimension", "Success against dimension", caption, panel)
