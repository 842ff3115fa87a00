"""Which runs each algorithm brings to each problem, coded so that comparisons that lie alike share one calculation."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.model.samples import Samples
from reportgen.settings import Settings

TO_WIN, TO_LOSE = 0, 1


@dataclass(frozen=True, kw_only=True)
class Lineup:
    """An algorithm that is to win brings its runs without a result too, as the worst. One that is to lose does not.

    For each problem, `rows` lists the runs of its `Samples` by algorithm and id, each algorithm's followed by a -1 for
    each run without a result. The arrays are (problems, algorithms): `firsts` has where an algorithm starts in `rows`,
    and `places` its place in `Samples`, or -1. `id_codes` has a further first axis, `TO_WIN` and `TO_LOSE`, and
    indexes `ids`, whose first entry is empty.
    """

    rows: list[np.ndarray]
    firsts: np.ndarray
    places: np.ndarray
    id_codes: np.ndarray
    ids: list[tuple[int, ...]]
    is_deterministic: np.ndarray  # (algorithms,)


def lineup_of(problems: Sequence[Samples], algorithms: Sequence[str], settings: Settings) -> Lineup:
    code_of = {name: code for code, name in enumerate(algorithms)}
    shape = (len(problems), len(algorithms))
    firsts, places, id_codes = np.zeros(shape, int), np.full(shape, -1), np.zeros((2, *shape), int)
    # Ids become numbers. Unless runs are paired, each algorithm's count from 0, so that their spelling parts no pairs.
    shared_numbers: dict[Hashable, int] = {}
    numbers = [shared_numbers if settings.paired else {} for _ in algorithms]
    known_ids: dict[tuple[int, ...], int] = {(): 0}
    all_rows = []
    for problem, samples in enumerate(problems):
        rows: list[int] = []
        bounds = samples.bounds.tolist()
        for place, name in enumerate((*samples.algorithms, *samples.absent)):
            algorithm, is_present = code_of[name], place < len(samples.algorithms)
            own = sorted(range(*bounds[place : place + 2]), key=samples.runs.__getitem__) if is_present else []
            unknown, own_numbers = samples.unknown.get(name, ()), numbers[algorithm]
            names = [*map(samples.runs.__getitem__, own), *unknown]
            ids = tuple([own_numbers.setdefault(run, len(own_numbers)) for run in names])
            id_codes[TO_WIN, problem, algorithm] = known_ids.setdefault(ids, len(known_ids))
            id_codes[TO_LOSE, problem, algorithm] = known_ids.setdefault(ids[: len(own)], len(known_ids))
            firsts[problem, algorithm], places[problem, algorithm] = len(rows), place if is_present else -1
            rows += own + [-1] * len(unknown)
        all_rows.append(np.array(rows))
    return Lineup(
        rows=all_rows,
        firsts=firsts,
        places=places,
        id_codes=id_codes,
        ids=list(known_ids),
        is_deterministic=np.array([name in settings.deterministic_names for name in algorithms]),
    )
