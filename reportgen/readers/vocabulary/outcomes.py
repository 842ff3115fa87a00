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
_GAVE_UP = "unknown|indet|indeterminate|unsolved|notsolved|notfound|gaveup"
_WORDS = {
    Outcome.OK: r"""^(ok|okay|good|success(ful)?|succeeded|solved|done|finished|completed?|terminated|passed|pass|valid
        |opt|optimal|optimum|optimumfound|optimalsolution|solvedoptimally|found|correct|converged|normal
        |no(error|failure)s?|firstorder|locallysolved|(un)?sat(isfiable)?|feasible|suboptimal|satisfied|targetreached)$""",
    Outcome.TIMEOUT: rf"""timed?out|outoftime|(time|iteration|iter|node|step|evaluation)s?limit|max(time|iter|eval|step)
        |^(to|tl|tle|budget|budgetexhausted|cutoff|notconverged|{_GAVE_UP})$""",
    Outcome.FAILED: r"""crash|error|exception|fail|memout|outof(mem|heap)|mem(ory)?limit|segfault|segmentation|abort
        |killed|diverge|traceback|coredump|badalloc
        |^(oom|mo|ml|mle|dnf|err|sig(segv|kill|abrt|fpe|bus)|nosolution|wrong|incorrect|invalid)$""",
    Outcome.UNFINISHED: "^(running|pending|waiting|queued|scheduled|cancell?ed|interrupted|preempted|incomplete)$",
}
_PATTERNS = {outcome: re.compile(words, re.VERBOSE) for outcome, words in _WORDS.items()}
# With one of these, an "error" may be a quantity or be denied: "error below tolerance", "finished without error".
_SOFTENERS = {"below", "tolerance", "tol", "target", "threshold", "small", "without", "free", "success", "ok"}
_CONNECTIVES = """out of time timed memory mem heap limit max not no run search exceeded reached iter iterations core
    dumped fault solution std bad alloc up gave sub"""
_ERROR_TEXT = re.compile(r"(?i:error|exception|traceback|failed|fatal)\s*[:(]|[\w.]+(Error|Exception)\b")
# Beside a word for a proven optimum, these say that the solver was stopped before its proof.
_UNPROVEN = {"feasible", "suboptimal", "sat", "satisfiable", "satisfied"}
_PROVEN = re.compile("^opt|optimally$")

_STATUS = re.compile(
    r"(status|outcome|verdict|exitflag|(stop|stopping|end|exit)reason)$|^termination|^(estado|stato|statut)$"
)
_EXIT_CODE = re.compile(r"(exit|return|ret|error|err)code$|exit(status|value)$|^(exit|errno)$")
_MESSAGE = re.compile(r"^(errors?|err|exception|traceback|failure)(message|msg|text|type|reason)?$")
_HINTS = "state result reason flag rc ret code erfolg ergebnis resultado résultat stderr"
_ANSWER_CODES = (10, 20, 30)  # By convention, SAT and MaxSAT solvers give their answer as the exit code.
_TIMEOUT_CODE = 124  # That of the timeout command.
CRASH_CODES = (_TIMEOUT_CODE, 134, 137, 139, 143, 255, -6, -9, -11, -15)

_VIOLATION = re.compile(r"(viol|violations?|infeasibility)(min|max|total|sum|count)?$|^(max|total|sum|min)cv$")
_VIOLATION_OF_TOOLS = re.compile(r"^cv(max|total|sum|min)$|attrsconstraints")
_MAYBE_VIOLATION = re.compile(r"viol|constr|penalt|infeas|^cv$")


class Flag(NamedTuple):
    """A yes-or-no column: the answer that is bad news, and what it means."""

    bad_answer: bool
    outcome: Outcome


_FLAGS = {
    "infeasible invalid violated illegal": Flag(True, Outcome.INFEASIBLE),
    "feasible feasibility feas valid legal admissible constraintssatisfied": Flag(False, Outcome.INFEASIBLE),
    "timeout timedout tle censored timelimit": Flag(True, Outcome.TIMEOUT),
    "crash crashed fail failed failure error errored killed aborted diverged": Flag(True, Outcome.FAILED),
    "oom memout outofmemory": Flag(True, Outcome.FAILED),
    "optimal proven converged finished completed solved": Flag(False, Outcome.TIMEOUT),
    "ok correct passed verified noerror": Flag(False, Outcome.FAILED),
}
_FLAG_OF = {name: flag for names, flag in _FLAGS.items() for name in names.split()}
_FLAG_FILLERS = {"is", "was", "has", "did", "run", "solution", "final", "flag", "reached", "hit", "found"}


@lru_cache(maxsize=4096)
def outcome_of_word(word: str) -> Outcome | None:
    """None for a word that is not known, or that can be a right answer, such as "infeasible" or "false"."""
    letters = re.sub(r"[\W_]+", "", word[:200].casefold())
    outcome = next((outcome for outcome, pattern in _PATTERNS.items() if pattern.search(letters)), None)
    is_softened = outcome == Outcome.FAILED and _SOFTENERS & set(words_of(word)) and not _ERROR_TEXT.match(word)
    return None if is_softened else outcome


def is_plain_outcome(cell: str) -> bool:
    """Whether a cell says how a run ended and nothing else, unlike "first_fail" or "rerun after a crash"."""
    words = (word for word in words_of(cell) if word not in _CONNECTIVES.split())
    is_plain = bool(_ERROR_TEXT.match(cell)) or all(outcome_of_word(word) is not None for word in words)
    return outcome_of_word(cell) == Outcome.OK or (is_plain and outcome_of_word(cell) is not None)


def says_gave_up(cell: str) -> bool:
    """Whether a word leaves open that the run has any solution, where a time limit would leave its best one."""
    return bool(re.fullmatch(_GAVE_UP, key(cell)))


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
    return outcome if outcome != Outcome.OK and is_plain_outcome(cell) else None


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
    return bool(_STATUS.search(key(name)))


def names_error_message(name: str) -> bool:
    return bool(_MESSAGE.match(key(name)))


def flag_of(name: str) -> Flag | None:
    """What a yes-or-no column means whose whole name is an outcome: is_feasible, but not feasible_start."""
    return _FLAG_OF.get("".join(word for word in words_of(name) if word not in _FLAG_FILLERS))


def names_violation(name: str) -> bool:
    """Whether a number above zero in this column plainly makes a record infeasible."""
    is_named = _VIOLATION.search(key(name)) or _VIOLATION_OF_TOOLS.search(key(name))
    return bool(is_named) and not {"soft", "avg", "mean", "average"} & set(words_of(name))


def may_name_violation(name: str) -> bool:
    return names_violation(name) or bool(_MAYBE_VIOLATION.search(key(name)))


def may_say_outcome(name: str) -> bool:
    """Whether the name alone is reason to look at all of a column's cells."""
    tests = (names_exit_code, names_status, names_error_message, flag_of, may_name_violation)
    return key(name) in _HINTS.split() or any(test(name) for test in tests)
