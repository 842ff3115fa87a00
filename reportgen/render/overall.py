"""The section over all problems, and its sentences for the first page."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from reportgen.figures.axes import effort_axis, value_axis
from reportgen.figures.over_problems import MOST_BARS, banded_curves, critical_difference, forest, rank_curves
from reportgen.figures.panel import Axis
from reportgen.figures.verdicts import verdict_matrix
from reportgen.model.overall import Aggregates, OverallLead, Ranking
from reportgen.model.records import natural_order
from reportgen.model.samples import Verdict
from reportgen.render.context import Context
from reportgen.render.numbers import counted, listed, number, p_is, p_value, percent, with_interval
from reportgen.render.parts import Part, Plate, Section, Sentence, Table

_MOST_LEADS, _MOST_PAIRS, _MOST_COLUMNS = 15, 28, 8


def scope(resampled: str, problems: int) -> str:
    if resampled == "problems":
        return "on problems like these"
    return f"on these {problems:,} problems" if problems > 1 else "on this problem"


def _in_the_end(context: Context) -> str:
    return " at the end of the runs" * context.words.has_axis


def _lead(lead: OverallLead, context: Context) -> str:
    where = context.words.span(lead.effort_from, lead.effort_to, lead.share, context.unit) or _in_the_end(context)
    return f"{lead.winner} beats {lead.loser}{where} ({_chance(lead.winner, lead.prob, context)})"


def _chance(name: str, prob: float, context: Context) -> str:
    if context.single_runs:
        return f"{name} is better on {percent(prob)} of the problems"
    return f"on average a run of {name} wins {percent(prob)} of the time"


def overall_findings(context: Context) -> Iterator[Sentence]:
    overall, names = context.analysis.overall, context.analysis.records.algorithms
    found = overall.contests
    if found is None:
        return
    beaten: dict[str, list[tuple[float, str]]] = {}
    for (a, b), side, prob in zip(found.pairs.tolist(), found.winner[:, -1].tolist(), found.prob[:, -1], strict=True):
        if side:
            beaten.setdefault(names[a if side > 0 else b], []).append(
                (0.5 + side * (prob - 0.5), names[b if side > 0 else a])
            )
    clauses: list[str] = []
    ranked = sorted(beaten.items(), key=lambda entry: (-len(entry[1]), -sum(prob for prob, _ in entry[1])))
    for winner, losers in ranked[:3]:
        texts = [f"{name} ({percent(prob)})" for prob, name in sorted(losers)]
        if not clauses:
            texts[0] = f"{min(losers)[1]} ({_chance(winner, min(losers)[0], context)})"
        clauses.append(f"{winner} beats {listed(texts, 4 if len(names) < 7 else 3)}")
    opening = "On problems like these" + f",{_in_the_end(context)}" * context.words.has_axis
    if clauses:
        left = int((found.winner[:, -1] == 0).sum())
        rest = (
            f" {counted(left, 'pair')} of {len(found.pairs):,} {'is' if left == 1 else 'are'} undecided."
            if left
            else ""
        )
        yield Sentence(f"{opening}, {'; '.join(clauses)}.{rest}", "overall")
    elif overall.functions < found.needed:
        kind = "problems" if overall.functions == len(context.places) else "different functions"
        text = (
            f"A claim about problems like these takes at least {found.needed} {kind}, and there are "
            f"{overall.functions}."
        )
        yield Sentence(text, "overall")
    else:
        yield Sentence(f"{opening}, no algorithm is shown to beat another.", "overall")
    if passing := sorted(
        (lead for lead in overall.leads if not lead.at_end), key=lambda lead: -lead.points * lead.prob
    ):
        more = f" There {'is' if len(passing) == 3 else 'are'} {len(passing) - 2:,} more of this kind." * (
            len(passing) > 2
        )
        shown = "; ".join(_lead(lead, context) for lead in passing[:2])
        yield Sentence(f"Some leads on problems like these hold only for less effort: {shown}.{more}", "overall")


def rank_plates(context: Context) -> list[Plate]:
    overall, names = context.analysis.overall, context.analysis.records.algorithms
    found, ranks = overall.contests, overall.ranking
    plates = []
    if found and ranks:
        bars = (
            "A bar joins, by its dots, algorithms among which the pairwise tests show no difference."
            if len(overall.groups) <= MOST_BARS
            else "The undecided groups are too many to draw as bars; the matrix shows them."
        )
        panel = critical_difference(ranks.means[:, -1], overall.groups, ranks.distance, names, context.style)
        caption = (
            f"Mean ranks{_in_the_end(context)}. {bars} Nemenyi's distance, {ranks.distance:.2f}, is for reference only."
        )
        plates.append(Plate("critical-difference", "Critical difference", caption, panel))
    if found:
        sides = zip(found.pairs.tolist(), found.winner[:, -1].tolist(), strict=True)
        verdicts = {
            (names[a], names[b]): ((Verdict.UNDECIDED, Verdict.A, Verdict.B)[side], side) for (a, b), side in sides
        }
        panel = verdict_matrix("Verdicts over problems", "opponent", names, dict(verdicts), context.style)
        caption = f"A coloured cell says that its row beats its column on problems like these{_in_the_end(context)}."
        plates.append(Plate("overall-verdicts", "Pairwise tests", caption, panel))
    return plates


def overall_section(context: Context) -> Section:
    overall, total = context.analysis.overall, len(context.places)
    if total == 1 or len(context.algorithms) == 1:
        needs = "problems" if total == 1 else "algorithms"
        return Section("Over all problems", [Part(paragraphs=[f"This needs at least two {needs}."])])
    parts = [_claims(context)]
    if overall.ranking and overall.aggregates:
        parts += [
            _ranks(overall.ranking, context),
            _scores(overall.aggregates, context),
            _subsets(overall.ranking, context),
        ]
    else:
        parts.append(
            Part(paragraphs=["Ranks and averages need at least two problems on which every algorithm has runs."])
        )
    return Section("Over all problems", parts)


def _claims(context: Context) -> Part:
    overall, names = context.analysis.overall, context.analysis.records.algorithms
    found, together = overall.contests, overall.functions < len(context.places)
    if found is None:
        return Part(paragraphs=["Claims over problems need at least two different functions."])
    text = (
        "These claims are about problems like these: they treat the problems as a sample, and no problem's "
        "scale can dominate them."
    ) + f" The dimensions of one function count together, which leaves {overall.functions}." * together
    if not overall.leads:
        few = f" It takes at least {found.needed}." if overall.functions < found.needed else ""
        text += f" No claim can be made from these {overall.functions}.{few}"
    leads = sorted(overall.leads, key=lambda lead: (not lead.at_end, -lead.points))
    items = [Sentence(_lead(lead, context) + ".") for lead in leads[:_MOST_LEADS]]
    items += [Sentence(f"Another {len(leads) - _MOST_LEADS:,} are in overall.csv.")] * (len(leads) > _MOST_LEADS)
    chances = overall.aggregates.improvement.T if overall.aggregates else np.full((len(found.pairs), 3), np.nan)
    rows = [
        (names[a], names[b], with_interval(chance, percent), p_value(p), ("undecided", "a wins", "b wins")[side])
        for (a, b), chance, p, side in zip(
            found.pairs.tolist(), chances, found.adjusted[:, -1], found.winner[:, -1], strict=True
        )
    ]
    where = scope(overall.aggregates.resampled, len(overall.shared)) if overall.aggregates else ""
    caption = (
        "The probability of improvement is the chance that a run of a beats a run of "
        f"b{_in_the_end(context)}, with its "
        f"{context.confidence} interval {where}. The p-value and the verdict are for problems like these."
    )
    table = Table("overall-pairs", "Each pair", caption, ["a", "b", "Improvement", "Adjusted p", "Verdict"], rows, 2, 1)
    on_page_one = context.single_runs
    return Part("", [text], items, [] if on_page_one else rank_plates(context), [table] * (len(rows) <= _MOST_PAIRS))


def _ranks(ranks: Ranking, context: Context) -> Part:
    analysis, overall, names = context.analysis, context.analysis.overall, context.analysis.records.algorithms
    ends, count = ranks.means[:, -1], len(overall.shared)
    best = [names[i] for i in np.flatnonzero(ends == ends.min())]
    by = (
        f"median {analysis.records.metric.value}"
        if next(iter(analysis.problems[0].samples.measures)) == "value"
        else "success rate"
    )
    text = f"On each problem the algorithms are ranked by {by.removeprefix('median ') if context.single_runs else by}. "
    if count < len(context.places):
        text += f"Only the {count:,} problems on which every algorithm has runs are used. "
    text += f"On these {count:,} problems {listed(best)} {'has' if len(best) == 1 else 'share'} the best mean rank"
    text += f"{_in_the_end(context)}, {ends.min():.2f}."
    if not np.isnan(ranks.p[-1]):
        finds = "finds" if ranks.p[-1] <= context.settings.alpha else "does not show"
        text += (
            f" Friedman's test {finds} that the ranks differ on problems like these (χ² = {ranks.chi_square[-1]:.3f} "
            f"with ties corrected; Iman-Davenport F = {number(ranks.f[-1])}, {p_is(ranks.p[-1])})."
        )
    if stopped := [names[i] for i in np.flatnonzero(ranks.observed[:, -1] < 1)]:
        text += (
            f" On some problems the runs of {listed(stopped)} stop before the others'. Their last results stand in the "
            "ranks and averages, which may therefore understate them; the claims allow for that."
        )
    plates, drawn = [], ~np.isnan(ranks.means[0, :-1])
    if drawn.sum() > 1:
        at = overall.efforts[drawn]
        seen, x = ranks.observed[:, :-1][:, drawn] >= 0.5, effort_axis(at, context.unit, context.settings)
        panel = rank_curves(
            "Mean rank against effort", x, at, ranks.means[:, :-1][:, drawn], seen, names, context.style
        )
        plates.append(
            Plate("mean-rank", "Mean rank", "The higher a curve, the better its algorithm ranks at that effort.", panel)
        )
    curves = overall.aggregates.interquartile if overall.aggregates else None
    if curves is not None and (drawn := ~np.isnan(curves[:, 0, :-1]).all(axis=0)).sum() > 1:
        at, curves = overall.efforts[drawn], curves[:, :, :-1][:, :, drawn]
        x, y = effort_axis(at, context.unit, context.settings), value_axis(curves, "normalised score", log_from=np.inf)
        panel = banded_curves("Interquartile mean against effort", x, y, at, curves, names, context.style)
        caption = (
            "The mean of the middle half of all runs' scores; higher is better. Bands are pointwise "
            f"{context.confidence} intervals."
        )
        plates.append(Plate("interquartile-mean-curve", "Interquartile mean", caption, panel))
    return Part("Ranks", [text], plates=plates)


def _scores(found: Aggregates, context: Context) -> Part:
    overall, names = context.analysis.overall, context.analysis.records.algorithms
    assert overall.ranking
    ends = overall.ranking.means[:, -1]
    order = np.argsort(ends, kind="stable").tolist()
    columns = {"Algorithm": [names[i] for i in order], "Mean rank": [f"{ends[i]:.4f}" for i in order]}
    if found.interquartile is None or found.median is None:
        table = Table("scores", "Mean ranks", "", list(columns), list(zip(*columns.values(), strict=True)))
        return Part("", ["Normalised scores need values, and these logs record success."], tables=[table])
    means, where = found.interquartile[:, :, -1], scope(found.resampled, found.scored)
    if found.given:
        how = f"Values are normalised by the author's reference scores for {counted(found.scored, 'problem')}"
    else:
        how = "On each problem the worst value seen scores 0 and the best scores 1"
        how += f", on a logarithmic scale for the {found.logarithmic:,} whose values span three decades or more" * bool(
            found.logarithmic
        )
        how += " (--scores gives reference scores instead)"
    top = int(np.nan_to_num(means[:, 0], nan=-np.inf).argmax())
    spell = partial(number, digits=3)
    text = (
        f"{how}. {where.capitalize()}, {names[top]} has the highest interquartile mean{_in_the_end(context)}, "
        f"{with_interval(means[top], spell)}."
    )
    plates = []
    for name, title, estimates in (
        ("interquartile-mean", "Interquartile mean", means),
        ("median", "Median", found.median),
    ):
        columns[title] = [with_interval(estimates[i], spell) for i in order]
        what = "of all runs' scores" if name != "median" else "over problems of the mean score"
        caption = f"The {title.lower()} {what}{_in_the_end(context)}, with its {context.confidence} interval {where}."
        plates.append(
            Plate(f"final-{name}", title, caption, forest(title, "normalised score", estimates, names, context.style))
        )
    caption = f"Intervals are from {context.settings.resamples:,} bootstrap resamples of the {found.resampled}."
    table = Table("scores", "Ranks and scores", caption, list(columns), list(zip(*columns.values(), strict=True)))
    return Part("Normalised scores", [text], plates=plates, tables=[table])


def _subsets(ranks: Ranking, context: Context) -> Part:
    overall, records, names = context.analysis.overall, context.analysis.records, context.analysis.records.algorithms
    problems, ends = [records.problems[place] for place in overall.shared], pd.DataFrame(ranks.ends)
    order = np.argsort(ranks.means[:, -1], kind="stable")[:_MOST_COLUMNS].tolist()
    texts, tables = [], []
    plates: list[Plate] = []
    for kind in "group", "dimension":
        labels = [str(getattr(problem, kind) or "") for problem in problems]
        subsets = natural_order(label for label in labels if label)
        if len(subsets) < 2:
            texts.append(f"Results by {kind} need problems of at least two {kind}s (--{kind} names their column).")
            continue
        means, sizes = ends.groupby(labels).mean().loc[subsets].to_numpy(), [labels.count(label) for label in subsets]
        bests = [listed([names[i] for i in np.flatnonzero(row == row.min())], 3) for row in means]
        led = {best: [label for label, other in zip(subsets, bests, strict=True) if other == best] for best in bests}
        quote = "“{}”" if kind == "group" else "{}"
        shares = "; ".join(
            f"{best} in {'dimension ' * (kind == 'dimension')}{listed([quote.format(label) for label in led[best]], 5)}"
            for best in list(led)[:5]
        )
        texts.append(
            f"{bests[0]} ranks first in every {kind}." if len(led) == 1 else f"First by mean rank are {shares}."
        )
        rows = [
            (s, str(n), *(f"{row[i]:.2f}" for i in order), best)
            for s, n, row, best in zip(subsets, sizes, means, bests, strict=True)
        ]
        columns = [kind.capitalize(), "Problems", *(names[i] for i in order), "First"]
        caption = f"Mean ranks{_in_the_end(context)} on these problems; they describe, and are no test."
        tables.append(Table(f"by-{kind}", f"By {kind}", caption, columns, rows, 1, 1))
        if kind == "dimension":
            plates += _scaling(np.array(subsets, float), means.T, context)
    return Part("Groups and dimensions" * bool(tables), [" ".join(texts)], plates=plates, tables=tables)


def _scaling(dimensions: np.ndarray, ranks: np.ndarray, context: Context) -> Iterator[Plate]:
    names, runtimes = context.analysis.records.algorithms, context.analysis.overall.runtimes
    x = Axis("dimension", "log", dimensions[0], dimensions[-1], pad=0.05, whole=True)
    panel = rank_curves(
        "Mean rank against dimension", x, dimensions, ranks, np.ones_like(ranks, bool), names, context.style
    )
    yield Plate(
        "rank-by-dimension",
        "Rank against dimension",
        "A rising curve gains on the others as the dimension grows.",
        panel,
    )
    if runtimes:
        shares = runtimes.by_dimension.to_numpy().T[:, None] * np.array([[1], [np.nan], [np.nan]])
        at, y = runtimes.by_dimension.index.to_numpy(), Axis("targets reached", pad=0.03, percent=True, grid=True)
        panel = banded_curves("Targets reached against dimension", x, y, at, shares, names, context.style)
        yield Plate(
            "targets-by-dimension",
            "Success against dimension",
            "The share of targets that a run reaches within its budget.",
            panel,
        )
