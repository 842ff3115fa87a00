"""Show each column without a role to be harmless, or ask about it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from reportgen.errors import Options, ReportgenError
from reportgen.model.records import Column
from reportgen.readers.base import Log, Request
from reportgen.readers.normalise.labels import Label
from reportgen.readers.normalise.merge import Merged, Variation, follows_from
from reportgen.readers.phrases import first_values, quoted_list, shell_option
from reportgen.readers.unused import unused_column_advice
from reportgen.readers.vocabulary.columns import ROLE_OF, SETTINGS, incidental_role, key, names_measurement, words_of
from reportgen.readers.vocabulary.outcomes import may_name_violation, may_say_outcome

_CELL = ["problem", "algorithm"]
_RUN_NAMES = "run names"
# Flags that tell of a search's progress, and take nothing away from a record.
_PROGRESS = "done accepted accept improved improvement best new record restart terminal truncated final last stop"
_FEWEST_RUNS = 8  # Among fewer, a measurement falls into equal groups by chance.
_FEW_WORDS = 8
_REASONS = {
    Variation.NOTHING: "the same throughout",
    Variation.PROBLEM: "the same for all runs on a problem",
    Variation.ALGORITHM: "the same for all runs of an algorithm",
    Variation.ALGORITHM_AND_PROBLEM: "the same for all runs of an algorithm on a problem",
    Variation.RUN: "differs between runs, and sets no group of them apart",
    Variation.RECORD: "changes along a run",
}


def harmless_roles(study: Merged, logs: Sequence[Log], known: Mapping[str, str], request: Request) -> dict[str, str]:
    """Why each label that is not `known` can be left out. Those that cannot are asked about."""
    has_id = np.array([log.named_runs for log in logs])[study.runs["log"]]
    is_solved = study.columns["solved"][study.ends - 1] if "solved" in study.columns else 0
    study = replace(study, runs=study.runs.assign(has_id=has_id, is_solved=is_solved))
    roles, settings, marks = {}, [], []
    for label in (label for label in study.labels if label.name not in known):
        variation = study.variation(label)
        if incidental_role(label.name, ()) == "a remark":
            roles[label.name] = "a remark"
        elif variation == Variation.RUN and not label.holds_signs and _sorts_runs(label, study.levels(label)):
            settings.append(label)
        elif variation > Variation.PROBLEM and _may_mark_bad_runs(label, study, variation):
            marks.append(label)
        else:
            roles[label.name] = "another measurement" if label.holds_signs else _REASONS[variation]
    if settings or marks:
        raise _question(settings, marks, logs)
    has_own_ids = np.array([not (log.exact or log.run_parts) for log in logs])[study.runs["log"]]
    _check_run_names(study.runs[has_own_ids], logs, request)
    return {name: f"not used: {reason}" for name, reason in roles.items()}


def _may_mark_bad_runs(label: Label, study: Merged, variation: Variation) -> bool:
    """A flag, a word or a penalty that is not understood may be all that marks the runs which must not win."""
    is_flag = label.holds_truths and len(label.values) > 1
    is_worded_flag = is_flag and not label.holds_numbers
    is_above_zero = np.isin(label.signs, (1, 2))
    is_partly_zero = label.holds_numbers and bool(is_above_zero.any()) and 0 in label.signs
    if variation == Variation.RECORD:
        is_progress = bool(set(_PROGRESS.split()) & set(words_of(label.name)))
        return (is_worded_flag and not is_progress) or (is_partly_zero and may_name_violation(label.name))
    if variation == Variation.ALGORITHM and not label.holds_signs:  # A setting of each, unless its name says otherwise.
        return may_say_outcome(label.name) and not may_name_violation(label.name)
    levels = study.levels(label)
    if follows_from(levels, ["status"]) or follows_from(levels, ["is_solved"]):
        return False
    if is_worded_flag or (is_partly_zero and may_name_violation(label.name)):
        return True
    if label.holds_numbers:
        is_code = len(label.values) <= 3 and may_say_outcome(label.name)
        is_count = is_partly_zero and not names_measurement(label.name)
        return is_code or (is_count and _sets_apart(is_above_zero.astype(int)[levels["level"]], levels, study))
    is_few = len(label.values) <= _FEW_WORDS
    return is_few and (may_say_outcome(label.name) or _sets_apart(levels["level"].to_numpy(), levels, study))


def _sets_apart(groups: np.ndarray, levels: pd.DataFrame, study: Merged) -> bool:
    """Whether the runs of some group are clearly better or worse than the others on their problems.

    Clearly means that their ranks differ by three standard errors, and by a third of their range.
    """
    result = study.columns.get("value", study.columns.get("effort", np.zeros(study.size)))[study.ends - 1]
    ranks = pd.Series(result[levels.index]).groupby(levels["problem"].to_numpy()).rank(pct=True)
    ranks = (ranks - ranks.groupby(levels["problem"].to_numpy()).transform("mean")).dropna()
    own = ranks.groupby(groups[ranks.index]).agg(["sum", "size"])
    own = own[own["size"] < len(ranks)]
    share = own["size"] * (1 - own["size"] / max(len(ranks), 1))
    return bool(((own["sum"].abs() > 3 * ranks.std() * np.sqrt(share)) & (own["sum"].abs() > share / 3)).any())


def _sorts_runs(label: Label, levels: pd.DataFrame) -> bool:
    """Whether a column that differs among would-be repetitions does so as a setting does, and not as a measurement.

    A setting's values come again: for several runs of one algorithm on one problem, or for each algorithm in turn.
    """
    is_named = key(label.name) in SETTINGS or ROLE_OF.get(key(label.name)) in ("algorithm", "problem", "dimension")
    has_ids = bool(levels["has_id"].all())
    if 2 * len(label.values) > len(levels) + 2 and (has_ids or not is_named):
        return False
    levels = levels[levels.groupby(_CELL)["level"].transform("nunique") > 1]
    sizes = levels.groupby([*_CELL, "level"], sort=False).size()
    if 2 * len(sizes) > len(levels):
        is_second_id = has_ids and follows_from(levels, ["run"]) and levels["run"].duplicated().any()
        if ROLE_OF.get(key(label.name)) == "run" or is_second_id:
            return False
        return _is_shared(sizes) if label.holds_numbers or (has_ids and not is_named) else True
    if is_named or not (has_ids or label.holds_numbers):
        return True
    in_blocks = len(sizes) == (levels[[*_CELL, "level"]] != levels[[*_CELL, "level"]].shift()).any(axis=1).sum()
    is_balanced = bool((sizes.groupby(_CELL).nunique() == 1).all())
    are_few_fractions = len(label.values) <= 5 and bool((np.nan_to_num(label.numbers, posinf=0, neginf=0) % 1).any())
    is_regular = len(levels) >= _FEWEST_RUNS and (in_blocks or is_balanced or are_few_fractions)
    return sizes.min() > 1 and (is_regular or _is_shared(sizes) or (in_blocks and not label.holds_numbers))


def _is_shared(sizes: pd.Series) -> bool:
    """Whether the algorithms on each problem have the same values equally often; or, of one algorithm, the problems.

    `sizes` counts the runs of each problem, algorithm and value.
    """
    counts = sizes.rename("runs").reset_index()
    mixes = (
        pd.util.hash_pandas_object(counts[["level", "runs"]], index=False).groupby([counts[key] for key in _CELL]).sum()
    )
    by_problem = mixes.groupby("problem")
    has_rivals = by_problem.size().max() > 1
    return len(mixes) > 1 and bool((by_problem.nunique() == 1).all() if has_rivals else mixes.nunique() == 1)


def _question(settings: Sequence[Label], marks: Sequence[Label], logs: Sequence[Log]) -> ReportgenError:
    """The settings come first, since naming one can explain the others."""
    label = (settings or marks)[0]
    if settings:
        log = next(log for log in logs if label.name in log.labels)
        headings = {
            role: [name, *(column.name for column in log.other_columns if column.role == role)]
            for role, name in log.roles.items()
            if name
        }
        candidates = {label.name: first_values(label.values) for label in settings}
        return ReportgenError(
            f"Rows that would count as repeated runs differ in {quoted_list(candidates)}, and would be pooled unseen.",
            file=label.source,
            **unused_column_advice(candidates, headings, can_pool=True),
        )
    suggestions: list[Options] = [{"ignore": (label.name,)}]
    remedy = ""
    if label.holds_numbers and not label.holds_truths:
        remedy += f"If records above zero are infeasible, add {shell_option('violation', label.name)}. "
        suggestions.append({"violation": label.name})
    if not label.holds_signs:
        remedy += (
            f"If it says how runs ended, add {shell_option('status', label.name)}, and list the good ends with --ok. "
        )
        suggestions += [{"status": label.name, "ok": (cell or "(empty)",)} for cell in label.values[:3]]
    return ReportgenError(
        f"Column '{label.name}' has no role, and may mark runs that failed or are infeasible.",
        f"{remedy}If it is a setting, name it with --parameter or --problem. "
        f"Otherwise add {shell_option('ignore', label.name)}.",
        label.source,
        suggestions=suggestions,
        candidates={label.name: first_values(label.values, _FEW_WORDS)},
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
        f"If the runs are repetitions all the same, add {shell_option('ignore', _RUN_NAMES)}.",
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
