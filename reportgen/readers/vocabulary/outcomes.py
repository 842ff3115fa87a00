"""The words, exit codes and flags by which logs say how a run ended."""

import re
from functools import lru_cache
from typing import NamedTuple

from reportgen.readers.base import Outcome
from reportgen.readers.vocabulary.columns import key, words_of
from reportgen.settings import as_number

MISSING = {"", "na", "n/a", "<na>", "null", "none", "missing", "-", "--", "–", "—", "?"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
_YES = "1 1.0 1,0 true t yes y wahr vrai ja oui"
_NO = "0 0.0 0,0 false f no n falsch faux nein non"
TRUTHS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)

# Tried in order on a word's letters and digits, so that "no error" is not an error and "failed: timeout" is a timeout.
_WORDS = {
    Outcome.OK: r"""^(ok|okay|good|success(ful)?|succeeded|solved|done|finished|completed?|terminated|passed|pass|valid
        |opt|optimal|optimum|optimumfound|optimalsolution|solvedoptimally|found|correct|converged|normal|noerrors?
        |firstorder|locallysolved|unsat|unsatisfiable|sat|satisfiable|feasible|suboptimal|satisfied|targetreached)$""",
    Outcome.TIMEOUT: r"""timed?out|outoftime|(time|iteration|iter|node|step|evaluation)s?limit|max(time|iter|eval|step)
        |^(to|tl|tle|budget|budgetexhausted|cutoff|unknown|unsolved|notsolved|notfound|notconverged|gaveup)$""",
    Outcome.FAILED: r"""crash|error|exception|fail|memout|outofmem|mem(ory)?limit|segfault|segmentation|abort|killed
        |diverge|traceback|^(oom|mo|ml|mle|dnf|err|sig(segv|kill|abrt|fpe|bus)|nosolution|wrong|incorrect|invalid)$""",
    Outcome.UNFINISHED: "^(running|pending|waiting|queued|scheduled|cancell?ed|interrupted|preempted|incomplete)$",
}
_PATTERNS = {outcome: re.compile(words, re.VERBOSE) for outcome, words in _WORDS.items()}
# Beside a word for a proven optimum, these say that the solver was stopped before its proof.
_UNPROVEN = {"feasible", "suboptimal", "sat", "satisfiable", "satisfied"}
_PROVEN = re.compile("^opt|optimally$")

_STATUS_WORDS = {"status", "state", "outcome", "termination", "verdict", "exitflag", "flag", "reason"}
_EXIT_CODE = re.compile(r"(exit|return|ret|error|err)(code|status|value)$|^(rc|exit|retval|errno|signal)$")
_MESSAGE = re.compile(r"^(errors?|err|exception|traceback|failure)(message|msg|text|type|reason)?$")
_ANSWER_CODES = (10, 20, 30)  # By convention, SAT and MaxSAT solvers give their answer as the exit code.
_TIMEOUT_CODE = 124  # That of the timeout command.
SIGNAL_CODES = (_TIMEOUT_CODE, 134, 137, 139, 143, -6, -9, -11, -15)

_VIOLATION = re.compile(r"viol|^(max|total|sum|min)?cv(max|total|sum|min)$|^maxcv$|infeasibility|attrsconstraints")
_MAYBE_VIOLATION = re.compile(r"viol|constraint|penalt|infeas|^cv$")


class Flag(NamedTuple):
    """A yes-or-no column: the answer that is bad news, and what it means."""

    bad_answer: bool
    outcome: Outcome


_FLAGS = {
    "infeasible invalid violated illegal": Flag(True, Outcome.INFEASIBLE),
    "feasible feasibility feas valid legal admissible": Flag(False, Outcome.INFEASIBLE),
    "timeout timed timedout tle censored": Flag(True, Outcome.TIMEOUT),
    "crash crashed fail failed failure error errored oom memout killed aborted diverged": Flag(True, Outcome.FAILED),
    "optimal opt proven converged finished completed solved": Flag(False, Outcome.TIMEOUT),
    "ok correct passed verified": Flag(False, Outcome.FAILED),
}
_NEGATIONS = {"no", "not", "non", "without", "free"}


@lru_cache(maxsize=4096)
def outcome_of_word(word: str) -> Outcome | None:
    """None for a word that is not known, or that can be a right answer, such as "infeasible" or "false"."""
    letters = re.sub(r"[\W_]+", "", word[:200].casefold())
    return next((outcome for outcome, pattern in _PATTERNS.items() if pattern.search(letters)), None)


def outcomes_of_words(words: list[str]) -> list[Outcome | None]:
    """The meaning of each word of one column."""
    proves = any(_PROVEN.search(key(word)) for word in words)
    return [Outcome.TIMEOUT if proves and key(word) in _UNPROVEN else outcome_of_word(word) for word in words]


def outcome_of_cell(cell: str) -> Outcome | None:
    """The meaning of a word that stands where a result should be."""
    if re.fullmatch(r">\s*\d[\d.,]*\s*[a-z]{0,3}", cell):
        return Outcome.TIMEOUT
    if key(cell) in ("infeasible", "infeas"):
        return Outcome.INFEASIBLE
    outcome = outcome_of_word(cell)
    return None if outcome == Outcome.OK else outcome


def outcome_of_code(cell: str) -> Outcome | None:
    code = as_number(cell)
    if code is None:
        return outcome_of_word(cell)
    if code in _ANSWER_CODES:
        return None
    return Outcome.OK if code == 0 else Outcome.TIMEOUT if code == _TIMEOUT_CODE else Outcome.FAILED


def names_exit_code(name: str) -> bool:
    return bool(_EXIT_CODE.search(key(name)))


def names_status(name: str) -> bool:
    words = words_of(name)
    return bool(words) and (words[-1] in _STATUS_WORDS or words[0] == "termination" or key(name).endswith("status"))


def names_error_message(name: str) -> bool:
    return bool(_MESSAGE.match(key(name)))


def flag_of(name: str) -> Flag | None:
    words = set(words_of(name))
    flags = [flag for names, flag in _FLAGS.items() if words & set(names.split())]
    return flags[0] if len(flags) == 1 and not words & _NEGATIONS else None


def names_violation(name: str) -> bool:
    """Whether a number above zero in this column plainly makes a record infeasible."""
    return bool(_VIOLATION.search(key(name))) and not {"soft", "avg", "mean", "average"} & set(words_of(name))


def may_name_violation(name: str) -> bool:
    return names_violation(name) or bool(_MAYBE_VIOLATION.search(key(name)))


def may_say_outcome(name: str) -> bool:
    """Whether the name alone is reason to look at all of a column's cells."""
    return any(test(name) for test in (names_exit_code, names_status, names_error_message, flag_of, may_name_violation))
