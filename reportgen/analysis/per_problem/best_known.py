"""How far each algorithm ends from the best known values, and where it beats them."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from reportgen.analysis.align.grid import OVERRUN
from reportgen.analysis.align.known import beating_margins, hit_margin
from reportgen.analysis.align.scores import round_scores
from reportgen.model.known import Beaten, Beating, Gaps
from reportgen.model.records import RANKED_WORST, WITHOUT_RESULT, Records, Status
from reportgen.model.samples import Samples
from reportgen.settings import Settings

COLUMNS = (
    *("problem", "size", "best_known", "algorithm", "runs", "best", "mean", "worst"),
    *("best_gap", "mean_gap", "hits", "time_to_best", "is_new_best"),
)
_AVERAGES = ("best_gap", "mean_gap", "hits", "runs", "problems_hit", "time_to_best")
_BEATING_RUNS_FOR_EACH_WORSE = 3


def gap_in_percent(values: ArrayLike, best_known: ArrayLike, maximize: ArrayLike) -> np.ndarray:
    """By how many percent of the best known value's magnitude the values are worse. NaN where that is zero."""
    known = np.asarray(best_known, float)
    excess = (np.asarray(values, float) - known) * np.where(maximize, -1, 1)
    return 100 * excess / np.where(known == 0, np.nan, np.abs(known)) + 0.0


def gaps_of(records: Records, runs: pd.DataFrame, settings: Settings, aligned: Sequence[Samples] = ()) -> Gaps:
    """`runs` is the table of that name, with each run as it stood at its end. `aligned` has each problem's samples."""
    has_known = records.design.has_values and any(problem.best_known is not None for problem in records.problems)
    if not has_known or (ends := _ends_of_runs(records, _with_window_means(runs, aligned), settings)).empty:
        return Gaps(table=pd.DataFrame(columns=list(COLUMNS)), averages=pd.DataFrame(columns=list(_AVERAGES)))
    beaten = tuple(_beaten_values(ends, records))
    table = _table(ends, records, beaten)
    averaged = _comparable_problems(table)
    return Gaps(table=table, averages=_averages(table, averaged), averaged=averaged, beaten=beaten)


def end_point(samples: Samples) -> int:
    """The grid point of the runs' ends: the one that the problem's page shows, unless some runs go on well beyond."""
    return len(samples.efforts) - 1 if samples.efforts[-1] > samples.efforts[samples.shown] * OVERRUN else samples.shown


def _with_window_means(runs: pd.DataFrame, aligned: Sequence[Samples]) -> pd.DataFrame:
    """One episode is no result, so a run that is averaged in windows has the mean of its last one."""
    means = {
        (samples.problem.name, name, run): samples.values[row, end_point(samples)]
        for samples in aligned
        if samples.windows
        for row, (name, run) in enumerate(zip(np.repeat(samples.algorithms, samples.counts), samples.runs, strict=True))
    }
    if not means:
        return runs
    own = zip(runs["problem"], runs["algorithm"], runs["run"], runs["value"], strict=True)
    return runs.assign(value=[means.get((problem, name, run), value) for problem, name, run, value in own])


