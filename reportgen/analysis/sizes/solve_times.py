"""Times as scores, and the studies whose runs log their time to a solution."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from reportgen.analysis.align.grid import OVERRUN
from reportgen.analysis.sizes.final_values import final_scores
from reportgen.analysis.sizes.scores import Bounds, Scores
from reportgen.model.samples import Samples
from reportgen.model.sizes import Solving


@dataclass(frozen=True, kw_only=True)
class Times:
    """Each run's time (runs, columns) lies from `earliest` to `latest`, which is inf if it may never have come.

    `timeouts` has the effort up to which each algorithm is observed. `columns` and `levels` are as in `Scores`.
    """

    earliest: np.ndarray
    latest: np.ndarray
    timeouts: np.ndarray
    columns: np.ndarray
    levels: np.ndarray


def time_scores(times: Times, samples: Samples, tick: float) -> Scores:
    """The logarithms of `times`. A time of 0 is one of at most `tick`, the shortest that the clock has shown."""
    earliest, latest = times.earliest, np.maximum(times.latest, tick)
    middle = (earliest + latest) / 2
    timeouts = np.maximum(times.timeouts, tick)
    views = np.array([latest, earliest, middle, np.where(np.isinf(latest), earliest, middle)])
    views[views > np.repeat(timeouts, samples.counts)[:, None]] = np.inf
    with np.errstate(divide="ignore"):
        scores = np.log(views)
    possible = Bounds(*scores[:2])
    return Scores(
        likely=possible if np.array_equal(earliest, latest) else Bounds(*scores[2:]),
        possible=possible,
        columns=times.columns,
        marks=times.levels,
        timeouts=np.log(timeouts),
    )


def solve_times(samples: Samples) -> Times:
    """One time a run: its effort to success, or else its final value. Unsolved and failed runs time out."""
    count = len(samples.algorithms)
    if samples.design.is_solved_or_not:
        earliest = latest = samples.solved_at[:, None]
        cutoffs, columns = samples.horizons, np.zeros((count, count), int)
    else:
        finals = final_scores(samples)
        (latest, earliest), columns = finals.possible, finals.columns
        cutoffs = np.full(count, max(samples.problem.budget or 0, latest.max(where=np.isfinite(latest), initial=0)))
    has_unsolved = np.logical_or.reduceat(np.isinf(latest[:, 0]), samples.bounds[:-1])
    return Times(
        earliest=earliest,
        latest=latest,
        timeouts=np.where(has_unsolved, cutoffs, np.inf),
        columns=columns,
        levels=np.full(latest.shape[1], np.nan),
    )


def solving_of(
    problems: Sequence[Samples], times: Sequence[Times], algorithms: Sequence[str]
) -> dict[tuple[str, str], Solving]:
    """Each ordered pair's solved runs and PAR-2: the mean time, with twice the timeout for an unsolved run."""
    code_of = {name: code for code, name in enumerate(algorithms)}
    runs, solved, mean_times = np.zeros((3, len(algorithms), len(problems)))
    timeouts = np.full(runs.shape, np.inf)
    for place, (samples, own) in enumerate(zip(problems, times, strict=True)):
        codes, firsts = [code_of[name] for name in samples.algorithms], samples.bounds[:-1]
        is_solved = np.isfinite(own.latest[:, 0])
        middle = (own.earliest[:, 0] + own.latest[:, 0]) / 2
        penalised = np.where(is_solved, middle, 2 * np.repeat(own.timeouts, samples.counts))
        runs[codes, place], timeouts[codes, place] = samples.counts, own.timeouts
        solved[codes, place] = np.add.reduceat(is_solved, firsts)
        mean_times[codes, place] = np.add.reduceat(penalised, firsts) / samples.counts
    solving = {}
    for a, b in permutations(range(len(algorithms)), 2):
        shared = (runs[a] > 0) & (runs[b] > 0)
        if not shared.any():
            continue
        shorter, longer = np.minimum(timeouts[a], timeouts[b]), np.maximum(timeouts[a], timeouts[b])
        is_unequal = (np.isfinite(longer) & (longer > shorter * OVERRUN)).any()
        solving[algorithms[a], algorithms[b]] = Solving(
            solved=(int(solved[a, shared].sum()), int(solved[b, shared].sum())),
            runs=(int(runs[a, shared].sum()), int(runs[b, shared].sum())),
            par2=None if is_unequal else (float(mean_times[a, shared].mean()), float(mean_times[b, shared].mean())),
        )
    return solving
