"""Optuna's SQLite storage."""

import json
import sqlite3
from collections.abc import Mapping, Sequence

from reportgen.errors import ReportgenError
from reportgen.readers.base import Contents, Request
from reportgen.readers.discovery.sources import File
from reportgen.readers.formats.parsing import laid_out_as
from reportgen.readers.trackers.database import count_log_as_read, has_tables, log_notes, open_database
from reportgen.readers.trackers.optuna.studies import STATES, Storage, Study, Trial, names_constraint, read_storages
from reportgen.readers.trackers.table.logs import tracker_reader

NAME = "Optuna SQLite storage"

_MAXIMIZE = {"MINIMIZE": False, "MAXIMIZE": True}
_INFINITIES = {"INF_POS": float("inf"), "INF_NEG": float("-inf")}
_TRIALS = "SELECT trial_id, study_id, state, datetime_start, datetime_complete FROM trials ORDER BY number, trial_id"
_CONSTRAINTS = "SELECT trial_id, key, value_json FROM trial_system_attributes WHERE key LIKE 'constraints%'"


def _read(files: Sequence[File], request: Request) -> Contents:
    for file in files:
        count_log_as_read(file)
    return read_storages(NAME, _storage, files, request)


def _storage(file: File) -> Storage:
    if not has_tables(file, {"trial_values", "study_directions"}):
        remedy = "Run `optuna storage upgrade` on a copy of it."
        raise ReportgenError("This storage is of an Optuna before version 2.4.", remedy, file.source.shown)
    with open_database(file) as database, laid_out_as("Optuna", file.source):
        studies = _studies(database)
        _add_trials(database, studies)
    return list(studies.values()), log_notes(file)


def _studies(database: sqlite3.Connection) -> dict[int, Study]:
    studies = {id: Study(name=str(name)) for id, name in database.execute("SELECT study_id, study_name FROM studies")}
    for id, direction in database.execute("SELECT study_id, direction FROM study_directions ORDER BY objective"):
        studies[id].maximize.append(_MAXIMIZE[direction])
    for id, key, text in database.execute("SELECT study_id, key, value_json FROM study_user_attributes"):
        studies[id].attributes[key] = json.loads(text)
    for id, key, text in database.execute("SELECT study_id, key, value_json FROM study_system_attributes"):
        studies[id].system_attributes[key] = json.loads(text)
    return studies


def _add_trials(database: sqlite3.Connection, studies: Mapping[int, Study]) -> None:
    trials = {}
    for id, study, state, start, end in database.execute(_TRIALS):
        trials[id] = Trial(state=STATES[STATES.index(state)], start=start, end=end)
        studies[study].trials.append(trials[id])
    # Before Optuna 3.0 there was no column for the type of a value.
    has_types = any(column[1] == "value_type" for column in database.execute("PRAGMA table_info(trial_values)"))
    query = f"SELECT trial_id, value, {'value_type' if has_types else 'NULL'} FROM trial_values ORDER BY objective"
    for id, value, kind in database.execute(query):
        trials[id].values.append(_INFINITIES.get(kind, value))
    for id, key, text in database.execute(_CONSTRAINTS):
        if names_constraint(key):
            trials[id].constraints[key] = json.loads(text)


READER = tracker_reader(NAME, lambda file: has_tables(file, {"studies", "trials", "version_info"}), _read)
