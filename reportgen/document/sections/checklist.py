"""What a reviewer will look for, and whether the study has it."""

import re
from collections.abc import Iterator

import numpy as np

from reportgen.document.context import Context
from reportgen.document.parts import Part, Section, Table
from reportgen.text.numbers import counted, listed, ranged

ENOUGH_RUNS = 10
_BASELINE = re.compile(r"(?i)(^|[^a-z])(baseline|random|rs(?![a-z])|reference|default|greedy|naive)")


def checklist_section(context: Context) -> Section:
    rows = [(item, {True: "yes", False: "no", None: "unknown"}[met], detail) for item, met, detail in _items(context)]
    lacking = [item[0].lower() + item[1:] for item, met, _ in rows if met != "yes"]
    text = (
        f"The study lacks, or does not state: {'; '.join(lacking)}."
        if lacking
        else "The study has everything on this list."
    )
    table = Table(
        "checklist", "Checklist", "Descriptions are given in report.toml.", ["Item", "Present", "Detail"], rows, 3
    )
    return Section("A reviewer's checklist", [Part("", [text], tables=[table])])


def _items(context: Context) -> Iterator[tuple[str, bool | None, str]]:
    analysis, settings, overall = context.analysis, context.settings, context.analysis.overall
    fewest = min(0 if result.samples.absent else int(result.samples.counts.min()) for result in analysis.problems)
    plans = analysis.tables["runs_needed"]["runs"].tolist()
    large = f"; finding a large effect reliably takes {plans[-1]}" if plans else ""
    yield f"At least {ENOUGH_RUNS} runs each", fewest >= ENOUGH_RUNS, f"The fewest is {fewest}{large}."
    if context.words.has_axis:
        short = list(dict.fromkeys(note.algorithm for note in analysis.notes if note.kind == "horizon"))
        yield (
            "Equal budgets",
            not short,
            f"The runs of {listed(short, 4)} stop earlier." if short else "All run about as long.",
        )
    elif analysis.effort_ratios:
        (name, rival), ratio = max(analysis.effort_ratios.items(), key=lambda entry: entry[1])
        yield "Equal budgets", False, f"Compared with {rival}, {name} ran{context.words.more_effort(ratio)}."
    else:
        yield "Equal budgets", None, "Final values do not show what each run was allowed."
    described = {context.shown_name(name): text for name, text in settings.descriptions.items()}
    simple = [n for n in context.algorithms if _BASELINE.search(n) or "baseline" in described.get(n, "").lower()]
    if len(context.algorithms) == 1:
        yield (
            "A baseline",
            bool(settings.reference),
            "A published value." if settings.reference else "There is one algorithm.",
        )
    else:
        hint = "Call one a baseline in its description."
        yield "A baseline", bool(simple) or None, f"{listed(simple, 3)}, by name or description." if simple else hint
    needed = overall.contests.functions_needed if overall.contests else 6
    yield (
        "Several problems",
        overall.functions >= needed,
        f"{counted(overall.functions, 'independent problem')}; a claim over problems takes {needed}.",
    )
    spans = sorted(
        np.log10(r.samples.efforts[-1] / r.samples.efforts[0]) for r in analysis.problems if r.samples.efforts[0] > 0
    )
    decades = (
        f"{ranged([f'{spans[0]:.1f}', f'{spans[-1]:.1f}'])} decades." if spans else "The logs have no effort axis."
    )
    yield "Two decades of effort", bool(spans and spans[len(spans) // 2] >= 2), decades
    undescribed = [name for name in context.algorithms if name not in described]
    yield (
        "Algorithms and parameters described",
        not undescribed,
        f"Not for {listed(undescribed, 4)}." if undescribed else "All are.",
    )
    for item, key in (
        ("Origin of the problems", "instances"),
        ("Stopping rule fixed in advance", "stopping"),
        ("Hardware", "hardware"),
        ("Where the code is", "code"),
    ):
        yield (
            item,
            bool(getattr(settings, key)),
            "Stated by the author." if getattr(settings, key) else f"Not stated (--{key}).",
        )
