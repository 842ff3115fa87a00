"""The sections over problems, on targets and on planning: every sentence true, and no study without them."""

import re

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import ReportgenError
from reportgen.writers.html import page
from tests.studies import (
    analyzed,
    changed,
    descent,
    episodes,
    every,
    finals,
    learning,
    normal,
    random_search,
    simulated,
    snapshots,
    time_to_solve,
    traces,
    until_target,
)
from tests.support import by_strength, shared

SECTIONS = "overall", "targets", "planning", "tuning", "reference"


def words(results, name):
    """All that one section says, with each table row on a line."""
    lines = []
    for part in results._report.body[name].parts:
        lines += [*part.paragraphs, *(item.text for item in part.items), *(plate.caption for plate in part.plates)]
        lines += [line for table in part.tables for line in (table.caption, *map(" | ".join, table.rows))]
    return "\n".join(lines)


def _maker(kind, rng):
    budget = int(rng.choice([30, 200, 200, 200]))
    if kind == "found":
        return time_to_solve(rng.choice([0.1, 100, 1e6]), budget)
    if kind == "curves":
        return learning([every(20, budget * 10), episodes(40, budget * 10)][rng.integers(2)])
    if kind == "final":
        make = normal(rng.normal(), rng.choice([0, 1, 1]))
    else:
        search = random_search(budget)
        late = changed(search, effort=lambda efforts: efforts + 300)
        make = [search, search, snapshots(search, every(10, budget)), until_target(search, 0.05), late][rng.integers(5)]
    spoil = [np.asarray] * 4 + [np.zeros_like, np.negative, lambda x: x * np.inf, lambda x: x * 1e300]
    how = spoil[rng.integers(len(spoil))]
    return changed(make, value=lambda values: how(np.array(values) + 1e-9))


