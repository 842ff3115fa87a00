"""Run ids made of several columns, such as an instance and a repetition, whose mix differs between algorithms."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.model.problem import Problem
from reportgen.model.records import Note
from reportgen.readers.base import KEYS, Log
from reportgen.readers.vocabulary.columns import ROLE_OF, key

TOLERATED_SHIFT = 0.1  # The share of an algorithm's runs that would have to move for two mixes to be equal.


def with_balanced_problems(logs: Sequence[Log]) -> tuple[list[Log], list[Note]]:
    """More runs on an easy instance would look like a lead. Where that can happen, each instance is a problem."""
    logs, notes = list(logs), []
    names = dict.fromkeys(
        name for log in logs for name in log.run_parts if ROLE_OF.get(key(name)) != "run" and name not in log.labels
    )
    for name in names:
        frames = [log.rows[KEYS].assign(level=log.run_parts[name]) for log in logs if name in log.run_parts]
        runs = pd.concat([frame.drop_duplicates().astype(str) for frame in frames])
        uneven = {problem: text for problem, own in runs.groupby("problem") if (text := _imbalance(own, name))}
        logs = [_split(log, name, set(uneven)) if name in log.run_parts else log for log in logs]
        notes += [Note("imbalance", text) for text in uneven.values()]
    return logs, notes


def _imbalance(runs: pd.DataFrame, name: str) -> str:
    """A sentence on the largest imbalance among the runs on one problem, if it is more than is tolerated."""
    counts = pd.crosstab(runs["level"], runs["algorithm"])
    shares = counts / counts.sum()
    gaps = shares.max(axis=1) - shares.min(axis=1)
    # Levels that no algorithm repeats are repetitions themselves.
    if gaps.sum() / 2 <= TOLERATED_SHIFT or counts.max(axis=None) < 2:
        return ""
    level, problem = gaps.idxmax(), runs["problem"].iloc[0]
    most, fewest = shares.loc[level].idxmax(), shares.loc[level].idxmin()
    where = f" on {problem}" if problem else ""
    return (
        f"The runs{where} are imbalanced: {name} {level} has {counts.at[level, most]} of the {counts[most].sum()} runs "
        f"of {most}, but {counts.at[level, fewest]} of the {counts[fewest].sum()} of {fewest}. So each {name} counts "
        "as a problem of its own."
    )


def _split(log: Log, name: str, uneven: set[str]) -> Log:
    problems, levels = (np.asarray(column, object) for column in (log.columns["problem"], log.run_parts[name]))
    described = {problem.name: problem for problem in log.problems}
    parts = {}
    for problem, level in set(zip(problems, levels, strict=True)):
        whole = described.get(problem) or Problem(problem)
        part = replace(whole, name=f"{problem}, {name}={level}".removeprefix(", "), function=whole.function or problem)
        parts[problem, level] = part if problem in uneven else whole
    column = pd.Categorical([parts[pair].name for pair in zip(problems, levels, strict=True)])
    return replace(log, columns={**log.columns, "problem": column}, problems=tuple(parts.values()))
