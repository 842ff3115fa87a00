"""How the effort grows with the dimension or the size, for each function or family of problems."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.analysis.across_problems.resampling import runs_by_name
from reportgen.analysis.across_problems.runtimes import ladder_in_use
from reportgen.analysis.across_problems.solve_times import final_times
from reportgen.model.overall import Scaling, ScalingFamily, TimeKind
from reportgen.model.problem import Problem
from reportgen.model.records import Records, natural_order
from reportgen.model.samples import Ladder, ProblemResult, Samples
from reportgen.settings import Settings

_STEM = re.compile(r"\D*?(?=[\W_]*(\d|$))")


@dataclass(frozen=True, kw_only=True)
class _Timed:
    """One problem's times, as (runs, targets) for each algorithm, with inf where a run does not get there.

    `targets` run from easy to hard, and are NaN where there is no value to name. `ends` has each run's whole effort,
    and is needed only for expected running times.
    """

    problem: Problem
    targets: np.ndarray
    hits: Mapping[str, np.ndarray]
    ends: Mapping[str, np.ndarray] | None = None


def scaling_of(
    records: Records, results: Sequence[ProblemResult], settings: Settings, value_is_time: bool
) -> Scaling | None:
    sized = [result for result in results if result.samples.problem.size_or_dimension]
    if len({result.samples.problem.size_or_dimension for result in sized}) < 2:
        return None
    kind, timed = _times_to_compare(records, sized, settings, value_is_time)
    families = tuple(_family(name, members, records.algorithms) for name, members in _families(timed).items())
    if not any(np.isfinite(family.times).any() for family in families):
        return None
    by_dimension = all(each.problem.size is None for each in timed)
    return Scaling(
        kind=kind,
        against="dimension" if by_dimension else "size",
        target_is_chosen=len(timed[0].targets) > 1,
        families=families,
    )


def _times_to_compare(
    records: Records, results: Sequence[ProblemResult], settings: Settings, value_is_time: bool
) -> tuple[TimeKind, list[_Timed]]:
    """Targets from the data differ from size to size, so the time to a run's own best stands in for them."""
    design, problems = records.design, [result.samples for result in results]
    if design.is_solved_or_not or value_is_time:
        kind = TimeKind.TO_SOLVE if design.is_solved_or_not else TimeKind.VALUE
        return kind, [_without_target(samples, final_times(samples)) for samples in problems]
    if design.has_effort_axis:
        targeted = [result.times for result in results if result.times]
        on_ladder = settings.target is None and ladder_in_use(targeted) is Ladder.ERRORS
        timed = [each for result in results if (each := _to_targets(result, on_ladder))]
        if timed:
            return TimeKind.EXPECTED, timed
    if design.is_learning_curve or not design.has_values or records.runs["best_at"].isna().all():
        return TimeKind.TO_BEST, []
    best_at = _best_efforts(records)
    return TimeKind.TO_BEST, [
        _without_target(samples, times) for samples in problems if (times := _to_best(samples, best_at, settings))
    ]


def _without_target(samples: Samples, times: Mapping[str, np.ndarray]) -> _Timed:
    hits = {name: own[:, None] for name, own in times.items()}
    return _Timed(problem=samples.problem, targets=np.array([np.nan]), hits=hits)


def _to_targets(result: ProblemResult, on_ladder: bool) -> _Timed | None:
    """The times to the ladder's powers of ten, or else to success."""
    samples, times = result.samples, result.times
    if times and times.error_ladder and on_ladder:
        exponents = np.log10(times.error_ladder.errors)
        is_power = np.isclose(exponents, exponents.round())
        targets, hits = times.error_ladder.errors[is_power], times.ladders[Ladder.ERRORS][:, is_power]
    elif times and "success" in samples.measures:
        targets, hits = np.array([samples.target], float), samples.solved_at[:, None]
    else:
        return None
    ends = runs_by_name(samples, times.ends, times.ends.max())
    return _Timed(problem=samples.problem, targets=targets, hits=runs_by_name(samples, hits, np.inf), ends=ends)


