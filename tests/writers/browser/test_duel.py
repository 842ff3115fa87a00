"""Choosing algorithms, and the duel of two."""

import re
from itertools import combinations

import pandas as pd
import pytest
from playwright.sync_api import expect

import reportgen
from tests.writers.browser.pages import downloaded_rows, first_cells, settled, tick
from tests.writers.browser.studies import crossing_runs

pytestmark = pytest.mark.slow

ORDER = ["twin", "early", "poor", "late"]
CLAIM = re.compile(r"(\w+) is better (on average )?(?:at|from) (\d+)(?: to (\d+))?")


def test_each_duel_shows_the_claims_of_the_full_report(visit, crossing, crossing_folder):
    claims, pairs, suite = (
        pd.read_csv(crossing_folder / f"tables/{name}.csv") for name in ("claims", "pairs", "suite")
    )
    page = visit(crossing)
    for names in combinations(ORDER, 2):
        tick(page, *names)
        _, overall, *rows = downloaded_rows(page, "duel")
        own = claims[claims["winner"].isin(names) & claims["loser"].isin(names)]
        assert {
            (problem, winner, "average" if on_average else "each", float(first), float(last or first))
            for problem, course, _ in rows
            for winner, on_average, first, last in CLAIM.findall(course)
        } == set(own[["problem", "winner", "scope", "effort_from", "effort_to"]].itertuples(index=False, name=None))

        own = pairs[pairs["a"].isin(names) & pairs["b"].isin(names)]
        winners = {row.problem: {"a": row.a, "b": row.b}.get(row.verdict, "undecided") for row in own.itertuples()}
        assert {problem: verdict for problem, _, verdict in rows} == winners
        counts = [list(winners.values()).count(name) for name in (names[0], "undecided", names[1])]
        assert list(map(int, page.locator(".duel-counts b").all_text_contents())) == counts

        own = suite[suite["winner"].isin(names) & suite["loser"].isin(names)]
        by_window = dict(zip(own["window"], own["winner"], strict=True))
        on_average = [winner for winner, is_average, *_ in CLAIM.findall(overall[1]) if is_average]
        assert on_average == ([by_window["axis"]] if "axis" in by_window else [])
        assert overall[2] == by_window.get("end", "undecided")
        tick(page, *names)


def test_a_span_lies_on_its_efforts_in_its_winners_colour(visit, crossing):
    page = visit(crossing + "?show=early&show=late")
    spans = page.locator(".duel tbody tr", has_text="p1").locator("[data-tip]:not(.average)")
    ticks = {label: page.locator(f'.ticks [data-label="{label}"]').bounding_box()["x"] for label in ("1", "100")}
    for span, name, effort in (spans.first, "early", "1"), (spans.last, "late", "100"):
        box = span.bounding_box()
        assert box["x"] <= ticks[effort] <= box["x"] + box["width"]
        key = page.locator("#choice label", has_text=name).locator(".colour")
        assert span.evaluate("span => span.style.background") == key.evaluate("key => key.style.background")
        span.scroll_into_view_if_needed()
        settled(page)
        span.hover()
        expect(page.locator("#readout")).to_contain_text(f"{name} is better")


def test_a_duel_leaves_no_mark_row_or_column_of_the_others(visit, crossing):
    page = visit(crossing)
    page.evaluate("document.querySelectorAll('details').forEach(box => box.open = true)")
    figures = "figure:not(#figure-leader-map, #figure-critical-difference)"
    marks = f"{figures} svg :is(.a0, .a2):not([fill-opacity='0'])"
    others = f"{marks}, :is(tr, th):is([data-about~='0'], [data-about~='2'])"
    shown = """elements => elements.filter(element =>
      [element, element.closest("g, .scroll")].every(each => getComputedStyle(each).display != "none")).length"""
    before = page.locator(others).evaluate_all(shown)
    tick(page, "early", "late")
    assert page.locator(others).evaluate_all(shown) == 0 < before
    assert sorted(first_cells(page.locator('.table[data-name="problem-1"] tr:not(.unchosen)'))) == ["early", "late"]
    widths = page.locator(".table:not(.emptied) table").evaluate_all(
        """tables => tables.map(table => new Set([...table.querySelectorAll("tr:not(.unchosen)")].map(row =>
          [...row.querySelectorAll(":scope > :not(.unchosen)")].reduce((sum, cell) => sum + cell.colSpan, 0))).size)"""
    )
    assert set(widths) == {1}
    assert not {"twin", "poor"} & {word for heading in downloaded_rows(page, "targets")[0] for word in heading.split()}
    page.click("#view .undo")
    assert page.locator(others).evaluate_all(shown) == before
    assert page.locator(".duel, .replaced, .emptied").count() == 0


