"""The studies on which the deciding test was designed. Their generator lies in the shared folder."""

import runpy
from dataclasses import dataclass
from functools import cache

import pandas as pd

from tests.simulation.reports import Scenario
from tests.support import ROOT

GENERATOR = ROOT.parent / "shared" / "verdicts" / "scenarios.py"
LIMITS = {"improvements only, killed"}
# The prototype's power less five points, or the aim that was set where that is higher.
TARGETS = {
    "twice 15v15": 75,
    "twice 8v8": 44,
    "twice 5v5": 21.4,
    "twice 8v30": 61.9,
    "twice, improvements only": 71.6,
    "twice, fifth killed": 40,
    "twice, loser gives up": 58,
    "late only": 82,
    "early only": 59.7,
    "brief": 64.6,
    "crossing": 57.7,
    "learns faster 5v5": 90,
    "learns more 5v5": 58.1,
    "learns more late 5v5": 66.7,
    "3 of 12 late 5v5": 58.9,
    "1 of 24 twice": 26,
    "1 of 24 tenfold 8v8": 92.3,
    "1 of 24 shift 5v30": 83.7,
    "paired twice, instances": 75,
    "paired final, instances": 58.2,
}


@cache
def _generator():
    return runpy.run_path(str(GENERATOR))


@dataclass(frozen=True, kw_only=True)
class Prototype(Scenario):
    def table(self, trials):
        tables = {trial: pd.DataFrame(_generator()["records"](self.name, trial)) for trial in trials}
        return pd.concat(table.assign(problem=f"t{trial}/" + table["problem"]) for trial, table in tables.items())


def scenarios():
    """There are none without the shared folder."""
    return [
        Prototype(
            name=name,
            problems=each.problems,
            null=each.null,
            is_limit=name in LIMITS,
            differing=each.differing or 1,
            target=0 if each.null else TARGETS[name],
            options=each.options,
        )
        for name, each in (_generator()["SCENARIOS"] if GENERATOR.exists() else {}).items()
    ]
