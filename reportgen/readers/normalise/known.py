"""Each problem's best known value and size, from the columns that repeat them in every row."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.model.known import agree, rounding_of
from reportgen.model.problem import Problem
from reportgen.model.records import Note, Records
from reportgen.readers.base import Log
from reportgen.readers.phrases import shell_option
from reportgen.readers.vocabulary.known import may_be_objective, names_best_known, names_optimum, size_headings
from reportgen.readers.vocabulary.quantities import names_amount

BEST_KNOWN, OPTIMUM = "best known value", "optimum"  # The roles of such columns.

Facts = dict[str, dict[float, str]]
"""For each problem, the numbers that a column gives it, each with a file that has it."""


def with_known_columns(
    problems: Sequence[Problem], logs: Sequence[Log], value: str
) -> tuple[list[Problem], dict[str, str]]:
    """The problems with what the columns say of them, and the roles of those columns."""
    facts = {name: _facts(logs, name) for name in sorted({name for log in logs for name in log.problem_facts})}
    described, roles = {problem.name: problem for problem in problems}, {}
    for heading, own in facts.items():
        if not own or not (names_best_known(heading) or names_optimum(heading)):
            continue
        if not value or not may_be_objective(value):
            roles[heading] = "not used: a best known value of another quantity"
        elif names_optimum(heading) and not all(agree(min(each), max(each)) for each in own.values()):
            roles[heading] = "not used: an optimum that differs between runs"
        else:
            roles[heading] = OPTIMUM if names_optimum(heading) else BEST_KNOWN
            described |= {name: _with_value(described[name], heading, numbers) for name, numbers in own.items()}
    is_expected = len(problems) == 1 or any(each.best_known is not None for each in described.values())
    for heading in size_headings(list(facts)):
        if sizes := _sizes(facts[heading], may_be_equal=is_expected):
            roles[heading] = "size of the problem"
            described |= {name: replace(described[name], size=size) for name, size in sizes.items()}
            break
    return list(described.values()), roles


def _facts(logs: Sequence[Log], heading: str) -> Facts:
    """The least and the greatest number of each run stand for all of its rows."""
    facts: Facts = defaultdict(dict)
    for log in (log for log in logs if heading in log.problem_facts):
        sizes, names = log.stretches["records"], log.stretches["problem"].tolist()
        for extreme in np.fmin, np.fmax:
            numbers = extreme.reduceat(log.problem_facts[heading], np.cumsum(sizes) - sizes)
            for name, number in zip(names, numbers.tolist(), strict=True):
                if not math.isnan(number):
                    facts[name].setdefault(number, log.source)
    return facts


def _with_value(problem: Problem, heading: str, numbers: dict[float, str]) -> Problem:
    """Of copies that differ only in their rounding, the finest counts."""
    low, high = min(numbers), max(numbers)
    if not agree(low, high):
        elsewhere = "" if numbers[high] == numbers[low] else f" (in {numbers[high]})"
        raise _question(heading, problem, f"both {low:.15g} and {high:.15g}{elsewhere}", numbers[low])
    value = min(low, high, key=rounding_of)
    if problem.best_known is not None and not agree(value, problem.best_known):
        raise _question(heading, problem, f"{value:.15g}, and another column {problem.best_known:.15g}", numbers[value])
    return replace(problem, best_known=value, is_optimal=problem.is_optimal or names_optimum(heading))


def _question(heading: str, problem: Problem, values: str, source: str) -> ReportgenError:
    return ReportgenError(
        f"Column '{heading}' gives {f'{problem.name!r}' if problem.name else 'one problem'} {values}, "
        "but a problem has one best known value.",
        "Correct it or, if these are different problems, name the columns that tell them apart with --problem. "
        f"To do without the column, add {shell_option('ignore', heading)}.",
        source,
        suggestions=[{"ignore": (heading,)}],
    )


def _sizes(facts: Facts, may_be_equal: bool) -> dict[str, int]:
    """One whole number for each problem, or nothing. An `n` that never changes may as well be a setting."""
    sizes = {name: min(numbers) for name, numbers in facts.items()}
    are_sizes = all(len(facts[name]) == 1 and size > 0 and size.is_integer() for name, size in sizes.items())
    if not are_sizes or not (may_be_equal or len(set(sizes.values())) > 1):
        return {}
    return {name: int(size) for name, size in sizes.items()}


def known_heading(records: Records) -> str:
    """The heading of the column that gave the best known values."""
    return next((each.name for each in records.columns if each.role in (BEST_KNOWN, OPTIMUM)), "bks")


def without_placeholders(records: Records, file: str = "") -> Records:
    """A known value such as -1 or -999 may stand for none, where all values of the problem's runs are above zero.

    It does if the quantity is an amount such as a cost, which is nowhere below zero, and at least 1 on that problem.
    Otherwise this asks. `file` is that of `--optima`, if the values came from there.
    """
    known = {each.name: each.best_known for each in records.problems if each.best_known is not None}
    marks = {name: value for name, value in known.items() if re.fullmatch("-(1|99+)", f"{value:.15g}")}
    if not marks:
        return records
    lowest_of_runs = np.minimum.reduceat(
        np.where(np.isfinite(records.value), records.value, np.inf), records.offsets[:-1]
    )
    lowest = records.runs.assign(lowest=lowest_of_runs).groupby("problem")["lowest"].min()
    is_never_negative = lowest.min() >= 0 and all(value >= 0 for name, value in known.items() if name not in marks)
    suspects = [name for name in marks if lowest[name] > 0]
    for name in suspects:
        if not (names_amount(records.metric.name) and is_never_negative and lowest[name] >= 1):
            raise _question_about_placeholder(records, name, marks[name], file)
    problems = tuple(
        replace(each, best_known=None, is_optimal=False, optimum=None) if each.name in suspects else each
        for each in records.problems
    )
    notes = [
        Note("placeholder", f"A best known value of {marks[name]:.15g} is taken to mean that none is known.", name)
        for name in suspects
    ]
    return replace(records, problems=problems, notes=(*records.notes, *notes))


def _question_about_placeholder(records: Records, name: str, value: float, file: str) -> ReportgenError:
    whose = f"'{name}'" if name else "the problem"
    doubt = f"gives {whose} the value {value:.15g}, which may stand for none, since all its runs are above zero."
    if file:
        return ReportgenError(f"It {doubt}", "If so, leave the cell empty. If not, head the values 'optimum'.", file)
    heading = known_heading(records)
    return ReportgenError(
        f"Column '{heading}' {doubt}",
        f"If so, leave those cells empty, or add {shell_option('ignore', heading)} to do without the column. "
        "If not, add that too, and give the values with --optima, under the heading 'optimum'.",
        records.inputs[0].name if len(records.inputs) == 1 else "",
        suggestions=[{"ignore": (heading,)}],
    )


def known_of_one_metric(records: Records) -> Records:
    """A column of best known values is about one metric: of those that it can be about, the one that lies nearest."""
    candidates = [each for each in records.metrics if any(p.best_known is not None for p in each.problems)]
    owner = min(candidates, key=_distance_from_known) if len(candidates) > 1 else next(iter(candidates), None)

    def without_known(each: Records) -> Records:
        if owner is None or each.metric.name == owner.metric.name:
            return each
        problems = tuple(replace(problem, best_known=None, is_optimal=False) for problem in each.problems)
        return replace(each, problems=problems)

    return records.with_each(without_known)


def _distance_from_known(records: Records) -> float:
    """The median over problems of how near the nearest run ends, from 0 at the known value to 1 far from it."""
    known = records.runs["problem"].map({each.name: each.best_known for each in records.problems}).astype(float)
    ends = records.value[records.offsets[1:] - 1]
    distances = (known - ends).abs() / (known.abs() + np.abs(ends)).clip(lower=np.finfo(float).tiny)
    nearest = distances.groupby(records.runs["problem"]).min().dropna()
    return float(nearest.median()) if len(nearest) else 1.0