def test_what_sums_over_all_rivals_is_replaced_or_says_so(visit, crossing):
    page = visit(crossing)
    assert page.locator(".of-all:visible").count() == 0
    tick(page, "early", "late")
    for name in "standings", "leader-map":
        expect(page.locator(f'[data-name="{name}"]')).to_be_hidden()
    ranks = page.locator(
        ":is(figure, .table):visible", has=page.locator("th, text", has_text=re.compile("[Mm]ean rank"))
    )
    assert ranks.count() == ranks.locator(".of-all:visible").count() > 0
    tick(page, "poor")
    for name in "standings", "leader-map":
        expect(page.locator(f'[data-name="{name}"] .of-all')).to_be_visible()


def test_a_link_to_the_standings_leads_to_the_duel(visit, crossing):
    page = visit(crossing + "?show=early&show=late#methods")
    settled(page).evaluate("location.hash = 'table-standings'")
    expect(page.locator(".duel-counts")).to_be_in_viewport()


def test_a_pair_that_was_not_compared_gets_no_verdict(visit, tmp_path):
    reportgen.build(crossing_runs().query("evaluations == 100"), tmp_path, format="html", jobs=1, focus="late")
    page = visit((tmp_path / "report.html").as_uri() + "?show=early&show=poor")
    expect(page.locator(".duel")).to_be_visible()
    assert page.locator(".duel table, .duel-counts").count() == 0
    tick(page, "early", "late")
    assert [row[-1] for row in downloaded_rows(page, "duel")[1:]] == ["late"] * 4


def test_the_strips_of_a_duel_close_up(visit, crossing):
    page = visit(crossing + "#problem-0")
    svg = page.locator("#figure-problem-1-comparison svg")
    places = """svg => [".strip", ".strip.a1.a3", ".after-strips"].map(selector =>
      svg.querySelector(selector + " text").getBoundingClientRect().top - svg.getBoundingClientRect().top)"""
    (first, _, axis), height = svg.evaluate(places), svg.bounding_box()["height"]
    tick(page, "early", "late")
    _, own, lifted_axis = svg.evaluate(places)
    assert own == pytest.approx(first, abs=2)
    assert axis - lifted_axis == pytest.approx(height - svg.bounding_box()["height"], abs=1)
    assert own < lifted_axis < axis
    page.click("#view .undo")
    assert svg.bounding_box()["height"] == pytest.approx(height)


def test_in_a_crowd_a_duel_has_its_colours_its_two_cells_and_its_course(visit, crowd):
    page = visit(crowd + "?show=alg9&show=alg13#problem-0")
    figure = page.locator("#figure-problem-1-comparison")
    covers = figure.locator('[fill-opacity="0"]').evaluate_all(
        "covers => covers.filter(cover => getComputedStyle(cover).fillOpacity == 1).map(cover => cover.classList[0])"
    )
    assert set(covers) == {f"a{index}" for index in range(14)} - {"a9", "a13"}
    colour = page.locator("#choice .colour").last.evaluate("key => key.style.background")
    expect(figure.locator('path.a13[stroke-width="0.4"]').first).to_have_css("stroke", colour)
    expect(page.locator("#problem-0 .duel td").last).to_have_text("alg9")


def test_the_row_of_all_problems_has_the_claims_at_each_effort_per_dimension(visit, tmp_path):
    one = crossing_runs().query("problem == 'p1' and algorithm != 'twin'")
    table = pd.concat(
        [one.assign(problem=f"g{letter}", run=one["run"].astype(str) + letter) for letter in "abcdefghij"]
    )
    table = table.assign(dimension=10, evaluations=table["evaluations"] * 10)
    reportgen.build(table, tmp_path, format="html,csv", jobs=1)
    page = visit((tmp_path / "report.html").as_uri() + "?show=early&show=late")
    claims = pd.read_csv(tmp_path / "tables/overall.csv").query("winner != 'poor' and loser != 'poor'")
    _, overall, first_problem, *_ = downloaded_rows(page, "duel")
    shown = {
        (winner, float(first), float(last or first))
        for winner, is_average, first, last in CLAIM.findall(overall[1])
        if not is_average
    }
    assert shown == set(claims[["winner", "effort_from", "effort_to"]].itertuples(index=False, name=None))
    assert any(winner == "late" and first < last == 100 for winner, first, last in shown)
    assert CLAIM.findall(first_problem[1])[-1][-1] == "100"


def test_each_metric_has_its_own_duel_and_obeys_the_filter(visit, tmp_path):
    table = crossing_runs().query("evaluations == 100").drop(columns="evaluations")
    reportgen.build(table.assign(cost=1 / table["error"]), tmp_path, format="html", jobs=1, value="error,cost")
    page = visit((tmp_path / "report.html").as_uri() + "?show=poor&show=late&filter=p2")
    assert downloaded_rows(page, "duel")[-1] == ["p2", "late"]
    assert downloaded_rows(page, "metric-2-duel")[-1] == ["p2", "poor"]
    assert [text[-2:] for text in page.locator("#tables summary:visible").all_text_contents()] == ["p2", "p2"]
