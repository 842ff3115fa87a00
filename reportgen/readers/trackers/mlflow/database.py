"""MLflow's SQLite store."""

import sqlite3
import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from reportgen.readers.base import Contents, Request
from reportgen.readers.discovery.sources import File
from reportgen.readers.formats.parsing import laid_out_as
from reportgen.readers.trackers.database import count_log_as_read, has_tables, log_notes, open_database
from reportgen.readers.trackers.mlflow.runs import OUTCOMES, StoredRun, tracked_runs
from reportgen.readers.trackers.runs import Series, Tracker
from reportgen.readers.trackers.table.logs import tracker_contents, tracker_reader

TRACKER = Tracker(name="MLflow SQLite store")

_TABLES = {"experiments", "runs", "metrics", "params", "tags"}
_RUNS = """SELECT run_uuid, runs.name, experiments.name, status, start_time,
    'deleted' IN (runs.lifecycle_stage, experiments.lifecycle_stage)
    FROM runs LEFT JOIN experiments USING (experiment_id)"""
_RECORDS = "SELECT run_uuid, key, step, value, timestamp, is_nan FROM metrics ORDER BY rowid"
_BLOCK = 50_000


def _read(files: Sequence[File], request: Request) -> Contents:
    stored = []
    for file in files:
        count_log_as_read(file)
        runs = request.parse_once(("MLflow database", file.identity), partial(_stored_runs, file))
        stored += [(file.source, run) for run in runs]
    return tracker_contents(TRACKER, tracked_runs(stored, request.settings), files, request)


def _stored_runs(file: File) -> list[StoredRun]:
    notes = log_notes(file)
    with open_database(file) as database, laid_out_as("MLflow", file.source):
        parameters, tags, series = _texts(database, "params"), _texts(database, "tags"), _series(database)
        runs = [
            StoredRun(
                id=str(run),
                name=str(name or ""),
                experiment=str(experiment),
                outcome=OUTCOMES[status],
                start=None if start is None else float(start),
                is_deleted=bool(is_deleted),
                parameters=parameters[run],
                tags=tags[run],
                series=series.pop(run, {}),
                notes=notes,
            )
            for run, name, experiment, status, start, is_deleted in database.execute(_RUNS)
        ]
        if series:
            raise sqlite3.DatabaseError("it has metrics of a run that it lacks")
    return runs


def _texts(database: sqlite3.Connection, table: str) -> dict[str, dict[str, str]]:
    texts: dict[str, dict[str, str]] = defaultdict(dict)
    for run, name, text in database.execute(f"SELECT run_uuid, key, value FROM {table}"):
        texts[run][str(name)] = "" if text is None else str(text)
    return texts


def _series(database: sqlite3.Connection) -> dict[str, dict[str, Series]]:
    """The store writes NaN as a flag, and infinity as the largest number."""
    known: dict[tuple[str, str], int] = {}
    blocks, cursor = [np.empty((0, 5))], database.execute(_RECORDS)
    while rows := cursor.fetchmany(_BLOCK):
        blocks.append(np.array([(known.setdefault(row[:2], len(known)), *row[2:]) for row in rows], float))
    records = np.concatenate(blocks)
    codes, steps, values, clock, is_nan = records[np.argsort(records[:, 0], kind="stable")].T
    values = np.where(np.abs(values) == sys.float_info.max, np.copysign(np.inf, values), values)
    values[is_nan != 0] = np.nan
    bounds = np.searchsorted(codes, np.arange(len(known) + 1))
    series: dict[str, dict[str, Series]] = defaultdict(dict)
    for (run, name), part in zip(known, map(slice, bounds[:-1], bounds[1:]), strict=True):
        series[run][str(name)] = Series(steps=steps[part].copy(), values=values[part], clock=clock[part] / 1000)
    return series


READER = tracker_reader(TRACKER.name, lambda file: has_tables(file, _TABLES), _read)
