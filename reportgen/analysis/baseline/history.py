"""Final results over a series of reports: the trend that is drawn, and the gate's fourth test, for drift."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from reportgen.analysis.align.episodes import final_values
from reportgen.analysis.baseline.control import can_be_scaled, scores_net_of_control
from reportgen.analysis.baseline.names import new_names
from reportgen.analysis.baseline.percent import Amounts, is_within_margin, median, percent_change, typical_values
from reportgen.analysis.runs import found_unfinished
from reportgen.model.changes import Change, ChangeKind, GateTest, Trend
from reportgen.model.records import RANKED_WORST, WITHOUT_RESULT, Records
from reportgen.model.verdicts import Scope
from reportgen.settings import Settings
from reportgen.stats.trend import drift_p, report_means

THIS_REPORT = "this report"
FEWEST_REPORTS, MOST_REPORTS = 4, 8  # for the test of drift
_CELL = ["algorithm", "problem"]
_SAME_BUDGET = 1.25
_FAR_BETTER = 2  # as a ratio of squared residuals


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
    efforts = np.nan if design.is_judged_by_success else records.last_efforts
    return runs[_CELL].assign(score=np.where(worst, np.inf, scores), effort=efforts)[counted]


@dataclass(frozen=True, kw_only=True)
class Series:
    """One algorithm's `scores[problem][report]`, in the reports at `places`, on the problems that all of them have."""

    places: list[int]
    scores: list[list[np.ndarray]]
    signs: list[float]

    def amounts(self, now: int, before: int) -> list[Amounts]:
        return [
            Amounts(
                values=(sign * own[now], sign * own[before]),
                ids=(range(len(own[now])), range(len(own[before]))),
                sign=sign,
            )
            for own, sign in zip(self.scores, self.signs, strict=True)
        ]


def scores_over_reports(records: Records, history: pd.DataFrame) -> pd.DataFrame:
    """The final scores of the earlier reports and then of this one, under today's names and net of any control."""
    settings = records.settings
    history = history.assign(**{column: history[column].replace(new_names(records)) for column in _CELL})
    now = final_scores(records, settings).assign(place=int(history["place"].max()) + 1, report=THIS_REPORT)
    scores = pd.concat([history, now], ignore_index=True)
    return scores_net_of_control(scores, settings.control) if settings.control and _has_control(records) else scores


def _has_control(records: Records) -> bool:
    return records.settings.control in records.algorithms and can_be_scaled(records)


def _series_of(scores: pd.DataFrame, records: Records, first_place: int = 0) -> dict[str, Series]:
    """A problem counts only if it is in every report of its algorithm, so that adding one is no trend."""
    signs = {
        each.name: 1.0 if records.design.is_judged_by_success else records.metric_of(each).sign
        for each in records.problems
    }
    scores = scores[(scores["place"] >= first_place) & scores["problem"].isin(signs)]
    values, series = scores["score"].to_numpy(), {}
    cells: dict[str, dict[str, dict[int, np.ndarray]]] = {}
    for (algorithm, problem, place), rows in scores.groupby([*_CELL, "place"]).indices.items():
        cells.setdefault(algorithm, {}).setdefault(problem, {})[int(place)] = values[rows]
    for algorithm in filter(cells.get, records.algorithms):
        places = sorted({place for own in cells[algorithm].values() for place in own})
        if problems := [name for name, own in cells[algorithm].items() if len(own) == len(places)]:
            series[algorithm] = Series(
                places=places,
                scores=[[cells[algorithm][name][place] for place in places] for name in problems],
                signs=[signs[name] for name in problems],
            )
    return series


def first_report_of_drift(scores: pd.DataFrame) -> int:
    """The place from which the reports are few enough, and their runs about as long as this week's."""
    last = int(scores["place"].max())
    longest = scores.groupby([*_CELL, "place"])["effort"].max().unstack()
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.log(longest.div(longest[last], axis=0)).dropna(axis=1, how="all").median().abs()
    return max([last + 1 - MOST_REPORTS, 0, *(ratios.index[ratios > np.log(_SAME_BUDGET)] + 1).tolist()])


