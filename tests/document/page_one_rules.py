"""A rule for each kind of statement on page one, which checks it against the CSV tables."""

import re
from collections import Counter

import numpy as np
import pytest

N = r"(?:−?\d[\d,]*(?:\.\d+)?(?:e−?\d+)?)"
NAME = r"\b[A-E]\b"
NAMES = rf"{NAME}(?:(?:, | and | or ){NAME})*"
TIMEOUT = 40
RULES = []


def rule(pattern):
    def register(check):
        RULES.append((re.compile(pattern), check))
        return check

    return register


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


def prints(text, value):
    """Whether `value` rounds to `text`. The zeros that end a whole number may stand for lost digits, down to two."""
    mantissa, _, exponent = text.replace("−", "-").replace(",", "").partition("e")
    whole, _, decimals = mantissa.lstrip("-").partition(".")
    lost = 0 if decimals else min(len(whole) - len(whole.rstrip("0")), max(len(whole) - 2, 0))
    return abs(number(text) - value) <= 0.5001 * 10.0 ** (int(exponent or 0) - len(decimals) + lost)


def names(text):
    return re.findall(NAME, text or "")


class Facts:
    """What the CSV tables alone say."""

    def __init__(self, results):
        self.tables = tables = results.tables
        self.subject, runs = results.analysis.answer.subject, tables["runs"]
        self.algorithms, self.problems = set(runs["algorithm"]), set(runs["problem"])
        self.is_suite, self.is_race = len(self.problems) > 1, results.analysis.records.design.is_solved_or_not
        self.improvement = tables["aggregates"].query("statistic == 'improvement'")
        counted = tables["pairs"].assign(side=tables["pairs"]["outcome" if self.is_race else "verdict"])
        self.on_problems = [
            (row.problem, *((row.a, row.b) if row.side == "a" else (row.b, row.a)))
            for row in counted.itertuples()
            if row.side in ("a", "b")
        ]
        self.wins = {(winner, loser) for _, winner, loser in self.on_problems}
        if self.is_suite:
            self.wins = set(tables["suite"].query("window != 'axis'")[["winner", "loser"]].itertuples(index=False))
        self.headline = results.findings[0]
        self.rival = None  # The one that the sentence is about.

    def size(self, kind, a, b):
        rows = self.tables["sizes"].query("kind == @kind and a in [@a, @b] and b in [@a, @b]")
        [row] = rows[rows["problem"].fillna("").eq("") | (not self.is_suite)].itertuples()
        values = np.array([row.estimate, row.low, row.high])
        with np.errstate(divide="ignore"):
            inverse = (-values if kind == "difference" else 1 / values)[[0, 2, 1]]
        return (values if row.a == a else inverse), row.level

    def chance(self, a, b):
        rows = self.improvement.rename(columns={"algorithm": "a", "other": "b", "value": "prob_a_better"})
        [row] = (rows if self.is_suite else self.tables["pairs"]).query("a in [@a, @b] and b in [@a, @b]").itertuples()
        return 100 * (row.prob_a_better if row.a == a else 1 - row.prob_a_better)

    def runs_of(self, name):
        return self.tables["runs"].query("algorithm == @name")

    def leads(self, winner, loser):
        """Each claim along the axis, as (first, last, is an average)."""
        if not self.is_suite:
            rows = self.tables["claims"].query("winner == @winner and loser == @loser")
            return [(row.effort_from, row.effort_to, row.scope == "average") for row in rows.itertuples()]
        each = self.tables["overall"].query("winner == @winner and loser == @loser").dropna(subset="effort_to")
        whole = self.tables["suite"].query("winner == @winner and loser == @loser and window == 'axis'")
        return [(row.effort_from, row.effort_to, False) for row in each.itertuples()] + [(0, 0, True)] * len(whole)


@rule(rf"({NAMES}) (?:is|are) (?:best|(?:typically )?fastest)")
def best(facts, group):
    assert all((name, rival) in facts.wins for name in names(group) for rival in facts.algorithms - set(names(group)))


@rule(r"[Nn]o algorithm is shown to be|[Nn]either . nor . is shown to be \w+ (?!in the end)|, but is not shown to be ")
def nobody_is_best(facts):
    assert max(Counter(winner for winner, _ in facts.wins).values(), default=0) < len(facts.algorithms) - 1


@rule(rf"({NAMES}) (?:is|are) unbeaten")
def unbeaten(facts, group):
    assert set(names(group)) == facts.algorithms - {loser for _, loser in facts.wins}


@rule(
    rf"^(?:At [^,]*, )?({NAME}) (?:beats|is (?:typically )?faster than) ({NAMES})"
    rf"(?= on average over these| on these| in \w+ on| on \w\w\.$)|it beats ({NAMES})"
)
def beats(facts, winner, losers, rivals):
    if facts.is_suite and winner and not facts.is_headline:
        return  # It is about one of the problems.
    assert {(winner or facts.subject, loser) for loser in names(losers or rivals)} <= facts.wins


