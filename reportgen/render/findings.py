"""The first page: a few sentences, the leader map and the score between each pair."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from reportgen.figures.leader_map import leader_map
from reportgen.model.analysis import Lead, Negative, Pair
from reportgen.render.context import Context
from reportgen.render.negative import negative_text
from reportgen.render.numbers import counted, listed, number, percent
from reportgen.render.overall import overall_findings, rank_plates
from reportgen.render.parts import Part, Plate, Section, Sentence, Table
from reportgen.render.reference import reference_findings

EVERY_PAIR_UP_TO = 6
_PAIR_ROWS = 6


def findings(context: Context) -> list[Sentence]:
    pairs, words = context.pairs, context.words
    over_problems = list(overall_findings(context))
    if not pairs:
        found = list(_described(context))
    elif context.single_runs and over_problems:
        found = []
    elif len(pairs) <= EVERY_PAIR_UP_TO:
        found = [Sentence(words.pair(pair), context.anchor(pair.problem)) for pair in pairs]
        if any(pair.outcome in ("undecided", "suggestive") for pair in pairs):
            found.append(
                Sentence("What is undecided or not shown may still differ: it does not mean equal.", "negative")
            )
    else:
        found = [*_tally(context), *_examples(context), *_open_questions(context)]
    return [*over_problems, *found, *reference_findings(context), *_cautions(context)]


def _described(context: Context) -> Iterator[Sentence]:
    analysis, metric = context.analysis, context.analysis.records.metric
    cause = "There is one algorithm" if len(context.algorithms) == 1 else "No pair to be tested shares a problem"
    yield Sentence(f"{cause}, so this report describes the runs and compares no algorithms.")
    for result in analysis.problems[:3]:
        samples, at = result.samples, result.samples.shown
        runs, solved, middle = int(samples.counts[0]), result.summary["solved"][0, at], result.summary["median"][0, at]
        facts = [f"has a median {metric.value} of {number(middle)} over {counted(runs, 'run')}"] * bool(metric.value)
        facts += [f"solves {solved:.0f} of {counted(runs, 'run')}"] * ("success" in samples.measures)
        where = context.words.on(samples.problem.name) + context.words.at(samples.efforts[at])
        yield Sentence(f"{samples.algorithms[0]} {listed(facts)}{where}.", context.anchor(samples.problem.name))


def _tally(context: Context) -> Iterator[Sentence]:
    analysis, focus = context.analysis, context.settings.focus
    late = "At the end of the runs, " if context.words.has_axis else "Problem by problem, "
    total = len(analysis.problems)
    if focus or total == 1:
        name = analysis.leader
        ends = Counter(
            "open" if pair.end_verdict not in "ab" else "won" if getattr(pair, pair.end_verdict) == name else "lost"
            for pair in context.pairs
            if name in (pair.a, pair.b)
        )
        if name:
            text = f"{name} wins {ends['won']:,} of its {ends.total():,} comparisons and loses {ends['lost']:,}"
            yield Sentence(f"{late if total > 1 or context.words.has_axis else ''}{text}.", "problems")
        return
    winners: Counter[str] = Counter()
    for result, pairs in zip(analysis.problems, analysis.pairs, strict=True):
        wins = Counter(getattr(pair, pair.end_verdict) for pair in pairs if pair.end_verdict in ("a", "b"))
        winners.update(name for name, count in wins.items() if count == len(result.samples.algorithms) - 1)
    rivals = "the other" if len(context.algorithms) == 2 else "every other algorithm"
    if not winners:
        yield Sentence(f"{late}no algorithm beats {rivals} on any of the {total:,} problems.", "problems")
        return
    (first, count), *rest = winners.most_common()
    shares = [f"{first} beats {rivals} on {count:,} of the {total:,} problems", *(f"{n} on {c:,}" for n, c in rest)]
    remaining = total - winners.total()
    ending = f"; on the other {remaining:,} no algorithm does" if remaining else ""
    yield Sentence(f"{late}{listed(shares, 5)}{ending}.", "problems")


def _weight(entry: tuple[Pair, Lead]) -> float:
    return entry[1].points * (entry[1].prob - 0.5)


def _examples(context: Context) -> Iterator[Sentence]:
    words, leader = context.words, context.analysis.leader
    leads = [(pair, lead) for pair in context.pairs for lead in pair.leads if lead.shown]
    wins = [entry for entry in leads if leader in ("", entry[1].winner)]
    if wins and not context.analysis.overall.leads:
        pair, lead = max(wins, key=_weight)
        opening = f"The widest lead of {leader}" if leader else "The widest lead"
        yield Sentence(f"{opening}: {words.lead(lead, pair.problem)}.", context.anchor(pair.problem))
    if losses := [entry for entry in leads if entry[1].loser == leader]:
        pair, lead = max(losses, key=_weight)
        where = counted(len({pair.problem for pair, _ in losses}), "problem")
        when = " at some effort" * words.has_axis
        text = f"{leader} also loses{when} on {where}. Most clearly, {words.lead(lead, pair.problem)}."
        yield Sentence(text, "negative-loss")
    elif leader and leads:
        yield Sentence(f"No algorithm is shown to beat {leader} anywhere.", "negative")
    if changes := [pair for pair in context.pairs if pair.outcome == "both"]:
        turns = [(pair, *two) for pair in changes for two in pairwise(pair.leads)]
        pair, first, second = max(turns, key=lambda turn: min(turn[1].points, turn[2].points))
        early, late = (words.span(lead.effort_from, lead.effort_to, lead.share) for lead in (first, second))
        yield Sentence(
            f"The better algorithm depends on the budget in {counted(len(changes), 'comparison')}. For instance,"
            f"{words.on(pair.problem)} {first.winner} beats {first.loser}{early} and loses to it{late}.",
            "negative-lead_change",
        )


def _open_questions(context: Context) -> Iterator[Sentence]:
    outcomes, total = Counter(pair.outcome for pair in context.pairs), len(context.pairs)
    left = total - outcomes["a"] - outcomes["b"] - outcomes["both"]
    if not left:
        yield Sentence(f"All {total:,} comparisons have a winner{' at some effort' * context.words.has_axis}.")
        return
    kinds = {"suggestive": "suggestive", "undecided": "undecided", "identical": "tied", "unobserved": "unobserved"}
    parts = listed([f"{outcomes[kind]:,} {word}" for kind, word in kinds.items() if outcomes[kind]])
    share = (
        f"None of the {total:,} comparisons has a" if left == total else f"Of {total:,} comparisons, {left:,} have no"
    )
    share = share.replace(" 1 have", " 1 has") + " winner" + " at any effort" * context.words.has_axis
    yield Sentence(f"{share} ({parts}). Undecided does not mean equal.", "negative")
    if equivalent := sum(bool(pair.equivalent) for pair in context.pairs):
        text = (
            f"In {counted(equivalent, 'comparison')} the final results are equivalent: they differ by less "
            "than the margin."
        )
        yield Sentence(text, "planning")


def _cautions(context: Context) -> Iterator[Sentence]:
    """What a reader of the first page alone must not miss."""
    kinds: dict[str, list[Negative]] = {}
    for negative in context.analysis.negatives:
        kinds.setdefault(negative.kind, []).append(negative)
    few = len(context.pairs) <= EVERY_PAIR_UP_TO
    for negative in kinds.get("too_few_runs", []):
        yield Sentence(negative_text(negative, context), "negative-too_few_runs")
    if not few:
        for negative in kinds.get("overtaken", [])[:1]:
            text = f"Budgets differ, and that matters in {counted(len(kinds['overtaken']), 'comparison')}. "
            yield Sentence(text + negative_text(negative, context), "negative-overtaken")
    for negative in kinds.get("means_disagree", [])[: 2 * few]:
        yield Sentence(negative_text(negative, context), "negative-means_disagree")
    for kind in "rankings_disagree", "one_problem":
        firsts = {order[0] for n in kinds.get(kind, []) for order in n.facts.get("orders", {}).values()}
        if kind in kinds and len(firsts) != 1:
            cause = "on how results are averaged" if firsts else "on a single problem"
            yield Sentence(f"Which algorithm ranks first depends {cause}.", f"negative-{kind}")
    flaws = {
        "diverged": ("diverged", sum(len(n.facts["ids"]) for n in kinds.get("diverged", []))),
        "ended_early": ("ended early", sum(len(n.facts["ids"]) for n in kinds.get("ended_early", []))),
        "copies": ("repeated others and did not count", int((context.analysis.runs["copy_of"] != "").sum())),
    }
    texts = [f"{counted(count, 'run')} {what}" for what, count in flaws.values() if count]
    gaps = sum(negative.facts["count"] == 0 for negative in kinds.get("missing_runs", []))
    texts += [f"in {counted(gaps, 'case')} an algorithm has no runs on a problem"] * bool(gaps)
    if texts:
        yield Sentence(
            f"Flaws in the data: {listed(texts)}.", "negative" if len(texts) > bool(flaws["copies"][1]) else "notes"
        )


def standings(context: Context) -> Table:
    analysis, axis = context.analysis, context.words.has_axis
    if len(analysis.standings) > _PAIR_ROWS:
        return _totals(context)
    rows = []
    for a, b, wins, losses, undecided, ever_wins, ever_loses in analysis.standings.itertuples(index=False):
        counts = [wins, losses, undecided, ever_wins, ever_loses]
        if context.style.index(b) < context.style.index(a):
            a, b, counts = b, a, [losses, wins, undecided, ever_loses, ever_wins]
        rows.append((a, b, *(f"{count:,}" for count in counts[: 5 if axis else 3])))
    rows.sort(key=lambda row: (context.style.index(row[0]), context.style.index(row[1])))
    columns = ["Algorithm", "Against", "Wins", "Losses", "Undecided", *["Wins somewhere", "Loses somewhere"] * axis]
    when = ", at the pair's last common effort, and at any effort" * axis
    caption = f"The number of problems on which the algorithm is shown to be better or worse{when}."
    return Table("standings", "Wins and losses", caption, columns, rows, labels=2)


def _totals(context: Context, most: int = 8) -> Table:
    """With many pairs, each algorithm's score against all others."""
    scores = {name: [0, 0, 0] for name in context.algorithms}
    for a, b, wins, losses, undecided, *_ in context.analysis.standings.itertuples(index=False):
        for name, counts in (a, (wins, losses, undecided)), (b, (losses, wins, undecided)):
            scores[name] = [total + count for total, count in zip(scores[name], counts, strict=True)]
    ranked = sorted(scores.items(), key=lambda entry: entry[1][1] - entry[1][0])
    rows = [(name, *(f"{n:,}" for n in counts), percent(counts[0] / max(sum(counts), 1))) for name, counts in ranked]
    caption = (
        "Each algorithm's comparisons with the others, over all problems"
        + ", at the last common effort" * context.words.has_axis
        + (f"; the {most} best of {len(rows)}" if len(rows) > most else "")
        + ". The full tables give every pair."
    )
    return Table(
        "standings", "Wins and losses", caption, ["Algorithm", "Wins", "Losses", "Undecided", "Won"], rows[:most]
    )


def findings_section(context: Context, sentences: list[Sentence], first_plates: list[Plate]) -> Section:
    """`first_plates` stand in for the map where there is a single problem, whose own figures say more."""
    analysis = context.analysis
    plates, tables = list(first_plates), []
    if context.pairs and not context.single_runs:
        if len(analysis.problems) > 1 or context.words.has_axis:
            caption = (
                "A cell has the colour of the algorithm shown to beat all others there. It is paler where one is "
                "unbeaten and leads but has not beaten all, and grey where no leader is shown."
            )
            panel = leader_map(analysis.problems, context.style, context.settings)
            plates.insert(0, Plate("leader-map", "Who leads where", caption, panel))
        tables += [standings(context)] * (len(context.pairs) > 1)
    elif len(analysis.problems) > 1:
        plates += rank_plates(context)
    return Section("Findings", [Part(items=sentences, plates=plates, tables=tables)])
