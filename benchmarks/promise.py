"""Print the table of docs/error-rates.md: python -m benchmarks.promise [TRIALS] [PATTERN]"""

import math
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from tests.simulation import logs, metrics, noise, prototypes, suites
from tests.simulation.reports import Scenario

_MANY_PROBLEMS = 20  # From here on, three tenths of the trials are run.


def scenarios() -> list[Scenario]:
    """Those without a difference come first."""
    every = [*logs.SCENARIOS, *prototypes.scenarios(), *suites.SCENARIOS, *noise.SCENARIOS, *metrics.SCENARIOS]
    return sorted(every, key=lambda each: not each.null)


def row(place: int, trials: int) -> str:
    scenario = scenarios()[place]
    if scenario.problems >= _MANY_PROBLEMS:
        trials = trials * 3 // 10
    on_a_problem, over_problems = ("" if math.isnan(rate) else f"{rate:.1f}" for rate in scenario.rates(trials))
    label = f"{scenario.label} (**a limit**)" if scenario.is_limit else scenario.label
    rate = "false" if scenario.null else "found"
    return f"| {label} | {rate} | {trials:,} | {on_a_problem} | {over_problems if scenario.problems > 1 else ''} |"


def main(trials: str = "1000", pattern: str = "") -> None:
    places = [place for place, scenario in enumerate(scenarios()) if re.search(pattern, scenario.label)]
    print("| Scenario | Rate | Trials | On a problem, % | Over problems, % |\n|---|---|--:|--:|--:|")
    with ProcessPoolExecutor() as pool:
        for line in pool.map(partial(row, trials=int(trials)), places):
            print(line, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