def drifts(records: Records, scores: pd.DataFrame, first_place: int, level: float) -> Iterator[Change | None]:
    """For each algorithm with enough reports: its drift for the worse, if that is shown at the one-sided `level`.

    A loss that came at a single report has the scope "each", and spans the reports from the one before that.
    """
    settings, last = records.settings, int(scores["place"].max())
    for algorithm, series in _series_of(scores, records, first_place).items():
        is_control = _has_control(records) and algorithm == settings.control
        if is_control or len(series.places) < FEWEST_REPORTS or series.places[-1] != last:
            continue
        means, variances = report_means(series.scores)
        if (p := drift_p(means, variances)) > level:
            yield None
            continue
        step = _single_step(means)
        first = 0 if step is None else step - 1
        amounts = series.amounts(-1, first)
        percent, (now, before) = percent_change(amounts, settings), typical_values(amounts)
        within_margin = is_within_margin(settings.margin, percent, amounts, settings.alpha) if settings.margin else None
        yield Change(
            test=GateTest.DRIFT,
            change=ChangeKind.WORSE,
            algorithm=algorithm,
            measure="time" if records.design.is_judged_by_success else "value",
            p_grid=p,
            before=before,
            now=now,
            within_margin=within_margin,
            percent=percent,
            fails_gate=not within_margin,
            scope=None if step is None else Scope.EACH.value,
            spans=len(series.places) if step is None else last + 2 - series.places[step],
        )


def _single_step(means: np.ndarray) -> int | None:
    """The report at which the means jump, if one jump between two levels fits them far better than a line does."""
    places = np.arange(len(means))
    off_line = np.square(means - np.polyval(np.polyfit(places, means, 1), places)).sum()
    off_step = [sum(np.var(part) * len(part) for part in np.split(means, [step])) for step in places[1:]]
    return int(np.argmin(off_step)) + 1 if min(off_step) * _FAR_BETTER < off_line else None


def trend_of(history: pd.DataFrame, records: Records, changes: Sequence[Change] | None) -> Trend:
    """`changes` are this week's, if it has a baseline."""
    scores = scores_over_reports(records, history)
    reports = (
        *history.groupby("place")["report"].first().reindex(range(int(history["place"].max()) + 1), fill_value=""),
        THIS_REPORT,
    )
    series = _series_of(scores, records)
    shows_medians = len(records.problems) == 1
    is_turned = len({sign for own in series.values() for sign in own.signs}) > 1
    values = np.full((len(records.algorithms), len(reports)), np.nan)
    has_changed = np.zeros(values.shape, bool)
    looks = sum((len(own.places) - 1) * (len(own.scores) + 1) for own in series.values())
    for name, own in series.items():
        row = records.algorithms.index(name)
        medians = (
            np.array([[median(each) for each in problem] for problem in own.scores]) * np.array(own.signs)[:, None]
        )
        values[row, own.places] = medians[0] if shows_medians else _percent_of_first(medians, own.signs, is_turned)
        has_changed[row, own.places[1:]] = _steps(own, records.settings.alpha / max(looks, 1))
        if changes is not None:
            has_changed[row, -1] = any(each.algorithm == name and each.test is not GateTest.DRIFT for each in changes)
    return Trend(
        reports=reports,
        values=np.where(np.isfinite(values), values, np.nan),
        medians=shows_medians,
        has_changed=has_changed,
        is_turned=is_turned,
        is_net_of_control=_has_control(records),
    )


def _percent_of_first(medians: np.ndarray, signs: Sequence[float], is_turned: bool) -> np.ndarray:
    """The mean change of the problems' medians (problems, reports): geometric where all are positive."""
    is_known = np.isfinite(medians).all(axis=1) & (medians[:, 0] != 0)
    if not is_known.any():
        return np.full(medians.shape[1], np.nan)
    medians, turns = medians[is_known], -np.array(signs)[is_known, None] if is_turned else 1.0
    if (medians > 0).all():
        return np.asarray(100 * np.exp((turns * np.log(medians / medians[:, :1])).mean(axis=0)))
    return np.asarray(100 * (1 + (turns * (medians - medians[:, :1]) / np.abs(medians[:, :1])).mean(axis=0)))


def _steps(series: Series, level: float) -> list[bool]:
    """For each report after the first, whether its ranks differ from the one before, on some problem or over all."""
    steps = []
    for report in range(1, len(series.places)):
        pairs = [own[report - 1 : report + 1] for own in series.scores]
        tests = [report_means(problems) for problems in (pairs, *([pair] for pair in pairs))]
        steps.append(
            any(np.ptp(means) > -ndtri(level / 2) * np.sqrt(variances.sum()) + 1e-12 for means, variances in tests)
        )
    return steps