def _best_efforts(records: Records) -> dict[tuple[str, str, str], float]:
    runs: pd.DataFrame = records.runs[records.runs["copy_of"] == ""]
    names = zip(*(runs[key].tolist() for key in ("problem", "algorithm", "run")), strict=True)
    return dict(zip(names, runs["best_at"].tolist(), strict=True))


def _to_best(
    samples: Samples, best_at: Mapping[tuple[str, str, str], float], settings: Settings
) -> dict[str, np.ndarray]:
    """An algorithm is left out if a run of it does not say when it found its best value within the budget."""
    names = np.repeat(np.array(samples.algorithms, object), samples.counts)
    times = np.array([best_at[samples.problem.name, *run] for run in zip(names, samples.runs, strict=True)])
    times[times > (settings.budget_on(samples.problem.dimension) or np.inf)] = np.nan
    times[samples.failed | samples.unfinished] = np.inf
    return {name: own for name, own in runs_by_name(samples, times, np.inf).items() if not np.isnan(own).any()}


def _families(timed: Sequence[_Timed]) -> dict[str, list[_Timed]]:
    """By function, group or the start of the name: the first under which most problems have others of another size.

    Failing that, all problems are one family without a name.
    """
    problems = [each.problem for each in timed]
    for names in (
        [problem.function or problem.name for problem in problems],
        [problem.group for problem in problems if problem.group],
        [stem[0] for problem in problems if (stem := _STEM.match(problem.name))],
        [""] * len(problems),
    ):
        if len(names) < len(problems):
            continue
        members = defaultdict(list)
        for name, each in zip(names, timed, strict=True):
            members[name].append(each)
        families = {
            name: members[name]
            for name in natural_order(members)
            if len({each.problem.size_or_dimension for each in members[name]}) > 1
        }
        if 2 * sum(map(len, families.values())) >= len(timed):
            return families
    return {}


def _family(name: str, members: Sequence[_Timed], algorithms: Sequence[str]) -> ScalingFamily:
    """The target is the hardest that, at every size, some algorithm reaches in half of its runs; else the easiest."""
    by_size = defaultdict(list)
    for each in members:
        by_size[each.problem.size_or_dimension or 0].append(each)
    sizes = sorted(by_size)
    # Each is (algorithms, sizes, targets).
    times, shares = np.moveaxis(np.array([[_point(by_size[size], own) for size in sizes] for own in algorithms]), 2, 0)
    rung = int(np.flatnonzero((shares >= 0.5).any(axis=0).all(axis=0)).max(initial=0))
    targets = np.unique([each.targets[rung] for each in members])
    return ScalingFamily(
        name=name,
        target=float(targets[0]) if len(targets) == 1 else np.nan,
        sizes=np.array(sizes),
        problems=np.array([len(by_size[size]) for size in sizes]),
        times=times[..., rung],
        shares=shares[..., rung],
    )


def _point(problems: Sequence[_Timed], algorithm: str) -> np.ndarray:
    """The time, and the share of runs that get there, as (2, targets). These problems of one size weigh the same.

    Both are NaN unless the algorithm attempted them all.
    """
    if any(algorithm not in each.hits for each in problems):
        return np.full((2, len(problems[0].targets)), np.nan)
    hits = [each.hits[algorithm] for each in problems]
    shares = np.mean([np.isfinite(own).mean(axis=0) for own in hits], axis=0)
    ends = [each.ends[algorithm] for each in problems if each.ends]
    if not ends:
        return np.array([np.median([np.median(own, axis=0) for own in hits], axis=0), shares])
    spent = [np.where(np.isfinite(own), own, end[:, None]).mean(axis=0) for own, end in zip(hits, ends, strict=True)]
    return np.array(
        [np.divide(np.mean(spent, axis=0), shares, out=np.full(len(shares), np.inf), where=shares > 0), shares]
    )
