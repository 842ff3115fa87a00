"""Final results over a series of reports."""

import numpy as np
import pandas as pd

from reportgen.analysis.align.episodes import final_values
from reportgen.analysis.runs import found_unfinished
from reportgen.model.changes import Trend
from reportgen.model.records import RANKED_WORST, WITHOUT_RESULT, Records
from reportgen.settings import Settings

_CELL = ["algorithm", "problem"]
NOW = "this report"


def new_names(records: Records) -> dict[str, str]:
    """The display names of these runs, for earlier reports that still have the logged ones."""
    present = {*records.algorithms, *(problem.name for problem in records.problems)}
    return {old: new for old, new in records.settings.names.items() if old not in present}


def final_scores(records: Records, settings: Settings) -> pd.DataFrame:
    """Each counted run's final result with lower better: its value, or else its effort to success."""
    design, runs = records.design, records.runs
    scores = final_values(records) * records.signs
    if design.is_judged_by_success:
        scores = runs["solved_at"].to_numpy()
    missing = runs["status"].isin(WITHOUT_RESULT)
    worst = ~np.isfinite(scores) | runs["status"].isin(RANKED_WORST) | missing
    counted = (runs["copy_of"] == "") & (~missing | (settings.missing == "worst"))
    counted &= missing | ~found_unfinished(records, records.settings)
    return runs[_CELL].assign(score=np.where(worst, np.inf, scores))[counted]


def trend_of(history: pd.DataFrame, records: Records, settings: Settings) -> Trend:
    names = (*history.groupby("place")["report"].first(), NOW)
    history = history.assign(**{column: history[column].replace(new_names(records)) for column in _CELL})
    runs = pd.concat([history, final_scores(records, settings).assign(place=len(names) - 1)], ignore_index=True)
    shows_medians = len(records.problems) == 1 and not records.design.is_judged_by_success
    if shows_medians:
        problem = records.problems[0]
        runs = runs[runs["problem"] == problem.name]
        values = runs.groupby(["algorithm", "place"])["score"].median() * records.metric_of(problem).sign
    else:
        values = _mean_percentiles(runs)
    values = values.reindex(pd.MultiIndex.from_product([records.algorithms, range(len(names))]))
    return Trend(reports=names, values=values.to_numpy().reshape(-1, len(names)), medians=shows_medians)


def _mean_percentiles(runs: pd.DataFrame) -> pd.Series:
    """For each algorithm and report, the share of its runs in all reports that a run beats, averaged over problems."""
    # A problem counts only if it is in every report of its algorithm, so that adding one is no trend.
    reports_with_problem = runs.groupby(_CELL)["place"].transform("nunique")
    reports_with_algorithm = runs.groupby("algorithm")["place"].transform("nunique")
    runs = runs[reports_with_problem == reports_with_algorithm]
    scores = runs.groupby(_CELL)["score"]
    runs = runs.assign(share=(scores.rank(ascending=False) - 0.5) / scores.transform("size"))
    by_problem = runs.groupby([*_CELL, "place"])["share"].mean()
    return by_problem.groupby(["algorithm", "place"]).mean()
