"""How many instances each solver solves within a given time for each."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.across_problems.solve_times import final_times
from reportgen.model.overall import Cactus
from reportgen.model.samples import Samples
from reportgen.settings import Settings

_MANY_INSTANCES = 10


def cactus_of(
    problems: Sequence[Samples], algorithms: Sequence[str], settings: Settings, value_is_time: bool
) -> Cactus | None:
    """Each of an instance's n runs counts 1/n, which gives the number that one run on each instance solves on average.

    The instances are those that every algorithm attempted, with or without a result.
    """
    attempted = [samples for samples in problems if len({*samples.algorithms, *samples.unknown}) == len(algorithms)]
    if len(attempted) < 2 or not (problems[0].design.is_solved_or_not or (value_is_time and _are_instances(problems))):
        return None
    by_problem = [final_times(samples) for samples in attempted]
    curves = [_solved_by_time([times[name] for times in by_problem]) for name in algorithms]
    if not any(len(times) for times, _ in curves):
        return None
    return Cactus(
        times=tuple(times for times, _ in curves),
        solved=tuple(solved for _, solved in curves),
        instances=len(attempted),
        limits=_time_limits(attempted, settings),
    )


def _are_instances(problems: Sequence[Samples]) -> bool:
    """Whether problems whose value is a time are worth counting: a few benchmarks that always finish are not."""
    has_unsolved_runs = any(samples.failed.any() or samples.unknown for samples in problems)
    return has_unsolved_runs or len(problems) >= _MANY_INSTANCES


def _solved_by_time(instances: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The distinct times of the solved runs, and the instances solved by each."""
    times, runs = np.concatenate(instances), np.array([len(own) for own in instances])
    is_solved = np.isfinite(times)
    distinct, places = np.unique(times[is_solved], return_inverse=True)
    return distinct, np.bincount(places, (1 / runs).repeat(runs)[is_solved]).cumsum().round(9)


def _time_limits(problems: Sequence[Samples], settings: Settings) -> tuple[float, ...]:
    """The distinct cutoffs that the logs or the user state."""
    stated = [
        (each.problem.budget, settings.budget_on(each.problem.dimension) if each.design.is_solved_or_not else None)
        for each in problems
    ]
    return tuple(sorted({min(filter(None, both)) for both in stated if any(both)}))
