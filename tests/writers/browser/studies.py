"""The studies whose pages the tests visit."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.document.parts import (
    Part,
    Table,
    column_cells,
    count_cell,
    effort_cell,
    interval_cell,
    number_cell,
    p_value_cell,
    percent_cell,
    range_cell,
)
from reportgen.document.sections.experiment import experiment_section

ALGORITHMS = ["<b>x</b>", "=1+1", "(μ,λ)-ES", "w" * 80]
PROBLEMS = ["f1 10D", "f1 100D", "f11 10D", "<img src=x> & Sphere", "p" * 80]
INF, NAN = math.inf, math.nan


def time_cell(time, solved):
    return number_cell(time).followed_by(
        " ({count}/{count_out_of})", count=count_cell(solved), count_out_of=count_cell(5)
    )


TWO_SHARES = percent_cell(0.07).followed_by(" / {second}", second=percent_cell(0.0001))
ESTIMATES = [(12.5, 10.1, 14), (NAN, NAN, NAN), (-2, -INF, 3e5), (9, 8, 10), (100, 99, INF)]
# Every kind of cell.
COLUMNS = {
    "Name": ["n10", "n2", "=1+1", 'say "a,b"', "001"],
    "Value": column_cells([1234, -1.5e-9, INF, NAN, -INF]),
    "p": column_cells([0.0001, 2e-7, 1, NAN, 0.5], p_value_cell),
    "Effect": list(map(interval_cell, ESTIMATES)),
    "Solved": [count_cell(8, 10), count_cell(3, 10, "/"), count_cell(9, 100), count_cell(1, 1), count_cell(0, 4)],
    "Effort": [effort_cell(85).with_mark("†"), range_cell(9, 1200), effort_cell(100), range_cell(9, 9), "–"],
    "Share": [percent_cell(1), percent_cell(0.9999), TWO_SHARES, percent_cell(0.99), percent_cell(0.0002)],
    "Time": [time_cell(INF, 0), "–", time_cell(1000, 4), time_cell(20, 5), number_cell(3).with_mark("†")],
    "Mixed": ["never", number_cell(1234567), "5", number_cell(-3), number_cell(20)],
}
CELLS = list(zip(*COLUMNS.values(), strict=True))


def with_cells(context):
    """The section on the experiment, with a table of `CELLS` added."""
    section = experiment_section(context)
    table = Table("cells", "Cells", "", list(COLUMNS), CELLS)
    return replace(section, parts=[*section.parts, Part(tables=[table])])


def runs(algorithms, problems, efforts, count=6):
    index = pd.MultiIndex.from_product(
        [algorithms, problems, range(count), efforts], names=["algorithm", "problem", "run", "evaluations"]
    )
    table = index.to_frame(index=False)
    level = table["algorithm"].map(algorithms.index) + np.random.default_rng(1).uniform(1, 2, len(table))
    return table.assign(error=level / table["evaluations"])


def crossing_runs():
    """`late` overtakes `early` on every problem but the last. `twin` is as good as `late`, and `poor` never is."""
    table = runs(["late", "early", "twin", "poor"], ["p1", "p2", "p3"], [1, 2, 5, 10, 20, 50, 100], count=10)
    effort, noise = table["evaluations"], np.random.default_rng(2).uniform(1, 1.5, len(table) // 7).repeat(7)
    early = np.where(table["problem"] == "p3", 0.1, 10) / effort**0.5
    late = 100 / effort**1.5
    level = np.select([table["algorithm"] == "early", table["algorithm"] == "poor"], [early, 900 / effort**0.1], late)
    return table.assign(error=level * noise * np.where(table["problem"] == "p3", 1, 2))