@rule(rf"loses to ({NAMES})")
def loses(facts, rivals):
    assert not facts.is_headline or set(names(rivals)) == {
        winner for winner, loser in facts.wins if loser == facts.subject
    }


@rule(rf"is not shown to differ from ({NAMES})")
def open_duels(facts, rivals):
    assert not any({facts.subject, rival} == set(win) for win in facts.wins for rival in names(rivals))


@rule(rf"(?:budget|run|limits), ({NAMES}) (?:is|are) ahead of ({NAMES})")
def ahead(facts, winners, losers):
    for win in [(winner, loser) for winner in names(winners) for loser in names(losers)]:
        assert facts.leads(*win) and win not in facts.wins


@rule(rf"these ({N}) problems|and there are ({N})\.")
def problems(facts, count, again):
    assert number(count or again) == len(facts.problems)


@rule(rf"would take at least ({N}) problems")
def problems_needed(facts, count):
    assert 2 / 2 ** number(count) <= 0.05 / len(facts.tables["standings"]) < 4 / 2 ** number(count)


@rule(rf"Against ({NAME})")
def against(facts, rival):
    facts.rival = rival


@rule(
    rf"(at least |at most )?({N}) (times the|times fewer|times as fast|lower in|higher in)(?: [a-z]+)*"
    rf"(?: \(({N}) to ({N})\))?"
)
def size(facts, bound, amount, words, low, high):
    kind = {"times the": "ratio", "lower in": "difference", "higher in": "difference"}.get(words, "speedup")
    (estimate, *limits), _ = facts.size(kind, facts.subject, facts.rival)
    if kind == "difference":
        assert (limits[0] > 0) == (words == "higher in")
    limits = sorted(map(abs, limits))
    assert prints(amount, limits[bound == "at most "] if bound else abs(estimate))
    assert low is None or (prints(low, limits[0]) and prints(high, limits[1]))


@rule(rf"to reach \w+ ({N})")
def level(facts, amount):
    assert prints(amount, facts.size("speedup", facts.subject, facts.rival)[1])


@rule(rf"(?<!a run of .) wins [<>]?({N})% of the time")
def chance(facts, share):
    # The test over problems allows for rounding and gaps in the logs, which these studies hardly have.
    assert number(share) == pytest.approx(facts.chance(facts.subject, facts.rival), abs=0.6)


@rule(
    rf"(?:({NAME}) has a better PAR-2 than . \(({N}) against ({N})\), and "
    rf"|(?<![A-E] ))solves ({N}) of ({N}) runs against ({N})(?: of {N})?(?: \(PAR-2 ({N}) against ({N})\))?"
)
def solved(facts, rival, first, second, own, runs, other, *par2):
    sides = [facts.runs_of(name) for name in ((rival, facts.subject) if rival else (facts.subject, facts.rival))]
    assert [number(own), number(other), number(runs)] == [*(side["solved"].sum() for side in sides), len(sides[0])]
    for text, side in zip((first, second) if rival else par2, sides, strict=True):
        par2 = side["effort"].where(side["solved"].astype(bool), 2 * TIMEOUT).mean()
        assert text is None or number(text) == pytest.approx(par2, rel=0.03)  # A timeout is noticed a little late.


@rule(
    rf"({NAME}) beats ({NAME})((?: (?:on average )?(?:at (?:most|some) efforts )?(?:from|at"
    rf"|over the whole)[^.]*?(?:\.\d[^.]*?)*))\.(?: |$)"
)
def spans(facts, winner, loser, text):
    leads = facts.leads(winner, loser)
    stated = re.findall(rf"(on average )?(?:from (?:about )?({N}) to |at )(?:about )?({N})", text)
    for is_average, first, last in stated:
        alike = [lead for lead in leads if lead[2] == bool(is_average)]
        assert any(prints(first or last, lead[0]) for lead in alike) and any(prints(last, lead[1]) for lead in alike)
    assert ((0, 0, True) in leads) == ("whole run" in text)


@rule(rf"lead changes hands in ({N}) comparison")
def changes_of_lead(facts, count):
    assert number(count) == facts.tables["pairs"]["outcome"].eq("both").sum()


@rule(rf"(At one budget or another, . loses )?to ({NAME}) on (({N}) problems?|(?:(?:, | and )?([p-y])\5)+)(?=[,.])")
def losses_on_problems(facts, is_ever, rival, listed, count, _):
    lost = [problem for problem, *win in facts.on_problems if win == [rival, facts.subject]]
    if is_ever:
        lost = set(facts.tables["claims"].query("winner == @rival and loser == @facts.subject")["problem"])
    if facts.is_suite:
        assert number(count) == len(lost) if count else re.findall(r"\b\w\w\b", listed) == lost


