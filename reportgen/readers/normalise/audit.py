"""Show each column without a role to be harmless, or ask about it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.errors import Options, ReportgenError
from reportgen.model.records import Column
from reportgen.readers.base import Log, Request
from reportgen.readers.families import RUN_NAMES, family_of
from reportgen.readers.normalise.labels import Label
from reportgen.readers.normalise.merge import CELL, Merged, Variation, follows_from
from reportgen.readers.phrases import first_values, quoted_list, shell_option
from reportgen.readers.unused import unused_column_advice
from reportgen.readers.vocabulary.columns import ROLE_OF, SETTINGS, incidental_role, key, names_measurement, words_of
from reportgen.readers.vocabulary.outcomes import may_name_violation, may_say_outcome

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
    study = _with_id_and_solved_flags(study, logs)
    reasons = {}
    settings, marks = [], []
    for label in study.labels:
        if label.name in known:
            continue
        variation = study.variation(label)
        if incidental_role(label.name, ()) == "a remark":
            reasons[label.name] = "a remark"
        elif variation == Variation.RUN and not label.holds_signs and _sorts_runs(label, study.levels(label)):
            settings.append(label)
        elif variation > Variation.PROBLEM and _may_mark_bad_runs(label, study, variation):
            marks.append(label)
        elif label.holds_signs:
            reasons[label.name] = "another measurement"
        else:
            reasons[label.name] = _REASONS[variation]
    if settings:  # These come first, since naming one can explain the others.
        raise _question_about_settings(settings, logs)
    if marks:
        raise _question_about_mark(marks[0])
    has_own_ids = np.array([not (log.exact or log.run_parts) for log in logs])[study.runs["log"]]
    _check_run_names(study.runs[has_own_ids], logs, request)
    return {name: f"not used: {reason}" for name, reason in reasons.items()}


def _with_id_and_solved_flags(study: Merged, logs: Sequence[Log]) -> Merged:
    has_id = np.array([log.named_runs for log in logs])[study.runs["log"]]
    is_solved = study.columns["solved"][study.ends - 1] if "solved" in study.columns else 0
    return replace(study, runs=study.runs.assign(has_id=has_id, is_solved=is_solved))


def _may_mark_bad_runs(label: Label, study: Merged, variation: Variation) -> bool:
    """A flag, a word or a penalty that is not understood may be all that marks the runs which must not win."""
    if variation == Variation.RECORD:
        tells_of_progress = bool(set(_PROGRESS.split()) & set(words_of(label.name)))
        return (_is_worded_flag(label) and not tells_of_progress) or _may_be_penalty(label)
    if variation == Variation.ALGORITHM and not label.holds_signs:  # A setting of each, unless its name says otherwise.
        return may_say_outcome(label.name) and not may_name_violation(label.name)
    levels = study.levels(label)
    if follows_from(levels, ["status"]) or follows_from(levels, ["is_solved"]):
        return False
    if _is_worded_flag(label) or _may_be_penalty(label):
        return True
    if label.holds_numbers:
        return _numbers_may_mark_runs(label, levels, study)
    if len(label.values) > _FEW_WORDS:
        return False
    return may_say_outcome(label.name) or _sets_apart(levels["level"].to_numpy(), levels, study)


def _numbers_may_mark_runs(label: Label, levels: pd.DataFrame, study: Merged) -> bool:
    """Whether they may be codes for outcomes, or a count that is above zero for clearly better or worse runs."""
    if len(label.values) <= 3 and may_say_outcome(label.name):
        return True
    if not _is_partly_zero(label) or names_measurement(label.name):
        return False
    group_of_run = _is_above_zero(label).astype(int)[levels["level"]]
    return _sets_apart(group_of_run, levels, study)


def _is_worded_flag(label: Label) -> bool:
    return label.holds_truths and len(label.values) > 1 and not label.holds_numbers


def _may_be_penalty(label: Label) -> bool:
    return _is_partly_zero(label) and may_name_violation(label.name)


def _is_partly_zero(label: Label) -> bool:
    return label.holds_numbers and bool(_is_above_zero(label).any()) and 0 in label.signs


def _is_above_zero(label: Label) -> np.ndarray:
    """For each of the label's values, whether it is above zero, however slightly."""
    return np.isin(label.signs, (1, 2))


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
    role = ROLE_OF.get(key(label.name))
    is_named = key(label.name) in SETTINGS or role in ("algorithm", "problem", "dimension")
    has_ids = bool(levels["has_id"].all())
    has_many_values = 2 * len(label.values) > len(levels) + 2
    if has_many_values and (has_ids or not is_named):
        return False

    levels = _in_mixed_cells(levels)
    sizes = levels.groupby([*CELL, "level"], sort=False).size()
    are_groups_small = 2 * len(sizes) > len(levels)  # Fewer than two runs each, on average.
    if are_groups_small:
        is_second_id = has_ids and follows_from(levels, ["run"]) and levels["run"].duplicated().any()
        if role == "run" or is_second_id:
            return False
        if label.holds_numbers or (has_ids and not is_named):
            return _is_shared(sizes)
        return True
    if is_named or not (has_ids or label.holds_numbers):
        return True
    return _groups_look_planned(label, levels, sizes)


