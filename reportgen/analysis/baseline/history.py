"""Final results over a series of reports."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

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
    scores = records.value[records.offsets[1:] - 1] * records.signs
    if design.is_judged_by_success:
        scores = runs["solved_at"].to_numpy()
    missing = runs["status"].isin(WITHOUT_RESULT)
    worst = ~np.isfinite(scores) | runs["status"].isin(RANKED_WORST) | missing
    counted = (runs["copy_of"] == "") & (~missing | (settings.missing == "worst"))
    return runs[_CELL].assign(score=np.where(worst, np.inf, scores))[counted]


def history_table(reports: Iterable[tuple[str, Records]], settings: Settings) -> pd.DataFrame:
    frames = [
        final_scores(records, settings).assign(place=place, report=name)
        for place, (name, records) in enumerate(reports)
    ]
    return pd.concat(frames, ignore_index=True)


def trend_of(history: pd.DataFrame, records: Records, settings: Settings) -> Trend:
    names = (*history.groupby("place")["report"].first(), NOW)
    history = history.assign(**{column: history[column].replace(new_names(records)) for column in _CELL})
    runs = pd.concat([history, final_scores(records, settings).assign(place=len(names) - 1)], ignore_index=True)
    metric = records.metric_of(records.problems[0])
    medians = len(records.problems) == 1 and not records.design.is_judged_by_success
    if medians:
        runs = runs[runs["problem"] == records.problems[0].name]
        values = runs.groupby(["algorithm", "place"])["score"].median() * metric.sign
    else:
        # A problem counts only if it is in every report of its algorithm, so that adding one is no trend.
        everywhere = runs.groupby(_CELL)["place"].transform("nunique") == runs.groupby("algorithm")["place"].transform(
            "nunique"
        )
        cells = runs[everywhere].groupby(_CELL)["score"]
        beaten = runs[everywhere].assign(share=(cells.rank(ascending=False) - 0.5) / cells.transform("size"))
        values = beaten.groupby([*_CELL, "place"])["share"].mean().groupby(["algorithm", "place"]).mean()
    full = pd.MultiIndex.from_product([records.algorithms, range(len(names))])
    return Trend(reports=names, values=values.reindex(full).to_numpy().reshape(-1, len(names)), medians=medians)
