"""The gate's third test: whether an algorithm loses more runs than it did."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, count
from math import comb, prod

import numpy as np

from reportgen.analysis.align.grid import OVERRUN, checkpoints
from reportgen.analysis.align.names import names_a_clock
from reportgen.analysis.align.stops import next_record_due
from reportgen.analysis.baseline.budgets import has_reached_goal
from reportgen.analysis.baseline.cases import Case, Key
from reportgen.analysis.runs import found_unfinished
from reportgen.model.changes import BEFORE, NOW, Change, ChangeKind, Fate, GateTest, LostInCase, RunCount
from reportgen.model.records import Cause, Records, Status
from reportgen.model.traces import Traces
from reportgen.settings import Settings
from reportgen.stats.classic.failure_counts import more_failures
from reportgen.stats.classic.mann_whitney import mann_whitney
from reportgen.stats.ranks import rank_sums

_USUALLY = 0.8
_OF_CAUSE = {Cause.DIVERGED: Fate.DIVERGED, Cause.TIMEOUT: Fate.TIMED_OUT}

Fates = dict[Key, dict[str, Fate | None]]
"""For each algorithm and problem, every run by its id, and how it was lost if it was."""


@dataclass(frozen=True, kw_only=True)
class FailedRuns:
    changes: list[Change]
    lost: list[LostInCase]
    run_counts: list[RunCount]
    can_fail: bool


def fates_of(metrics: Sequence[Records], names: Mapping[str, str], budgets: Mapping[str, float]) -> Fates:
    """A run is lost if it is on any of these metrics. What comes after its problem's budget does not count."""
    fates: Fates = defaultdict(dict)
    for records in metrics:
        runs = records.runs
        is_unfinished = found_unfinished(records, records.settings) | (runs["status"] == Status.UNFINISHED).to_numpy()
        own_budgets = [budgets.get(names.get(problem, problem), np.inf) for problem in runs["problem"].tolist()]
        got_there = records.last_efforts >= own_budgets
        statuses = (
            runs["status"].mask(is_unfinished, Status.UNFINISHED.value).mask(is_unfinished & got_there, Status.OK.value)
        )
        columns = (runs["algorithm"], runs["problem"], runs["run"], statuses, runs["cause"])
        for algorithm, problem, run, status, cause in zip(*(column.tolist() for column in columns), strict=True):
            own = fates[names.get(algorithm, algorithm), names.get(problem, problem)]
            own[run] = own.get(run) or (None if status == Status.OK else _OF_CAUSE.get(cause) or Fate(status))
    return fates


def mark_early_ends(now: Fates, before: Fates, cases: Mapping[Key, Case], settings: Settings) -> None:
    """A learning curve that ends short of the budget and of any target is unfinished, even if all its siblings do.

    That holds where the baseline's runs usually got there. Along a clock, a version may end sooner by being quicker.
    """
    for key, case in cases.items():
        if not case.now.design.is_learning_curve or not case.budget or names_a_clock(case.now.design, settings):
            continue
        early_before = _ends_early(case.before, case.budget, settings)
        if early_before.mean() <= 1 - _USUALLY:
            early_now = _ends_early(case.now, case.budget, settings)
            for fates, traces, is_early in (now, case.now, early_now), (before, case.before, early_before):
                for run in compress(traces.runs, is_early):
                    fates[key][run] = fates[key][run] or Fate.UNFINISHED
        for fates, traces in (now, case.now), (before, case.before):
            at_goal = compress(traces.runs, has_reached_goal(traces, settings) & ~traces.unfinished)
            fates[key] |= {run: None for run in at_goal if fates[key][run] is Fate.UNFINISHED}


def mark_unmeasured(fates: Fates, runs: Mapping[Key, Traces]) -> None:
    """`runs` are those of a gated cost. A case that lacks it altogether has no result to pass the gate with."""
    for key, traces in runs.items():
        if traces.missing.all() and key in fates:
            fates[key] = {run: fate or Fate.NO_RESULT for run, fate in fates[key].items()}


def _ends_early(curves: Traces, budget: float, settings: Settings) -> np.ndarray:
    is_short = (next_record_due(curves, checkpoints(curves)) <= budget) & (curves.last_efforts * OVERRUN < budget)
    return np.asarray(is_short & ~has_reached_goal(curves, settings))


def failed_runs(now: Fates, before: Fates, level: float, settings: Settings) -> FailedRuns:
    """The algorithms share `level`, but for those whose few failures could not reach their share (Tarone, 1990)."""
    algorithms, problems = ({key[part] for key in now} for part in (0, 1))
    keys = [key for key in before if key[0] in algorithms and key[1] in problems]
    run_counts = list(_run_counts(now, before, keys))
    weeks = _with_gone_runs(now, before, keys)
    by_algorithm: dict[str, list[LostInCase]] = defaultdict(list)
    for key in keys:
        by_algorithm[key[0]].append(_lost_in_case(key, weeks[NOW][key], weeks[BEFORE][key]))
    tests = {
        name: more_failures(np.array([case.lost for case in cases]), np.array([case.runs for case in cases]))
        for name, cases in by_algorithm.items()
    }
    shares = next(n for n in count(1) if sum(test.smallest_p <= level / n for test in tests.values()) <= n)
    changes = [
        _change(by_algorithm[name], test.p)
        for name, test in tests.items()
        if test.p <= level / shares and _holds_for_ids(weeks, [key for key in keys if key[0] == name], settings)
    ]
    lost = [
        case for name in by_algorithm if any(own.lost[NOW] for own in by_algorithm[name]) for case in by_algorithm[name]
    ]
    ways = (prod(comb(sum(case.runs), case.runs[NOW]) for case in cases[:20]) for cases in by_algorithm.values())
    return FailedRuns(changes=changes, lost=lost, run_counts=run_counts, can_fail=any(own >= 1 / level for own in ways))


