"""Simulated reports on several problems with few runs, where claims over problems matter most."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from zlib import crc32

import numpy as np

from tests.simulation.reports import Scenario
from tests.studies import every, learning, random_search, time_to_solve, traces

NAMES = "ABCDEFGH"
POINTS = np.unique(np.round(np.geomspace(1, 1000, 31)))

# Draws all runs of one algorithm: from a generator and the number of runs on each problem, a list for each problem.
Maker = Callable[[np.random.Generator, list[int]], list[list[tuple]]]


def each_run(make) -> Maker:
    """Independent runs from a maker of `tests.studies`."""
    return lambda rng, counts: [[make(rng) for _ in range(count)] for count in counts]


def walks(spread: float = 1.0, luck: float = 0.0, every_other: bool = False) -> Maker:
    """Best-so-far walks around one falling line. The share `luck` of their variance goes with the run id.

    With `every_other`, that holds only for the ids that scenarios with partly shared ids keep.
    """

    def make(rng, counts):
        shared = rng.uniform(-1, 1, (max(counts), len(POINTS)))
        share = np.where(every_other & (np.arange(max(counts)) % 2 == 1), 0, luck)[:, None]
        steps = [
            np.sqrt(share[:n]) * shared[:n] + np.sqrt(1 - share[:n]) * rng.uniform(-1, 1, (n, len(POINTS)))
            for n in counts
        ]
        return [[(POINTS, run) for run in np.cumsum(spread * own - 2, axis=1)] for own in steps]

    return make


def plateau(top: float) -> Maker:
    """Learning curves whose plateaus differ by a tenth from run to run."""

    def make(rng):
        own_top = top * rng.lognormal(0, 0.1)
        return learning(every(500, 20_000), lambda steps: own_top * steps / (steps + 5000))(rng)

    return each_run(make)


def function_effects(share: float, sizes: int = 6) -> Maker:
    """Final values around a level for each problem, of whose variance the sizes of one function have `share` alike."""

    def make(rng, counts):
        shared = rng.normal(size=len(counts) // sizes).repeat(sizes)
        levels = np.sqrt(share) * shared + np.sqrt(1 - share) * rng.normal(size=len(counts))
        return [[([1], [rng.normal(level, 0.5)]) for _ in range(n)] for level, n in zip(levels, counts, strict=True)]

    return make


@dataclass(frozen=True, kw_only=True)
class Suite(Scenario):
    """`makers` has one entry for each algorithm, and `runs` is one count, one for each, or a range to draw from.

    `ids` are the "same" on every problem, "distinct", or "partly" shared.
    `instances` is the spread of a shift that all algorithms' runs with one id share on a problem.
    With `sizes`, problems are named f1_d2 and so on.
    """

    makers: tuple[Maker, ...]
    runs: int | tuple[int, ...] | range
    differing: int = 0
    ids: str = "same"
    instances: float = 0.0
    sizes: int = 0
    columns: Mapping[str, str] = field(default_factory=dict)

    @property
    def label(self) -> str:
        if isinstance(self.runs, range):
            runs = f"{self.runs[0]} to {self.runs[-1]}"
        else:
            runs = " v ".join(map(str, np.atleast_1d(self.runs)))
        ids = {"same": "", "distinct": ", ids distinct", "partly": ", ids partly shared"}[self.ids]
        return f"{self.name}, {runs}×{self.problems}{ids}"

    @property
    def rates_single_problems(self):
        """Three runs a side can give no claim on one problem."""
        return self.null and not self.like_these and np.max(self.runs) > 3

    def table(self, trials):
        return table_of(self, trials)


def _draw_counts(scenario: Suite, rng: np.random.Generator) -> np.ndarray:
    shape = scenario.problems, len(scenario.makers)
    if isinstance(scenario.runs, range):
        return rng.choice(scenario.runs, shape).T
    return np.broadcast_to(scenario.runs, shape).T


def _problem_name(scenario: Suite, trial: int, problem: int) -> str:
    if not scenario.sizes:
        return f"t{trial}/f{problem + 1}"
    return f"t{trial}/f{problem // scenario.sizes + 1}_d{2 ** (problem % scenario.sizes + 1)}"


def table_of(scenario: Suite, trials: range):
    """One long table with the problems of all these trials."""
    runs = {}
    for trial in trials:
        rng = np.random.default_rng([crc32(scenario.label.encode()), trial])
        counts = _draw_counts(scenario, rng)
        shifts = rng.normal(0, scenario.instances, (scenario.problems, counts.max()))
        for name, make, own_counts in zip(NAMES, scenario.makers, counts.tolist(), strict=False):
            for problem, own in enumerate(make(rng, own_counts)):
                if scenario.instances:
                    own = [
                        (efforts, values + shift)
                        for (efforts, values), shift in zip(own, shifts[problem], strict=False)
                    ]
                runs[_problem_name(scenario, trial, problem), name] = own
    table = traces(runs, **scenario.columns)
    problem, run = (table[name].cat.codes.astype(int) for name in ("problem", "run"))
    if scenario.ids == "distinct":
        return table.assign(run=problem * 100 + run)
    if scenario.ids == "partly":  # Every other id is new on each problem, and for each algorithm.
        return table.assign(run=np.where(run % 2, (problem * 10 + table["algorithm"].cat.codes + 1) * 100 + run, run))
    return table


def _rows(name: str, makers: tuple[Maker, ...], *designs: tuple, **fields) -> Iterator[Suite]:
    """A design is (runs, problems), then the rate of the procedure's prototype, then its rate with distinct ids."""
    for runs, problems, *rates in designs:
        scenario = Suite(name=name, makers=makers, runs=runs, problems=problems, **fields)
        for ids, rate in zip([scenario.ids, "distinct"], rates or [50], strict=False):
            yield replace(scenario, ids=ids, target=0 if scenario.null else rate - 5)


