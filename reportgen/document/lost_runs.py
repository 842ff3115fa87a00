"""Who lost how many runs and how, and the warning that figures without those runs need."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from reportgen.document.context import Context
from reportgen.document.parts import Section, Sentence
from reportgen.model.negatives import LostRuns
from reportgen.text.lists import count_of, prose_list, word_for
from reportgen.text.sentences import paragraph

# For each kind of negative result that lists lost runs: what is said of one run, and of several.
FATES = {
    "failed": ("failed", "failed"),
    "timed_out": ("timed out or gave up", "timed out or gave up"),
    "diverged": ("diverged", "diverged"),
    "infeasible": ("was never feasible", "were never feasible"),
    "no_result": ("has no result", "have no result"),
    "unfinished": ("is unfinished", "are unfinished"),
}
_WITHOUT_RESULT = {"no_result", "unfinished"}
_MISSING_RULES = {
    None: "A run without a final result counts as worst when its algorithm is to win, and is otherwise left out.",
    "worst": "A run without a final result counts as worst.",
    "drop": "A run without a final result is left out, which may flatter its algorithm.",
}
# The same rules in brief, for one run and for several.
_RANKS_WORST = ("ranks worst", "rank worst")
_MISSING_EFFECTS = {
    None: ("cannot help its algorithm win", "cannot help their algorithm win"),
    "worst": _RANKS_WORST,
    "drop": ("is left out, which may flatter its algorithm", "are left out, which may flatter their algorithm"),
}
_UNFINISHED_EFFECT = ("counts up to its last record", "count up to their last record")
_UNFINISHED_RULE = (
    "An unfinished run counts up to its last record, and after it can neither help nor harm its algorithm in a "
    "verdict; summaries keep its last value."
)
_MOST_NAMED = 4


def fate_of_runs(kind: str, runs: int) -> str:
    of_one, of_several = FATES[kind]
    return of_several if runs > 1 else of_one


def lost_run_rules(context: Context) -> list[str]:
    """How the kinds of lost run in this study count."""
    kinds = {negative.kind for negative in context.analysis.negatives_of(LostRuns)}
    rules = []
    if "infeasible" in kinds:
        rules.append("Failed and infeasible runs rank worst.")
    elif kinds - _WITHOUT_RESULT:
        rules.append("Failed runs rank worst.")
    problems = [result.samples for result in context.analysis.problems]
    has_progress = any(samples.unfinished.any() for samples in problems)
    if (
        "no_result" in kinds
        or any(samples.left_out for samples in problems)
        or ("unfinished" in kinds and not has_progress)
    ):
        rules.append(_MISSING_RULES[context.settings.missing])
    if has_progress:
        rules.append(_UNFINISHED_RULE)
    if any(samples.hides_ends.any() for samples in problems):
        rules.append("Where a log shows no ends, every run is taken to have finished.")
    return rules


def lost_run_findings(context: Context) -> Iterator[Sentence]:
    yield from _lost_run_counts(context)
    yield from _spared_algorithms(context)


def _spared_algorithms(context: Context) -> Iterator[Sentence]:
    """Where the way that runs stop keeps an algorithm from losing, the reader must learn why."""
    notes = context.analysis.notes
    if silent := list(dict.fromkeys(note.algorithm for note in notes if note.kind == "silence")):
        text = (
            f"On some problems, half of the runs of {prose_list(silent, 3)} log nothing after the first fifth of the "
            "effort. They may have been killed, so they cannot lose after that."
        )
        yield Sentence(text, "notes")
    trailing = {
        (pair.problem, pair.b if pair.end.prob > 0.5 else pair.a)
        for pair in context.pairs
        if pair.end and pair.end.assured is not None and not pair.end_verdict.is_claim
    }
    stops = [note for note in notes if note.kind == "stops"]
    spared = [
        note.algorithm for note in stops if context.analysis.changes or (note.problem, note.algorithm) in trailing
    ]
    if spared:
        text = (
            f"Most runs of {prose_list(list(dict.fromkeys(spared)), 3)} stop once they reach some level, and going "
            "further is not counted as a win over them."
        )
        yield Sentence(text, "notes")


def _lost_run_counts(context: Context) -> Iterator[Sentence]:
    lost: dict[str, Counter[str]] = {kind: Counter() for kind in FATES}
    for negative in context.analysis.negatives_of(LostRuns):
        lost[negative.kind][negative.algorithm] += len(negative.ids)
    if kinds := [kind for kind in FATES if lost[kind]]:
        first, *others = (f"table-negative-{kind}" for kind in kinds)
        text = paragraph(*(_fate_sentence(kind, lost[kind], context) for kind in kinds))
        yield Sentence(text, "table-algorithms", also=(first, *others))


def _fate_sentence(kind: str, lost: Counter[str], context: Context) -> str:
    """As "5 runs of A and 1 of B failed, and rank worst." """
    (most_affected, most), *others = lost.most_common()
    named = others if len(others) < _MOST_NAMED else others[: _MOST_NAMED - 2]
    whose = [f"{count_of(most, 'run')} of {most_affected}", *(f"{count:,} of {name}" for name, count in named)]
    if rest := others[len(named) :]:
        whose.append(f"{sum(count for _, count in rest):,} of {len(rest):,} other algorithms")
    runs = lost.total()
    return f"{prose_list(whose)} {fate_of_runs(kind, runs)}, and {word_for(runs, *_effect_of_fate(kind, context))}."


def _effect_of_fate(kind: str, context: Context) -> tuple[str, str]:
    if kind not in _WITHOUT_RESULT:
        return _RANKS_WORST
    if kind == "unfinished" and any(result.samples.unfinished.any() for result in context.analysis.problems):
        return _UNFINISHED_EFFECT
    return _MISSING_EFFECTS[context.settings.missing]


def with_caveat(section: Section, context: Context) -> Section:
    """`section` with the caveat on runs left out in each caption, since a table or figure may be printed alone."""
    if not context.caveat:
        return section
    parts = [
        replace(
            part,
            plates=[
                figure if figure.tells_of_lost_runs else replace(figure, caption=figure.caption + context.caveat)
                for figure in part.plates
            ],
            tables=[replace(table, caption=(table.caption + context.caveat).strip()) for table in part.tables],
        )
        for part in section.parts
    ]
    return replace(section, parts=parts)
