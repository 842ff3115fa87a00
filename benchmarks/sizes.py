"""Print the table of docs/sizes.md: python -m benchmarks.sizes [TRIALS [RUNSxPROBLEMS ...]]"""

import sys
from collections.abc import Sequence

from tests.simulation.sizes import SCENARIOS

SHAPES = ("5x1", "15x1", "3x5", "5x10", "10x30")


def main(trials: int, shapes: Sequence[str]) -> None:
    print(f"| Study | Truth | {' | '.join(shapes).replace('x', '×')} |\n|---|--:|{'--:|' * len(shapes)}")
    for scenario in SCENARIOS:
        cells = ["varies" if callable(scenario.truth) else str(scenario.truth)]
        for shape in shapes:
            runs, problems = map(int, shape.split("x"))
            if scenario.kind == "difference" and problems > 1:
                cells.append("–")
                continue
            coverage, estimate = scenario.measure(runs, problems, trials)
            cells.append(f"{coverage:.1%} ({estimate:.2f})")
        print(f"| {scenario.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000, sys.argv[2:] or SHAPES)