def _in_mixed_cells(levels: pd.DataFrame) -> pd.DataFrame:
    """The runs of each algorithm and problem whose runs differ in their level."""
    return levels[levels.groupby(CELL)["level"].transform("nunique") > 1]


def _groups_look_planned(label: Label, levels: pd.DataFrame, sizes: pd.Series) -> bool:
    """Whether the runs of equal value form groups too orderly for chance. `sizes` counts the runs of each group."""
    groups = levels[[*CELL, "level"]]
    opens_block = (groups != groups.shift()).any(axis=1)
    in_blocks = opens_block.sum() == len(sizes)
    is_balanced = bool((sizes.groupby(CELL).nunique() == 1).all())
    are_few_fractions = len(label.values) <= 5 and _has_fractions(label)
    is_regular = len(levels) >= _FEWEST_RUNS and (in_blocks or is_balanced or are_few_fractions)
    are_words_in_blocks = in_blocks and not label.holds_numbers
    return sizes.min() > 1 and (is_regular or _is_shared(sizes) or are_words_in_blocks)


def _has_fractions(label: Label) -> bool:
    return bool((np.nan_to_num(label.numbers, posinf=0, neginf=0) % 1).any())


def _is_shared(sizes: pd.Series) -> bool:
    """Whether the algorithms on each problem have the same values equally often; or, of one algorithm, the problems.

    `sizes` counts the runs of each problem, algorithm and value.
    """
    counts = sizes.rename("runs").reset_index()
    mixes = (
        pd.util.hash_pandas_object(counts[["level", "runs"]], index=False).groupby([counts[key] for key in CELL]).sum()
    )
    by_problem = mixes.groupby("problem")
    has_rivals = by_problem.size().max() > 1
    return len(mixes) > 1 and bool((by_problem.nunique() == 1).all() if has_rivals else mixes.nunique() == 1)


def _question_about_settings(settings: Sequence[Label], logs: Sequence[Log]) -> ReportgenError:
    first = settings[0]
    log = next(log for log in logs if first.name in log.labels)
    headings = {
        role: [name, *(column.name for column in log.other_columns if column.role == role)]
        for role, name in log.roles.items()
        if name
    }
    candidates = {label.name: first_values(label.values) for label in settings}
    return ReportgenError(
        f"Rows that would count as repeated runs differ in {quoted_list(candidates)}, and would be pooled unseen.",
        file=first.source,
        **unused_column_advice(candidates, headings, can_pool=True),
    )


def _question_about_mark(label: Label) -> ReportgenError:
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
    families = {name: family_of(name) for name in runs["run"].unique()}
    if len(set(families.values())) < 2:
        return
    levels = runs.assign(level=runs["run"].map(families))
    sizes = _in_mixed_cells(levels).groupby([*CELL, "level"]).size()
    if not len(sizes) or sizes.median() < 2 or request.is_ignored(RUN_NAMES):
        return
    problem, algorithm, _ = sizes.index[0]
    examples = levels[(levels["problem"] == problem) & (levels["algorithm"] == algorithm)].drop_duplicates("level")
    raise ReportgenError(
        f"The names of the runs of '{algorithm}' fall into families, as if they were on different problems "
        "or had different settings.",
        "Give that part of the name a column of its own, or a field of --pattern: {problem} or {algorithm}. "
        f"If the runs are repetitions all the same, add {shell_option('ignore', RUN_NAMES)}.",
        logs[examples["log"].iloc[0]].source,
        suggestions=[{"ignore": (RUN_NAMES,)}],
        candidates={RUN_NAMES: first_values(examples["run"], width=90)},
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