def _run_counts(now: Fates, before: Fates, keys: Sequence[Key]) -> Iterator[RunCount]:
    counts: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for key in keys:
        counts[key[0]].append((len(now.get(key, ())), len(before[key])))
    algorithms: dict[tuple[int, int], list[str]] = defaultdict(list)
    for name, own in counts.items():
        usual, earlier = (Counter(sorted(side, reverse=True)).most_common(1)[0][0] for side in zip(*own, strict=True))
        if usual != earlier:
            algorithms[usual, earlier].append(name)
    for (usual, earlier), names in algorithms.items():
        yield RunCount(algorithms=tuple(names), now=usual, before=earlier)


def _with_gone_runs(now: Fates, before: Fates, keys: Sequence[Key]) -> tuple[Fates, Fates]:
    """A case expects as many runs as it had, unless no case has so many this week.

    The baseline is held to the same, so that runs which vanish now and then count on both sides.
    """
    most_now, most_before = max(map(len, now.values()), default=0), Counter[str]()
    for key in keys:
        most_before[key[0]] = max(most_before[key[0]], len(before[key]))
    ids_now, ids_before = _ids_by_algorithm(now), _ids_by_algorithm(before)
    filled: tuple[Fates, Fates] = ({}, {})
    for key in keys:
        own, earlier = now.get(key, {}), before[key]
        keeps_ids = own.keys() <= earlier.keys()
        filled[NOW][key] = _filled(own, min(len(earlier), most_now), list(earlier) if keeps_ids else ids_now[key[0]])
        filled[BEFORE][key] = _filled(earlier, min(len(own), most_before[key[0]]), ids_before[key[0]])
    return filled


def _ids_by_algorithm(fates: Fates) -> dict[str, list[str]]:
    """The ids that each algorithm has on several problems."""
    uses = Counter((algorithm, run) for (algorithm, _), runs in fates.items() for run in runs)
    ids = defaultdict(list)
    for (algorithm, run), problems in uses.items():
        if problems > 1:
            ids[algorithm].append(run)
    return ids


def _filled(runs: Mapping[str, Fate | None], expected: int, usual_ids: Sequence[str]) -> dict[str, Fate | None]:
    """Runs that are gone get the usual ids that are not there, and else stand-ins, which begin with a line break."""
    if len(runs) >= expected:
        return dict(runs)
    ids = [*(run for run in usual_ids if run not in runs), *(f"\n{number}" for number in range(expected))]
    return {**runs, **dict.fromkeys(ids[: expected - len(runs)], Fate.GONE)}


def _lost_in_case(key: Key, now: Mapping[str, Fate | None], before: Mapping[str, Fate | None]) -> LostInCase:
    ids: dict[Fate, list[str]] = defaultdict(list)
    for run, fate in now.items():
        if fate:
            ids[fate].append("" if run.startswith("\n") else run)
    return LostInCase(
        algorithm=key[0],
        problem=key[1],
        runs=(len(now), len(before)),
        lost=(sum(map(len, ids.values())), sum(map(bool, before.values()))),
        ids={fate: tuple(ids[fate]) for fate in Fate if fate in ids},
    )


def _holds_for_ids(weeks: Sequence[Fates], keys: Sequence[Key], settings: Settings) -> bool:
    """One bad seed can fail on every problem, so the ids too must differ at the level alpha, or else all of them."""
    if settings.paired or settings.independent:
        return True
    shares = []
    for fates in weeks:
        outcomes = defaultdict(list)
        for key in keys:
            for run, fate in fates[key].items():
                outcomes[run].append(bool(fate))
        shares.append(np.array([np.mean(own) for own in outcomes.values()]))
    now, before = shares
    return bool(
        now.min() > before.max() or mann_whitney(rank_sums(before[:, None], now[:, None]))[0][0] <= settings.alpha
    )


def _change(cases: Sequence[LostInCase], p: float) -> Change:
    """It is told on a single problem if all the losses are there."""
    with_losses = [case for case in cases if any(case.lost)]
    told = with_losses if len(with_losses) == 1 else cases
    runs, lost = np.sum([case.runs for case in told], axis=0), np.sum([case.lost for case in told], axis=0)
    return Change(
        test=GateTest.FAILED_RUNS,
        change=ChangeKind.WORSE,
        algorithm=told[0].algorithm,
        problem=told[0].problem if len(told) == 1 else "",
        measure="lost",
        p_grid=p,
        before=float(lost[BEFORE] / runs[BEFORE]),
        now=float(lost[NOW] / runs[NOW]),
        runs_before=int(runs[BEFORE]),
        runs_now=int(runs[NOW]),
        fails_gate=True,
    )
