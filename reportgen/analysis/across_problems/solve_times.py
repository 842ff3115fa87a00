"""The time to solve, which is the final result of a run that is logged as solved or not."""

from collections import defaultdict
from collections.abc import Container, Sequence

import numpy as np

from reportgen.analysis.across_problems.ends import rival_ends
from reportgen.analysis.across_problems.resampling import runs_by_name
from reportgen.analysis.batches import batches
from reportgen.analysis.verdicts.ranked_pairs import last_true
from reportgen.analysis.verdicts.unknown_results import with_worst_runs
from reportgen.model.samples import WORST_SCORE, Samples
from reportgen.stats.ranks import rank_sums

_FEW_UNITS = 20


def final_scores(samples: Samples) -> np.ndarray:
    """Each run's score at `Samples.shown`. For solve times that is its time, and infinite if it is unsolved there."""
    scores = samples.main.scores[:, samples.shown]
    if not samples.design.is_solved_or_not:
        return scores
    return np.where(scores < WORST_SCORE["success"], samples.solved_at, np.inf)


def final_times(samples: Samples) -> dict[str, np.ndarray]:
    """The `runs_by_name` of each run's effort to solve, or of its value if that is a time. An unsolved run has inf."""
    if samples.design.is_solved_or_not:
        return runs_by_name(samples, samples.solved_at, np.inf)
    return runs_by_name(samples, np.where(samples.failed, np.inf, samples.values[:, samples.shown]), np.inf)


def cut_off_times(samples: Samples, scores: np.ndarray, rows: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The times of `rows` (runs, pairs) up to each of `points` (pairs, 2), infinite where `scores` say unsolved."""
    is_solved = scores[rows[:, :, None], points] < WORST_SCORE["success"]
    return np.where(is_solved, np.minimum(samples.solved_at[rows][:, :, None], samples.efforts[points]), np.inf)


def shows_whole_numbers(times: np.ndarray) -> np.ndarray:
    """For each column, whether its finite times differ, and are all whole."""
    varies = times.max(axis=0, where=np.isfinite(times), initial=0) > times.min(axis=0)
    return np.asarray(varies & (times == np.round(times)).all(axis=0))


def whole_clocks(problems: Sequence[Samples]) -> set[str]:
    """The algorithms whose times are whole on all problems. One run a problem could not show that by itself."""
    times = defaultdict(list)
    for samples in problems:
        for algorithm, name in enumerate(samples.algorithms):
            times[name].append(samples.solved_at[samples.rows(algorithm)])
    return {name for name, own in times.items() if shows_whole_numbers(np.concatenate(own))}


def clocks_in_doubt(samples: Samples, pairs: np.ndarray, efforts: np.ndarray, whole: Container[str]) -> np.ndarray:
    """Where (pairs, efforts) a lead may be due to a whole clock that the one run of a problem cannot reveal."""
    is_whole = np.array([name in whole for name in samples.algorithms])
    is_hidden = (is_whole & (samples.counts == 1))[pairs].any(axis=1) & ~is_whole[pairs].all(axis=1)
    return np.asarray(is_hidden[:, None] & (efforts < _FEW_UNITS))


def solve_time_margins(samples: Samples, pairs: np.ndarray, whole: Container[str]) -> np.ndarray:
    """For a and then b (pairs, 2), the chance that its run solves sooner, minus one half.

    Runs without a result are worst for the side that is to win. `whole` has the `whole_clocks`.
    """
    margins = _margins(samples, pairs, whole)
    for row, pair in enumerate(pairs.tolist() if samples.unknown else ()):
        for side, own in enumerate(pair):
            if samples.algorithms[own] in samples.unknown:
                margins[row, side] = _margins(with_worst_runs(samples, pair, own), np.array([[0, 1]]), whole)[0, side]
    return margins


def _margins(samples: Samples, pairs: np.ndarray, whole: Container[str]) -> np.ndarray:
    """The lesser lead of those at the smaller timeout and at the rival's. The doubt of a clock goes to the rival."""
    main, margins = samples.main, np.zeros(pairs.shape)
    last = last_true(main.can_lose[pairs].all(axis=1))
    ends, has_whole_clock = rival_ends(samples, pairs, last), np.array([name in whole for name in samples.algorithms])
    for batch in batches(samples.bounds, pairs, len(samples.efforts)):
        members, rows = batch.members, (batch.a, batch.b)
        whole_a, whole_b = (
            has_whole_clock[pairs[members, side]] | shows_whole_numbers(samples.solved_at[rows[side]])
            for side in (0, 1)
        )
        doubt = (whole_a != whole_b)[:, None]
        for side in 0, 1:
            points = np.column_stack([last[members], ends[members, side]])
            own = cut_off_times(samples, main.worst_possible_scores, rows[side], points) + doubt
            rival = cut_off_times(samples, main.best_possible_scores, rows[1 - side], points)
            margins[members, side] = rank_sums(own, rival).prob_a_better.reshape(-1, 2).min(axis=1) - 0.5
    return margins
