"""One problem's effort to reach each target. A run that does not reach it is censored at its end."""

from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np

from reportgen.analysis.align.samples import places_in_traces
from reportgen.analysis.align.scores import record_scores, round_scores
from reportgen.analysis.batches import batches
from reportgen.analysis.per_problem.ladders import COCO_TARGETS, error_ladder, ladder_from_data, ladder_of_format
from reportgen.model.samples import Columns, ErrorLadder, Ladder, Samples, TargetTimes
from reportgen.model.traces import Traces
from reportgen.settings import Settings
from reportgen.stats.classic.proportions import clopper_pearson
from reportgen.stats.classic.survival import kaplan_meier_median, log_rank
from reportgen.stats.resampling import Bootstrap
from reportgen.stats.runtime import expected_running_time

TARGET_COLUMNS = (
    *("algorithm", "target", "runs", "solved", "ert", "ert_low", "ert_high", "median"),
    *("rate_low", "rate_high", "origin", "main", "open_ended"),
)
LOG_RANK_COLUMNS = ("a", "b", "target", "logrank_p_a", "logrank_p_b")


class _SharedBootstrap(Bootstrap):
    """Draws that depend on the seed and the number of runs alone, so that all problems can share them."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(np.random.default_rng(settings.seed), settings.resamples, 1 - settings.alpha)
        self.seed = settings.seed

    def counts(self, n: int, size: int, groups: int = 1) -> np.ndarray:
        return _shared_counts(self.seed, n, size, groups)


@lru_cache(maxsize=8)
def _shared_counts(seed: int, n: int, size: int, groups: int) -> np.ndarray:
    return Bootstrap(np.random.default_rng(seed)).counts(n, size, groups)


def _goals(samples: Samples, settings: Settings) -> dict[float, str]:
    """Each target as a score, with its origin: "given", "within" or "data". NaN stands for a logged success."""
    sign, problem, design = samples.metric.sign, samples.problem, samples.design
    goals = {}
    if samples.target is not None:
        goals[samples.target * sign] = "given"
    elif "success" in samples.measures:
        goals[np.nan] = "given"
    if design.is_judged_by_success:
        return goals
    known = problem.best_known if problem.optimum is None else problem.optimum
    is_given = known is not None and bool(settings.within or settings.optima)
    best = known * sign if known is not None and is_given else (samples.values * sign).min()
    if np.isfinite(best):
        origin = "within" if is_given else "data"
        for gap in settings.within:
            percent = float(gap[:-1])
            goals.setdefault(float(best + abs(best) * percent / 100), origin)
    user_chose_targets = settings.within or settings.optima or settings.target is not None
    if user_chose_targets or not design.has_traces:
        return goals
    if problem.target and (ladder := ladder_of_format(problem)) is not None:
        return dict.fromkeys([*ladder[:-1].tolist(), problem.target], "given")
    if not goals and np.isfinite(best):
        return dict.fromkeys(ladder_from_data(samples, float(best)), "data")
    return goals


def _ladders(samples: Samples, errors: ErrorLadder | None) -> dict[Ladder, np.ndarray]:
    """The scores that a runtime distribution may count. The target that defines success does not change them."""
    ladders = {Ladder.ERRORS: errors.optimum + errors.errors} if errors else {}
    best = float((samples.values * samples.metric.sign).min())
    if samples.tied_on_success:  # Runs stop there, and how far they overshoot is chance.
        best = float(samples.main.scores.min())
    return ladders | {Ladder.DATA: np.array(ladder_from_data(samples, best) if np.isfinite(best) else [-np.inf])}


def _efforts_to_goals(traces: Traces, samples: Samples, goals: np.ndarray) -> np.ndarray:
    """Each run's effort to each goal (runs, goals), or inf; the runs are in the order of `samples`."""
    hits = np.repeat(samples.solved_at[:, None], len(goals), axis=1)
    is_score = ~np.isnan(goals)
    if samples.design.is_solved_or_not or not is_score.any():
        return hits
    limits = round_scores(goals[is_score])
    if not samples.design.has_effort_axis or samples.design.is_learning_curve:
        reached = round_scores(samples.values * samples.metric.sign)[:, :, None] <= limits
        hits[:, is_score] = np.where(reached, np.nan_to_num(samples.efforts)[:, None], np.inf).min(axis=1)
        return hits
    # Negated, a run's best score so far rises and can be searched. The last of `efforts` stands for never.
    gains, efforts = -round_scores(record_scores(traces)), np.append(traces.effort, np.inf)
    places, wanted = np.array(places_in_traces(traces, samples)), -limits
    starts, stops = traces.offsets[places], traces.offsets[places + 1]
    runs = map(slice, starts.tolist(), stops.tolist())
    index = starts[:, None] + np.array([np.maximum.accumulate(gains[run]).searchsorted(wanted) for run in runs])
    hits[:, is_score] = efforts[np.where(index < stops[:, None], index, -1)]
    return np.where(hits <= samples.ends[:, None], hits, np.inf)


def _censoring_efforts(traces: Traces, samples: Samples) -> np.ndarray:
    """Where each run is censored. A log of improvements alone does not show a run's end, so the horizon stands in."""
    design = samples.design
    if not design.has_best_so_far_values:
        return samples.ends
    last = traces.last_records
    improving = (traces.value[last] != traces.value[last - 1]) | (np.diff(traces.offsets) == 1)
    open_ended = np.logical_and.reduceat(improving & ~traces.sampled, traces.bounds[:-1])
    may_have_gone_on = traces.each_run(open_ended) & np.isinf(samples.solved_at)
    return np.where(may_have_gone_on, traces.each_run(samples.horizons), samples.ends)


