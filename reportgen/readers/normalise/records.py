"""The rules that turn logs into comparable runs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.model.records import Cause, Metric, Note, Problem, Records, Status
from reportgen.readers.base import Log
from reportgen.readers.normalise.copies import with_copies
from reportgen.readers.normalise.direction import direction, moves, tracking
from reportgen.readers.normalise.merge import Merged, common_name, merged
from reportgen.readers.phrases import some
from reportgen.settings import Settings

MOST_RUNS = 20_000


def normalised(logs: Sequence[Log], settings: Settings) -> Records:
    value_name, effort_name = common_name(logs, "value"), common_name(logs, "effort")
    study = merged(logs)
    runs, starts = study.runs, study.starts
    _check_size(runs)
    effort, value = (study.columns.get(name, np.full(runs["records"].sum(), np.nan)) for name in ("effort", "value"))
    fresh = np.ones(len(effort), bool)  # the first row of a run at each effort
    fresh[1:] = effort[1:] > effort[:-1]
    fresh[starts] = True
    has_solved = "solved" in study.columns
    traces = fresh.sum() > len(runs) or any(log.exact for log in logs)
    if not traces and not fresh.all():
        _refuse_repeated_runs(study, logs)

    notes = [note for log in logs for note in log.notes]
    notes += _spelling_notes(runs["algorithm"].unique())
    metric = Metric("traces" if traces else "found" if has_solved and effort_name else "final", "", effort_name, False)
    diverges = worsens = False
    if value_name:
        trend = moves(_distinct_efforts(value, fresh), starts)
        maximize, note = direction(logs, value_name, trend, settings)
        worsens = bool(trend.mixed or (trend.falling if maximize else trend.rising))
        track, track_note = tracking(logs, value_name, effort_name, worsens, settings)
        metric = Metric(metric.kind, value_name, effort_name, maximize, track if traces else "best")
        notes += [note, track_note] if traces else [note]
        diverges = not worsens and settings.track is None and not any(log.track for log in logs)
    if metric.kind == "final" and effort_name:
        notes.append(Note("effort", f"Each run has one row, so its {effort_name} are described and decide nothing."))

    solved_at = np.full(len(runs), np.inf)
    if has_solved:
        solved_at = np.minimum.reduceat(np.where(study.columns["solved"] > 0, np.nan_to_num(effort), np.inf), starts)
    runs = runs.assign(
        records=np.add.reduceat(fresh, starts, dtype=int),
        solved=np.isfinite(solved_at).astype(float) if has_solved else np.nan,
        solved_at=solved_at,
        best_at=study.columns["best_at"][starts] if "best_at" in study.columns else np.nan,
        sampled=False,
    )
    if not fresh.all():
        best = np.minimum.reduceat(_scores(value, metric), np.flatnonzero(fresh))
        effort, value = effort[fresh], np.where(np.isfinite(best), best * metric.sign, value[fresh])
    if traces:
        logged = value
        value, runs = _followed(effort, value, runs, metric, diverges, [log.exact for log in logs], settings)
        notes += _sampled_notes(runs)
        if worsens and metric.track == "best" and not any(log.exact for log in logs):
            settled = bool(settings.track or all(log.track for log in logs))
            notes += _spacing_notes(runs, effort, value != logged, logs[0].source, settled)
    tables = [place for place, log in enumerate(logs) if log.named_runs and not log.exact]
    runs, copy_notes = with_copies(runs, effort, value + 0.0, metric, tables, settings)
    if settings.paired and not all(log.named_runs for log in logs):
        raise ReportgenError(
            "These logs have no run ids to pair by.", "Name their column with --run, or drop --paired."
        )

    diverged = ~np.isfinite(value[np.cumsum(runs["records"]) - 1]) & bool(value_name)
    described = {problem.name: problem for log in logs for problem in log.problems}
    return Records(
        runs[["algorithm", "problem", "run", "records", "solved", "solved_at", "best_at", "sampled", "copy_of"]].assign(
            status=np.where(diverged, Status.FAILED, Status.OK),
            cause=np.where(diverged, Cause.DIVERGED, Cause.NONE),
            feasible_at=np.nan,
        ),
        effort,
        value,
        metric,
        tuple(described.get(name) or Problem(name) for name in runs["problem"].unique()),
        tuple({variant.name: variant for log in logs for variant in log.variants}.values()),
        tuple(sorted({*notes, *copy_notes})),
        settings=settings,
    )


def _spelling_notes(algorithms: Iterable[str]) -> list[Note]:
    spellings = defaultdict(list)
    for name in algorithms:
        spellings[name.casefold().strip(" .")].append(f"'{name}'")
    return [
        Note("names", f"{some(names)} are spelt almost alike, but count as different algorithms.")
        for names in spellings.values()
        if len(names) > 1
    ]


def _check_size(runs: pd.DataFrame) -> None:
    if len(runs) > MOST_RUNS and (counts := runs.value_counts(["algorithm", "problem"])).iloc[0] > MOST_RUNS:
        raise ReportgenError(
            f"'{counts.index[0][0]}' has {counts.iloc[0]:,} runs on one problem, and the limit is {MOST_RUNS:,}.",
            "If these rows are records of fewer runs, name the columns with --run and --effort.",
        )


def _refuse_repeated_runs(study: Merged, logs: Sequence[Log]) -> None:
    """Rows of one run that no effort tells apart are either repeats of one result, or a mistake."""
    for name in {"value", "solved"} & study.columns.keys():
        column = np.nan_to_num(study.columns[name], nan=np.inf)
        differs = np.minimum.reduceat(column, study.starts) != np.maximum.reduceat(column, study.starts)
        if differs.any():
            run = study.runs.iloc[differs.argmax()]
            raise ReportgenError(
                f"Run '{run['run']}' of '{run['algorithm']}' has several results and nothing to tell them apart.",
                "Name the column that does with --effort, --problem or --run.",
                logs[run["log"]].source,
            )


def _distinct_efforts(value: np.ndarray, fresh: np.ndarray) -> np.ndarray:
    """`value` with each repeated effort at its mid-range, so that the order of such rows says nothing."""
    if fresh.all():
        return value
    starts = np.flatnonzero(fresh)
    with np.errstate(invalid="ignore"):
        middle = np.minimum.reduceat(value, starts) / 2 + np.maximum.reduceat(value, starts) / 2
    return np.repeat(middle, np.diff(starts, append=len(value)))


def _scores(value: np.ndarray, metric: Metric) -> np.ndarray:
    scores = value * metric.sign
    scores[~np.isfinite(scores)] = np.inf
    return scores


def _followed(
    effort: np.ndarray,
    value: np.ndarray,
    runs: pd.DataFrame,
    metric: Metric,
    diverges: bool,
    exact: list[bool],
    settings: Settings,
) -> tuple[np.ndarray, pd.DataFrame]:
    """Values as they are compared, and `runs` with when each last improved and whether its log is sampled.

    With `diverges` the log already holds best values, so a run that ends in NaN has lost its solution.
    Otherwise NaN is one bad evaluation among others.
    """
    sizes = runs["records"].to_numpy()
    ends = np.cumsum(sizes)
    scores = _scores(value, metric)
    open_to_doubt = ~np.array(exact)[runs["log"]]
    best_at, snapshots = np.empty(len(runs)), np.zeros(len(runs), bool)
    for run, (start, end) in enumerate(zip((ends - sizes).tolist(), ends.tolist(), strict=True)):
        logged = scores[start:end]
        best = np.minimum.accumulate(logged)
        best_at[run] = effort[start + best.argmin()]
        if open_to_doubt[run]:
            snapshots[run] = (best[1:-1] == best[:-2]).any() or _on_schedule(effort[start : end - 1])
        if metric.track == "best":
            kept = len(best) - np.isfinite(logged[::-1]).argmax() if diverges and logged[-1] == np.inf else len(best)
            logged[:kept] = best[:kept]
    table = runs.assign(snapshots=snapshots)
    cells = table.groupby(["problem", "algorithm"], sort=False)
    spread = cells["records"].transform("max") - cells["records"].transform("min")
    share = np.maximum(cells["snapshots"].transform("mean"), table.groupby("algorithm")["snapshots"].transform("mean"))
    sampled = settings.sampled | (((spread <= 1) | (share > 0.5)) & open_to_doubt)
    followed = scores * metric.sign if metric.value else value
    return followed, runs.assign(best_at=best_at, sampled=sampled & (metric.track == "best"))


def _on_schedule(effort: np.ndarray) -> bool:
    """Whether records come at about equal steps, or equal ratios, which improvements do not.

    That alone gives away the snapshots of runs that improve all the time and stop at different efforts.
    """
    gaps = effort[1:] - effort[:-1]
    if (len(gaps) >= 2 and gaps.max() < 2 * gaps.min()) or (len(gaps) >= 10 and gaps.std() < gaps.mean() / 2):
        return True
    ratios = np.diff(np.log(effort[effort > 0]))
    return len(ratios) >= 4 and bool(ratios.max() < 1.5 * ratios.min())


def _spacing_notes(
    runs: pd.DataFrame, effort: np.ndarray, replaced: np.ndarray, source: str, settled: bool
) -> list[Note]:
    """A best value taken from current values depends on how many were logged, and no log shows what it left out.

    `replaced` flags the records that were worse than the best so far. Unless `--track` has `settled` it, this refuses.
    """
    sizes = runs["records"].to_numpy()
    ends = np.cumsum(sizes)
    logs = pd.DataFrame(
        {
            "gap": (effort[ends - 1] - effort[ends - sizes]) / (runs["records"] - 1),
            "current": (np.add.reduceat(replaced, ends - sizes) - replaced[ends - 1]) / sizes,
        }
    )
    cells = logs.groupby([runs["problem"], runs["algorithm"]]).median()
    sparse = cells.index[
        (cells["gap"] > 2 * cells.groupby("problem")["gap"].transform("min")) & (cells["current"] > 0.1)
    ]
    if len(sparse) and not settled:
        raise ReportgenError(
            f"The values get worse at times, and '{sparse[0][1]}' is logged less often than another algorithm, "
            "so its best value so far cannot be known.",
            "Add --track current to compare values as logged, or --track best if no better value lies between records.",
            source,
        )
    text = "This log is sparser than another algorithm's, and is taken to miss no better value between its records."
    return [Note("spacing", text, problem, algorithm) for problem, algorithm in sparse]


def _sampled_notes(runs: pd.DataFrame) -> list[Note]:
    text = "The log is a series of snapshots, so between two records the algorithm loses only if the later one loses."
    cells = runs.loc[runs["sampled"], ["problem", "algorithm"]].drop_duplicates()
    return [Note("sampled", text, problem, algorithm) for problem, algorithm in cells.itertuples(index=False)]
