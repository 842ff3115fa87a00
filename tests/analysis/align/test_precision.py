"""Neither the digits of a log nor where it starts counting decide a verdict."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.model.precision import precision_of
from tests.studies import analyzed, changed, claimed, descent, finals, learning, random_search, simulated
from tests.support import DATA

CLAIMS = DATA / "faults" / "claims"
INF = np.inf


def printed(form):
    return lambda values: np.array([float(form % value) for value in values])


def single(values):
    return np.asarray(values, np.float32).astype(float)


def shortest_single(values):
    return np.array([float(str(value)) for value in np.asarray(values, np.float32)])


LOGGERS = {
    "float32": (single, (INF, INF, 24)),
    "shortest float32": (shortest_single, (INF, 9, 24)),
    "%.6g": (printed("%.6g"), (INF, 6, INF)),
    "%.2e": (printed("%.2e"), (INF, 3, INF)),
    "%.9e": (printed("%.9e"), (INF, 10, INF)),
    "%.2f": (printed("%.2f"), (2, INF, INF)),
    "%.0f": (printed("%.0f"), (0, INF, INF)),
}


def down_to(optimum):
    """A search whose runs all reach `optimum` well within their budget."""
    return changed(random_search(), value=lambda values: np.maximum(values * 100, optimum))


@pytest.mark.parametrize(("logger", "expected"), [*LOGGERS.values(), (np.array, (INF, INF, INF))])
def test_a_log_shows_its_precision(logger, expected):
    values = logger(np.random.default_rng(0).lognormal(2, 2, 500))
    assert precision_of(values, values == values.min()).item()[:3] == expected


@pytest.mark.parametrize("logger", LOGGERS)
@pytest.mark.parametrize("optimum", [10 / 3, 20 / 3, 4.125])
def test_twins_at_one_optimum_tie_at_the_coarser_precision(logger, optimum):
    search = down_to(optimum)
    results = analyzed(simulated({"A": search, "B": changed(search, value=LOGGERS[logger][0])}), at=5000)
    assert results.tables["tests"]["verdict"].item() in ("undecided", "identical")


def test_a_half_ties_whichever_way_the_logger_rounds_it():
    half_up = changed(down_to(4.125), value=lambda values: np.floor(values * 100 + 0.5) / 100)
    assert not claimed(analyzed(simulated({"A": down_to(4.125), "B": half_up}), at=5000))


@pytest.mark.parametrize("form", ["%.17g", "%.2f"])
def test_the_float32_twin_does_not_lose(form):
    table = pd.read_csv(CLAIMS / "float32.csv")
    table["cost"] = table["cost"].where(table["algorithm"] == "B", printed(form)(table["cost"]))
    results = analyzed(table)
    assert not claimed(results)
    assert results.tables["tests"]["prob_a_better"].iloc[-1] == 1
    assert results.tables["tests"]["verdict"].iloc[-1] != "suggestive"
    assert "100%" in results.findings[1] and "50%" in results.findings[1] and "interval" not in results.findings[1]


def test_final_values_that_are_all_one_float32_tie():
    assert not claimed(analyzed(finals({"A": [0.1] * 10, "B": single([0.1] * 10)})))


@pytest.mark.parametrize("optimum", [0, 1, 100, 0.5, 79.48, -450])
def test_reaching_a_round_optimum_wins(optimum):
    close = optimum + np.random.default_rng(0).uniform(1e-7, 1e-6, 10)
    assert claimed(analyzed(finals({"A": [optimum] * 10, "B": close}))) == {("A", "B")}


def test_reaching_each_problems_round_optimum_wins():
    optima, rng = [79.48, 394.48, -247.11, -152.04, -25.25, 35.9], np.random.default_rng(0)
    cells = {(f"f{x}", "A"): [x] * 10 for x in optima} | {(f"f{x}", "B"): x + rng.random(10) / 1e4 for x in optima}
    claims = analyzed(finals(cells), deterministic="A").tables["claims"]
    assert claims["winner"].tolist() == ["A"] * len(optima)


@pytest.mark.parametrize("logger", ["float32", "%.6g", "%.2e"])
def test_a_search_that_reaches_exactly_zero_wins(logger):
    makers = {
        name: changed(random_search(), value=lambda values, end=end: np.where(values < 0.01, end, values))
        for name, end in (("A", 0), ("B", 1e-13 / 3))
    }
    makers["A"] = changed(makers["A"], value=LOGGERS[logger][0])
    assert claimed(analyzed(simulated(makers), at=5000)) == {("A", "B")}


def test_a_coarse_third_log_leaves_the_other_two_apart():
    makers = {"A": down_to(3.301), "B": down_to(3.302), "C": changed(down_to(3.301), value=printed("%.2f"))}
    assert claimed(analyzed(simulated(makers), at=5000)) == {("A", "B")}


COUNTED = descent(100, 0.03, 0.01)
FROM_ZERO = {"effort": lambda efforts: efforts - 1}


def test_effort_counted_from_zero_gives_no_claim():
    assert not claimed(analyzed(CLAIMS / "effort-from-zero.csv.gz"))


@pytest.mark.parametrize("slope", [50, -50])
def test_epochs_counted_from_zero_give_no_claim(slope):
    curve = learning(np.arange(1, 31), lambda epochs: slope * epochs)
    table = simulated({"A": curve, "B": changed(curve, **FROM_ZERO)}, effort="epoch", value="accuracy")
    assert not claimed(analyzed(table, track="current", maximize=True))


@pytest.mark.parametrize(
    ("steps", "from_zero"), [(100 * np.arange(1, 31), 100 * np.arange(30)), (np.arange(1, 31), np.arange(40))]
)
def test_counting_from_zero_in_larger_steps_or_for_longer_gives_no_claim(steps, from_zero):
    def curve(efforts):
        return lambda rng: (efforts, 50 * np.arange(len(efforts)) + rng.normal(size=len(efforts)))

    table = simulated({"A": curve(steps), "B": curve(from_zero)}, effort="epoch", value="accuracy")
    assert not claimed(analyzed(table, track="current", maximize=True))


def test_a_starting_value_at_zero_gives_no_claim_either():
    def with_start(rng):
        efforts, values = COUNTED(rng)
        return np.append(0, efforts), np.append(1, values)

    assert not claimed(analyzed(simulated({"A": COUNTED, "B": with_start})))


def test_a_real_lead_survives_counting_from_zero():
    fast = descent(100, 0.04, 0.01)
    assert claimed(analyzed(simulated({"A": changed(fast, **FROM_ZERO), "B": COUNTED}))) == {("A", "B")}
    assert claimed(analyzed(simulated({"A": fast, "B": changed(COUNTED, **FROM_ZERO)}))) == {("A", "B")}


@pytest.mark.parametrize(
    ("maker", "change"),
    [(down_to(0.1 * 33), {"value": single}), (down_to(10 / 3), {"value": printed("%.2f")}), (COUNTED, FROM_ZERO)],
    ids=["float32", "two decimals", "from zero"],
)
def test_a_new_logger_is_no_change_since_the_baseline(maker, change, tmp_path):
    weeks = [simulated({"A": maker}, seed=1), simulated({"A": changed(maker, **change)}, seed=2)]
    for before, now in weeks, weeks[::-1]:
        reportgen.build(before, tmp_path, format="csv", jobs=1)
        assert analyzed(now, baseline=tmp_path).analysis.changes.table.empty
