"""One problem's effort to reach each target. A run that does not reach it is censored at its end."""

from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from reportgen.analysis.align.scores import record_scores, round_scores
from reportgen.analysis.batches import batches
from reportgen.analysis.scale import observed_scale
from reportgen.model.records import Traces
from reportgen.model.samples import Columns, Samples, TargetTimes
from reportgen.settings import Settings
from reportgen.stats.proportions import clopper_pearson
from reportgen.stats.resampling import Bootstrap
from reportgen.stats.runtime import expected_running_time
from reportgen.stats.survival import kaplan_meier_median, log_rank

TARGET_COLUMNS = (
    *("algorithm", "target", "runs", "solved", "ert", "ert_low", "ert_high", "median"),
    *("rate_low", "rate_high", "origin", "main", "open_ended"),
)
LOG_RANK_COLUMNS = ("a", "b", "target", "logrank_p_a", "logrank_p_b")
LADDER_STEPS = 10
COCO_TARGETS = 10.0 ** (np.arange(10, -41, -1) / 5)


class _Repeated(Bootstrap):
    """Draws that depend on the seed and the number of runs alone, so that all problems can share them."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(np.random.default_rng(settings.seed), settings.resamples, 1 - settings.alpha)
        self.seed = settings.seed

    def counts(self, n: int, size: int, groups: int = 1) -> np.ndarray:
        return _counts(self.seed, n, size, groups)


@lru_cache(maxsize=8)
def _counts(seed: int, n: int, size: int, groups: int) -> np.ndarray:
    return Bootstrap(np.random.default_rng(seed)).counts(n, size, groups)


def _goals(samples: Samples, settings: Settings) -> dict[float, str]:
    """Each target as a score, with its origin: "given", "within" or "data". NaN stands for a logged success."""
    metric, problem = samples.metric, samples.problem
    design = samples.design
    goals = {np.nan: "given"} if samples.target is None and "success" in samples.measures else {}
    if samples.target is not None:
        goals[samples.target * metric.sign] = "given"
    if design.is_judged_by_success:
        return goals
    scores = samples.values * metric.sign
    best = scores.min() if problem.optimum is None else problem.optimum * metric.sign
    for gap in settings.within if np.isfinite(best) else ():
        origin = "data" if problem.optimum is None else "within"
        goals.setdefault(float(best + abs(best) * float(gap[:-1]) / 100), origin)
    if design.has_traces and not (settings.within or settings.optima) and settings.target is None:
        if problem.target == COCO_TARGETS[-1]:
            return dict.fromkeys(COCO_TARGETS.tolist(), "given")
        if not goals and np.isfinite(best):
            scale, start = observed_scale(samples), np.sort(scores[:, 0])[len(scores) // 2]
            steps = replace(scale, worst=float(np.clip(start, scale.best, scale.worst))).ladder(LADDER_STEPS)
            # Round targets read better, where rounding moves them by little.
            digits = 3 + int(np.clip(np.log10(np.abs(steps).max() / (np.ptp(steps) or 1) + 1e-9), 0, 9))
            return dict.fromkeys([*(float(f"{step:.{digits}g}") for step in steps[:-1]), float(best)], "data")
    return goals


def _hits(traces: Traces, samples: Samples, goals: np.ndarray) -> np.ndarray:
    """Each run's effort to each goal (runs, goals), or inf; the runs are in the order of `samples`."""
    hits = np.repeat(samples.solved_at[:, None], len(goals), axis=1)
    valued = ~np.isnan(goals)
    if samples.design.is_solved_or_not or not valued.any():
        return hits
    limits = round_scores(goals[valued])
    if not samples.design.has_effort_axis or samples.design.is_learning_curve:
        reached = round_scores(samples.values * samples.metric.sign)[:, :, None] <= limits
        hits[:, valued] = np.where(reached, np.nan_to_num(samples.efforts)[:, None], np.inf).min(axis=1)
        return hits
    gains, efforts = -round_scores(record_scores(traces)), np.append(traces.effort, np.inf)
    for first, end in pairwise(samples.bounds.tolist()):
        spans = dict(zip(traces.runs[first:end], pairwise(traces.offsets[first : end + 1].tolist()), strict=True))
        for run in range(first, end):
            start, stop = spans[samples.runs[run]]
            index = start + np.searchsorted(np.maximum.accumulate(gains[start:stop]), -limits)
            hits[run, valued] = efforts[np.where(index < stop, index, -1)]
    return np.where(hits <= samples.ends[:, None], hits, np.inf)