_SEARCH, _TWICE = each_run(random_search()), each_run(random_search(speed=2))
_TENFOLD, _LUCKY = (walks(), walks(0.1)), walks(luck=0.25)
_SOLVER = each_run(time_to_solve(30, 60))
_REWARDS, _FOUND = {"effort": "steps", "value": "reward"}, {"effort": "seconds", "value": "solved"}
_PAIRED = {"instances": 100.0, "options": {"paired": True}}
_DETERMINISTIC = {"options": {"deterministic": "A"}}

SCENARIOS = [
    *_rows("Identical", (_SEARCH,) * 2, (3, 5, 1.6, 2.6), (5, 3, 3.1, 3.8)),
    *_rows("Tenfold spread", _TENFOLD, (3, 10, 1.8, 3.9), (5, 5, 4.5, 6.2), ((5, 15), 5, 4.2, 4.6)),
    *_rows("Seed luck 25%", (_LUCKY,) * 2, (3, 20, 4.8), (3, 5, 5.9), (5, 3, 5.5), (5, 20, 5.8)),
    *_rows("Seed luck 60%", (walks(luck=0.6),) * 2, (3, 20, 4.9)),
    *_rows("Seed luck 90%", (walks(luck=0.9),) * 2, (3, 5, 6.8)),
    *_rows("Seed luck 25%, 4 algorithms", (_LUCKY,) * 4, (3, 20, 5.7)),
    *_rows("Seed luck 25%, 8 algorithms", (_LUCKY,) * 8, (3, 20, 1.9)),
    *_rows("Twice as fast", (_TWICE, _SEARCH), (3, 5, 53, 70), (5, 3, 69, 75), (3, 20, 98, 100), null=False),
    *_rows(
        "Plateau 20% higher", (plateau(120), plateau(100)), (3, 5, 95, 99), (5, 3, 98, 99), null=False, columns=_REWARDS
    ),
    *_rows("Twice as fast, one pair of 28", (_TWICE, *[_SEARCH] * 7), (3, 20, 7, 99), (5, 20, 98, 100), null=False),
    # The prototype did not try these.
    *_rows("Paired, tenfold spread", _TENFOLD, (3, 10), (10, 3), **_PAIRED),
    *_rows("Paired, seed luck 25%", (_LUCKY,) * 2, (3, 20), (5, 5), (10, 10), **_PAIRED),
    *_rows("Paired, seed luck 90%", (walks(luck=0.9),) * 2, (3, 5), **_PAIRED),
    *_rows("Paired, seed luck 25%", (_LUCKY,) * 2, (6, 10), ids="partly", **_PAIRED),
    *_rows("Focus, seed luck 25%, 4 algorithms", (_LUCKY,) * 4, (5, 10), options={"focus": "A"}),
    *_rows("One run", (_SEARCH,) * 2, (1, 20)),
    *_rows("Seed luck 25%", (walks(luck=0.25, every_other=True),) * 2, (5, 10), ids="partly"),
    *_rows("Seed luck 25%", (_LUCKY,) * 2, (range(1, 9), 10), ((1, 10), 20), (2, 20)),
    *_rows("Tenfold spread", _TENFOLD, (range(1, 9), 10), ((1, 10), 10), (2, 10), ids="distinct"),
    *_rows("Deterministic", (walks(0), walks()), ((1, 10), 3), ((5, 5), 3), **_DETERMINISTIC),
    *_rows("Deterministic, seed luck 25%", (walks(0), _LUCKY), ((1, 5), 20), **_DETERMINISTIC),
    *_rows("Solve times", (_SOLVER,) * 2, (5, 5), columns=_FOUND),
    *_rows("Four functions in six sizes", (function_effects(0.9),) * 2, (5, 24), sizes=6, like_these=True),
    *_rows(
        "Four functions in six sizes, 25% alike",
        (function_effects(0.25),) * 2,
        (5, 24),
        sizes=6,
        like_these=True,
        is_limit=True,
    ),
    *_rows("Paired, twice as fast", (_TWICE, _SEARCH), (5, 5), null=False, **_PAIRED),
    *_rows("Solves twice as fast", (each_run(time_to_solve(15, 60)), _SOLVER), (5, 5), null=False, columns=_FOUND),
]