@rule(r"No rival is shown to beat . on any single problem")
def no_losses(facts):
    assert facts.subject not in {loser for *_, loser in facts.on_problems}


@rule(
    rf"({NAME}) (?:has the best balance, with|wins) ({N}) (?:wins?|comparisons?) and (?:loses )?({N}|none)"
    rf"|In all it loses ({N})"
)
def record(facts, name, wins, losses, in_all):
    name = name or facts.subject
    assert number(in_all or losses.replace("none", "0")) == sum(loser == name for *_, loser in facts.on_problems)
    assert wins is None or number(wins) == sum(winner == name for _, winner, _ in facts.on_problems)


@rule(rf"Of the ({N}) comparisons[a-z ]*, (?:({N}) ha\w+ no|none has a) winner")
def undecided(facts, total, count):
    assert number(total) == len(facts.tables["pairs"]) == number(count or total) + len(facts.on_problems)


@rule(rf"On other problems like these, . is not shown to beat ({NAMES})(?:, though it does beat ({NAMES}))?")
def on_other_problems(facts, narrow, wide):
    claims = facts.tables["overall"]
    end = facts.tables["tests"]["effort"].max()
    lasting = claims[claims["effort_to"].isna() | (claims["effort_to"].eq(end) & (not facts.is_race))]
    beaten = set(lasting.query("winner == @facts.subject")["loser"])
    assert set(names(wide)) == beaten and beaten.isdisjoint(names(narrow))


@rule(rf"(?:All|Of the) ({N}) runs(?:, ({N}) w\w+ solved)?")
def all_runs(facts, total, solved):
    runs = facts.tables["runs"]
    assert number(total) == len(runs)
    assert solved is None or number(solved) == runs["solved"].eq(True).sum()


@rule(rf"({N}) (?:runs? )?of ({NAME})(?=[^.]* failed)")
def failed_runs(facts, count, name):
    assert number(count) == facts.runs_of(name)["status"].eq("failed").sum()


@rule(rf"too few for (?:any claim|a claim in {N} of the ({N})).*? takes at least {N} runs a side(?:, and {N} if)?")
def too_few_runs(facts, total):
    [text] = facts.tables["negative"].query("kind == 'too_few_runs'")["text"]
    assert facts.sentence in text
    assert total is None or number(total) == len(facts.tables["pairs"])


@rule(
    rf"(?:The lead of ({NAME}) over ({NAME}) is suggestive|({NAME}) and ({NAME}) are undecided).*?"
    rf"(?= That does| Of the| The runs are too|$)"
)
def open_pair(facts, *pair):
    """Its figures are those of the pair's rows in tests.csv and planning.csv, from either side."""
    pair = set(filter(None, pair))
    tests, planning, summary = (facts.tables[name] for name in ("tests", "planning", "summary"))
    rows = [table[table["a"].isin(pair) & table["b"].isin(pair)] for table in (tests, planning)]
    rows.append(summary.loc[summary["algorithm"].isin(pair), ["solved", "runs"]])
    values = np.concatenate([own.select_dtypes("number").to_numpy(float).ravel() for own in rows])
    for text, is_share in re.findall(rf"({N})(%)?(?! interval|[\d%])", facts.sentence):
        candidates = np.r_[100 * values, 100 - 100 * values] if is_share else values
        assert any(prints(text, value) for value in candidates), text


@rule(rf"Means mislead(?: on (\w+))?.*? for {NAME}\)\.")
def means(facts, problem):
    summary, pair = facts.tables["summary"], set(names(facts.sentence))
    rows = summary[summary["algorithm"].isin(pair) & (summary["problem"].eq(problem) | (problem is None))]
    tests = facts.tables["tests"]["prob_a_better"].to_numpy() * 100
    values = np.r_[rows[["effort", "mean", "median", "min", "max"]].to_numpy(float).ravel(), tests, 100 - tests]
    assert all(any(prints(text, value) for value in values) for text in re.findall(N, facts.sentence))


def check(text, facts):
    """Applies the rules from left to right, and returns those that matched and the text that none has checked."""
    matches = sorted(
        ((match, test) for pattern, test in RULES for match in pattern.finditer(text)),
        key=lambda each: (each[0].start(), -each[0].end()),
    )
    unchecked, used, told_in_full = list(text), set(), 0
    for match, test in matches:
        if match.start() < told_in_full:
            continue
        facts.sentence, facts.is_headline = match[0], text == facts.headline
        test(facts, *match.groups())
        used.add(test)
        unchecked[match.start() : match.end()] = " " * len(match[0])
        told_in_full = match.end() if test in (open_pair, means) else told_in_full
    return used, "".join(unchecked)