def _ends_of_runs(records: Records, runs: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """The counted runs on problems with a best known value. One without a valid solution has an infinite `score`."""
    status, scores = records.runs["status"], runs["value"].to_numpy() * records.signs
    has_progress = (status == Status.UNFINISHED) & records.has_progress & (not settings.missing)
    is_unknown = status.isin(WITHOUT_RESULT) & ~has_progress
    begins_too_late = records.effort[records.offsets[:-1]] > runs["effort"]
    is_valid = np.isfinite(scores) & ~(runs["status"].isin(RANKED_WORST) | is_unknown | begins_too_late)

    known = {problem.name: problem.best_known for problem in records.problems if problem.best_known is not None}
    margins, rows_of = np.zeros(len(runs)), runs.groupby("problem").indices
    for name, value in known.items():
        margins[rows_of[name]] = beating_margins(value, records.precision[rows_of[name]])
    scores = np.where(is_valid, scores, np.inf)
    excess = scores - runs["problem"].map(known).to_numpy(float) * records.signs
    hit_margins = {problem.name: hit_margin(problem, settings) for problem in records.problems if problem.name in known}
    ends = runs[["problem", "algorithm"]].assign(
        sign=records.signs,
        score=scores,
        hit=excess <= runs["problem"].map(hit_margins).to_numpy(float),
        beats=excess < -margins,
        best_at=np.where(is_valid, _efforts_to_best(records, runs), np.nan),
    )
    is_counted = (runs["copy_of"] == "") & (~is_unknown | (settings.missing == "worst"))
    return ends[is_counted & runs["problem"].isin(known)]


def _efforts_to_best(records: Records, runs: pd.DataFrame) -> np.ndarray:
    """For a search, the effort of each run's last improvement within the budget; else what the logs say."""
    if records.design.is_learning_curve:
        return np.full(len(runs), np.nan)
    if not records.design.has_traces:
        return runs["best_at"].to_numpy(float)
    is_final = records.value == np.repeat(runs["value"].to_numpy(), records.runs["records"])
    return np.minimum.reduceat(np.where(is_final, records.effort, np.inf), records.offsets[:-1])


def _beaten_values(ends: pd.DataFrame, records: Records) -> Iterator[Beaten]:
    problems = {problem.name: problem for problem in records.problems}
    valued = ends[np.isfinite(ends["score"])]
    seems_reversed = _seems_reversed(valued)
    is_beaten = valued["problem"].isin(valued.loc[valued["beats"], "problem"])
    for name, own in valued[is_beaten].groupby("problem", sort=False):
        problem, beating = problems[name], own[own["beats"]]
        meaning = Beating.NEW_BEST
        if problem.is_optimal:
            meaning = Beating.OPTIMUM
        elif seems_reversed or (own["beats"].all() and own["algorithm"].nunique() > 1):
            meaning = Beating.TOO_COMMON
        scores = round_scores(beating["score"].to_numpy())
        assert problem.best_known is not None
        yield Beaten(
            problem=problem.name,
            algorithms=tuple(beating.loc[scores == scores.min(), "algorithm"].unique()),
            known=problem.best_known,
            value=float(beating["score"].min() * records.metric_of(problem).sign),
            meaning=meaning,
        )


def _seems_reversed(ends: pd.DataFrame) -> bool:
    """Whether the runs lie as they would in the wrong direction: few fall short, while most, or all kinds, beat it."""
    beating, short = ends["beats"].sum(), (~ends["hit"]).sum()
    by_algorithm = ends.groupby("algorithm")["beats"].any()
    is_usual = 2 * beating > len(ends) or (len(by_algorithm) > 1 and by_algorithm.all())
    return bool(is_usual and beating > _BEATING_RUNS_FOR_EACH_WORSE * (short + 1))


def _table(ends: pd.DataFrame, records: Records, beaten: tuple[Beaten, ...]) -> pd.DataFrame:
    ends = ends.assign(
        finite_score=ends["score"].where(np.isfinite(ends["score"])),
        is_untimed=np.isfinite(ends["score"]) & ends["best_at"].isna(),
    )
    cells = ends.groupby(["problem", "algorithm"], sort=False)
    table = cells.agg(
        runs=("score", "size"),
        best=("score", "min"),
        mean=("finite_score", "mean"),
        worst=("score", "max"),
        hits=("hit", "sum"),
        time_to_best=("best_at", "mean"),
        is_untimed=("is_untimed", "any"),
        sign=("sign", "first"),
    ).reset_index()
    # An algorithm must not improve its mean by failing, and a sum of equal values must not move it.
    table["mean"] = table["mean"].clip(table["best"], table["worst"]).where(np.isfinite(table["worst"]), np.inf)
    for name in "best", "mean", "worst":
        table[name] = table[name] * table["sign"] + 0.0
    known = table["problem"].map({problem.name: problem.best_known for problem in records.problems}).astype(float)
    sizes = table["problem"].map({problem.name: problem.size_or_dimension for problem in records.problems})
    new_bests = {
        (each.problem, name) for each in beaten if each.meaning is Beating.NEW_BEST for name in each.algorithms
    }
    return table.assign(
        size=sizes.astype(float),
        best_known=known,
        best_gap=gap_in_percent(table["best"], known, table["sign"] < 0),
        mean_gap=gap_in_percent(table["mean"], known, table["sign"] < 0),
        time_to_best=table["time_to_best"].mask(table["is_untimed"]),
        is_new_best=[cell in new_bests for cell in zip(table["problem"], table["algorithm"], strict=True)],
    )[list(COLUMNS)]


def _comparable_problems(table: pd.DataFrame) -> tuple[str, ...]:
    """Those on which every algorithm has a result. Zeros, which give no percentage, count only if all are zeros."""
    is_complete = table.groupby("problem")["algorithm"].transform("size") == table["algorithm"].nunique()
    has_gap = (table["best_known"] != 0) | (table["best_known"] == 0).all()
    return tuple(table.loc[is_complete & has_gap, "problem"].unique())


def _averages(table: pd.DataFrame, problems: tuple[str, ...]) -> pd.DataFrame:
    """By algorithm: the mean over these problems of its gaps and times, and the sum of its hits and runs."""
    rows = {
        name: (
            *(own[gap].to_numpy().mean() for gap in ("best_gap", "mean_gap")),
            *(own["hits"].sum(), own["runs"].sum(), (own["hits"] > 0).sum()),
            own["time_to_best"].to_numpy().mean(),
        )
        for name, own in table[table["problem"].isin(problems)].groupby("algorithm", sort=False)
    }
    return pd.DataFrame(list(rows.values()), list(rows), list(_AVERAGES))
