"""Show each column without a role to be harmless, or ask about it."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.model.records import Column
from reportgen.readers.base import Log, Request
from reportgen.readers.normalise.merge import Label, Merged
from reportgen.readers.phrases import first_values, listed, typed
from reportgen.readers.unused import unused_column_advice
from reportgen.readers.vocabulary.columns import ROLE_OF, SETTINGS, key, words_of
from reportgen.readers.vocabulary.outcomes import TRUTHS, may_name_violation
from reportgen.settings import as_number

_CELL = ["problem", "algorithm"]
_RUN_NAMES = "run names"
# Flags that tell of a search's progress, and take nothing away from a record.
_PROGRESS = {"done", "accepted", "accept", "improved", "improvement", "best", "restart", "terminal", "truncated"}
_FEWEST_RUNS = 4


def harmless_roles(study: Merged, logs: Sequence[Log], known: Mapping[str, str], request: Request) -> dict[str, str]:
    """Why each label that is not `known` can be left out. Those that cannot are asked about."""
    runs = study.runs.assign(has_id=np.array([log.named_runs for log in logs])[study.runs["log"]])
    roles, settings = {}, []
    for label in (label for label in study.labels if label.name not in known):
        levels = runs.assign(level=label.codes[study.starts])[label.codes[study.starts] >= 0]
        changes = bool((study.each_record(label.codes[study.starts]) != label.codes).any())
        _check_no_outcome(label, levels, changes)
        if len(label.values) == 1:
            roles[label.name] = "the same throughout"
        elif changes:
            roles[label.name] = "changes along a run"
        elif _follows_from(levels, _CELL):
            roles[label.name] = "the same for all runs of an algorithm on a problem"
        elif _sorts_runs(label, levels):
            settings.append(label)
        else:
            roles[label.name] = "differs from run to run, and sorts them into no groups"
    if settings:
        raise _settings_question(settings, logs)
    _check_run_names(runs[np.array([not (log.exact or log.run_parts) for log in logs])[runs["log"]]], logs, request)
    return {name: f"not used: {reason}" for name, reason in roles.items()}


def _follows_from(levels: pd.DataFrame, keys: list[str]) -> bool:
    return len(levels.drop_duplicates([*keys, "level"])) == len(levels.drop_duplicates(keys))


def _check_no_outcome(label: Label, levels: pd.DataFrame, changes: bool) -> None:
    """A flag or a penalty that is not understood may be all that marks the runs which must not win."""
    filled = [cell for cell in label.values if cell]
    numbers = [number for cell in filled if (number := as_number(cell)) is not None]
    of_problem = not changes and _follows_from(levels, ["problem"])
    if may_name_violation(label.name) and numbers and min(numbers) <= 0 < max(numbers) and not of_problem:
        raise ReportgenError(
            f"Column '{label.name}' may say which solutions violate a constraint.",
            f"If those above zero are infeasible, add {typed('violation', label.name)}; "
            f"if not, {typed('ignore', label.name)}.",
            label.source,
            suggestions=[{"violation": label.name}, {"ignore": (label.name,)}],
        )
    if {TRUTHS.get(cell.lower()) for cell in filled} != {True, False} or of_problem:
        return
    if changes and (len(numbers) == len(filled) or _PROGRESS & set(words_of(label.name))):
        return
    if not changes and (_follows_from(levels, ["algorithm"]) or _follows_from(levels, ["status"])):
        return
    raise ReportgenError(
        f"The yes-or-no column '{label.name}' has no role, and differs between runs.",
        f"If it says which runs ended well, add {typed('status', label.name)} and the good answer with --ok. If it is "
        f"a setting, name it with --parameter or --problem. Otherwise add {typed('ignore', label.name)}.",
        label.source,
        suggestions=[{"ignore": (label.name,)}, *({"status": label.name, "ok": (cell,)} for cell in filled)],
        candidates={label.name: first_values(label.values)},
    )


def _sorts_runs(label: Label, levels: pd.DataFrame) -> bool:
    """Whether a column that differs among would-be repetitions does so as a setting does, and not as a measurement.

    A setting's values come again: for several runs of one algorithm on one problem, or for each algorithm in turn.
    """
    levels = levels[levels.groupby(_CELL)["level"].transform("nunique") > 1]
    sizes = levels.groupby([*_CELL, "level"], sort=False).size()
    numbers = [as_number(cell) for cell in label.values if cell]
    is_named = key(label.name) in SETTINGS or ROLE_OF.get(key(label.name)) in ("algorithm", "problem", "dimension")
    if 2 * len(sizes) > len(levels):
        is_second_id = _follows_from(levels, ["run"]) and levels["run"].duplicated().any()
        if ROLE_OF.get(key(label.name)) == "run" or (levels["has_id"].all() and is_second_id):
            return False
        if None in numbers:
            return 2 * levels["level"].nunique() <= len(levels) or (is_named and not levels["has_id"].all())
        return _is_shared(sizes)
    if None in numbers or is_named:
        return True
    in_blocks = len(sizes) == (levels[[*_CELL, "level"]] != levels[[*_CELL, "level"]].shift()).any(axis=1).sum()
    is_balanced = bool((sizes.groupby(_CELL).nunique() == 1).all())
    are_few_fractions = len(numbers) <= 5 and any(number and number % 1 for number in numbers)
    return (
        len(levels) >= _FEWEST_RUNS
        and sizes.min() > 1
        and (in_blocks or is_balanced or are_few_fractions or _is_shared(sizes))
    )


def _is_shared(sizes: pd.Series) -> bool:
    """Whether the algorithms on each problem have the same values equally often; or, of one algorithm, the problems.

    `sizes` counts the runs of each problem, algorithm and value.
    """
    mixes = sizes.groupby(_CELL).agg(
        lambda own: hash(frozenset(zip(own.index.get_level_values("level"), own, strict=True)))
    )
    by_problem = mixes.groupby("problem")
    return len(mixes) > 1 and bool(
        (by_problem.nunique() == 1).all() if by_problem.size().max() > 1 else mixes.nunique() == 1
    )


def _settings_question(labels: Sequence[Label], logs: Sequence[Log]) -> ReportgenError:
    log = next(log for log in logs if labels[0].name in log.labels)
    headings = {
        role: [name, *(column.name for column in log.other_columns if column.role == role)]
        for role, name in log.roles.items()
        if name
    }
    candidates = {label.name: first_values(label.values) for label in labels}
    return ReportgenError(
        f"Rows that would count as repeated runs differ in {listed(candidates)}, and would be pooled unseen.",
        file=labels[0].source,
        **unused_column_advice(candidates, headings, can_pool=True),
    )


def _check_run_names(runs: pd.DataFrame, logs: Sequence[Log], request: Request) -> None:
    """Runs called berlin_1, berlin_2, paris_1 and paris_2 are unlikely to be four repetitions."""
    families = {name: " ".join(re.findall(r"(?<![^\W_])[^\W\d_]+(?![^\W_])", name)) for name in runs["run"].unique()}
    if len(set(families.values())) < 2:
        return
    levels = runs.assign(level=runs["run"].map(families))
    sizes = levels[levels.groupby(_CELL)["level"].transform("nunique") > 1].groupby([*_CELL, "level"]).size()
    if not len(sizes) or sizes.median() < 2:
        return
    if globs := [glob for glob in request.settings.ignore if fnmatchcase(_RUN_NAMES, glob)]:
        request.count_as_matched("ignore", globs[0])
        return
    problem, algorithm, _ = sizes.index[0]
    examples = levels[(levels["problem"] == problem) & (levels["algorithm"] == algorithm)].drop_duplicates("level")
    raise ReportgenError(
        f"The names of the runs of '{algorithm}' fall into families, as if they were on different problems "
        "or had different settings.",
        "Give that part of the name a column of its own, or a field of --pattern such as {problem}. "
        f"If the runs are repetitions all the same, add {typed('ignore', _RUN_NAMES)}.",
        logs[examples["log"].iloc[0]].source,
        suggestions=[{"ignore": (_RUN_NAMES,)}],
        candidates={_RUN_NAMES: first_values(examples["run"], width=90)},
    )


def column_listing(logs: Sequence[Log], label_roles: Mapping[str, str]) -> tuple[Column, ...]:
    """Each column once with its role, those that make the records first."""
    main = [
        Column(name, role.replace("best_at", "effort at the best value"))
        for log in logs
        for role, name in log.roles.items()
    ]
    labels = [Column(name, role) for name, role in label_roles.items()]
    columns: dict[str, Column] = {}
    for column in [*main, *labels, *(column for log in logs for column in log.other_columns)]:
        columns.setdefault(column.name, column)
    return tuple(sorted((each for each in columns.values() if each.name), key=lambda each: each.role.startswith("not")))
