"""The two bundled examples, against R and in the words of their findings."""

import pytest

from tests.studies import analyzed, claimed
from tests.support import EXAMPLES, oracle

FANT_MMAS, ABC = (EXAMPLES / "classic" / name for name in ("fant_mmas.csv", "abc.csv"))


@pytest.fixture(scope="module")
def ants():
    return analyzed(FANT_MMAS)


@pytest.mark.parametrize(("inputs", "expected"), oracle("fant_mmas"))
def test_success_tests_match_r_along_the_axis(inputs, expected):
    tables = analyzed(FANT_MMAS, at=[(inputs["t_from"] + inputs["t_to"]) / 2]).tables
    row = tables["tests"].iloc[0]
    assert tables["summary"]["solved"].tolist() == [inputs["a"], inputs["b"]]
    for side, tail in ("a", "greater"), ("b", "less"):
        assert row[f"taillard_p_{side}"] == pytest.approx(expected["taillard"][f"P_{tail}"], rel=1e-9)
        assert row[f"fisher_p_{side}"] == pytest.approx(expected["fisher"][f"p_{tail}"], rel=1e-9)
        assert row[f"boschloo_p_{side}"] == pytest.approx(expected["boschloo"][f"p_{tail}"], rel=1e-6)
        u = expected["u_test"][f"p_{tail}"]
        assert row[f"u_p_{side}"] == pytest.approx(float("nan") if u is None else u, rel=1e-9, nan_ok=True)


def test_the_default_grid_holds_both_classic_efforts(ants):
    tests = ants.tables["tests"].set_index("effort")
    columns = ["taillard_p_a", "u_p_a", "boschloo_p_a", "fisher_p_a"]
    assert tests.loc[83, columns].astype(float).round(4).tolist() == [0.0102, 0.0047, 0.0207, 0.0349]
    assert (tests.loc[10, columns] > 0.05).all()
    assert tests.loc[[10, 83], "verdict"].tolist() == ["undecided", "suggestive"]


def test_the_lead_of_fant_is_suggestive_and_not_shown(ants):
    assert not claimed(ants)
    assert ants.tables["tests"]["p_grid"].min() > 0.05
    text = " ".join(ants.findings)
    for words in (
        "suggestive",
        "not shown",
        "83 seconds",
        "8 of 10",
        "3 of 10",
        "0.0207",
        "10 seconds",
        "not significant",
    ):
        assert words in text


def test_equal_means_hide_a_clear_order():
    results = analyzed(ABC)
    assert results.tables["summary"]["mean"].tolist() == pytest.approx([100, 100, 101])
    assert claimed(results) == {("B", "A"), ("C", "A"), ("B", "C")}
    negative = results.tables["negative"].query("kind == 'means_disagree'")
    assert negative[["algorithm", "other"]].to_numpy().tolist() == [["B", "A"], ["C", "A"]]
    assert any("same mean" in text and "90%" in text and "median" in text for text in results.findings)