def random_study(seed, folder):
    rng = np.random.default_rng(seed)
    kind = ["traces", "final", "found", "curves"][seed % 4]
    problems, names = [f"f{i}" for i in range(rng.choice([1, 2, 3, 8]))], "ABC"[: rng.choice([1, 2, 2, 3, 3])]
    usual, alike, runs = rng.choice([1, 2, 4, 6]), {name: _maker(kind, rng) for name in names}, {}
    for problem in problems:
        for name in names:
            make = alike[name] if rng.random() < 0.8 else _maker(kind, rng)
            if not runs or rng.random() < 0.9:
                runs[problem, name] = [make(rng) for _ in range(usual if rng.random() < 0.9 else 1)]
    columns = {"found": ("seconds", "solved"), "curves": ("steps", "reward"), "final": ("_", "cost")}.get(kind, ())
    table = traces(runs, *columns).drop(columns="_", errors="ignore")
    if kind in ("found", "final") and rng.random() < 0.4:
        table = table.assign(
            **{"cost": rng.integers(3, size=len(table))} if kind == "found" else {"solved": table["cost"] < 0}
        )
    known = sorted({problem for problem, _ in runs})
    pd.DataFrame({"problem": known[:2], "optimum": rng.choice([0, -1, 0.01])}).to_csv(folder / "o.csv", index=False)
    poor = -1 if kind == "curves" else 1
    pd.DataFrame({"problem": known[:2], "poor": poor, "good": 0}).to_csv(folder / "s.csv", index=False)
    choices = {"focus": "A", "paired": True, "groups": {"g": known[:1], "h": known[1:] or known}}
    if "cost" in table or "reward" in table:
        files = {"optima": str(folder / "o.csv"), "scores": str(folder / "s.csv")}
        choices |= {"target": 0.05, "within": "1%,50%", "margin": rng.choice(["0.5", "10%"]), "reference": "0"} | files
    if kind != "final":
        choices |= {"at": "5,100", "budget": 100, "grid": "linear"}
    options = {name: value for name, value in choices.items() if rng.random() < 0.25}
    options |= {"track": "best", "minimize": True} if kind == "traces" else {}
    if rng.random() < 0.25:
        table = table.assign(
            size=table["algorithm"].map(dict(zip("ABC", ["10", "9", "x"], strict=True))), algorithm="G"
        )
        options = {name: value for name, value in options.items() if name != "focus"} | {"parameter": "size"}
    if rng.random() < 0.25 and "groups" not in options:
        number = table["problem"].astype(str).str[1:].astype(int)
        table = table.assign(problem="f" + (number // 2).astype(str), dimension=2 + 3 * (number % 2))
    return table, options


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(by_strength(quick=16, full=48)))
def test_any_small_study_gets_every_section_in_plain_words(seed, tmp_path):
    table, options = random_study(seed, tmp_path)
    try:
        results = analyzed(table, resamples=100, **options)
    except ReportgenError as error:
        assert re.search("no algorithm is called|names none of the problems", str(error))
        return
    tables = results.analysis.tables
    wanted = {
        "overall": any(results.analysis.pairs),
        "tuning": "parameter" in options,
        "reference": "reference" in options,
        "targets": len(tables["targets"]) > 0,
        "planning": any(results.analysis.pairs) or len(tables["restarts"]) > 0,
    }
    assert {name for name in SECTIONS if wanted.get(name, True)} <= set(results._report.body)
    for name in set(SECTIONS) & set(results._report.body):
        text = words(results, name)
        assert text.strip()
        assert not re.search(r"\b(nan|inf|None)\b|, –|\(–|\.\.| \.|  |p = 0\.000\b", text), text
    assert not re.search(r"\bnan\b", re.sub(r"(?s)<(script|style).*?</\1>", "", page(results._report, "html")))


def test_the_classic_report_shows_the_best_of_two():
    text = words(analyzed(shared("classic/abc.csv"), minimize=True), "planning")
    assert re.search(r"^A \| C \| [^|]+ \| 1% / 99%", text, re.MULTILINE)


def test_a_slight_lead_in_successes_is_given_in_points():
    solved = {(f"p{i}", name): [True] * 9 + [name == "A" or i >= 10] for i in range(50) for name in "AB"}
    headline, size, *_ = analyzed(finals(solved, "solved"), resamples=100, independent=True).findings
    assert "A beats B" in headline and "+2 percentage points" in size


def test_without_a_shared_problem_each_part_says_what_is_missing():
    table = simulated({"1": descent(20), "2": descent(20)}, runs=4)
    table = table.assign(problem=table["algorithm"], size=table["algorithm"], algorithm="GA")
    results = analyzed(table, parameter="size")
    assert "Ranks and averages need" in words(results, "overall")
    assert "No runtime distribution" in words(results, "targets")
    assert "undecided" not in words(results, "planning")
    assert "No settings are ranked" in words(results, "tuning")


def test_groups_name_their_own_leaders():
    cells = {(f"{kind}{i}", name): [float(name == kind.upper())] for kind in "ab" for i in range(3) for name in "AB"}
    text = words(analyzed(finals(cells), groups={"first": "a*", "second": "b*"}), "overall")
    assert "belongs to B in “first”; to A in “second”" in text
    assert "A and B share the best mean rank, 1.50" in text


def test_targets_from_the_data_are_called_so():
    table = simulated({"A": random_search(100), "B": random_search(100)}, runs=4)
    for options in {}, {"within": "5%"}:
        assert "no verdict rests" in words(analyzed(table, **options), "targets").lower()
    on_the_target, on_the_distribution = analyzed(table, target=0.1)._report.body["targets"].parts[0].paragraphs
    assert "from the data" not in on_the_target and "from the data" in on_the_distribution


def test_the_first_page_names_only_those_that_differ_from_a_published_value():
    runs = np.linspace(-1, 1, 12)
    size = analyzed(finals({"A": runs - 5, "B": runs, "C": runs + 5}), reference="0").findings[1]
    assert size.endswith("A is better; C is worse; no other is shown to differ.")
