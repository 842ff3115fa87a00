"""Weeks of one random search on 20 problems, each sent through the gate."""

from dataclasses import replace

import numpy as np

import reportgen
from reportgen.analysis.baseline.gate import changes_since_baseline
from reportgen.model.records import Baseline
from reportgen.tasks import Tasks
from tests.studies import random_search, traces


def weeks_of_searches(weeks, slowdowns):
    """How many weeks fail, how many improvements are found, and how many slowdowns are caught.

    No week is slower, and each fourth is ten times as fast on 15 problems. A slowdown is tenfold, on one problem.
    """
    rng = np.random.default_rng(0)

    def records(speeds):
        cells = {(f"f{i}", "A"): [random_search(1000, speed)(rng) for _ in range(20)] for i, speed in enumerate(speeds)}
        return reportgen.load(traces(cells), jobs=1)

    def changes(before, now):
        return changes_since_baseline(
            [replace(now, baseline=Baseline("", before, None))], lambda name: False, Tasks(now.settings)
        )[0]

    def cases(found, change):
        return set(found.table["problem"][found.table["change"] == change])

    before, failures, improvements = records([1] * 20), 0, 0
    for number in range(weeks):
        good = number % 4 == 3
        now = records([10 if good and problem < 15 else 1 for problem in range(20)])
        found = changes(before, now)
        failures += found.status != 0
        improvements += good * len(cases(found, "better") & {f"f{i}" for i in range(15)})
        before = before if good else now
    slowed = [changes(records([1] * 20), records([0.1] + [1] * 19)) for _ in range(slowdowns)]
    return failures, improvements, sum(each.status == 1 and "f0" in cases(each, "worse") for each in slowed)