def _main_goal(samples: Samples, goals: np.ndarray, hits: np.ndarray) -> int:
    """The goal that defines success, or else the hardest one that half of some algorithm's runs reach."""
    if "success" in samples.measures and len(goals) < len(COCO_TARGETS):
        candidates = np.isnan(goals) | (goals == (samples.target or 0) * samples.metric.sign)
    else:
        rates = np.add.reduceat(np.isfinite(hits), samples.bounds[:-1]) / samples.counts[:, None]
        candidates = rates.max(axis=0) >= 0.5
    return int(np.flatnonzero(candidates)[-1]) if candidates.any() else 0


def target_times(traces: Traces, samples: Samples, settings: Settings) -> TargetTimes | None:
    origins = _goals(samples, settings)
    if not origins:
        return None
    goals = np.array(sorted(origins, key=lambda goal: np.inf if np.isnan(goal) else -goal))
    has_chosen_steps = settings.within and len(goals) > 1
    needs_ladder = samples.design.has_traces and samples.design.has_values and not has_chosen_steps
    errors = error_ladder(samples) if needs_ladder else None
    ladders = {Ladder.OWN: goals} | (_ladders(samples, errors) if needs_ladder else {})
    all_hits = _efforts_to_goals(traces, samples, np.concatenate(list(ladders.values())))
    spans = pairwise(accumulate(map(len, ladders.values()), initial=0))
    hits_by_ladder = {ladder: all_hits[:, start:end] for ladder, (start, end) in zip(ladders, spans, strict=True)}
    hits = hits_by_ladder[Ladder.OWN]
    return TargetTimes(
        targets=goals * samples.metric.sign + 0.0,
        origins=tuple("given" if np.isnan(goal) else origins[goal] for goal in goals.tolist()),
        main=_main_goal(samples, goals, hits),
        hits=hits,
        ends=_censoring_efforts(traces, samples),
        ladders=hits_by_ladder,
        error_ladder=errors,
    )


def target_rows(samples: Samples, times: TargetTimes, settings: Settings) -> Columns:
    """A row for each algorithm and target."""
    algorithms, targets, firsts = len(samples.algorithms), len(times.targets), samples.bounds[:-1]
    solved = np.isfinite(times.hits)
    runs, successes = np.repeat(samples.counts, targets), np.add.reduceat(solved, firsts).ravel()
    rate = clopper_pearson(successes, runs, 1 - settings.alpha)
    ert, ert_low, ert_high, median = _running_times(samples, times, settings).reshape(4, -1)
    censored_at_horizon = ~solved & (times.ends > samples.ends)[:, None]
    return {
        "algorithm": np.repeat(np.array(samples.algorithms, object), targets),
        "target": np.tile(times.targets, algorithms),
        "runs": runs,
        "solved": successes,
        "ert": ert,
        "ert_low": ert_low,
        "ert_high": ert_high,
        "median": median,
        "rate_low": rate.low,
        "rate_high": rate.high,
        "origin": np.tile(np.array(times.origins, object), algorithms),
        "main": np.tile(np.arange(targets) == times.main, algorithms),
        "open_ended": np.logical_or.reduceat(censored_at_horizon, firsts).ravel(),
    }


def _running_times(samples: Samples, times: TargetTimes, settings: Settings) -> np.ndarray:
    """The expected running time, the two ends of its interval, and the median time: (4, algorithms, targets)."""
    estimates = np.full((4, len(samples.algorithms), len(times.targets)), np.nan)
    if not samples.design.has_effort_axis:
        return estimates
    solved = np.isfinite(times.hits)
    spent = np.where(solved, times.hits, times.ends[:, None])
    # Algorithms with equally many runs go side by side in one call.
    for count in set(samples.counts.tolist()):
        members = np.flatnonzero(samples.counts == count)
        rows = np.arange(count)[:, None] + samples.bounds[members]
        own_spent, own_solved = spent[rows].reshape(count, -1), solved[rows].reshape(count, -1)
        ert = expected_running_time(own_spent, own_solved, _SharedBootstrap(settings))
        median = kaplan_meier_median(own_spent, own_solved)
        estimates[:, members] = np.reshape([ert.value, ert.low, ert.high, median], (4, len(members), -1))
    return estimates


def log_rank_rows(samples: Samples, times: TargetTimes, pairs: np.ndarray) -> Columns:
    """A row for each pair, on its efforts to the main target."""
    hits = times.hits[:, times.main]
    solved = np.isfinite(hits)
    spent = np.where(solved, hits, times.ends)
    p_a, p_b = np.empty((2, len(pairs)))
    for batch in batches(samples.bounds, pairs, 1):
        test = log_rank(spent[batch.a], solved[batch.a], spent[batch.b], solved[batch.b])
        p_a[batch.members], p_b[batch.members] = test.p_a, test.p_b
    a, b = np.array(samples.algorithms, object)[pairs].T
    target = np.full(len(pairs), times.targets[times.main])
    return {"a": a, "b": b, "target": target, "logrank_p_a": p_a, "logrank_p_b": p_b}
