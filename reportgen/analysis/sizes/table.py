"""Handicaps as rows of the table sizes, in the user's units."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.align.scores import round_scores
from reportgen.analysis.sizes.races import Entries, problem_handicaps, typical_handicaps
from reportgen.model.samples import Columns
from reportgen.model.sizes import SizeKind
from reportgen.settings import Settings
from reportgen.tasks import Tasks

TYPICAL = -1  # The code of the problem in a row on all problems.
NEITHER = -1  # The code of the algorithm that an interval favours, if it holds no difference.


def size_rows(
    kind: SizeKind, entries: Entries, signs: np.ndarray, has_typical: np.ndarray, settings: Settings, tasks: Tasks
) -> Columns:
    """The rows of one kind, with codes for names. `signs` has each problem's `Metric.sign`.

    `has_typical` flags the pairs that get a row on all problems. A range has every problem, also one without a row.
    """
    is_shared = np.logical_and(*np.split(entries.is_compared, 2))
    has_forced_ties = np.split(entries.has_forced_ties, 2)[0] & is_shared
    flags = [has_forced_ties, *np.split(entries.is_passed, 2)]
    advantages = _advantages(problem_handicaps(entries, settings, tasks), has_forced_ties)
    pairs, problems = np.nonzero(is_shared & _is_telling(advantages, *flags))
    own = _rows(kind, entries.sides[pairs], advantages[:, pairs, problems], signs[problems])
    mark = "level" if kind is SizeKind.SPEEDUP else "effort"
    own |= {"problem": problems, mark: entries.marks[pairs, problems]}

    has_typical = has_typical & is_shared.any(axis=1)
    overall = _advantages(typical_handicaps(entries, has_typical, settings, tasks), has_forced_ties.any(axis=1))
    pairs = np.flatnonzero(has_typical & _is_telling(overall, *(np.asarray(each.any(axis=1)) for each in flags)))
    typical = _rows(kind, entries.sides[pairs], overall[:, pairs], signs[is_shared[pairs].argmax(axis=1)])
    estimates = _in_units(kind, advantages[0, pairs], signs)
    typical |= {
        "problem": np.full(len(pairs), TYPICAL),
        "problems": is_shared[pairs].sum(axis=1),
        "smallest": np.fmin.reduce(estimates, axis=1),
        "largest": np.fmax.reduce(estimates, axis=1),
    }
    return join_rows([typical, own])


def _is_telling(
    advantages: np.ndarray, has_forced_ties: np.ndarray, a_is_passed: np.ndarray, b_is_passed: np.ndarray
) -> np.ndarray:
    """A size needs an estimate or a limit. It must not rest on forced ties, or favour a side that is later passed."""
    estimate, low, high = advantages
    nearest_limit = np.minimum(np.abs(low), np.abs(high))
    is_empty = np.isnan(estimate) & ~np.isfinite(nearest_limit)
    is_forced = has_forced_ties & (estimate == 0) & np.isin(nearest_limit, (0, np.inf))
    is_passed = (a_is_passed & ((estimate > 0) | (low > 0))) | (b_is_passed & ((estimate < 0) | (high < 0)))
    return np.asarray(~(is_empty | is_forced | is_passed))


def join_rows(parts: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _advantages(handicaps: np.ndarray, has_forced_ties: np.ndarray) -> np.ndarray:
    """The estimate, low and high of a's advantage, as (3, pairs, ...), from the handicaps of both orders of a pair.

    Each order puts every doubt against its first side. So the estimate is that of the side which leads even then, and
    is 0 if neither does. An estimate that is left open counts as 0 too where ties are forced, so that ranges show it.
    """
    (for_a, low), (for_b, low_for_b) = np.split(handicaps, 2, axis=1)
    neither = np.where((np.isnan(for_a) | np.isnan(for_b)) & ~has_forced_ties, np.nan, 0.0)
    return np.array([np.where(for_a > 0, for_a, np.where(for_b > 0, -for_b, neither)), low, -low_for_b])


def _in_units(kind: SizeKind, advantages: np.ndarray, signs: np.ndarray) -> np.ndarray:
    shifts = advantages if kind is SizeKind.SPEEDUP else -signs * advantages
    with np.errstate(over="ignore"):
        return round_scores(shifts if kind is SizeKind.DIFFERENCE else np.exp(shifts))


def _rows(kind: SizeKind, pairs: np.ndarray, advantages: np.ndarray, signs: np.ndarray) -> Columns:
    estimate, *limits = _in_units(kind, advantages, signs)
    _, low, high = advantages
    a, b = pairs.T
    unused = dict.fromkeys(("level", "effort", "smallest", "largest"), np.full(len(pairs), np.nan))
    return unused | {
        "a": a,
        "b": b,
        "kind": np.full(len(pairs), list(SizeKind).index(kind)),
        "estimate": estimate,
        "low": np.minimum(*limits),
        "high": np.maximum(*limits),
        "interval_favours": np.where(low > 0, a, np.where(high < 0, b, NEITHER)),
        "problems": np.ones(len(pairs), int),
    }
