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
from reportgen.settings import OPTIONS, Settings, flag
from reportgen.text import numbers
from reportgen.text.lists import count_of, prose_list
from reportgen.text.numbers import number
from reportgen.text.sentences import paragraph
from reportgen.version import FORMAT_VERSION, VERSION

LIBRARIES = ("numpy", "scipy", "pandas", "pyarrow", "jinja2", "matplotlib", "weasyprint", "pikepdf")
_MOST_INPUTS = 50


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


def methods_paragraphs(context: Context) -> list[str]:
    """Text fit to paste into a paper."""
    paragraphs = [paragraph(*_alignment(context))]
    if context.pairs:
        paragraphs.append(paragraph(*_deciding_test(context), *_claim_rules(context)))
        paragraphs.append(paragraph(*_shown_tests(context)))
    further_methods = paragraph(*_baseline(context), *_over_problems(context))
    if further_methods:
        paragraphs.append(further_methods)
    return paragraphs


def _alignment(context: Context) -> Iterator[str]:
    settings, design = context.settings, context.analysis.records.design
    yield f"The runs were analysed with reportgen {VERSION}."
    if settings.at:
        efforts = prose_list([numbers.effort(effort) for effort in settings.at], 99)
        yield f"They were compared at {context.words.with_unit(efforts)}."
    elif context.words.has_axis:
        grid = "a logarithmic grid with ten points a decade" if settings.grid == "log" else "an evenly spaced grid"
        yield f"They were aligned on {grid} of {design.effort_name}, with each algorithm's last effort added."
    if design.has_traces and design.has_values:
        which = "its value as logged" if design.is_learning_curve else "its best value so far"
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


def _measures(context: Context) -> list[str]:
    return list(dict.fromkeys(name for result in context.analysis.problems for name in result.samples.measures))


def _has_note(kind: str, context: Context) -> bool:
    return any(note.kind == kind for note in context.analysis.notes)


def _deciding_test(context: Context) -> Iterator[str]:
    settings = context.settings
    measures = prose_list(["feasibility" if name == "feasible" else name for name in _measures(context)])
    pair = f"each pair that includes {settings.focus}" if settings.focus else "each pair of algorithms"
    where = " at every point" if context.words.has_axis else ""
    shuffling = "swapping the labels within each run id" if settings.paired else "permuting the labels of whole runs"
    yield (
        f"For each problem and {pair}, the standardised rank sum of {measures} was taken in both directions{where} "
        "and adjusted by the step-down maximum statistic (Westfall and Young, 1993), "
        f"{shuffling} (all arrangements up to 20,000, else 9,999 draws with seed {settings.seed}; results beyond the "
        "draws were bounded by their tail probabilities)."
    )
    if _has_note("few_runs", context):
        yield "With five runs or fewer a side, only the pair's last common effort was used."


def _claim_rules(context: Context) -> Iterator[str]:
    settings, family = context.settings, context.analysis.family
    if family.comparisons > 1:
        yield _correction_sentence(context)
    else:
        yield f"A claim needed an adjusted p of at most {numbers.level(settings.alpha)}."
    if not settings.paired:
        raised = ", with its p raised by the factor that the axis cost the rank test" if context.words.has_axis else ""
        yield (
            "A claim also needed completely separated samples or a significant test of Brunner and Munzel (2000), "
            f"which guards against unequal spread{raised}."
        )
    with_a_claim = context.analysis.pairs_with_a_claim
    if family.comparisons > 1 and with_a_claim < family.decided:
        yield f"That left {with_a_claim:,} with a claim."
    share = numbers.level_in_percent(settings.alpha)
    yield (
        "If no algorithms differ at all, the chance of any claim on a single problem in the whole report is at most "
        f"{share}; otherwise about {share} of the decided pairs may be false."
    )


def _correction_sentence(context: Context) -> str:
    family = context.analysis.family
    if family.decided:
        outcome = (
            f"{family.decided:,} passed, so a claim needed an adjusted p of at most "
            f"{number(context.analysis.claim_level, 3)} (Benjamini and Bogomolov, 2014)"
        )
    else:
        outcome = "none passed"
    return (
        f"The procedure of Benjamini and Hochberg (1995) was applied at level "
        f"{numbers.level(context.settings.alpha)} to the "
        f"{family.comparisons:,} comparisons; {outcome}."
    )


def _shown_tests(context: Context) -> Iterator[str]:
    measures = _measures(context)
    yield "The effect size is the chance that a run of one algorithm beats a run of the other, ties counting half."
    if "value" in measures:
        how = "exact with ties"
        if _has_note("approximation", context):
            how = "exact with ties, or by the normal approximation for large samples"
        yield f"The Mann-Whitney test ({how}) and Welch's t-test are given unadjusted."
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


def _baseline(context: Context) -> Iterator[str]:
    changes = context.analysis.changes
    if changes:
        reach = ", up to the effort that the baseline reached" if context.words.has_axis else ""
        yield (
            f"Each algorithm was compared with its own runs in the baseline by the same procedure{reach}; "
            f"a change for the worse needed an adjusted p of at most {numbers.level(context.settings.alpha)} "
            f"divided by the {count_of(changes.compared, 'comparison')}."
        )


def _over_problems(context: Context) -> Iterator[str]:
    overall, settings = context.analysis.overall, context.settings
    if overall.contests:
        axis = " over the effort axis" if context.words.has_axis else ""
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


def _setting_text(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}={_setting_text(item)}" for key, item in value.items())
    if isinstance(value, tuple):
        return ", ".join(map(_setting_text, value))
    if isinstance(value, float):
        return f"{value:.12g}"
    return str(value)


def _analysis_options(settings: Settings) -> list[str]:
    """The options that bear on the numbers, as on a command line."""
    chosen = {"alpha": settings.alpha, "seed": settings.seed} | settings.stored_options()
    return [
        flag(name) if value is True else f"{flag(name)} {_setting_text(value)}"
        for name, value in chosen.items()
        if OPTIONS[name].stage != "render"
    ]


def _inputs_table(context: Context) -> Table:
    rows = [
        (source.name, source.format, Cell(count_of(source.files, "file"), source.files), source.sha256)
        for source in context.analysis.records.inputs[:_MOST_INPUTS]
    ]
    columns = ["Name", "Format", "Read", "SHA-256"]
    return Table("inputs", title="Inputs", caption="", columns=columns, rows=rows, labels=len(columns))


def methods_section(context: Context, paragraphs: list[str]) -> Section:
    options = "; ".join(_analysis_options(context.settings))
    libraries = ", ".join(f"{name} {release}" for name, release in library_versions().items())
    software = paragraph(
        f"Software: reportgen {VERSION} (report format {FORMAT_VERSION}), {libraries}.",
        "The command “reportgen verify” rebuilds this report from the records in its folder and compares the two.",
    )
    provenance = Part("Provenance", paragraphs=[f"Settings: {options}.", software], tables=[_inputs_table(context)])
    return Section("Methods and provenance", [Part(paragraphs=paragraphs), provenance])
