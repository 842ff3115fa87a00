"""How often the gate fails, as the table in docs/weekly.md: python -m benchmarks.gate [WEEKS [PATTERN]]"""

import re
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from threadpoolctl import threadpool_limits

from tests.simulation.weeks import LABS, Lab


def row(lab: Lab, weeks: int) -> str:
    with threadpool_limits(1):
        return f"| {lab.name} | {weeks:,} | {' | '.join(f'{rate:.1f}' for rate in lab.rates(weeks))} |"


def main(weeks: str = "1000", pattern: str = "") -> None:
    print("| Lab | Weeks | Problem | Suite | Failed runs | Drift | Any, % |\n|---|--:|--:|--:|--:|--:|--:|")
    labs = [lab for lab in LABS if re.search(pattern, lab.name)]
    with ProcessPoolExecutor() as pool:
        for line in pool.map(partial(row, weeks=int(weeks)), labs):
            print(line, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
