"""How each kind of negative result is introduced."""

from typing import NamedTuple


class KindWording(NamedTuple):
    """`sentence` stands above the table, and `heading` is its title.

    They may name the `{leader}`, and count `{comparisons}`, `{problems}`, `{runs}` or `{cases}`. A count is never the
    subject of a verb that has to agree with it. `caption` explains the table when it has a row for each case.
    """

    heading: str
    sentence: str = ""
    caption: str = ""
    roles: tuple[str, ...] = ("Algorithm",)  # The headings of a result's `algorithm` and `other`.


_PAIR = ("First", "Second")

KINDS = {
    "too_few_runs": KindWording("Too few runs"),
    "loss": KindWording(
        "Where {leader} loses",
        "{leader} is beaten{at_some_effort} in {leaders_comparisons}.",
        roles=("", "Winner"),
    ),
    "lead_change": KindWording(
        "Leads that change hands",
        "The lead changes hands in {comparisons}, where the better algorithm depends on the budget.",
        roles=("First leader", "Next leader"),
    ),
    "overtaken": KindWording(
        "Winners that stop early and are passed",
        "In {comparisons} the winner stops early and is later passed, so its win holds for the stated efforts only.",
        "An algorithm cannot lose after its runs have stopped.",
        roles=("Winner", "Passed by"),
    ),
    "suggestive": KindWording(
        "Leads that are suggestive, but not shown",
        "In {comparisons} a single test is significant, but the verdict, which allows for all the tests made, is not.",
        "The single p is one-sided, and the deciding p allows for every look at the pair.",
        roles=("Ahead", "Behind"),
    ),
    "undecided": KindWording(
        "Undecided comparisons",
        "The runs leave {comparisons} undecided{at_every_effort}, which does not mean that the two are equal.",
        roles=_PAIR,
    ),
    "identical": KindWording(
        "Identical results", "In {comparisons} all runs of both algorithms tie wherever they are compared.", roles=_PAIR
    ),
    "unobserved": KindWording(
        "Pairs that were never compared", "In {comparisons} the two logs share no effort.", roles=_PAIR
    ),
    "rankings_disagree": KindWording(
        "Rankings that disagree", "The order of the algorithms at the end depends on how their results are averaged."
    ),
    "rank_against_test": KindWording(
        "Where mean ranks and pairwise tests disagree",
        "In {cases} the winner of the test over problems has the worse mean rank.",
        "A mean rank depends on the other algorithms in the study. The pairwise test does not, and it decides.",
        roles=("Winner", "Better mean rank"),
    ),
    "one_problem": KindWording(
        "Where one problem decides the first place",
        "Leaving out a single problem can change which algorithm has the best mean rank.",
        roles=("First with it", "First without it"),
    ),
    "means_disagree": KindWording(
        "Where means and ranks disagree",
        "In {comparisons} the algorithm whose runs usually win does not have the better mean.",
        "Verdicts ask which run is likely to be better. A mean also weighs how bad the rare bad run is.",
        roles=("Usually wins", "Other"),
    ),
    "never_solved": KindWording("Never solved", "On {problems}, at least one algorithm has no successful run."),
    "stagnation": KindWording(
        "Stagnation",
        "In {cases} most runs on a problem stop improving in the first fifth of their effort, "
        "short of the best value seen.",
    ),
    "failed": KindWording("Failed runs", "In all, {runs} failed.", "A failed run ranks worst, however soon it failed."),
    "timed_out": KindWording(
        "Runs that timed out", "In all, {runs} timed out or gave up without a result.", "Such a run ranks worst."
    ),
    "infeasible": KindWording(
        "Runs that were never feasible",
        "In all, {runs} never found a feasible solution.",
        "Such a run has no value, and ranks worst.",
    ),
    "no_result": KindWording("Runs without a result", "The logs hold {runs} without a result."),
    "unfinished": KindWording(
        "Unfinished runs",
        "In all, {runs} did not finish.",
        "A run is unfinished if its status says so, or if it has none and its records stop well before those of the "
        "algorithm's other runs.",
    ),
    "diverged": KindWording(
        "Diverged runs", "In all, {runs} diverged.", "Such a run ranks worst, and leaves a mean without meaning."
    ),
    "ended_early": KindWording(
        "Runs that ended early",
        "In all, {runs} ended unsolved, well before the longest run of the same algorithm.",
        "Such a run keeps its last result.",
    ),
    "missing_runs": KindWording(
        "Missing runs",
        "In {cases} an algorithm has fewer runs on a problem than it usually has.",
        "A missing run counts neither for nor against its algorithm.",
    ),
}
