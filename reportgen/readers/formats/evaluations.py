"""The evaluations.npz that the EvalCallback of Stable-Baselines3 writes. A file is a run."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.model.records import Column, Note
from reportgen.readers.base import Contents, Log, Outcome, Reader, Request, Source
from reportgen.readers.discovery.naming import with_fields
from reportgen.readers.discovery.sources import File
from reportgen.readers.formats.run_folders import COMMON_FOLDERS, algorithm_and_run, pooled_notes, with_numbered_folders
from reportgen.readers.tables.cells import Names
from reportgen.readers.tables.files.npy import array_names, read_npz
from reportgen.readers.tables.vacant import lost_runs

NAME = "Stable-Baselines3 evaluations"

_FILE_NAME = "evaluations.npz"
_MARKS = {"timesteps", "results", "ep_lengths"}
_FOLDERS = (*COMMON_FOLDERS, "eval", "evals", "eval_log", "eval_logs", "evaluation", "evaluations", "results")
# The file does not name its environment, but a folder often holds Gymnasium's id, as RL Zoo's CartPole-v1_3 does.
_ENVIRONMENT = re.compile(r"(?<![A-Za-z0-9])[A-Z][A-Za-z0-9]*(-[A-Z0-9][A-Za-z0-9]*)*-v\d+(?![A-Za-z0-9.])")


@dataclass(frozen=True, kw_only=True)
class _Metric:
    name: str
    maximize: bool | None = None


_METRICS = {
    "results": _Metric(name="evaluation return", maximize=True),
    "ep_lengths": _Metric(name="episode length"),
    "successes": _Metric(name="success rate", maximize=True),
}


def _claims(file: File) -> bool:
    if file.source.path.suffix.lower() != ".npz":
        return False
    try:
        return _MARKS.issubset(array_names(file.source))
    except ReportgenError:
        return file.source.name.endswith(_FILE_NAME) or b"timesteps.npy" in file.head[:64]


def _read(files: Sequence[File], request: Request) -> Contents:
    arrays = {file.source.name: array_names(file.source) for file in files}
    offered = sorted({name for names in arrays.values() for name in names} - {"timesteps"})
    metric = request.chosen_metric(offered, files[0].source.shown) if request.settings.main_value else "results"
    logs = [_log(file, metric, arrays[file.source.name]) for file in files]
    by_name = {file.source.name: file for file in files}
    logs = with_numbered_folders(logs, by_name, _FILE_NAME)
    logs = [with_fields(log, by_name[log.source].source.fields) for log in logs]
    return Contents.of_all(NAME, files, [*logs, *lost_runs(files, logs, {}, request.settings)])


def _log(file: File, metric: str, arrays: Sequence[str]) -> Log:
    if metric in arrays:
        (steps, means), outcome = _evaluations(file.source, metric), Outcome.OK
    else:
        steps, means, outcome = np.zeros(1), np.full(1, np.nan), Outcome.NO_RESULT
    names, notes = _names(file)
    columns = {role: Names.constant(name, len(steps)).categorical() for role, name in ({"run": "1"} | names).items()}
    described = _METRICS.get(metric, _Metric(name=metric))
    unused = [name for name in arrays if name not in ("timesteps", metric)]
    return Log(
        NAME,
        file.source.name,
        {**columns, "effort": steps, "value": means, "outcome": np.full(len(steps), outcome, np.int8)},
        value=described.name,
        effort="steps",
        maximize=described.maximize,
        track="current",
        named_runs="run" in names,
        roles={"effort": "timesteps", "value": metric},
        notes=(Note("layout", "The value of an evaluation is the mean over its episodes."), *notes),
        other_columns=tuple(Column(name, f"not used: {metric} is compared") for name in unused),
    )


def _names(file: File) -> tuple[dict[str, str], list[Note]]:
    """The algorithm, the problem and any run that the path gives, and a note if paths were pooled."""
    environments = [match[0] for match in _ENVIRONMENT.finditer(file.folder)]
    environment = environments[-1] if environments else ""
    stem = file.source.name.rpartition("/")[2].rpartition(".")[0]
    prefix = re.sub(r"[._-]?evaluations", "", stem).strip("._-")
    algorithm, run = algorithm_and_run(file, prefix, environment, _FOLDERS)
    names = {"algorithm": file.source.fields.get("algorithm", algorithm), "problem": environment}
    names |= {"run": run} if run else {}
    return names, pooled_notes(file, algorithm, run)


def _evaluations(source: Source, metric: str) -> tuple[np.ndarray, np.ndarray]:
    """The steps of each evaluation, and the mean over its episodes."""
    arrays = read_npz(source, ["timesteps", metric])
    steps, episodes = arrays["timesteps"], arrays[metric]
    remedy = "Give the file as EvalCallback wrote it, or leave it out with --exclude."
    if steps.ndim != 1 or steps.dtype.kind not in "iuf" or not (np.isfinite(steps) & (steps >= 0)).all():
        raise ReportgenError("Its 'timesteps' are not a list of counts.", remedy, source.shown)
    if episodes.shape[:1] != steps.shape or episodes.dtype.kind not in "biuf" or not episodes.size:
        problem = f"Its '{metric}' do not hold numbers for each of the {len(steps):,} evaluations."
        raise ReportgenError(problem, remedy, source.shown)
    with np.errstate(invalid="ignore", over="ignore"):  # The mean of a run that has diverged is not finite.
        return steps.astype(float), episodes.reshape(len(steps), -1).mean(axis=1, dtype=float)


READER = Reader(
    name=NAME,
    claims=_claims,
    read=_read,
    options=frozenset({"value"}),
    is_last_resort=True,
    runs_in_paths=True,
)
