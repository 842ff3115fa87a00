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
STATEMENTS = {
    "instances": "Origin of the problems",
    "stopping": "Stopping rule fixed in advance",
    "hardware": "Hardware",
    "code": "Availability of the code",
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
        **{item: _check_statement(option, context) for option, item in STATEMENTS.items()},
    }
    met = sum(check.is_met is True for check in checks.values())
    share = {0: "none", len(checks): "all"}.get(met, str(met))
    text = f"As far as the logs and the author tell, the study meets {share} of these {len(checks)} points."
    table = Table(
        "checklist",
        title="What a reviewer looks for",
        caption="",
        columns=["Item", "Met", "Detail"],
        rows=[(item, _ANSWERS[check.is_met], check.detail) for item, check in checks.items()],
        labels=3,
    )
    return Section("A reviewer's checklist", [Part(paragraphs=[text], tables=[table])])


def _check_runs(context: Context) -> Check:
    analysis = context.analysis
    fewest = min(0 if result.samples.absent else int(result.samples.counts.min()) for result in analysis.problems)
    runs_needed = analysis.tables["runs_needed"]["runs"].tolist()
    advice = f"; it takes {runs_needed[-1]} to find a large effect reliably" if runs_needed else ""
    return Check(is_met=fewest >= ENOUGH_RUNS, detail=f"The smallest sample has {count_of(fewest, 'run')}{advice}.")


def _check_budgets(context: Context) -> Check:
    analysis = context.analysis
    if context.words.has_axis:
        if short := list(dict.fromkeys(note.algorithm for note in analysis.notes if note.kind == "horizon")):
            return Check(is_met=False, detail=f"The logs of {prose_list(short, 4)} end earlier than others.")
        return Check(is_met=True, detail="All algorithms run for about as long.")
    if analysis.effort_ratios:
        (name, rival), ratio = max(analysis.effort_ratios.items(), key=lambda entry: entry[1])
        return Check(is_met=False, detail=f"Compared with {rival}, {name} ran{context.words.more_effort(ratio)}.")
    return Check(is_met=None, detail="Final values do not show what each run was allowed.")


def _check_baseline(context: Context) -> Check:
    if len(context.algorithms) == 1:
        if context.settings.reference:
            return Check(is_met=True, detail="A published value serves as one.")
        return Check(is_met=False, detail="There is only one algorithm.")
    descriptions = _descriptions(context)
    baselines = [
        name
        for name in context.algorithms
        if _BASELINE.search(name) or "baseline" in descriptions.get(name, "").lower()
    ]
    if baselines:
        return Check(is_met=True, detail=f"The name or description of {prose_list(baselines, 3)} says so.")
    return Check(is_met=None, detail="No algorithm is named or described as one.")


def _check_problems(context: Context) -> Check:
    overall = context.analysis.overall
    problems = count_of(overall.functions, "independent problem")
    detail = f"The study has {problems}; a claim on problems like these takes {overall.functions_needed}."
    return Check(is_met=overall.has_enough_functions, detail=detail)


def _check_decades(context: Context) -> Check:
    grids = [result.samples.efforts for result in context.analysis.problems]
    decades = sorted(np.log10(efforts[-1] / efforts[0]) for efforts in grids if efforts[0] > 0)
    if not decades:
        return Check(is_met=False, detail="The logs have no effort axis.")
    median = decades[len(decades) // 2]
    span = prose_range([fixed_point(decades[0], 1), fixed_point(decades[-1], 1)])
    return Check(is_met=bool(median >= 2), detail=f"The efforts span {span} decades.")


def _check_descriptions(context: Context) -> Check:
    descriptions = _descriptions(context)
    if undescribed := [name for name in context.algorithms if name not in descriptions]:
        return Check(is_met=False, detail=f"There is no description of {prose_list(undescribed, 4)}.")
    return Check(is_met=True, detail="Every algorithm has a description.")


def _check_statement(option: str, context: Context) -> Check:
    if getattr(context.settings, option):
        return Check(is_met=True, detail="The author states this.")
    return Check(is_met=False, detail="The author does not state this.")


def _descriptions(context: Context) -> dict[str, str]:
    return {context.shown_name(name): text for name, text in context.settings.descriptions.items()}