def _ends(traces: Traces, samples: Samples) -> np.ndarray:
    """Where each run is censored. A log of improvements alone does not show a run's end, so the horizon stands in."""
    design = samples.design
    if not design.has_best_so_far_values:
        return samples.ends
    last = traces.offsets[1:] - 1
    improving = (traces.value[last] != traces.value[last - 1]) | (np.diff(traces.offsets) == 1)
    open_ended = np.logical_and.reduceat(improving & ~traces.sampled, traces.bounds[:-1])
    going = traces.each_run(open_ended) & np.isinf(samples.solved_at)
    return np.where(going, traces.each_run(samples.horizons), samples.ends)


def target_times(traces: Traces, samples: Samples, settings: Settings) -> TargetTimes | None:
    origins = _goals(samples, settings)
    if not origins:
        return None
    goals = np.array(sorted(origins, key=lambda goal: np.inf if np.isnan(goal) else -goal))
    hits = _hits(traces, samples, goals)
    rates = np.add.reduceat(np.isfinite(hits), samples.bounds[:-1]) / samples.counts[:, None]
    stated = "success" in samples.measures and len(goals) < len(COCO_TARGETS)
    own = (
        np.isnan(goals) | (goals == (samples.target or 0) * samples.metric.sign) if stated else rates.max(axis=0) >= 0.5
    )
    main = int(np.flatnonzero(own)[-1]) if own.any() else 0
    labels = tuple("given" if np.isnan(goal) else origins[goal] for goal in goals.tolist())
    return TargetTimes(
        targets=goals * samples.metric.sign + 0.0, origins=labels, main=main, hits=hits, ends=_ends(traces, samples)
    )


def target_rows(samples: Samples, times: TargetTimes, settings: Settings) -> Columns:
    solved, size = np.isfinite(times.hits), len(times.targets)
    spent = np.where(solved, times.hits, times.ends[:, None])
    counts = np.add.reduceat(solved, samples.bounds[:-1]).ravel()
    runs, confidence = np.repeat(samples.counts, size), 1 - settings.alpha
    low, high = clopper_pearson(counts, runs, confidence)
    timed = np.full((4, len(samples.algorithms), size), np.nan)
    for count in set(samples.counts.tolist()) if samples.design.has_effort_axis else ():
        alike = np.flatnonzero(samples.counts == count)
        own = [each[np.arange(count)[:, None] + samples.bounds[alike]].reshape(count, -1) for each in (spent, solved)]
        estimates = *expected_running_time(own[0], own[1], _Repeated(settings)), kaplan_meier_median(*own)
        timed[:, alike] = np.reshape(estimates, (4, len(alike), size))
    moved = np.logical_or.reduceat(~solved & (times.ends > samples.ends)[:, None], samples.bounds[:-1]).ravel()
    repeats = len(samples.algorithms)
    names = np.repeat(np.array(samples.algorithms, object), size)
    origins, main = np.tile(np.array(times.origins, object), repeats), np.tile(np.arange(size) == times.main, repeats)
    columns = (
        names,
        np.tile(times.targets, repeats),
        runs,
        counts,
        *timed.reshape(4, -1),
        low,
        high,
        origins,
        main,
        moved,
    )
    return dict(zip(TARGET_COLUMNS, columns, strict=True))


def log_rank_rows(samples: Samples, times: TargetTimes, pairs: np.ndarray) -> Columns:
    hits = times.hits[:, times.main]
    solved = np.isfinite(hits)
    spent, p = np.where(solved, hits, times.ends), np.empty((2, len(pairs)))
    for members, a, b in batches(samples.bounds, pairs, 1):
        p[:, members] = log_rank(spent[a], solved[a], spent[b], solved[b])[:2]
    a, b = np.array(samples.algorithms, object)[pairs].T
    return dict(zip(LOG_RANK_COLUMNS, (a, b, np.full(len(a), times.targets[times.main]), *p), strict=True))
