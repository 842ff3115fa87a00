"""Many logs as one sorted set of columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.model.records import natural_order
from reportgen.readers.base import KEYS, Log


@dataclass(frozen=True)
class Merged:
    """`runs` has the names, `log` (an index), and `records` (a count); `columns` are sorted by run, then effort."""

    runs: pd.DataFrame
    columns: dict[str, np.ndarray]

    @property
    def starts(self) -> np.ndarray:
        sizes = self.runs["records"].to_numpy()
        return np.cumsum(sizes) - sizes


def common_name(logs: Sequence[Log], role: str) -> str:
    """What all logs call their value or effort. Different quantities are never pooled."""
    names: dict[str, tuple[str, str]] = {}
    for log in sorted(logs, key=lambda log: getattr(log, role)):
        name = (getattr(log, role) or role) if role in log.columns else ""
        names.setdefault(name.casefold(), (name, log.source))
    if len(names) > 1:
        (one, here), (other, there) = list(names.values())[-2:]
        first = f"'{one}'" if one else "missing"
        raise ReportgenError(
            f"The {role} is {first} in {here} but '{other}' in {there}.",
            f"Choose one column for all with --{role}, or skip files with --exclude.",
        )
    return next(iter(names.values()))[0]


def merged(logs: Sequence[Log]) -> Merged:
    has_solved = ["solved" in log.columns for log in logs]
    if any(has_solved) and not all(has_solved):
        raise ReportgenError(
            f"It does not say which runs were solved, while {logs[has_solved.index(True)].source} does.",
            "Add that column, or skip the file with --exclude.",
            logs[has_solved.index(False)].source,
        )
    # Names are looked at once for each stretch of rows of one run, not once for each row.
    heads = [log.stretches for log in logs]
    names = {key: np.concatenate([head[key] for head in heads]) for key in KEYS}
    sizes = np.concatenate([head["records"] for head in heads])
    codes = {"log": np.repeat(np.arange(len(logs)), [len(head["records"]) for head in heads])}
    for key in KEYS:
        found, distinct = pd.factorize(names[key])
        codes[key] = pd.Index(natural_order(distinct)).get_indexer(distinct)[found]
    stretches = pd.DataFrame(codes).groupby([*KEYS, "log"]).ngroup().to_numpy()
    firsts = np.unique(stretches, return_index=True)[1]
    runs = pd.DataFrame({key: names[key][firsts] for key in KEYS} | {"log": codes["log"][firsts]})
    runs["records"] = np.bincount(stretches, sizes).astype(int)

    place = np.argsort(stretches, kind="stable")
    order = np.repeat((np.cumsum(sizes) - sizes)[place] - (np.cumsum(sizes[place]) - sizes[place]), sizes[place])
    order += np.arange(len(order))
    present = [name for name in ("effort", "value", "solved", "best_at") if all(name in log.columns for log in logs)]
    columns = {name: np.concatenate([log.columns[name] for log in logs], dtype=float)[order] for name in present}
    result = Merged(runs, columns)
    if "effort" in columns:
        back = columns["effort"][1:] < columns["effort"][:-1]
        back[result.starts[1:] - 1] = False
        if back.any():
            order = np.lexsort([columns["effort"], np.repeat(np.arange(len(runs)), runs["records"])])
            return Merged(runs, {name: column[order] for name, column in columns.items()})
    return result
