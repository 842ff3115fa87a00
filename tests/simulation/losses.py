"""Random studies in which algorithm A loses some of its runs."""

from dataclasses import replace

import numpy as np

import reportgen
from tests.outcomes import ended, loaded, runs_of, winners
from tests.studies import finals, found_or_not, random_search, simulated

KINDS = ["final", "improvements", "found"]
# The first four arguments of `false_claims`.
TWINS = [(1, 20, False, False), (1, 20, False, True), (1, 20, True, True), (30, 1, False, True)]


def studies_won_by_failing(kind, studies):
    """The seeds of the studies in which A wins only once some of its runs have failed."""
    rng, won = np.random.default_rng(1), []
    for seed in range(studies):
        count = int(rng.integers(4, 14))
        if kind == "improvements":
            table = simulated({"A": random_search(300, rng.choice([1, 3])), "B": random_search(300)}, count, seed=seed)
        else:
            draws = {"A": rng.lognormal(rng.uniform(2, 4), 1, count), "B": rng.lognormal(4, 1, count)}
            table = finals(draws) if kind == "final" else found_or_not(draws)
        records = loaded(table)
        chosen = runs_of(records, "A") & (rng.random(2 * count) < rng.random())
        after = reportgen.analyze(ended(records, chosen, "failed", effort=rng.choice([None, 0.5])))
        if "A" in winners(after) - winners(reportgen.analyze(records)):
            won.append(seed)
    return won


def false_claims(problems, runs, paired, worst_lost, trials):
    """How many reports tell twins apart when A has no result in 30% of its runs: the worst, or any."""
    rng, count = np.random.default_rng(3), 0
    cells = {(f"f{i}", name): rng.normal(size=runs) for i in range(problems) for name in "AB"}
    records = loaded(finals(cells), paired=paired, resamples=100)
    own = runs_of(records, "A")
    for _ in range(trials):
        value = rng.normal(size=len(own))
        badness = value if worst_lost else rng.random(len(own))
        lost = own & (badness > np.quantile(badness[own], 0.7))
        analysis = reportgen.analyze(ended(replace(records, value=value), lost, "no_result")).analysis
        count += bool(len(analysis.claims) or len(analysis.overall.claims))
    return count
