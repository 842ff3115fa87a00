"""An unchanged algorithm measures the machine: each run is divided by a control run of its own."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.analysis.baseline.cases import Case, Key
from reportgen.model.records import Records
from reportgen.model.traces import Traces


def can_be_scaled(records: Records) -> bool:
    """Whether each run gives one positive amount, such as a time, that a slower machine would multiply."""
    design = records.design
    if design.is_solved_or_not:
        return not design.has_values
    return design.has_values and not design.has_effort_axis and not (records.value < 0).any()


def amounts_of(traces: Traces) -> np.ndarray:
    """Each run's value or time to solve; NaN where it has none."""
    amounts = traces.solved_at if traces.design.is_solved_or_not else traces.value
    return np.where(np.isfinite(amounts) & ~traces.failed & ~traces.missing, amounts, np.nan)


def scaled(traces: Traces, factors: np.ndarray | float) -> Traces:
    """The runs with their amounts multiplied. A run that is unsolved stays so for as long as any is observed."""
    if not traces.design.is_solved_or_not:
        return replace(traces, value=traces.value * factors)
    effort = np.where(np.isfinite(traces.solved_at), traces.effort * factors, traces.effort)
    return replace(traces, effort=effort, solved_at=traces.solved_at * factors)


def net_of_control(cases: Mapping[Key, Case], control: str) -> dict[Key, Case]:
    """The other algorithms' cases, as if measured on the baseline's machine.

    Runs meet the control's sound runs in the order of their ids, and those left over are not compared. A problem on
    which the control has no sound run in either week stays as it is.
    """
    adjusted = {}
    for (algorithm, problem), case in cases.items():
        if algorithm == control:
            continue
        measured = cases.get((control, problem))
        now, before = (_sound(amounts_of(each)) for each in (measured.now, measured.before)) if measured else ((), ())
        if len(now) and len(before):
            unit = float(np.median(before))
            case = replace(
                case,
                now=_divided(case.now, np.divide(now, unit)),
                before=_divided(case.before, np.divide(before, unit)),
            )
        adjusted[algorithm, problem] = case
    return adjusted


def _sound(amounts: np.ndarray) -> np.ndarray:
    return amounts[amounts > 0]


def _divided(traces: Traces, divisors: np.ndarray) -> Traces:
    traces = traces.only(np.arange(len(traces.runs)) < len(divisors))
    return scaled(traces, 1 / divisors[: len(traces.runs)])


def scores_net_of_control(scores: pd.DataFrame, control: str) -> pd.DataFrame:
    """The same for the final scores of several reports, in the unit of the first. The control's own are kept."""
    cell, is_control = ["place", "problem"], scores["algorithm"] == control
    sizes = scores["score"].abs()
    divisors = scores[is_control & (sizes > 0) & np.isfinite(sizes)].assign(size=sizes)
    first = divisors[divisors["place"] == divisors.groupby("problem")["place"].transform("min")]
    divisors = divisors[cell].assign(
        turn=divisors.groupby(cell).cumcount(),
        divisor=divisors["size"] / divisors["problem"].map(first.groupby("problem")["size"].median()),
    )
    others = scores[~is_control]
    others = others.assign(turn=others.groupby([*cell, "algorithm"]).cumcount()).merge(divisors, on=[*cell, "turn"])
    others = others.assign(score=others["score"] / others["divisor"])[scores.columns]
    return pd.concat([others, scores[is_control]], ignore_index=True)
