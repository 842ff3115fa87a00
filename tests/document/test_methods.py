import numpy as np
import pytest

from reportgen.document.context import Context
from reportgen.document.sections.methods import methods_paragraphs
from tests.studies import analyzed, finals, random_search, simulated


def methods_of(table, **options):
    analysis = analyzed(table, **options).analysis
    return methods_paragraphs(Context(analysis, analysis.settings))


@pytest.mark.parametrize("paired", [False, True])
def test_the_deciding_test_takes_under_200_words_with_every_optional_sentence(paired):
    makers = {"Our new search": random_search(500, 20), "B": random_search(500), "Greedy": random_search(500)}
    study = simulated(makers, (12, 12, 1), 2).assign(feasible=lambda table: table["cost"] < 0.5)
    methods = methods_of(study, focus="Our new search", deterministic=["Greedy"], target=0.001, paired=paired)
    [deciding] = [text for text in methods if "Westfall" in text]
    for part in "Our new search", "feasibility", "success", "value", "eighths", "deterministic", "Bogomolov":
        assert part in deciding
    assert len(deciding.split()) < 200
    [on_sizes] = [text for text in methods if "Lehmann" in text]
    assert on_sizes != deciding


def test_the_methods_speak_only_of_what_was_done():
    a, b = np.random.default_rng(0).lognormal(size=(2, 8))
    of_finals = " ".join(methods_of(finals({"A": a, "B": b}), alpha=0.1))
    assert "90% interval" in of_finals
    assert not any(word in of_finals for word in ("looks", "Speed-ups", "typical"))
    assert "Lehmann" not in " ".join(methods_of(finals({"A": a})))


@pytest.mark.parametrize(("runs", "drawn"), [(1, "problems"), (3, "runs")])
def test_the_methods_name_what_the_bootstrap_draws(runs, drawn):
    values = np.random.default_rng(0).lognormal(size=(2, 4, runs))
    study = finals({(problem, name): values[i, j] for i, name in enumerate("AB") for j, problem in enumerate("pqrs")})
    assert f"resamples of the {drawn}" in " ".join(methods_of(study))
