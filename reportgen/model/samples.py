"""One problem's runs aligned on the effort grid, and what comparing them gave."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np

from reportgen.model.design import Design, Metric
from reportgen.model.problem import Problem
from reportgen.model.verdicts import Claims, Comparisons, Verdict

WORST_SCORE = {"value": np.inf, "success": 1.0, "feasible": 1.0}
# For each measure that is a share of the runs, the entry of `ProblemResult.summary` that counts them.
COUNTED_AS = {"success": "solved", "feasible": "feasible"}


@dataclass(frozen=True, kw_only=True)
class Measure:
    """What the rank tests see of one measure. Lower is better, ties are exact, and inf is worst.

    `scores` (runs, efforts) is what each run's log says. Where that leaves doubt, as between snapshots or after an
    unfinished run's end, the truth lies between `best_possible_scores` (which may be minus infinity) and
    `worst_possible_scores`; without any doubt, the three are one array. An algorithm wins with its worst possible
    scores against the other's best possible ones. `can_win` and `can_lose` are (algorithms, efforts): it can lose only
    where its runs are observed, while the results of runs that have stopped can still win.

    Values have two more fields, with an entry for each algorithm, from which `ranked_pairs` makes the ties of a pair:
    the `precision` of its log, and the score at which its runs `stop_at` a target that nobody named, or minus infinity.
    """

    scores: np.ndarray
    best_possible_scores: np.ndarray
    worst_possible_scores: np.ndarray
    can_win: np.ndarray
    can_lose: np.ndarray
    precision: np.ndarray | None = None
    stop_at: np.ndarray | None = None

    def with_scores(self, change: Callable[[np.ndarray], np.ndarray]) -> "Measure":
        """This measure with `change` applied to its three kinds of score. Those that are one array stay so."""
        scores, best, worst = change(self.scores), self.best_possible_scores, self.worst_possible_scores
        return replace(
            self,
            scores=scores,
            best_possible_scores=scores if best is self.scores else change(best),
            worst_possible_scores=scores if worst is self.scores else change(worst),
        )


@dataclass(frozen=True, kw_only=True)
class Windows:
    """For values that are means between grid points: each algorithm's usual number of `records` in each window,
    and the `scores` (runs, efforts) from only as many records as the sparsest algorithm has there.
    """

    records: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Samples:
    """One problem on its grid. Algorithm i has the runs `rows(i)`.

    `efforts` is one NaN for final values. `values` (runs, efforts) is in the user's units: infinite in the bad
    direction where a run has diverged or has no solution yet, and NaN where the logs hold no values.
    `measures` has "value", "success" (score 0 solved, 1 not) or both, the study's main measure first, and
    "feasible" (scored like success) where there are constraints.
    `solved_at` is each run's effort to success, inf without one, and `ends` its last effort; for a run that has
    `failed`, that is its algorithm's horizon.
    An `unfinished` run keeps its last value in `values`, and an algorithm's horizon is at most the effort at which half
    of its runs are unfinished. `hides_ends` flags the algorithms whose logs would not show an unfinished run, and
    `falls_silent` those of them that cannot lose late, since half of their runs have no late record.
    `left_out` has each algorithm's ids of the runs without a result, which are not among `runs`. `unknown` is the
    same, unless `--missing` says what they count as.
    `shown` indexes the late grid point at which box plots and distributions are drawn. `tied_on_success` says
    that all solved runs have one score.
    """

    problem: Problem
    design: Design
    algorithms: tuple[str, ...]
    bounds: np.ndarray
    runs: tuple[str, ...]
    efforts: np.ndarray
    values: np.ndarray
    measures: Mapping[str, Measure]
    target: float | None
    solved_at: np.ndarray
    ends: np.ndarray
    failed: np.ndarray
    unfinished: np.ndarray
    horizons: np.ndarray
    hides_ends: np.ndarray
    falls_silent: np.ndarray
    stops_at_target: np.ndarray  # (algorithms,): most of its runs stop at a level that nobody named.
    shown: int
    windows: Windows | None = None
    tied_on_success: bool = False
    left_out: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    unknown: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def metric(self) -> Metric:
        return self.design.metric

    @property
    def incomplete(self) -> list[str]:
        """Those of `algorithms` of which some runs are left out."""
        return [name for name in self.left_out if name in self.algorithms]

    @property
    def absent(self) -> list[str]:
        """The algorithms that ran on this problem, but of whose results none is known."""
        return [name for name in self.unknown if name not in self.algorithms]

    def scaled_efforts(self, per_dimension: bool) -> np.ndarray:
        """The efforts on the axis that all problems share."""
        scale = self.problem.dimension if per_dimension else None
        return self.efforts / (scale or 1)

    def rows(self, algorithm: int) -> slice:
        return slice(self.bounds[algorithm], self.bounds[algorithm + 1])

    @property
    def counts(self) -> np.ndarray:
        return self.bounds[1:] - self.bounds[:-1]

    @property
    def main(self) -> Measure:
        return self.measures[self.main_name]

    @property
    def main_name(self) -> str:
        return next(iter(self.measures))


@dataclass(frozen=True, kw_only=True)
class Effects:
    """Each pair at its last common effort: the interval of the chance that a wins and, with a margin, a minus b."""

    prob_low: np.ndarray
    prob_high: np.ndarray
    shift: np.ndarray
    shift_low: np.ndarray
    shift_high: np.ndarray
    margin: np.ndarray


class Ladder(Enum):
    """The targets that a runtime distribution counts."""

    ERRORS = auto()  # COCO's, above a known optimum.
    DATA = auto()  # Steps from a typical first value to the best value seen.
    OWN = auto()  # Those of `targets.csv`.


@dataclass(frozen=True, kw_only=True)
class ErrorLadder:
    """Targets that lie these `errors` above the score `optimum`. It `fits` where the runs show that it suits them."""

    errors: np.ndarray
    optimum: float
    fits: bool


@dataclass(frozen=True, kw_only=True)
class TargetTimes:
    """`targets` run from easy to hard, with NaN for a logged success, and `main` indexes the one to print.

    An origin is "given", "within" (a gap to a given optimum) or "data". `hits` (runs, targets) is inf where unreached.
    `ends` is the effort that each run has spent on the targets that it did not reach.
    `ladders` has the like of `hits` for each ladder that this problem allows. All problems together choose one.
    """

    targets: np.ndarray
    origins: tuple[str, ...]
    main: int
    hits: np.ndarray
    ends: np.ndarray
    ladders: Mapping[Ladder, np.ndarray]
    error_ladder: ErrorLadder | None


Columns = dict[str, np.ndarray]


def columns_of(names: Sequence[str], rows: Sequence[tuple[object, ...]]) -> Columns:
    columns = list(zip(*rows, strict=True)) or [()] * len(names)
    return {
        name: np.array(column, object if column and isinstance(column[0], str) else None)
        for name, column in zip(names, columns, strict=True)
    }


@dataclass(frozen=True, kw_only=True)
class ComparedProblem:
    """All that is known about one problem without the others.

    `summary` maps mean, sd, min, q1, median, q3, max, whisker_low, whisker_high (user's units) and solved and
    feasible (counts) to arrays (algorithms, efforts), NaN where undefined; a quantile among diverged runs is infinite.
    `tables` holds this problem's rows of the tables targets, logrank, best_of_k, restarts and reference.
    """

    samples: Samples
    summary: Mapping[str, np.ndarray]
    comparisons: Comparisons
    effects: Effects
    times: TargetTimes | None = None
    tables: Mapping[str, Columns] = field(default_factory=dict)

    def shared_runs(self, deterministic: Collection[str]) -> list[int]:
        """For each pair, the number of run ids that both have. A `deterministic` run needs no partner."""
        samples = self.samples
        ids = {
            algorithm: set(samples.runs[samples.rows(algorithm)])
            for algorithm, name in enumerate(samples.algorithms)
            if name not in deterministic
        }
        return [len(ids[a] & ids[b]) for a, b in self.comparisons.pairs.tolist() if a in ids and b in ids]


@dataclass(frozen=True, kw_only=True)
class ProblemResult(ComparedProblem):
    """A problem with its claims, whose threshold depends on all the problems of the report."""

    claims: Claims

    def leading_side(self, pair: int) -> Verdict:
        """Who leads: by the latest claim, else the latest suggestive verdict, else the latest tendency."""
        strongest_first = (
            np.sum([sides[pair] for sides in self.claims.by_measure.values()], axis=0),
            np.array([claim.side for claim in self.claims.spans[pair]]),
            self.claims.favoured_side[pair],
            np.nan_to_num(self.comparisons.pointwise.columns["prob_a_better"][pair] - 0.5),
        )
        for signs in strongest_first:
            if np.any(signs):
                return Verdict.A if signs[signs != 0][-1] > 0 else Verdict.B
        return Verdict.A
