"""How the numbers were made, and from what."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from typing import Any

from reportgen.document.context import Context
from reportgen.document.lost_runs import lost_run_rules
from reportgen.document.parts import Cell, Part, Section, Table
from reportgen.document.sections.best_known import what_a_hit_does
from reportgen.settings import OPTIONS, Settings, flag
from reportgen.text import numbers
from reportgen.text.lists import count_of, prose_list
from reportgen.text.names import in_units
from reportgen.text.numbers import number
from reportgen.text.sentences import paragraph
from reportgen.version import FORMAT_VERSION, VERSION

LIBRARIES = (
    "numpy",
    "scipy",
    "pandas",
    "pyarrow",
    "jinja2",
    "matplotlib",
    "pillow",
    "fonttools",
    "weasyprint",
    "pikepdf",
)
_MOST_INPUTS = 50
_COLUMNS_OF_A_ROLE = 30
_MEASURES = {"value": "the values", "success": "the successes", "feasible": "feasibility"}


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


def methods_paragraphs(context: Context) -> list[str]:
    """Text fit to paste into a paper."""
    paragraphs = [paragraph(*_alignment(context))]
    if context.pairs:
        paragraphs.append(paragraph(*_deciding_test(context), *_claim_rules(context)))
        paragraphs.append(paragraph(*_shown_tests(context)))
    paragraphs.append(paragraph(*_several_metrics(context)))
    paragraphs += [paragraph(*_baseline(context)), paragraph(*_over_problems(context))]
    paragraphs.append(paragraph(*_sizes(context), *_intervals_of_averages(context)))
    paragraphs.append(paragraph(*_known_results(context)))
    return [text for text in paragraphs if text]


def _alignment(context: Context) -> Iterator[str]:
    settings, design = context.settings, context.analysis.records.design
    yield f"The runs were analysed with reportgen {VERSION}."
    if settings.at:
        efforts = prose_list([numbers.effort(effort) for effort in context.chosen_efforts], 99)
        yield f"They were compared at {context.words.with_unit(efforts, context.unit)}."
    elif context.words.has_axis:
        grid = "an evenly spaced grid" if settings.grid == "linear" else "a logarithmic grid with ten points a decade"
        yield (
            f"Effort was counted {in_units(design.effort_name)}, and runs were aligned on {grid}, to which each "
            "algorithm's last effort was added. Where runs were logged at fixed checkpoints, the points moved to those."
        )
    if design.has_traces and design.has_values:
        which = "its value as logged" if design.is_learning_curve else "its best value so far"
        if context.has_windows:
            which += ", or for episodes their mean since the previous point"
        yield f"At each point a run contributed {which}, never an interpolation."
    if context.words.has_axis and context.pairs:
        yield "No algorithm could lose at an effort at which it was not observed."
    if design.has_values:
        yield f"{context.directions}."
        yield "Diverged runs ranked worst, and values were compared at the coarser of two logs' precisions."
    if context.has_constraints:
        yield "Only feasible records gave values, and a run without one yet ranked worst."
    yield from lost_run_rules(context)


def _measures(context: Context) -> list[str]:
    return list(dict.fromkeys(name for result in context.analysis.problems for name in result.samples.measures))


def _has_note(kind: str, context: Context) -> bool:
    return any(note.kind == kind for note in context.analysis.notes)


def _deciding_test(context: Context) -> Iterator[str]:
    settings = context.settings
    measures = prose_list([_MEASURES[name] for name in _measures(context)])
    pair = f"pair with {settings.focus}" if settings.focus else "pair of algorithms"
    statistic = "signed-rank sums" if settings.paired else "rank sums"
    tested = f"For each problem and {pair}, {statistic} of {measures} were tested in both directions"
    has_looks = any(len(result.samples.efforts) > 1 for result in context.analysis.problems)
    if has_looks:
        yield f"{tested}, at each effort and averaged over the whole axis, its halves, quarters and eighths."
        yield "The last effort and the whole axis weighed most."
    else:
        yield f"{tested}."
    shuffling = "swapping labels within pairs" if settings.paired else "permuting whole runs"
    repeats = "these looks" if has_looks else "these tests"
    arrangements = "all arrangements up to 20,000, else 9,999 draws"
    if not has_looks and not settings.paired:
        arrangements = f"exact tails for a single test where they are known; otherwise {arrangements}"
    yield (
        f"The p-values came from {shuffling} ({arrangements}), and were adjusted for "
        f"{repeats} by the step-down maximum statistic (Westfall and Young, 1993)."
    )
    if settings.paired:
        yield "Each observed statistic was capped near that of a sign test, so that a few pairs could not decide."
    else:
        yield (
            "To guard against unequal spread, each observed statistic was capped by that of Brunner and Munzel (2000), "
            "and by that of a sign test where one side varied far more."
        )
    if settings.deterministic:
        yield "A deterministic result was compared with a sample by a sign test."


def _claim_rules(context: Context) -> Iterator[str]:
    if context.analysis.family.comparisons > 1:
        yield _correction_sentence(context)
    else:
        yield f"A claim needed an adjusted p of at most {numbers.level(context.settings.alpha)}."
    share = numbers.level_in_percent(context.settings.alpha)
    yield (
        f"If no algorithms differ, the chance of any claim on a single problem is at most {share}; otherwise about "
        f"{share} of the decided pairs may be false."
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
        f"Benjamini and Hochberg's (1995) procedure was applied at level {numbers.level(context.settings.alpha)} "
        f"to the {family.comparisons:,} comparisons; {outcome}."
    )


def _shown_tests(context: Context) -> Iterator[str]:
    measures = _measures(context)
    yield "Each comparison gives the chance that a run of one algorithm beats a run of the other, ties counting half."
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
        "No verdict rests on these tests. "
        "A lead that is not claimed is called suggestive where twice the exact one-sided p is below the level."
    )


def _several_metrics(context: Context) -> Iterator[str]:
    if len(context.metrics) == 1:
        return
    labels = prose_list([each.label for each in context.metrics], 20)
    yield f"Each of the {len(context.metrics)} metrics ({labels}) was tested in this way, on its own runs and axis."
    yield "One correction covered the comparisons of all metrics on single problems."
    if len(context.places) > 1:
        yield "For claims over problems, the metrics had equal shares of the level."
    yield "The scorecard's figures, and dominance by them, describe the runs and were not tested."


def _baseline(context: Context) -> Iterator[str]:
    metrics = [each.changes for each in context.analysis.metrics if each.changes]
    if not metrics:
        return
    reach = ", up to the shorter budget" if context.words.has_axis else ""
    yield (
        f"Each algorithm was compared with its own runs in the baseline{reach}, by one-sided tests that shared the "
        f"level {numbers.level(context.settings.alpha)}: half for the permutation test on each problem, a fifth for "
        "the test on average over problems, a tenth for an exact test of failed runs, and a fifth for drift. "
        "Each share was divided among its tests by Bonferroni's rule, or Tarone's for failed runs."
    )
    if reports := max(each.drift_reports for each in metrics):
        yield f"Drift is the slope of mean ranks over the last {reports} reports, by both Student's and a normal test."
    if controlled := [
        each.label for each in context.metrics if each.analysis.changes and each.analysis.changes.control
    ]:
        runs = "Each run" if len(controlled) == len(metrics) else f"For {prose_list(controlled)}, each run"
        yield f"{runs} was first divided by a separate run of the control, {context.settings.control}."


def _over_problems(context: Context) -> Iterator[str]:
    overall, settings = context.analysis.overall, context.settings
    if overall.suite:
        windows = ", at the end and over the whole axis" if context.analysis.records.design.has_traces else ""
        luck = "" if settings.independent else " and for luck that a run id shares across problems"
        yield (
            "Claims on average over these problems are a second family at the same level. They use van Elteren's "
            f"(1960) rank test with equal weights{windows}, and relabel runs within each problem. They allow for "
            f"unequal spread{luck}, and are adjusted over pairs by Holm's method."
        )
    if overall.contests:
        standing = (
            "need a claim on average first. They" if overall.suite else "are a second family at the same level. They"
        )
        axis = " over the effort axis" if context.words.has_axis else ""
        yield (
            f"Claims on problems like these {standing} use Wilcoxon's signed-rank "
            "statistic (zeros by Pratt's rule) on each problem's chance of winning minus one half, tested"
            f"{axis} by flipping the signs of whole problems, and adjusted over pairs by Holm's method."
        )
        if context.words.has_axis:
            yield f"Each problem contributed its grid points nearest to a common axis, {in_units(context.unit)}."
            yield "Where the opponent was not observed, a problem could count against an algorithm but not for it."
        if overall.functions < len(context.places):
            yield "The sizes of one function were averaged and flipped together."


def _intervals_of_averages(context: Context) -> Iterator[str]:
    overall, settings = context.analysis.overall, context.settings
    runtimes = overall.runtimes if overall.runtimes and overall.runtimes.rungs > 1 else None
    if averages := overall.aggregates or runtimes:
        drawn = "problems" if averages.resampled == "problems" else "runs within each problem"
        yield (
            f"Intervals of averages are percentile intervals from {settings.resamples:,} bootstrap resamples of the "
            f"{drawn}, widened for small samples; with skewed results and few runs they can still be too short."
        )


def _sizes(context: Context) -> Iterator[str]:
    sizes = context.analysis.sizes
    if sizes.table.empty:
        return
    yield (
        "The size of a lead is the factor or shift that, applied to one algorithm's results, makes both win equally "
        "often (a Hodges-Lehmann estimate)."
    )
    has_typical = len(context.places) > 1 and (sizes.table["problem"] == "").any()
    pooled = ", stratified by problem for a typical size" if has_typical else ""
    yield (
        f"Its {context.confidence} interval inverts a rank test{pooled}; it is not adjusted over pairs, and "
        "no verdict rests on it."
    )
    if sizes.table["level"].notna().any():
        yield "Speed-ups compare the efforts to reach a value that three quarters of each algorithm's runs reach."


def _known_results(context: Context) -> Iterator[str]:
    with_gaps = [each for each in context.metrics if not each.analysis.best_known.empty]
    if with_gaps:
        yield (
            "A gap is the distance of a result from its problem's best known value, in percent of that value, and a "
            f"hit is a run that {what_a_hit_does(with_gaps[0])}. Both describe the runs and were not tested."
        )
    if any(each.analysis.gaps.beaten for each in with_gaps):
        yield "A given value counted as beaten only beyond its rounding and that of the logs; no solution was checked."
    if any(len(each.analysis.tables["published"]) for each in context.metrics):
        yield (
            "Final values were compared with published means, standard deviations and numbers of runs by Welch's "
            "two-sided t-test, allowing for the rounding of those means, and adjusted by Holm's method. "
            "Published results took no part in verdicts, ranks or counts of wins."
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


def _column_roles(context: Context) -> Iterator[str]:
    """The logs' columns, those with one role together."""
    names: dict[str, list[str]] = {}
    for column in context.analysis.records.columns:
        names.setdefault(column.role, []).append(f"“{column.name}”")
    if names:
        roles = [f"{prose_list(own, _COLUMNS_OF_A_ROLE)} ({role})" for role, own in names.items()]
        yield f"Columns of the logs, with their roles: {'; '.join(roles)}."


def _inputs_table(context: Context) -> Table:
    inputs = context.analysis.records.inputs
    rows = [
        (source.name, source.format, Cell(count_of(source.files, "file"), source.files), source.sha256)
        for source in inputs[:_MOST_INPUTS]
    ]
    columns = ["Name", "Format", "Read", "SHA-256"]
    rest = f"The file manifest.json has all {len(inputs):,}." if len(inputs) > _MOST_INPUTS else ""
    return Table("inputs", title="Inputs", caption=rest, columns=columns, rows=rows, labels=len(columns))


def methods_section(context: Context, paragraphs: list[str]) -> Section:
    options = "; ".join(_analysis_options(context.settings))
    libraries = ", ".join(f"{name} {release}" for name, release in library_versions().items())
    software = paragraph(
        f"Software: reportgen {VERSION} (report format {FORMAT_VERSION}), {libraries}.",
        "The command “reportgen verify” rebuilds this report from the records in its folder and compares the two.",
    )
    facts = [f"Settings: {options}.", *_column_roles(context), software]
    provenance = Part("Provenance", paragraphs=facts, tables=[_inputs_table(context)], anchor="provenance")
    return Section("Methods and provenance", [Part(paragraphs=paragraphs), provenance])
