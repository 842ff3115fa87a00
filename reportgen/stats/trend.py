"""Whether results get steadily worse over a series of reports."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, stdtr

from reportgen.stats.ranks import midranks


class ReportMeans(NamedTuple):
    """Each is (reports,): the mean rank score, from −1/2 for the best to 1/2, and its variance if nothing changed."""

    means: np.ndarray
    variances: np.ndarray


def report_means(problems: Sequence[Sequence[np.ndarray]]) -> ReportMeans:
    """`problems[p][r]` has the scores of problem p in report r. Lower is better, none is NaN, and ties share a rank."""
    means, variances = [], []
    for reports in problems:
        runs = np.array([len(scores) for scores in reports])
        total = int(runs.sum())
        ranks = midranks(np.concatenate(reports)) / (total + 1) - 0.5
        means.append(np.add.reduceat(ranks, runs.cumsum() - runs) / runs)
        variances.append(np.square(ranks).sum() / ((total - 1) * runs))
    return ReportMeans(np.mean(means, axis=0), np.sum(variances, axis=0) / len(problems) ** 2)


def drift_p(means: np.ndarray, variances: np.ndarray) -> float:
    """The one-sided p that the means of three or more reports rise: the larger of two tests of their slope.

    Student's test goes by the scatter of the reports around their line, and so allows for noise that all runs of a
    report share. The normal test goes by the runs, and keeps a few reports that line up by chance from counting.
    """
    places = np.arange(len(means)) - (len(means) - 1) / 2
    weights, df = places / np.square(places).sum(), len(means) - 2
    slope = float(weights @ means)
    if slope <= 1e-12:
        return 1.0
    scatter = np.square(means - means.mean() - slope * places).sum() / df
    student = stdtr(df, -slope / max(np.sqrt(scatter * np.square(weights).sum()), 1e-300))
    return float(max(student, ndtr(-slope / np.sqrt(np.square(weights) @ variances))))
