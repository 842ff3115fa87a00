"""Runs of one algorithm on one problem that share an id, such as a seed: resumptions, retries, or a mistake."""

from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.readers.base import Outcome
from reportgen.readers.phrases import first_values, shell_option
from reportgen.readers.trackers.runs import TrackedRun
from reportgen.readers.trackers.table.columns import RUN_NAME
from reportgen.readers.trackers.table.records import joined_run


def attempts_of(runs: Mapping[int, TrackedRun]) -> dict[int, TrackedRun]:
    """The runs in the order of their starts, each joined to those that go on from it, under the key of the last."""
    attempts: dict[int, TrackedRun] = {}
    for row, run in sorted(runs.items(), key=lambda each: (each[1].starts[:1], each[1].name)):
        goes_on = bool(attempts) and _goes_on(next(reversed(attempts.values())), run)
        attempts[row] = joined_run(attempts.popitem()[1], run) if goes_on else run
    return attempts


def _goes_on(earlier: TrackedRun, later: TrackedRun) -> bool:
    """Whether the later job began where the earlier had got to. Their longest series decides for all metrics."""
    shared = sorted(name for name, each in later.series.items() if len(each.steps) and name in earlier.series)
    name = max(shared, key=lambda name: len(earlier.series[name].steps), default=None)
    return name is not None and steps_go_on(earlier.series[name].steps, later.series[name].steps)


def steps_go_on(earlier: np.ndarray, later: np.ndarray) -> bool:
    if len(earlier) < 2:
        return False
    # Episodes end at steps of their own, so a fresh start may come a little later than the first did.
    is_late = later[0] > max(earlier[1], (earlier[0] + earlier.max()) / 2)
    return bool(is_late or _is_on_schedule(earlier, later))


def _is_on_schedule(earlier: np.ndarray, later: np.ndarray) -> bool:
    """A fresh job that logs half as often also begins at a later step of the other's."""
    strides = np.append(np.diff(earlier), np.diff(later[:2]))
    return len(earlier) > 2 and np.ptp(strides) == 0 and later[0] > earlier[0] and later[0] in earlier


def check_one_result(attempts: Sequence[TrackedRun], metric: str, run_id: str, headings: Sequence[str]) -> None:
    """Two whole runs with one seed may be two experiments, which nothing else would keep apart."""
    ends = [run.series[metric].steps.max(initial=0) if metric in run.series else -1 for run in attempts]
    whole = [
        run
        for run, end in zip(attempts, ends, strict=True)
        if end >= 0 and (run.outcome == Outcome.OK or (run.outcome is None and end >= 0.95 * max(ends)))
    ]
    if len({run.series[metric].values.tobytes() for run in whole}) < 2:
        return
    ids = ",".join([*headings, RUN_NAME])
    raise ReportgenError(
        f"Several runs have the id '{run_id}' and the same algorithm and problem, but different results.",
        "Name what tells them apart with --algorithm or --problem, or choose with --where. "
        f"If they are repetitions all the same, add {shell_option('run', ids)}.",
        whole[1].source.shown,
        suggestions=[{"run": ids}],
        candidates={RUN_NAME: first_values((run.name for run in whole), width=60)},
    )
