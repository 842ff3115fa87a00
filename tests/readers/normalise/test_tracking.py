import numpy as np
import pandas as pd
import pytest

from reportgen.model.design import Design, Metric, StudyKind
from reportgen.model.records import Status
from reportgen.readers.normalise import tracking
from reportgen.settings import Settings


def plain_is_snapshots(effort, best):
    stalls = ((best[1:-1] == best[:-2]) & (best[:-2] < np.inf)).any()
    effort = effort[:-1]
    gaps, ratios = np.diff(effort), np.diff(np.log(effort[effort > 0]))
    return bool(
        stalls
        or (len(gaps) >= 2 and gaps.max() < 2 * gaps.min())
        or (len(gaps) >= 10 and gaps.std() < gaps.mean() / 2)
        or (len(ratios) >= 4 and ratios.max() < 1.5 * ratios.min())
    )


def random_run(rng):
    size = rng.integers(1, 15)
    gaps = [rng.uniform(1, 2.2, size), rng.uniform(1, 9, size), 3.0 ** np.arange(size), rng.exponential(1, size)]
    effort = gaps[rng.integers(4)].cumsum()
    effort[0] *= rng.integers(2)
    scores = rng.choice([0.1, 2], p=[0.7, 0.3]) * rng.random(size) - np.arange(size)
    scores[rng.random(size) < rng.choice([0, 0.5], p=[0.7, 0.3])] = np.inf
    return effort, scores


@pytest.mark.parametrize("diverges", [False, True])
def test_runs_followed_together_are_as_if_followed_one_by_one(monkeypatch, diverges):
    monkeypatch.setattr(tracking, "_RECORDS_AT_ONCE", 40)
    rng = np.random.default_rng(0)
    logged = [random_run(rng) for _ in range(600)]
    # An unfinished run alone in its algorithm is sampled exactly if its own records show it.
    runs = pd.DataFrame({"records": [len(effort) for effort, _ in logged], "algorithm": np.arange(len(logged))})
    runs = runs.assign(problem="f", log=0, status=Status.UNFINISHED.value)
    design = Design(kind=StudyKind.BEST_SO_FAR, metric=Metric(name="cost", maximize=False), effort_name="seconds")
    effort, scores = map(np.concatenate, zip(*logged, strict=True))

    scores, runs = tracking.follow_runs(effort, scores, runs, design, diverges, [False], Settings())

    followed = np.split(scores, runs["records"].cumsum()[:-1])
    for (effort, own), got, run in zip(logged, followed, runs.itertuples(), strict=True):
        best = np.minimum.accumulate(own)
        assert run.best_at == effort[best.argmin()]
        assert run.sampled == plain_is_snapshots(effort, best)
        lost = [diverges and np.isinf(own[place:]).all() for place in range(len(own))]
        assert got.tolist() == np.where(lost, np.inf, best).tolist()
    assert 0.2 < runs["sampled"].mean() < 0.8
