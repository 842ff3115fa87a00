"""A problem's page says what the table of claims holds, and stays in one piece."""

import re
import subprocess
from collections import Counter
from shutil import which

import numpy as np
import pandas as pd
import pytest

import reportgen
from tests.figures import studies
from tests.support import by_strength

NAMES = ["Ant", "Bee", "Cat", "Dog", "Eel", "Fox"]
NAME = "|".join(NAMES)
KINDS = ("best so far", "learning curves", "final values", "solve times")


def report_of(table, **options):
    return reportgen.analyze(reportgen.load(table, **options), resamples=100)._report


def random_study(kind, seed):
    """Algorithms with one of a few starts and speeds, so that some tie, some win and some leads change hands."""
    rng = np.random.default_rng([KINDS.index(kind), seed])
    names, efforts, rows = NAMES[: 2 + seed % 5], np.unique(np.geomspace(1, 1000, 16).round()), []
    for problem in range(4):
        for name in names:
            speed = rng.choice([0.3, 0.35, 0.7])
            start = rng.choice([1, 3]) * 100**speed
            for run in range(9):
                values = start * efforts**-speed * rng.lognormal(0, 0.25)
                rows += [(name, f"f{problem}", run, *record) for record in zip(efforts, values, strict=True)]
    table = pd.DataFrame(rows, columns=["algorithm", "problem", "run", "evaluations", "value"])
    options = {"focus": names[1]} if seed % 2 else {}
    finals = table[table["evaluations"] == 1000].drop(columns="evaluations")
    if kind == "solve times":
        seconds = finals.pop("value")
        return report_of(finals.assign(seconds=seconds.clip(upper=1.5), solved=seconds < 1.5), **options)
    if kind == "final values":
        return report_of(finals, minimize=True, **options)
    return report_of(table, minimize=True, track="current" if kind == "learning curves" else "best", **options)


def wins_in(claims, kind):
    """The winner and loser of each comparison that is won, from the table of claims alone."""
    if kind in ("best so far", "learning curves"):
        claims = claims[(claims["effort_to"] == 1000) & (claims["scope"] == "each")]
    wins = set(zip(claims["winner"], claims["loser"], strict=True))
    return {(winner, loser) for winner, loser in wins if (loser, winner) not in wins}


def named(text):
    return set(re.findall(NAME, text))


def check_opening(text, wins, names):
    unbeaten = set(names) - {loser for _, loser in wins}
    are_best = wins and all((name, other) in wins for name in unbeaten for other in set(names) - unbeaten)
    if not wins:
        assert re.match("No algorithm|Neither", text) or "identical" in text
        assert "unbeaten" not in text
    elif are_best:
        subject = re.match(r"(.*?) (ends?|is|are) (best|better)", text)[1]
        assert named(subject) == unbeaten or (len(unbeaten) > 4 and named(subject) < unbeaten)
    elif "not shown to beat" in text:
        subject, rivals = map(named, text.split(" unbeaten"))
        assert subject == unbeaten if text.startswith("Only") else subject < unbeaten
        assert rivals == {other for other in set(names) - subject if (*subject, other) not in wins}
        if "most wins" in text:
            counts = Counter(winner for winner, _ in wins)
            assert {name for name in names if counts[name] == max(counts.values())} == subject
    else:
        assert text.startswith("No algorithm")
        assert named(text) == unbeaten or (len(unbeaten) > 4 and named(text) < unbeaten)


def check_opening_of_focus(text, wins, names, focus):
    assert text.startswith(focus)
    beaten, beating = {b for a, b in wins if a == focus}, {a for a, b in wins if b == focus}
    if not wins:
        assert "not shown" in text or "same results" in text
        return
    for way, rivals in (("better", beaten), ("worse", beating)):
        clause = re.search(f"{way} than (.*?)(, and (better|worse)|;|\\.$)", text)
        assert bool(clause) == bool(rivals)
        if clause:
            assert named(clause[1]) == rivals or re.match(f"(all )?{len(rivals)} ", clause[1])


def leads_in(text):
    """Each lead that a sentence states: its winner, its loser and the words about its efforts."""
    if not (first := re.search(f"({NAME}) (beats|loses to) ({NAME})(.*?)(, and|, but|, where|;|\\.$)", text)):
        return []
    winner, loser = (first[1], first[3]) if first[2] == "beats" else (first[3], first[1])
    second = re.search(r", and (?:loses to|beats) it(.*)\.$", text)
    return [(winner, loser, first[4]), *([(loser, winner, second[1])] if second else [])]


