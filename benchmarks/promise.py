"""Print the tables of docs/error-rates.md: python -m benchmarks.promise [TRIALS]"""

import sys

import numpy as np

from tests.test_promise import FASTER, LIMITS, SPREADS, TRIALS, TWINS, Scenario


def winners(scenario: Scenario, trials: int) -> np.ndarray:
    """Reports are simulated in batches, which bounds the memory."""
    sizes = [min(TRIALS, trials - done) for done in range(0, trials, TRIALS)]
    return np.concatenate([scenario.winners(size, batch) for batch, size in enumerate(sizes)])


def main(trials: int) -> None:
    groups = {"Identical algorithms": TWINS, "Same centre, unequal spread": SPREADS, "Logs that mislead": LIMITS}
    for heading, scenarios in groups.items():
        print(f"| {heading} | Reports with a claim |\n|---|--:|")
        for scenario in scenarios:
            print(f"| {scenario.name} | {winners(scenario, trials).any(axis=1).mean():.1%} |", flush=True)
        print()
    print("| One is faster | Found | The slower one wins somewhere |\n|---|--:|--:|")
    for scenario in FASTER:
        right, wrong = winners(scenario, trials).mean(axis=0)
        print(f"| {scenario.name} | {right:.1%} | {wrong:.1%} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
