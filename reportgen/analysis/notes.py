"""The assumptions that the analysis made."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis.align.grid import OVERRUN
from reportgen.model.records import Note, Records
from reportgen.model.samples import ProblemResult, Samples
from reportgen.settings import Settings
from reportgen.stats.classic.mann_whitney import EXACT_RUNS, EXACT_RUNS_WITH_TIES
from reportgen.text.lists import count_of, prose_range, word_for
from reportgen.text.numbers import fixed_point

_BUDGET_HINT = "An algorithm cannot lose after its log ends. If all had the same budget, state it with --budget."
_HORIZON = Note(
    "horizon",
    "An algorithm whose logs end earlier than another's cannot lose past that point.",
    hint=_BUDGET_HINT,
)
_WINDOWS = (
    "The records are single episodes or share no efforts, so a run's value at a grid point is the mean of its records "
    "in the window that ends there."
)
_NO_ENDS = Note(
    "ends",
    "A log of improvements does not show where a run ends, so every run is taken to have finished.",
    hint="The logs do not show where runs end. A closing row or a status for each run would show it.",
)
_SILENT = Note(
    "silence",
    "Half of the runs log nothing after the first fifth of the longest run. They may have been killed, so their "
    "algorithm cannot lose after that.",
    hint=_BUDGET_HINT,
)
_STOPS = Note(
    "stops",
    "Most runs stop once they reach some level, so their algorithm cannot lose by not going past it.",
    hint="Some runs seem to stop at a target. If a tighter level matters, name it with --target.",
)
_TIED_UNLESS_BEATEN = "Runs are taken to stop on success, so solved runs tie unless one beats the best known value."
_TIED = Note(
    "target",
    "Runs are taken to stop on success, so all solved runs tie, however far they overshot.",
    hint="All solved runs tie. To change what counts as solved, use --target.",
)
_APPROXIMATE = (
    f"Mann-Whitney p-values use the normal approximation, corrected for ties, past {EXACT_RUNS_WITH_TIES} runs "
    f"in a pair with ties and past {EXACT_RUNS} without. Verdicts do not rest on it."
)


def analysis_notes(results: Sequence[ProblemResult], settings: Settings) -> Iterator[Note]:
    for result in results:
        samples, comparisons = result.samples, result.comparisons
        name = samples.problem.name
        if samples.design.has_effort_axis:
            short = (samples.horizons * OVERRUN < samples.horizons.max()) & ~samples.main.can_lose[:, -1]
            short &= ~np.logical_or.reduceat(samples.unfinished, samples.bounds[:-1])
            yield from _for_algorithms(_HORIZON, short, samples)
        yield from _for_algorithms(_NO_ENDS, samples.hides_ends, samples)
        yield from _for_algorithms(_SILENT, samples.falls_silent, samples)
        if not samples.tied_on_success:
            yield from _for_algorithms(_STOPS, samples.stops_at_target, samples)
        if samples.windows:
            yield Note("windows", _WINDOWS, name)
        if samples.tied_on_success:
            text = _TIED.text if samples.problem.best_known is None else _TIED_UNLESS_BEATEN
            yield replace(_TIED, text=text, problem=name)
        if "value" in samples.measures and (samples.counts[comparisons.pairs].sum(axis=1) > EXACT_RUNS_WITH_TIES).any():
            yield Note("approximation", _APPROXIMATE, name)
        if settings.paired:
            yield from _pairing_notes(result, settings)


def _for_algorithms(note: Note, flags: np.ndarray, samples: Samples) -> Iterator[Note]:
    for place in np.flatnonzero(flags):
        yield replace(note, problem=samples.problem.name, algorithm=samples.algorithms[place])


def _pairing_notes(result: ProblemResult, settings: Settings) -> Iterator[Note]:
    shared, most_runs = result.shared_runs(settings.deterministic_names), result.samples.counts.max()
    if shared and min(shared) < most_runs:
        count = prose_range([fixed_point(min(shared)), fixed_point(max(shared))])
        text = (
            f"Run ids differ between algorithms, so a verdict rests on the {count} {word_for(max(shared), 'pair')} of "
            "runs that share an id. Summaries describe all runs."
        )
        yield Note("paired", text, result.samples.problem.name)


def budget_notes(records: Records, settings: Settings) -> Iterator[Note]:
    if not settings.budget:
        return
    if over := int((records.last_efforts > records.run_budgets(settings.budget) * OVERRUN).sum()):
        yield Note("budget", f"Records past the stated budget are left out of {count_of(over, 'run')}.")
