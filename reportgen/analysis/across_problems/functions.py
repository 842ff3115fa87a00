"""Which problems are one function in several sizes, and hence no independent evidence."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from reportgen.model.samples import ComparedProblem
from reportgen.stats.ranks import midranks

Result = TypeVar("Result", bound=ComparedProblem)

# To miss a likeness invites false claims, and to see one too many only costs a claim, so the level is generous.
_LIKENESS_LEVEL = 0.1
_SHUFFLES = 999
_SEPARATORS = " _-.,:/([="
_SIZE_WORD = r"(?:dimensions?|dims?|size|d|n)"
_MARKED_SIZE = re.compile(
    rf"(.*?(?:[\W_]|\d(?=[a-z])))(?:{_SIZE_WORD}[ _=-]?\d+|(?<!\d)\d+[ _-]?(?:d|dims?))[)\]]?", re.IGNORECASE
)
_LAST_NUMBER = re.compile(r"(.*\D)(\d{1,12})[)\]]?")
_LARGEST_SIZE_FROM = 10


def function_codes(results: Sequence[ComparedProblem]) -> np.ndarray:
    """The same code for the sizes of one function."""
    codes: dict[str, int] = {}
    problems = (result.samples.problem for result in results)
    return np.array([codes.setdefault(problem.function or problem.name, len(codes)) for problem in problems])


def size_families(names: Sequence[str]) -> dict[str, list[str]]:
    """The names that differ only by a size at their end, under what they share.

    A size is marked, as in f1_d2 or sphere-10D, or is a bare number, as in tsp100. Bare numbers only count problems
    off if they follow a single letter, stay small, or mostly rise by one.
    """
    families: dict[str, list[str]] = defaultdict(list)
    numbered: dict[str, dict[str, int]] = defaultdict(dict)
    for name in names:
        if marked := _MARKED_SIZE.fullmatch(name):
            families[marked[1].rstrip(_SEPARATORS)].append(name)
        elif bare := _LAST_NUMBER.fullmatch(name):
            numbered[bare[1].rstrip(_SEPARATORS)][name] = int(bare[2])
    for stem, members in numbered.items():
        sizes = sorted(members.values())
        if len(stem) > 1 and len(sizes) > 1 and sizes[-1] >= _LARGEST_SIZE_FROM and np.median(np.diff(sizes)) > 1:
            families[stem] += members
    return {stem: members for stem, members in families.items() if stem and len(members) > 1}


def functions_by_name(results: Sequence[ComparedProblem], algorithms: Sequence[str], seed: int) -> dict[str, list[str]]:
    """The `size_families` among problems that name no function, if their results move together; otherwise none."""
    unassigned = {result.samples.problem.name: result for result in results if not result.samples.problem.function}
    families = size_families(list(unassigned))
    if not families:
        return {}
    standings = np.array([_standings(result, algorithms) for result in unassigned.values()])
    stem_of = {name: stem for stem, members in families.items() for name in members}
    groups = np.unique([stem_of.get(name, name) for name in unassigned], return_inverse=True)[1]
    return families if _likeness_p(standings, groups, seed) <= _LIKENESS_LEVEL else {}


def with_functions(results: Sequence[Result], functions: Mapping[str, Sequence[str]]) -> list[Result]:
    """`results`, with the problems of each of `functions` marked as its sizes."""
    function_of = {name: function for function, names in functions.items() for name in names}

    def assign(result: Result) -> Result:
        problem = result.samples.problem
        if problem.name not in function_of:
            return result
        return replace(
            result, samples=replace(result.samples, problem=replace(problem, function=function_of[problem.name]))
        )

    return [assign(result) for result in results]


def _standings(result: ComparedProblem, algorithms: Sequence[str]) -> np.ndarray:
    """How each algorithm fares on one problem: its win margins along the axis, and then its final lead in value.

    The lead is in standard deviations, or relative where there are none. It still varies where one side always wins.
    """
    samples, comparisons = result.samples, result.comparisons
    codes = np.array([algorithms.index(name) for name in samples.algorithms])
    standings = np.zeros((2, len(algorithms)))
    np.add.at(standings[0], codes[comparisons.pairs], comparisons.win_margin.mean(axis=2))
    means, spreads = (result.summary[name][:, samples.shown] for name in ("mean", "sd"))
    is_finite = np.isfinite(means)
    if size := np.abs(means[is_finite]).max(initial=0):
        scores, spread = samples.metric.sign * means[is_finite] / size, np.nan_to_num(spreads[is_finite] / size).mean()
        standings[1, codes[is_finite]] = (scores.mean() - scores) / (spread or 1)
    return standings.ravel().round(9)


def _likeness_p(standings: np.ndarray, groups: np.ndarray, seed: int) -> float:
    """How often groups drawn at random explain as much of the ranks of `standings` (problems, columns) as these do."""
    ranks = 2 * midranks(standings) - (len(standings) + 1)
    sizes = np.bincount(groups)
    # Problems and groups go in an order given by their results, whatever they are called.
    by_results = ranks[np.lexsort(np.sort(ranks, axis=1).T)]

    def explained(ordered: np.ndarray, sizes: np.ndarray) -> float:
        sums = np.add.reduceat(ordered, np.cumsum(sizes) - sizes)
        return float((np.square(sums).sum(axis=1) / sizes).sum())

    observed, rng = explained(ranks[np.argsort(groups)], sizes), np.random.default_rng(seed)
    shuffled = np.array([explained(rng.permutation(by_results), np.sort(sizes)) for _ in range(_SHUFFLES)])
    return (1 + int((shuffled >= observed * (1 - 1e-9)).sum())) / (_SHUFFLES + 1)
