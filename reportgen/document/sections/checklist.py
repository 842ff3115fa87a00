"""What a reviewer will look for, and whether the study has it."""

import re
from dataclasses import dataclass

import numpy as np

from reportgen.document.context import Context
from reportgen.document.parts import Part, Section, Table
from reportgen.text.lists import count_of, prose_list, prose_range
from reportgen.text.numbers import fixed_point

ENOUGH_RUNS = 10
_BASELINE = re.compile(r"(?i)(^|[^a-z])(baseline|random|rs(?![a-z])|reference|default|greedy|naive)")
_ANSWERS = {True: "yes", False: "no", None: "unknown"}
# What only the author can state, by the option that states it.
_STATEMENTS = {
    "instances": "Origin of the problems",
    "stopping": "Stopping rule fixed in advance",
    "hardware": "Hardware",
    "code": "Where the code is",
}


@dataclass(frozen=True, kw_only=True)
class Check:
    is_met: bool | None  # None where the logs cannot tell.
    detail: str


def checklist_section(context: Context) -> Section:
    checks = {
        f"At least {ENOUGH_RUNS} runs each": _check_runs(context),
        "Equal budgets": _check_budgets(context),
        "A baseline": _check_baseline(context),
        "Several problems": _check_problems(context),
        "Two decades of effort": _check_decades(context),
        "Algorithms and parameters described": _check_descriptions(context),
        **{item: _check_statement(option, context) for option, item in _STATEMENTS.items()},
    }
    if lacking := [item[0].lower() + item[1:] for item, check in checks.items() if not check.is_met]:
        text = f"The study lacks, or does not state: {'; '.join(lacking)}."
    else:
        text = "The study has everything on this list."
    table = Table(
        "checklist",
        title="Checklist",
        caption="Descriptions are given in report.toml.",
        columns=["Item", "Present", "Detail"],
        rows=[(item, _ANSWERS[check.is_met], check.detail) for item, check in checks.items()],
        labels=3,
    )
    return Section("A reviewer's checklist", [Part(paragraphs=[text], tables=[table])])


def _check_runs(context: Context) -> Check:
    analysis = context.analysis
    fewest = min(0 if result.samples.absent else int(result.samples.counts.min()) for result in analysis.problems)
    runs_needed = analysis.tables["runs_needed"]["runs"].tolist()
    advice = f"; finding a large effect reliably takes {runs_needed[-1]}" if runs_needed else ""
    return Check(is_met=fewest >= ENOUGH_RUNS, detail=f"The fewest is {fewest}{advice}.")


def _check_budgets(context: Context) -> Check:
    analysis = context.analysis
    if context.words.has_axis:
        if short := list(dict.fromkeys(note.algorithm for note in analysis.notes if note.kind == "horizon")):
            return Check(is_met=False, detail=f"The runs of {prose_list(short, 4)} stop earlier.")
        return Check(is_met=True, detail="All run about as long.")
    if analysis.effort_ratios:
        (name, rival), ratio = max(analysis.effort_ratios.items(), key=lambda entry: entry[1])
        return Check(is_met=False, detail=f"Compared with {rival}, {name} ran{context.words.more_effort(ratio)}.")
    return Check(is_met=None, detail="Final values do not show what each run was allowed.")


def _check_baseline(context: Context) -> Check:
    if len(context.algorithms) == 1:
        if context.settings.reference:
            return Check(is_met=True, detail="A published value.")
        return Check(is_met=False, detail="There is one algorithm.")
    descriptions = _descriptions(context)
    baselines = [
        name
        for name in context.algorithms
        if _BASELINE.search(name) or "baseline" in descriptions.get(name, "").lower()
    ]
    if baselines:
        return Check(is_met=True, detail=f"{prose_list(baselines, 3)}, by name or description.")
    return Check(is_met=None, detail="Call one a baseline in its description.")


def _check_problems(context: Context) -> Check:
    overall = context.analysis.overall
    problems = count_of(overall.functions, "independent problem")
    detail = f"{problems}; a claim on problems like these takes {overall.functions_needed}."
    return Check(is_met=overall.has_enough_functions, detail=detail)


def _check_decades(context: Context) -> Check:
    grids = [result.samples.efforts for result in context.analysis.problems]
    decades = sorted(np.log10(efforts[-1] / efforts[0]) for efforts in grids if efforts[0] > 0)
    if not decades:
        return Check(is_met=False, detail="The logs have no effort axis.")
    median = decades[len(decades) // 2]
    span = prose_range([fixed_point(decades[0], 1), fixed_point(decades[-1], 1)])
    return Check(is_met=bool(median >= 2), detail=f"{span} decades.")


def _check_descriptions(context: Context) -> Check:
    descriptions = _descriptions(context)
    if undescribed := [name for name in context.algorithms if name not in descriptions]:
        return Check(is_met=False, detail=f"Not for {prose_list(undescribed, 4)}.")
    return Check(is_met=True, detail="All are.")


def _check_statement(option: str, context: Context) -> Check:
    if getattr(context.settings, option):
        return Check(is_met=True, detail="Stated by the author.")
    return Check(is_met=False, detail=f"Not stated (--{option}).")


def _descriptions(context: Context) -> dict[str, str]:
    return {context.shown_name(name): text for name, text in context.settings.descriptions.items()}
