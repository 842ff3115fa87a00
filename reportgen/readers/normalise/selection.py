"""`--where` on the names of runs, which logs of every format and stored reports have."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.conditions import Condition, parse_condition
from reportgen.errors import ReportgenError, closest_names
from reportgen.model.problem import Problem
from reportgen.model.records import Note, Records, Variant, natural_order
from reportgen.readers.base import KEYS, Log, Request
from reportgen.readers.vocabulary.columns import role_to_select_by
from reportgen.settings import Settings

_ROLES = ("algorithm", "problem", "function", "dimension", "group", "run")


class Selection:
    """Applies conditions to runs, and notes in its request what they have matched."""

    def __init__(self, conditions: Iterable[str], request: Request) -> None:
        self._conditions, self._request = list(map(parse_condition, conditions)), request

    def of_log(self, log: Log) -> Log:
        conditions = [each for each in self._conditions if each.text not in log.conditions_met]
        kept = self._keeps(conditions, log.stretches, log.problems, log.variants)
        if kept.all():
            return log
        log = log.with_rows(np.repeat(kept, log.stretches["records"]))
        return replace(log, notes=_notes_about(log.notes, log.names("algorithm"), log.names("problem")))

    def of_records(self, records: Records) -> Records:
        published = tuple(each for each in records.published if self.keeps_algorithm(each.algorithm))
        kept = self._keeps(self._conditions, records.runs, records.problems, records.variants)
        return _with_runs(replace(records, published=published), kept)

    def keeps_algorithm(self, name: str) -> bool:
        """Whether the conditions on algorithms admit one that has no runs, only published results."""
        conditions = [each for each in self._conditions if role_to_select_by(each.column) == "algorithm"]
        return bool(self._keeps(conditions, dict.fromkeys(KEYS, np.array([name], object)), (), ())[0])

    def of_baseline(self, records: Records) -> Records:
        """`records` without those runs of its baseline that the conditions leave out now, and would seem to be gone."""
        if not records.baseline or not self._conditions:
            return records
        before, cell = records.baseline.records, ["algorithm", "problem"]
        still_there = pd.MultiIndex.from_frame(before.runs[cell]).isin(pd.MultiIndex.from_frame(records.runs[cell]))
        # A condition that no name of the baseline meets is about another column of the logs.
        kept = [self._keeps([each], before.runs, before.problems, before.variants) for each in self._conditions]
        chosen = np.logical_and.reduce([np.ones(len(before.runs), bool), *(each for each in kept if each.any())])
        return replace(records, baseline=replace(records.baseline, records=_with_runs(before, chosen | still_there)))

    def _keeps(
        self,
        conditions: Sequence[Condition],
        runs: Mapping[str, np.ndarray],
        problems: Sequence[Problem],
        variants: Sequence[Variant],
    ) -> np.ndarray:
        described = {each.name: each for each in problems}
        bases = {each.name: each.base for each in variants}
        kept = np.ones(len(runs["run"]), bool)
        for condition in conditions:
            role = role_to_select_by(condition.column)
            if not role:
                continue
            names = runs[role if role in KEYS else "problem"]
            stays = {}
            for name in set(names):
                spellings = _spellings(name, role, described.get(name) or Problem(name), bases, self._request.settings)
                self._note_matches(condition, spellings)
                stays[name] = condition.keeps(spellings)
            kept &= np.array([stays[name] for name in names], bool)
        return kept

    def _note_matches(self, condition: Condition, spellings: Sequence[str]) -> None:
        """Note the usual spelling as one on offer, and each entry of the condition that any spelling meets."""
        self._request.offered[condition.text].update(spellings[:1])
        for spelling in spellings:
            for entry in condition.entries_met(spelling):
                self._request.count_as_matched(f"where {condition.text}", entry)

    def check_all_matched(self) -> None:
        """A slip in a name would otherwise drop or keep an algorithm unseen."""
        for condition in self._conditions:
            for entry in condition.entries:
                if (f"where {condition.text}", entry) not in self._request.matched:
                    raise ReportgenError(*self._complaint(condition, entry))

    def _complaint(self, condition: Condition, entry: str) -> tuple[str, str]:
        column, offered = condition.column, natural_order(self._request.offered[condition.text])
        wanted = f"{condition.sign} {entry}" if condition.compares else f"'{entry}'"
        problem = f"--where {condition.text}: no {column} is {wanted}."
        if offered:
            return problem, closest_names("" if condition.compares else entry, offered)
        if role_to_select_by(column):
            return problem, f"These logs give no {role_to_select_by(column)}."
        return f"--where: these logs have no column '{column}'.", closest_names(column, _ROLES)


def _with_runs(records: Records, kept: np.ndarray) -> Records:
    if kept.all():
        return records
    runs, rows = records.runs[kept].reset_index(drop=True), np.repeat(kept, records.runs["records"])
    algorithms, problems = set(runs["algorithm"]), set(runs["problem"])
    return replace(
        records,
        runs=runs,
        effort=records.effort[rows],
        value=records.value[rows],
        problems=tuple(problem for problem in records.problems if problem.name in problems),
        variants=tuple(variant for variant in records.variants if variant.name in algorithms),
        published=tuple(each for each in records.published if each.problem in problems),
        notes=_notes_about(records.notes, algorithms, problems),
    )


def _spellings(name: str, role: str, problem: Problem, bases: Mapping[str, str], settings: Settings) -> list[str]:
    """All that a condition on `role` may call the run with this name, the usual spelling first."""
    logged = [old for old, new in settings.names.items() if new == name]
    spellings: dict[str, list[object]] = {
        "algorithm": [name, settings.names.get(name), *logged, bases.get(name)],
        "problem": [name, settings.names.get(name), *logged, problem.function],
        "function": [problem.function, name],
        "dimension": [problem.dimension],
        "group": [
            problem.group,
            *(
                group
                for group, globs in settings.groups.items()
                if any(settings.matches(glob, name, problem.function) for glob in globs)
            ),
        ],
        "run": [name],
    }
    return [str(spelling) for spelling in spellings[role] if spelling]


def _notes_about(notes: Iterable[Note], algorithms: Iterable[str], problems: Iterable[str]) -> tuple[Note, ...]:
    algorithms, problems = {"", *algorithms}, {"", *problems}
    return tuple(note for note in notes if note.algorithm in algorithms and note.problem in problems)