def check_lead(winner, loser, span, claims):
    own = claims[(claims["winner"] == winner) & (claims["loser"] == loser)]
    own = own[own["scope"] == ("average" if "on average" in span else "each")]
    assert len(own)
    efforts = [float(each.replace(",", "")) for each in re.findall(r"\d[\d,]*(?:\.\d+)?", span)]
    tolerance = 0.05 if "about" in span else 0.005
    for effort, end in zip(efforts, ("effort_from", "effort_to"), strict=False):
        assert np.isclose(own[end], effort, rtol=tolerance).any()
    if len(efforts) == 2 and "efforts" not in span and "about" not in span:
        assert ((own["effort_from"] <= efforts[0] * 1.005) & (own["effort_to"] >= efforts[1] * 0.995)).any()


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_the_sentences_agree_with_the_claims(kind):
    leads = 0
    for seed in range(by_strength(quick=5, full=8)):
        report = random_study(kind, seed)
        names, focus, all_claims = report.context.algorithms, report.context.settings.focus, report.tables["claims"]
        for page in report.pages:
            claims = all_claims[all_claims["problem"] == page.heading]
            wins = wins_in(claims, kind)
            if focus:
                check_opening_of_focus(page.lead, wins, names, focus)
            else:
                check_opening(page.lead, wins, names)
            for text in page.paragraphs:
                for lead in leads_in(text):
                    check_lead(*lead, claims)
                    leads += 1
                if size := re.match(f"Against ({NAME}), a run of ({NAME}) wins ([\\d.]+)%", text):
                    check_size(report, page.heading, size[2], size[1], float(size[3]), wins)
                    leads += 1
    assert leads > 10


def check_size(report, problem, winner, loser, percent, wins):
    assert (winner, loser) in wins
    samples = report.context.analysis.problems[report.context.places[problem]].samples
    own, other = (samples.values[samples.rows(samples.algorithms.index(name)), -1] for name in (winner, loser))
    assert 100 * (own[:, None] < other).mean() == pytest.approx(percent, abs=0.5)


@pytest.mark.parametrize("name", [name for name in studies.STUDIES if name not in ("sixty", "twenty")])
def test_every_kind_of_study_gets_whole_sentences(name):
    source, options = studies.STUDIES[name]()
    page = report_of(source, **({"minimize": True} | options)).pages[0]
    assert len(page.paragraphs) <= 1
    for text in (page.lead, *page.paragraphs, *(figure.caption for figure in page.plates)):
        assert text.endswith(".")
        assert not re.search(r"  | [,.;]( |$)|\bnan\b|None|--", text)
    assert all(page.heading in piece.title for piece in (*page.plates, *page.tables))


def test_a_lead_that_is_passed_is_no_win():
    def slow_start(values, algorithm, run):
        return values * (30 if algorithm else 1)

    table = studies.traces(change=slow_start, ends=(50, 100_000))
    (page,) = report_of(table, minimize=True).pages
    assert page.lead.startswith("Neither")
    assert "B passes" in page.paragraphs[0]


@pytest.mark.parametrize("maximize", [False, True])
def test_the_best_median_is_bold(maximize):
    (page,) = report_of(studies.finals("ABC"), **{"maximize" if maximize else "minimize": True}).pages
    (table,) = page.tables
    ((row, column),) = table.strong
    assert (table.rows[row][0], table.columns[column]) == ("A" if maximize else "C", "Median")
    assert table.see.anchor == "tables-0"


@pytest.mark.slow
@pytest.mark.skipif(not which("pdftotext"), reason="needs poppler")
@pytest.mark.parametrize(
    ("paper", "names", "with_curves"), [("a4", "ABCD", True), ("letter", "ABCDE", True), ("letter", "ABC", False)]
)
def test_a_problem_stays_on_one_page(tmp_path, paper, names, with_curves):
    table = studies.traces(names, problems=4) if with_curves else studies.finals(names, problems=4)
    reportgen.build(table, tmp_path / "out", format="pdf", minimize=True, target=1, paper=paper, resamples=100, jobs=1)
    text = subprocess.run(
        ["pdftotext", tmp_path / "out" / "report.pdf", "-"], capture_output=True, text=True, check=True
    ).stdout
    pages, used = [" ".join(page.split()) for page in text.split("\f")], set()
    for problem in "f1", "f2", "f3", "f4":
        pieces = [f"{start} on {problem}" for start in ("compared", "Distribution", "Summary of value")]
        (place,) = [place for place, page in enumerate(pages) if pieces[0] in page]
        assert all(piece in pages[place] for piece in pieces)
        used.add(place)
    assert len(used) == 4 if with_curves else len(used) < 4
