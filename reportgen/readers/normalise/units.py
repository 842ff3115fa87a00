"""Bring the values of a study into one unit, where a column or the cells themselves give units."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.model.units import conversion_factor, unit_of
from reportgen.readers.base import Log
from reportgen.readers.normalise.labels import Label
from reportgen.readers.normalise.merge import Merged
from reportgen.readers.phrases import first_values, quoted_list
from reportgen.readers.vocabulary.columns import key, unit_in, words_of
from reportgen.readers.vocabulary.quantities import is_generic, names_time

_MOST_UNITS = 30


@dataclass(frozen=True, kw_only=True)
class Units:
    """`of_problems` has the unit of each problem's values, and `roles` the columns that gave units."""

    of_problems: dict[str, str] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()

    @property
    def common(self) -> str:
        units = set(self.of_problems.values())
        return units.pop() if len(units) == 1 else ""

    @property
    def are_times(self) -> bool:
        units = [unit_of(text) for text in set(self.of_problems.values())]
        return bool(units) and all(unit and unit.is_time for unit in units)


def with_common_heading_units(logs: Sequence[Log]) -> tuple[list[Log], list[Note]]:
    """Files that head one quantity with different units, as "time (ms)" and "time (s)", take the first one's."""
    logs, notes = list(logs), set()
    for role in ("value", "effort"):
        target = getattr(logs[0], role)
        for place, log in enumerate(logs):
            name = getattr(log, role)
            is_same = key(name) == key(target) or (unit_of(name) and unit_of(target))
            factor = conversion_factor(unit_in(name), unit_in(target)) if name != target and is_same else None
            if factor is not None and role in log.columns:
                logs[place] = replace(log, columns=_converted(log.columns, role, factor), **{role: target})
                if factor != 1:
                    notes.add(Note("units", f"Numbers in {unit_in(name)} were converted to {unit_in(target)}."))
    return logs, sorted(notes)


def _converted(columns: Mapping[str, np.ndarray], role: str, factor: float | np.ndarray) -> dict[str, np.ndarray]:
    """The effort at the best value is converted together with the effort."""
    names = ("effort", "best_at") if role == "effort" else (role,)
    return {name: cells * factor if name in names else cells for name, cells in columns.items()}


def in_one_unit(study: Merged, value: str, effort: str) -> tuple[Merged, Units]:
    units = Units()
    for label in filter(None, (study.units, *study.labels)):
        role = "value" if label is study.units else _measured_column(label, value, effort)
        if role not in study.columns or (role == "value" and units.of_problems):
            continue
        factors, of_problems, notes = _factors_to_usual_unit(study, label, study.columns[role])
        study = replace(study, columns=_converted(study.columns, role, factors))
        units = Units(
            of_problems=of_problems if role == "value" else units.of_problems,
            roles=units.roles | {label.name: f"unit of the {role}"},
            notes=(*units.notes, *notes),
        )
    return study, units


def _measured_column(label: Label, value: str, effort: str) -> str:
    """The "value" or the "effort" if this column holds their unit, by its name or by what it holds; else nothing."""
    if len(label.values) > _MOST_UNITS or label.holds_numbers:
        return ""
    words = set(words_of(label.name))
    holds_units = _holds_units(label)
    if not (words & {"unit", "units"} or holds_units):
        return ""
    if _holds_only_times(label) and not names_time(value):
        if names_time(effort):
            return "effort"
        return "value" if is_generic(value) or len(words) == 1 else ""
    is_named_after_value = words <= {"unit", "units", "time", *words_of(value)}
    return "value" if is_named_after_value or is_generic(value) or holds_units else ""


def _holds_units(label: Label) -> bool:
    """Whether half the values or more are units, and one of them could hardly be anything else."""
    units = [cell for cell in label.filled_values if unit_of(cell)]
    is_telling = any(len(cell) > 1 and cell.lower() not in ("min", "us", "ns") for cell in units)
    return is_telling and 2 * len(units) >= len(label.filled_values)


def _holds_only_times(label: Label) -> bool:
    """Whether some values are units, and all of those are units of time."""
    units = [unit for unit in map(unit_of, label.filled_values) if unit]
    return bool(units) and all(unit.is_time for unit in units)


def _factors_to_usual_unit(
    study: Merged, label: Label, numbers: np.ndarray
) -> tuple[np.ndarray, dict[str, str], list[Note]]:
    """What turns each number into the most usual unit of its kind, each problem's unit, and notes on conversions."""
    units = [*label.values, ""]
    codes = np.where(label.codes < 0, len(label.values), label.codes)
    has_size = np.isfinite(numbers) & (numbers != 0)
    uses = Counter(dict(zip(units, np.bincount(codes[has_size], minlength=len(units)).tolist(), strict=True)))
    usual = sorted(units, key=lambda unit: (-uses[unit], unit))
    targets = [next(each for each in usual if conversion_factor(unit, each) is not None) for unit in units]
    factors = np.array([conversion_factor(unit, target) for unit, target in zip(units, targets, strict=True)])

    problems = study.each_record(study.runs["problem"].to_numpy())[has_size]
    pairs = pd.DataFrame({"problem": problems, "unit": np.array(targets, object)[codes[has_size]]}).drop_duplicates()
    if (twice := pairs["problem"].duplicated(keep=False)).any():
        raise _question(label, pairs[pairs["problem"] == pairs.loc[twice, "problem"].iloc[0]])
    notes = [
        Note("units", f"Numbers in {unit} were converted to {target}.")
        for unit, target, factor in zip(units, targets, factors, strict=True)
        if factor != 1 and uses[unit]
    ]
    return factors[codes], dict(zip(pairs["problem"], pairs["unit"], strict=True)), notes


def _question(label: Label, pairs: pd.DataFrame) -> ReportgenError:
    units, problem = sorted(pairs["unit"]), pairs["problem"].iloc[0]
    where = f" on '{problem}'" if problem else ""
    if "" in units:
        cause = f"Some values{where} are in {quoted_list(units[1:])}, and others have no unit."
        return ReportgenError(cause, "Write all of them in one way.", label.source)
    cause = f"The values{where} are in {quoted_list(units)}, which do not convert into each other."
    if not label.name:
        return ReportgenError(cause, "Write all of them in one unit.", label.source)
    return ReportgenError(
        cause,
        f"Choose one with --where, or make column '{label.name}' part of the problem with --problem.",
        label.source,
        suggestions=[{"where": (f"{label.name}={unit}",)} for unit in units],
        candidates={label.name: first_values(label.values, 20)},
    )
