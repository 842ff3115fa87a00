"""The share of targets reached by each effort, and the performance profile of expected running times."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.analysis.across_problems.axis import ALONG, AT_END, CommonAxis, with_end
from reportgen.analysis.across_problems.resampling import (
    AlgorithmRuns,
    means_over_problems,
    resampling_of,
    with_unknown_runs,
)
from reportgen.model.overall import Runtimes, RuntimeSubset
from reportgen.model.problem import Problem
from reportgen.model.samples import Ladder, ProblemResult, TargetTimes
from reportgen.settings import Settings
from reportgen.stats.counting import counts_up_to
from reportgen.tasks import Tasks

_PROFILE_POINTS = 60


def ladder_in_use(problems: Sequence[TargetTimes]) -> Ladder:
    """One for all problems: COCO's if all values are errors and it fits some of them, or else that from the data."""
    errors = [times.error_ladder for times in problems if times.error_ladder]
    if len(errors) == len(problems) and any(ladder.fits for ladder in errors):
        return Ladder.ERRORS
    return Ladder.DATA if all(Ladder.DATA in times.ladders for times in problems) else Ladder.OWN


def runtimes(
    results: Sequence[ProblemResult], shared: Sequence[int], axis: CommonAxis, settings: Settings, tasks: Tasks
) -> Runtimes | None:
    """`shared` indexes the `results` on which every algorithm has runs. Those of them that have targets count."""
    times_at = {place: times for place in shared if (times := results[place].times)}
    if not times_at or not results[0].samples.design.has_effort_axis:
        return None
    timed_results = [results[place] for place in times_at]
    problems, ladder = [result.samples.problem for result in timed_results], ladder_in_use(list(times_at.values()))
    limits = with_end(axis.efforts * (1 + 1e-9), np.finfo(float).max)
    reached = [_shares_reached(times.ladders[ladder] / axis.scales[place], limits) for place, times in times_at.items()]
    algorithms = with_unknown_runs(timed_results, reached, [0.0] * len(reached))
    resampling = resampling_of(timed_results, settings)
    shares = means_over_problems(algorithms, resampling, tasks)

    erts = [result.tables["targets"]["ert"].reshape(len(algorithms), -1) for result in timed_results]
    factors, profile = _performance_profile(erts)
    horizons = np.array([results[place].samples.horizons / axis.scales[place] for place in times_at])
    errors = next(iter(times_at.values())).error_ladder
    return Runtimes(
        shares_along=shares[ALONG],
        shares_at_end=shares[AT_END],
        horizons=horizons.max(axis=0),
        factors=factors,
        profile=profile,
        ladder=ladder,
        has_targets_of_its_own=any(not np.array_equal(each.ladders[ladder], each.hits) for each in times_at.values()),
        errors=tuple(errors.errors.tolist()) if errors and ladder is Ladder.ERRORS else (),
        subsets=tuple(_subsets(problems, algorithms, horizons)),
        dimensions=_dimensions(problems),
        problems=len(timed_results),
        rungs=sum(times.ladders[ladder].shape[1] for times in times_at.values()),
        targets=sum(ert.shape[1] for ert in erts),
        resampled=resampling.unit,
    )


def _shares_reached(hits: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """The share of `hits` (runs, targets) within each of the rising `limits`, as (runs, limits)."""
    runs, targets = hits.shape
    return np.asarray(counts_up_to(hits.ravel(), np.full(runs, targets), limits) / targets)


def _dimensions(problems: Sequence[Problem]) -> tuple[int, ...]:
    return tuple(sorted({problem.dimension for problem in problems if problem.dimension}))


def _subsets(
    problems: Sequence[Problem], algorithms: Sequence[AlgorithmRuns], horizons: np.ndarray
) -> Iterator[RuntimeSubset]:
    """Each dimension, and then each group, whole and in each dimension. `horizons` is (problems, algorithms)."""
    members: dict[tuple[str, int], list[int]] = defaultdict(list)
    for place, problem in enumerate(problems):
        group, dimension = problem.group, problem.dimension or 0
        for key in {(group, 0), ("", dimension), (group, dimension)} - {("", 0)}:
            members[key].append(place)
    if not members:
        return
    means = np.array([[runs.mean(axis=0) for runs in own] for own in algorithms])
    groups = list(dict.fromkeys(["", *(problem.group for problem in problems)]))
    for group, dimension in sorted(members, key=lambda key: (groups.index(key[0]), key[1])):
        places = members[group, dimension]
        shares = means[:, places].mean(axis=1)
        yield RuntimeSubset(
            group=group,
            dimension=dimension or None,
            dimensions=_dimensions([problems[place] for place in places]),
            problems=len(places),
            shares_along=shares[ALONG],
            shares_at_end=shares[AT_END],
            horizons=horizons[places].max(axis=0),
        )


def _performance_profile(erts: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """`Runtimes.factors` and `profile`, from each problem's expected running times (algorithms, targets).

    Every problem weighs the same, however many targets it has.
    """
    weights = np.concatenate([np.full(ert.shape[1], 1 / ert.shape[1] / len(erts)) for ert in erts])
    ert = np.hstack(erts)
    fastest = ert.min(axis=0)
    ratios = np.where(np.isfinite(ert) & (ert == fastest), 1.0, np.inf)
    np.divide(ert, fastest, out=ratios, where=np.isfinite(ert) & (fastest > 0))
    largest_ratio = ratios.max(where=np.isfinite(ratios), initial=1)
    factors = np.geomspace(1, max(2.0, largest_ratio), _PROFILE_POINTS)
    within_factor = (own[:, None] <= factors * (1 + 1e-9) for own in ratios)
    return factors, np.array([(within * weights[:, None]).sum(axis=0) for within in within_factor])
