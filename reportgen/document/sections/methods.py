"""How the numbers were made, and from what."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from typing import Any

from reportgen.document.context import Context
from reportgen.document.lost_runs import lost_run_rules
from reportgen.document.parts import (
    Cell,
    Part,
    Section,
    Table,
)
from reportgen.settings import OPTIONS, flag
from reportgen.text import numbers
from reportgen.text.lists import counted, listed
from reportgen.text.numbers import number
from reportgen.version import FORMAT_VERSION, VERSION

LIBRARIES = ("numpy", "scipy", "pandas", "pyarrow", "jinja2", "matplotlib", "weasyprint", "pikepdf")


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


def methods_paragraphs(context: Context) -> list[str]:
    """Text fit to paste into a paper."""
    paragraphs = [" ".join(_alignment(context))]
    if context.pairs:
        paragraphs += [" ".join(_verdicts(context)), " ".join(_shown_tests(context))]
    return paragraphs + [" ".join(texts) for texts in [list(_over_problems(context))] if texts]


def _alignment(context: Context) -> Iterator[str]:
    settings, design = context.settings, context.analysis.records.design
    yield f"The runs were analysed with reportgen {VERSION}."
    if settings.at:
        yield f"They were compared at {context.words.with_unit(listed([numbers.effort(e) for e in settings.at], 99))}."
    elif context.words.has_axis:
        grid = "a logarithmic grid with ten points a decade" if settings.grid == "log" else "an evenly spaced grid"
        yield f"They were aligned on {grid} of {design.effort_name}, with each algorithm's last effort added."
    if design.has_traces and design.has_values:
        which = "its best value so far" if not design.is_learning_curve else "its value as logged"
        if any(result.samples.windows for result in context.analysis.problems):
            which += ", averaged since the previous point where runs did not share efforts"
        yield f"At each point a run contributed {which}, never an interpolation."
    if context.words.has_axis and context.pairs:
        yield "No algorithm could lose at an effort at which it was not observed."
    if design.has_values:
        yield f"{context.directions}; diverged runs rank worst, and fractions equal to 12 digits tie."
    if context.has_constraints:
        yield "Only feasible records gave values, and a run without one yet ranked worst."
    yield from lost_run_rules(context)


def _verdicts(context: Context) -> Iterator[str]:
    settings, family, axis = context.settings, context.analysis.family, context.words.has_axis
    names = dict.fromkeys(name for r in context.analysis.problems for name in r.samples.measures)
    measures = listed(["feasibility" if name == "feasible" else name for name in names])
    pair = f"each pair that includes {settings.focus}" if settings.focus else "each pair of algorithms"
    shuffled = "swapping the labels within each run id" if settings.paired else "permuting the labels of whole runs"
    yield (
        f"For each problem and {pair}, the standardised rank sum of {measures} was taken in both directions"
        f"{' at every point' * axis} and adjusted by the step-down maximum statistic (Westfall and Young, 1993), "
        f"{shuffled} (all arrangements up to 20,000, else 9,999 draws with seed {settings.seed}; results beyond the "
        "draws were bounded by their tail probabilities)."
    )
    if any(note.kind == "few_runs" for note in context.analysis.notes):
        yield "With five runs or fewer a side, only the pair's last common effort was used."
    if family.comparisons > 1:
        passed = f"{family.decided:,} passed" if family.decided else "none passed"
        claimed = context.analysis.pairs_with_a_claim
        level = (
            f", so a claim needed an adjusted p of at most {number(family.threshold, 3)} (Benjamini and "
            "Bogomolov, 2014)"
        )
        yield (
            f"The procedure of Benjamini and Hochberg (1995) was applied at level {settings.alpha:g} to the "
            f"{family.comparisons:,} comparisons; {passed}{level * bool(family.decided)}."
        )
    else:
        yield f"A claim needed an adjusted p of at most {settings.alpha:g}."
    if not settings.paired:
        yield (
            "A claim also needed completely separated samples or a significant test of Brunner and Munzel "
            "(2000), which "
            "guards against unequal "
            f"spread{', with its p raised by the factor that the axis cost the rank test' * axis}."
        )
    if family.comparisons > 1 and claimed < family.decided:
        yield f"That left {claimed:,} with a claim."
    share = f"{settings.alpha * 100:g}%"
    yield (
        f"If no algorithms differ at all, the chance of any claim on a single problem in the whole report is at most "
        f"{share}; otherwise about {share} of the decided pairs may be false."
    )


def _shown_tests(context: Context) -> Iterator[str]:
    measures = {name for result in context.analysis.problems for name in result.samples.measures}
    yield "The effect size is the chance that a run of one algorithm beats a run of the other, ties counting half."
    if "value" in measures:
        rough = any(note.kind == "approximation" for note in context.analysis.notes)
        exact = "exact with ties" + ", or by the normal approximation for large samples" * rough
        yield f"The Mann-Whitney test ({exact}) and Welch's t-test are given unadjusted."
    if "success" in measures:
        yield (
            "Counts of successes are compared, unadjusted, by Boschloo's and Fisher's exact tests, and by the U test "
            "and Taillard's test, which reject too often (up to 11% of the time at a nominal 5%)."
        )
    if "feasible" in measures:
        yield "Counts of feasible runs are compared, unadjusted, by Boschloo's and Fisher's exact tests."
    yield (
        "These tests decide nothing. A lead is called suggestive where twice the exact one-sided p is below the level."
    )


def _over_problems(context: Context) -> Iterator[str]:
    overall, settings = context.analysis.overall, context.settings
    if changes := context.analysis.changes:
        yield (
            "Each algorithm was compared with its own runs in the baseline by the same procedure"
            f"{', up to the effort that the baseline reached' * context.words.has_axis}; a change for the worse needed "
            f"an adjusted p of at most {settings.alpha:g} divided by the {counted(changes.compared, 'comparison')}."
        )
    if overall.contests:
        axis = " over the effort axis" * context.words.has_axis
        yield (
            "Claims over problems are a second family at the same level. For each pair they use Wilcoxon's signed-rank "
            "statistic (zeros by Pratt's rule) on each problem's chance of winning minus one half, tested"
            f"{axis} by flipping the signs of whole problems, and adjusted over pairs by Holm's method."
        )
        if context.words.has_axis:
            yield (
                f"Each problem contributed its grid point nearest to a common axis of {context.unit}; where the "
                "opponent was not observed, it could count against an algorithm but not for it."
            )
        if overall.functions < len(context.places):
            yield "The dimensions of one function were averaged and flipped together."
    if overall.aggregates or overall.runtimes:
        yield (
            f"Intervals of averages and of expected running times are percentile intervals from {settings.resamples:,} "
            "stratified bootstrap resamples, widened for small samples; with skewed results and few runs they "
            "can still be too short."
        )


def _spelt(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}={_spelt(item)}" for key, item in value.items())
    if isinstance(value, tuple):
        return ", ".join(map(_spelt, value))
    return "yes" if value is True else f"{value:.12g}" if isinstance(value, float) else str(value)


def methods_section(context: Context, paragraphs: list[str]) -> Section:
    settings, records = context.settings, context.analysis.records
    chosen = {"alpha": settings.alpha, "seed": settings.seed} | settings.stored_options()
    options = "; ".join(
        f"{flag(n)} {_spelt(v)}".removesuffix(" yes") for n, v in chosen.items() if OPTIONS[n].stage != "render"
    )
    versions = ", ".join(f"{name} {number}" for name, number in library_versions().items())
    inputs = [(item.name, item.format, _files_cell(item.files), item.sha256) for item in records.inputs]
    provenance = Part(
        "Provenance",
        [
            f"Settings: {options}.",
            f"Software: reportgen {VERSION} (report format {FORMAT_VERSION}), {versions}. The command "
            "“reportgen verify” rebuilds this report from the records in its folder and compares the two.",
        ],
        tables=[Table("inputs", "Inputs", "", ["Name", "Format", "Read", "SHA-256"], inputs[:50], labels=4)],
    )
    return Section("Methods and provenance", [Part(paragraphs=paragraphs), provenance])


def _files_cell(files: int) -> Cell:
    return Cell(counted(files, "file"), files)
