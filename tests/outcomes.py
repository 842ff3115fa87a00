"""Records in which chosen runs have ended badly, as `Records` documents them."""

from dataclasses import replace

import numpy as np

import reportgen


def loaded(table, **options):
    return reportgen.load(table, **{"jobs": 1} | options)


def runs_of(records, algorithm, problem=None, first=None):
    """Flags for the runs of an algorithm: on one problem or on all, and perhaps only the `first` few on each."""
    runs = records.runs
    chosen = (runs["algorithm"] == algorithm) & ((runs["problem"] == problem) | (problem is None))
    return (chosen & (runs.groupby(["problem", "algorithm"]).cumcount() < (first or len(runs)))).to_numpy()


def ended(records, chosen, status, cause=None, effort=None):
    """`records` with the `chosen` runs given a status. With an `effort`, each is cut to one record there."""
    cause = cause or ("error" if status == "failed" else "")
    if status == "no_result":
        effort = np.nan
    sizes = records.runs["records"].to_numpy()
    inside = np.repeat(chosen, sizes)
    value = records.value if status == "unfinished" else np.where(inside, np.nan, records.value)
    efforts, kept = records.effort, np.ones(len(inside), bool)
    if effort is not None:
        efforts, kept, sizes = np.where(inside, effort, efforts), ~inside, np.where(chosen, 1, sizes)
        kept[records.offsets[:-1]] = True
    runs = records.runs.assign(
        records=sizes,
        status=records.runs["status"].mask(chosen, status),
        cause=records.runs["cause"].mask(chosen, cause),
        copy_of=records.runs["copy_of"].mask(chosen, ""),
    )
    if status == "infeasible":
        runs = runs.assign(feasible_at=runs["feasible_at"].fillna(0).mask(chosen, np.inf))
    return replace(records, runs=runs, effort=efforts[kept], value=value[kept])


def feasible_from(records, efforts):
    """`records` in which each run has no solution before its entry of `efforts`."""
    since = np.repeat(efforts, records.runs["records"])
    runs = records.runs.assign(feasible_at=efforts, status=np.where(np.isinf(efforts), "infeasible", "ok"))
    return replace(records, runs=runs, value=np.where(records.effort < since, np.nan, records.value))


def winners(results, table="claims"):
    return set(results.tables[table]["winner"])
