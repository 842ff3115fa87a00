"""Print the table of docs/sizes.md: python -m benchmarks.sizes [TRIALS [RUNSxPROBLEMS ...]]"""

import sys
from collections.abc import Sequence

from tests.simulation.sizes import SCENARIOS

SHAPES = ("5x1", "15x1", "5x10")
TRIALS_ON_ONE_PROBLEM, TRIALS_ON_SEVERAL = 1000, 150


def main(trials: int | None, shapes: Sequence[str]) -> None:
    print(f"| Study | Truth | {' | '.join(shapes).replace('x', '×')} |\n|---|--:|{'--:|' * len(shapes)}")
    for scenario in SCENARIOS:
        cells = ["varies" if callable(scenario.truth) else str(scenario.truth)]
        for shape in shapes:
            runs, problems = map(int, shape.split("x"))
            if scenario.kind == "difference" and problems > 1:
                cells.append("–")
                continue
            usual_trials = TRIALS_ON_ONE_PROBLEM if problems == 1 else TRIALS_ON_SEVERAL
            coverage, estimate = scenario.measure(runs, problems, trials or usual_trials)
            cells.append(f"{coverage:.1%} ({estimate:.2f})")
        print(f"| {scenario.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else None, sys.argv[2:] or SHAPES)
