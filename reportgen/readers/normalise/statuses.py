"""Each run's status, and the records that give it values."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.model.records import Cause, Status
from reportgen.readers.base import Outcome
from reportgen.readers.normalise.endings import Endings, Result
from reportgen.readers.normalise.merge import Merged
from reportgen.readers.phrases import first_values
from reportgen.readers.vocabulary.quantities import names_amount, names_logarithm

SAME_LIMIT = 1.05  # Times this close are one limit, noticed a little earlier or later.
_PLACEHOLDERS = (-1, -999, -9999)
_RUNS_THAT_SHOW_A_LIMIT = 3


def placeholders(value: np.ndarray, name: str, value_is_time: bool, is_minimised: bool) -> np.ndarray:
    """Flags the numbers that stand for no result: any negative time, or one number such as -1 among positive values.

    The latter needs a quantity that is never negative, or else many other values and an explicit `--minimize`.
    """
    is_negative = (value < 0) & (value > -np.inf)
    if value_is_time or not is_negative.any():
        return is_negative
    rest = value[~is_negative & np.isfinite(value)]
    is_repeated = is_negative.sum() > 1 and len(np.unique(rest)) > 5 and not names_logarithm(name)
    is_clear = rest.min(initial=np.inf) >= 1 or (names_amount(name) and rest.min() > 0 and is_negative.sum() > 1)
    is_lone = np.isin(value[is_negative], _PLACEHOLDERS).all() and np.ptp(value[is_negative]) == 0
    return is_negative & bool(is_lone and is_clear and (names_amount(name) or (is_repeated and is_minimised)))


def with_statuses(study: Merged, endings: Endings, result: Result) -> Merged:
    """`study` with the status, cause and feasible_at of each run, and only the records that say something."""
    columns, outcome = study.columns, endings.outcome
    if not outcome.any() and not endings.infeasible.any():
        return replace(study, runs=study.runs.assign(status=Status.OK.value, cause="", feasible_at=np.nan))

    def in_run(flags: np.ndarray) -> np.ndarray:
        return np.logical_or.reduceat(flags, study.starts)

    is_spent = endings.infeasible | (outcome == Outcome.WASTED)
    is_empty = outcome == Outcome.NO_RESULT
    if "value" in columns:
        is_empty |= ~np.isfinite(columns["value"]) & (outcome != Outcome.OK)
    counts = ~is_spent & ~is_empty
    has_result, timed_out = in_run(counts), in_run(outcome == Outcome.TIMEOUT)
    if "solved" in columns:  # To stay unsolved is an ordinary result there.
        has_result, timed_out = has_result | timed_out, np.zeros_like(timed_out)
    rules = [
        (in_run(outcome == Outcome.FAILED), Status.FAILED, Cause.ERROR),
        (outcome[study.ends - 1] == Outcome.UNFINISHED, Status.UNFINISHED, Cause.NONE),
        (in_run(endings.infeasible) & ~in_run(counts), Status.INFEASIBLE, Cause.NONE),
        (timed_out & (~has_result | (result == Result.WORK)), Status.FAILED, Cause.TIMEOUT),
        (in_run(is_spent) & ~has_result, Status.FAILED, Cause.ERROR),
        (~has_result, Status.NO_RESULT, Cause.NONE),
    ]
    holds, statuses, causes = zip(*rules, strict=True)
    status, cause = np.select(holds, list(map(str, statuses)), "ok"), np.select(holds, list(map(str, causes)), "")

    is_lost = study.each_record(np.isin(status, [Status.FAILED, Status.INFEASIBLE, Status.NO_RESULT]))
    feasible_at = np.full(len(status), np.nan)
    if endings.infeasible.any():
        effort = np.nan_to_num(columns.get("effort", np.zeros(study.size)))
        feasible_at = np.minimum.reduceat(np.where(counts & ~is_lost, effort, np.inf), study.starts)
    study = replace(study, runs=study.runs.assign(status=status, cause=cause, feasible_at=feasible_at))
    return _telling_records(study, counts, is_spent, is_lost)


def _telling_records(study: Merged, counts: np.ndarray, is_spent: np.ndarray, is_lost: np.ndarray) -> Merged:
    """The records that count, those that show a run at work before its first solution, and one for its true end."""
    columns, places = dict(study.columns), np.arange(study.size)
    latest = np.maximum.accumulate(np.where(counts, places, -1))
    has_begun = latest >= study.each_record(study.starts)
    is_last = places == study.each_record(study.ends - 1)
    is_dated = ~np.isnan(columns.get("effort", np.zeros(study.size)))
    kept = (counts | (is_spent & (~has_begun | is_last))) & is_dated
    kept |= is_last & ~study.each_record(np.logical_or.reduceat(kept, study.starts))
    if "value" in columns:
        columns["value"] = np.where(has_begun & ~is_lost, columns["value"][latest], np.nan)
    if "solved" in columns:
        columns["solved"] = columns["solved"] * (~is_spent & ~is_lost)
    return replace(study, columns=columns).with_records(kept)


def check_some_result(study: Merged, endings: Endings, source: str) -> None:
    is_under_way = (study.runs["status"] == Status.UNFINISHED) & (study.runs["records"] > 1)
    if ((study.runs["status"] == Status.OK) | is_under_way).any():
        return
    labels = [label for label in study.labels if label.name in endings.roles]
    if not labels:
        raise ReportgenError("No run has a result.", "Check the logs, or choose another column with --value.", source)
    raise ReportgenError(
        f"By column '{labels[0].name}', no run ended well.",
        "List the words or codes of a good end with --ok, or leave that column out with --ignore.",
        source,
        suggestions=[{"ignore": (labels[0].name,)}],
        candidates={label.name: first_values(label.values, 20) for label in labels},
    )


def efforts_at_cutoff(runs: pd.DataFrame, effort: np.ndarray, movable: np.ndarray, budgets: np.ndarray) -> np.ndarray:
    """With one record a run: the `movable` runs, which are unsolved, end at the cutoff however quickly they ended.

    `budgets` holds each run's stated limit, or NaN. Without one, the cutoff is where unsolved runs gather on that
    problem, or else the study's longest run. An algorithm whose unsolved runs all end together had a limit of its own,
    unless they end long before anything was solved.
    """
    table = runs.assign(effort=effort, unsolved=np.where(movable, effort, np.nan))
    quickest = np.fmin.reduce(effort[runs["solved"] > 0], initial=np.inf) if (runs["solved"] > 0).any() else 0

    def limit_of(keys: list[str]) -> np.ndarray:
        groups = table.groupby(keys, sort=False)
        longest = groups["effort"].transform("max")
        is_near = (table["unsolved"] * SAME_LIMIT >= longest).groupby([table[key] for key in keys], sort=False)
        near, unsolved = is_near.transform("sum"), groups["unsolved"].transform("count")
        return longest.where((near >= _RUNS_THAT_SHOW_A_LIMIT) & (2 * near > unsolved) & (10 * longest > quickest))

    limits = pd.Series(budgets, runs.index)
    for keys in (["problem", "algorithm"], ["algorithm"], ["problem"]):
        limits = limits.fillna(limit_of(keys))
    limits = limits.fillna(np.fmax.reduce(effort, initial=0)).to_numpy()
    return np.where(movable & ~(effort * SAME_LIMIT >= limits), limits, effort)
