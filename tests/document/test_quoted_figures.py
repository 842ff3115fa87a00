"""Every figure and verdict on page one, over random studies, against the CSV tables and the tables that it links to.

A figure that no rule has checked fails the test.
"""

import math
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from reportgen.document.parts import Cell
from tests.document.page_one_rules import RULES, TIMEOUT, Facts, N, check, number, prints
from tests.studies import analyzed, every, finals, learning, time_to_solve, traces
from tests.support import EXAMPLES, by_strength


def descending(start, rate):
    efforts = np.unique(np.geomspace(1, 2000, 14).round())
    return lambda rng: (efforts, start * rng.lognormal(0, 0.4) * efforts ** -abs(rate + rng.normal(0, 0.03)))


def maker(kind, skill, rng):
    if kind == "traces":
        return descending(math.exp(rng.normal(3 * skill, 0.6)), 0.8 + 0.6 * skill)
    if kind == "curves":
        half = rng.choice([300, 3000])
        return learning(every(500, 6000), lambda steps: (100 + 30 * skill) * steps / (steps + half), noise=6)
    if kind == "solve times":
        return time_to_solve(math.exp(2.5 - 2 * skill), TIMEOUT)
    return lambda rng: ([0], [rng.normal(20 - 3 * skill)])


def random_study(seed):
    rng, kind = np.random.default_rng(seed), ["traces", "finals", "solve times", "curves"][seed % 4]
    skills = dict(zip("ABCDE"[: rng.integers(2, 6)], rng.normal(0, rng.choice([0.05, 0.5]), 5), strict=False))
    problems, count = rng.choice([1, 1, 3, 10]), rng.choice([4, 10, 10])
    runs = {}
    for problem in "pqrstuvwxy"[:problems]:
        for name, skill in skills.items():
            make = maker(kind, skill + rng.normal(0, 0.2), rng)
            runs[problem * 2, name] = [make(rng) for _ in range(count)]
    columns = {"solve times": ("seconds", "solved"), "curves": ("steps", "reward"), "finals": ("_", "cost")}
    table = traces(runs, *columns.get(kind, ())).drop(columns="_", errors="ignore")
    if kind == "finals" and rng.random() < 0.4:
        table["status"] = np.where(rng.random(len(table)) < 0.1, "crashed", "ok")
    return table, {"independent": True} | ({"focus": "B"} if rng.random() < 0.25 else {})


@pytest.fixture(scope="module")
def studies():
    rare = [(EXAMPLES / "classic" / "abc.csv", {"minimize": True}), (finals({"A": [1, 2], "B": [3, 4]}), {})]
    drawn = map(random_study, range(by_strength(quick=16, full=64)))
    return [analyzed(table, resamples=100, **options) for table, options in [*rare, *drawn]]


@pytest.mark.slow
def test_every_figure_and_verdict_is_that_of_the_tables(studies):
    used = set()
    for results in studies:
        facts = Facts(results)
        for text in results.findings:
            try:
                rules, unchecked = check(text, facts)
            except AssertionError as error:
                error.add_note(text)
                raise
            used |= rules
            assert not re.search(r"\d", unchecked.replace("PAR-2", "")), text
    unused = {test.__name__ for _, test in RULES if test not in used}
    assert len(unused) <= by_strength(quick=len(RULES) // 2, full=0), unused


def test_there_is_a_headline_and_at_most_five_points(studies):
    for results in studies:
        headline, *points = results._report.findings
        assert not headline.label and len(re.findall(r"\.(?: |$)", headline.text)) <= 2
        labels = [point.label for point in points]
        assert labels == [
            label for label in ("By how much", "Budget", "Exceptions", "Not shown", "Runs") if label in labels
        ]


def numbers_under(anchor, sections):
    """All that a reader finds by following a link: in one table, or in the part or section that it names."""
    for name, section in sections.items():
        for part in section.parts:
            is_whole = anchor in (name, part.anchor)
            texts = [part.lead, *part.paragraphs, *(item.text for item in part.items)] if is_whole else []
            for table in (table for table in part.tables if is_whole or table.anchor == anchor):
                texts += [table.title, table.caption, *(cell for row in table.rows for cell in row)]
                yield from Counter(row[column] for row in table.rows for column in range(table.labels)).values()
                yield len(table.rows)
                yield from (
                    sum(getattr(cell, "value", 0) for cell in column) for column in zip(*table.rows, strict=True)
                )
            for text in texts:
                cells = [text, *(other for _, other in text.others)] if isinstance(text, Cell) else []
                yield from (value for cell in cells for value in (abs(cell.value), 100 * cell.value))
                yield from map(number, re.findall(N, text))


def test_each_point_links_to_the_numbers_that_it_quotes(studies):
    for results in studies[::2]:
        sections, problems = results._report.sections("pdf"), len(results.analysis.problems)
        for point in results._report.findings:
            printed = pd.unique(
                np.array(
                    [problems, *(value for anchor in point.anchors for value in numbers_under(anchor, sections))], float
                )
            )
            shares = np.r_[printed, 100 - printed[printed <= 100]]
            for text, is_share in re.findall(rf"({N})(%)?(?! interval|[\d%])", point.text.replace("PAR-2", "")):
                assert any(prints(text, value) for value in (shares if is_share else printed)), (text, point)
