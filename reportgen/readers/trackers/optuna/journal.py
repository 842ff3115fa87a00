"""Optuna's journal: a line of JSON for each change, which is replayed as Optuna does."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial
from typing import Any

from reportgen.readers.discovery.sources import File
from reportgen.readers.formats.parsing import cut_note, damaged_line_error
from reportgen.readers.trackers.optuna.studies import STATES, Storage, Study, Trial, names_constraint, read_storages
from reportgen.readers.trackers.table.logs import tracker_reader

NAME = "Optuna journal"

_OPENING = re.compile(rb'\{(?=[^\n]*"op_code"\s*:)(?=[^\n]*"worker_id"\s*:)')
_MAXIMIZE = {1: False, 2: True}
_STATES = dict(enumerate(STATES))
# Most lines give a trial's parameters or intermediate values, and need no parsing.
_UNUSED = (b'{"op_code":5,', b'{"op_code":7,')


class _Operation(IntEnum):
    CREATE_STUDY = 0
    DELETE_STUDY = 1
    SET_STUDY_USER_ATTR = 2
    SET_STUDY_SYSTEM_ATTR = 3
    CREATE_TRIAL = 4
    SET_TRIAL_PARAM = 5
    SET_TRIAL_STATE_VALUES = 6
    SET_TRIAL_INTERMEDIATE_VALUE = 7
    SET_TRIAL_USER_ATTR = 8
    SET_TRIAL_SYSTEM_ATTR = 9
    DISCARD_TRIALS = 10


@dataclass(kw_only=True)
class _Replay:
    """Ids count the studies and trials that were created. A change that came too late for its object is void."""

    studies: dict[int, Study] = field(default_factory=dict)
    trials: dict[int, Trial] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)
    deleted: set[int] = field(default_factory=set)

    def apply(self, change: Mapping[str, Any]) -> None:
        operation = _Operation(change["op_code"])
        if operation == _Operation.CREATE_STUDY:
            self._create_study(str(change["study_name"]), [_MAXIMIZE[each] for each in change["directions"]])
        elif operation <= _Operation.CREATE_TRIAL:
            if change["study_id"] not in self.deleted:
                self._change_study(operation, self.studies[change["study_id"]], change)
        elif operation != _Operation.DISCARD_TRIALS:
            trial = self.trials[change["trial_id"]]
            if trial.state in ("RUNNING", "WAITING"):
                _change_trial(operation, trial, change)

    def _create_study(self, name: str, maximize: list[bool]) -> None:
        """Each worker that loads a study if it exists tries to create it."""
        if name not in self.names:
            self.names.add(name)
            self.studies[len(self.studies)] = Study(name=name, maximize=maximize)

    def _change_study(self, operation: _Operation, study: Study, change: Mapping[str, Any]) -> None:
        if operation == _Operation.DELETE_STUDY:
            self.deleted.add(change["study_id"])
            self.names.remove(study.name)
        elif operation == _Operation.SET_STUDY_USER_ATTR:
            study.attributes.update(change["user_attr"])
        elif operation == _Operation.SET_STUDY_SYSTEM_ATTR:
            study.system_attributes.update(change["system_attr"])
        else:
            trial = Trial(
                state=_STATES[change.get("state", 0)],
                start=change["datetime_start"],
                end=change.get("datetime_complete"),
                values=change.get("values") or [change.get("value")],
                constraints=_constraints(change.get("system_attrs", {})),
            )
            self.trials[len(self.trials)] = trial
            study.trials.append(trial)


def _change_trial(operation: _Operation, trial: Trial, change: Mapping[str, Any]) -> None:
    if operation == _Operation.SET_TRIAL_SYSTEM_ATTR:
        trial.constraints |= _constraints(change["system_attr"])
    elif operation == _Operation.SET_TRIAL_STATE_VALUES and (state := _STATES[change["state"]]) != trial.state:
        trial.state = state
        trial.start = change.get("datetime_start", trial.start)
        trial.end = change.get("datetime_complete")
        trial.values = change["values"] or trial.values


def _constraints(attributes: Mapping[str, Any]) -> dict[str, Any]:
    return {key: each for key, each in attributes.items() if names_constraint(key)}


def _storage(file: File) -> Storage:
    replay, source = _Replay(), file.source
    notes = []
    with source.path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            is_one_whole_line = line.endswith(b"}\n") and line.count(b'"op_code"') == 1
            if not line.strip() or (is_one_whole_line and line.startswith(_UNUSED)):
                continue
            try:
                replay.apply(json.loads(line))
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                if line.endswith(b"\n"):
                    raise damaged_line_error(line.decode(errors="replace"), source, number) from None
                notes.append(cut_note(source))
                break
    return [study for id, study in replay.studies.items() if id not in replay.deleted], tuple(notes)


READER = tracker_reader(NAME, lambda file: bool(_OPENING.match(file.start)), partial(read_storages, NAME, _storage))
