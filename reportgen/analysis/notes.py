"""The assumptions that the analysis made."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.analysis.align.grid import OVERRUN
from reportgen.model.records import Note, Records
from reportgen.model.samples import ProblemResult
from reportgen.settings import Settings
from reportgen.stats.classic.mann_whitney import EXACT_RUNS, EXACT_RUNS_WITH_TIES
from reportgen.text.lists import prose_range, word_for
from reportgen.text.numbers import fixed_point

_HORIZON = (
    "The runs stop earlier than another algorithm's, and the algorithm cannot lose past that point "
    "(--budget states an effort that all runs were allowed)."
)
_WINDOWS = (
    "The records are single episodes or share no efforts, so a run's value at a grid point is the mean of its records "
    "in the window that ends there."
)
_NO_ENDS = (
    "The log holds only improvements and does not show where runs end, so every run is taken to have finished "
    "(a closing row or a status for each run would show it)."
)
_SILENT = (
    "Half of the runs log nothing after the first fifth of the longest. They may have been killed, so the algorithm "
    "cannot lose after that (--budget states an effort that all runs were allowed)."
)
_STOPS = (
    "Most runs stop once they reach some level, so the algorithm cannot lose by not going past it (--target names the "
    "level that counts as solved)."
)
_TIED = (
    "Runs are taken to stop on success, so all solved runs tie, however far they overshot (--target sets what "
    "counts as solved)."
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
            yield from (Note("horizon", _HORIZON, name, samples.algorithms[i]) for i in np.flatnonzero(short))
        for kind, text, flags in ("ends", _NO_ENDS, samples.hides_ends), ("silence", _SILENT, samples.falls_silent):
            yield from (Note(kind, text, name, samples.algorithms[i]) for i in np.flatnonzero(flags))
        if not samples.tied_on_success:
            yield from (
                Note("stops", _STOPS, name, samples.algorithms[i]) for i in np.flatnonzero(samples.stops_at_target)
            )
        if samples.windows:
            yield Note("windows", _WINDOWS, name)
        if samples.tied_on_success:
            yield Note("target", _TIED, name)
        if "value" in samples.measures and (samples.counts[comparisons.pairs].sum(axis=1) > EXACT_RUNS_WITH_TIES).any():
            yield Note("approximation", _APPROXIMATE, name)
        if settings.paired:
            yield from _pairing_notes(result, settings)


def _pairing_notes(result: ProblemResult, settings: Settings) -> Iterator[Note]:
    shared, most_runs = result.shared_runs(settings.deterministic_names), result.samples.counts.max()
    if shared and min(shared) < most_runs:
        count = prose_range([fixed_point(min(shared)), fixed_point(max(shared))])
        text = (
            f"Run ids differ between algorithms, so a verdict rests on the {count} {word_for(max(shared), 'pair')} of "
            "runs that share an id (--paired). Summaries describe all runs."
        )
        yield Note("paired", text, result.samples.problem.name)


def budget_notes(records: Records, settings: Settings) -> Iterator[Note]:
    if not settings.budget:
        return
    last_efforts = records.effort[records.offsets[1:] - 1]
    if over := int((last_efforts > settings.budget * OVERRUN).sum()):
        yield Note("budget", f"What {over:,} of the runs logged past the stated budget is left out (--budget).")
