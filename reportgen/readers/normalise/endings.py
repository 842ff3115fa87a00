"""How each record turned out, by the columns that say so: outcome words, exit codes, flags and violations."""

from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.readers.base import Outcome, Request
from reportgen.readers.normalise.labels import Label
from reportgen.readers.normalise.merge import Merged, Variation
from reportgen.readers.phrases import first_values, quoted_list, shell_option
from reportgen.readers.vocabulary import outcomes as words
from reportgen.readers.vocabulary.columns import incidental_role, key

Meanings = list[Outcome | None]
"""What each value of a label means; None where that is open."""

_MOST_WORDS = 1000  # A column of more different texts is no status, unless its name says so.


class Result(Enum):
    """What a run's value is, which decides what is left of it when the run gives up."""

    WORK = auto()  # The time or the steps until a solution, of which nothing is left.
    QUALITY = auto()  # The cost of a solution, or a trace of it, which stands.
    UNKNOWN = auto()


@dataclass(kw_only=True)
class Endings:
    """The arrays have an entry for each record. `roles` names the columns that they came from.

    `says_ended` is true where a record, if it is its run's last, says that the run came to its end.
    """

    outcome: np.ndarray
    infeasible: np.ndarray
    says_ended: np.ndarray
    roles: dict[str, str] = field(default_factory=dict)


def endings_of(study: Merged, request: Request, result: Result) -> Endings:
    outcome = study.columns.get("outcome", np.zeros(study.size, np.int8))
    infeasible = outcome == Outcome.INFEASIBLE
    outcome = np.where(infeasible, Outcome.OK, outcome).astype(np.int8)
    endings = Endings(outcome=outcome, infeasible=infeasible, says_ended=np.zeros(study.size, bool))
    settings = request.settings
    for label in study.labels:
        is_chosen = bool(settings.status) and key(label.name) == key(settings.status or "")
        if not is_chosen and _is_violation(label, settings.violation):
            endings.roles[label.name] = "violation"
            endings.infeasible |= _violating_records(label, study, is_chosen=bool(settings.violation))
        elif meanings := _usual_meanings(label, study, is_chosen):
            meanings = _in_view_of_result(label, meanings, study, result)
            if settings.ok and (is_chosen or not settings.status):
                meanings = _as_listed(label, meanings, request, is_chosen)
            _add_words(endings, label, _with_blanks(label, meanings), study)
    return endings


def _add_words(endings: Endings, label: Label, meanings: Meanings, study: Merged) -> None:
    if None in meanings:
        raise _question(label, meanings)
    said = label.spread([meaning or Outcome.OK for meaning in meanings], absent=Outcome.OK)
    endings.roles[label.name] = "feasibility" if _is_feasibility_flag(label) else "status"
    endings.says_ended |= label.spread(_words_for_an_end(label, meanings), absent=0) > 0
    said = _of_runs_or_evaluations(said, study)
    endings.infeasible |= said == Outcome.INFEASIBLE
    endings.outcome = np.maximum(endings.outcome, np.where(said == Outcome.INFEASIBLE, Outcome.OK, said))


def _words_for_an_end(label: Label, meanings: Meanings) -> list[bool]:
    """Which values say that a run ended well or used up its limit. That it has not crashed does not say so."""
    flag = words.flag_of(label.name) if label.holds_truths else None
    if flag:
        is_about_ends = flag.outcome == Outcome.TIMEOUT or (flag.outcome == Outcome.FAILED and not flag.bad_answer)
        return [is_about_ends and bool(words.TRUTHS.get(cell.lower())) for cell in label.values]
    return [
        cell in label.filled_values and meaning in (Outcome.OK, Outcome.TIMEOUT)
        for cell, meaning in zip(label.values, meanings, strict=True)
    ]


def _is_violation(label: Label, chosen: str | None) -> bool:
    if chosen:
        return key(label.name) == key(chosen)
    # A column called cv may be many things, but a violation is the one that is often exactly zero.
    is_named = words.names_violation(label.name) or (key(label.name) == "cv" and 0 in label.signs)
    return is_named and label.holds_numbers


def _violating_records(label: Label, study: Merged, is_chosen: bool) -> np.ndarray:
    none, tiny, clear = (label.spread(label.signs == sign, absent=0) > 0 for sign in range(3))
    hinges_on_noise = np.logical_or.reduceat(tiny, study.starts) & ~np.logical_or.reduceat(none, study.starts)
    if hinges_on_noise.any() and not is_chosen:
        raise ReportgenError(
            f"In column '{label.name}', some runs miss being feasible by at most 1e-6, which may be rounding noise.",
            f"If any violation counts, add {shell_option('violation', label.name)}. Otherwise write 0 for those "
            f"within your tolerance, or add {shell_option('ignore', label.name)} if all are.",
            label.source,
            suggestions=[{"violation": label.name}, {"ignore": (label.name,)}],
        )
    return tiny | clear


def _usual_meanings(label: Label, study: Merged, is_chosen: bool) -> Meanings:
    """What the values mean if the column tells of outcomes, by its name or by what it holds; else nothing."""
    if not label.filled_values or label.holds_signs:
        return []
    is_named = is_chosen or words.names_status(label.name)
    is_message = words.names_error_message(label.name) and not label.holds_numbers
    if len(label.values) > _MOST_WORDS and not (is_named or is_message):
        return []

    flag = words.flag_of(label.name)
    if flag and label.holds_truths:
        return _meanings_of_flag(label, flag)
    if _holds_exit_codes(label):
        return [words.outcome_of_code(cell) for cell in label.values]
    is_worded_flag = flag is not None and not label.holds_numbers and len(label.filled_values) <= 3
    return _meanings_of_words(
        label, study, is_chosen=is_chosen, is_named=is_named or is_worded_flag, is_message=is_message
    )


def _meanings_of_flag(label: Label, flag: words.Flag) -> Meanings:
    answers = [words.TRUTHS.get(cell.lower()) for cell in label.values]
    return [flag.outcome if answer == flag.bad_answer else Outcome.OK for answer in answers]


def _meanings_of_words(label: Label, study: Merged, *, is_chosen: bool, is_named: bool, is_message: bool) -> Meanings:
    """`is_named` and `is_message` say that the column's name promises outcomes, or error messages."""
    known = words.outcomes_of_words(list(label.values))
    if is_message or (_holds_only_complaints(label, known) and not _is_remark(label)):
        return [Outcome.FAILED if meaning is None else meaning for meaning in known]
    if is_named:
        is_one_unknown_word = len(label.values) == 1 and known == [None]
        return [] if is_one_unknown_word and not is_chosen else known
    if _is_remark(label):
        return _meanings_of_remarks(label, known)
    return _meanings_by_content(label, known, study.variation(label))


def _is_remark(label: Label) -> bool:
    return incidental_role(label.name, ()) == "a remark"


def _holds_only_complaints(label: Label, known: Meanings) -> bool:
    """Whether the column has blanks and no word for a good end, and most of its words plainly say "failed"."""
    if "" not in label.values or Outcome.OK in known:
        return False
    failures = [cell for cell, meaning in zip(label.values, known, strict=True) if meaning == Outcome.FAILED]
    plain_failures = sum(map(words.is_plain_outcome, failures))
    return 2 * plain_failures > len(label.filled_values)


def _plain_meanings(label: Label, known: Meanings) -> Meanings:
    """The meanings of the values that are plain words for outcomes. All others are open."""
    return [
        meaning if words.is_plain_outcome(cell) else None for cell, meaning in zip(label.values, known, strict=True)
    ]


def _holds_exit_codes(label: Label) -> bool:
    codes = set(label.numbers[~np.isnan(label.numbers)].tolist())
    if words.names_exit_code(label.name):
        return all(code.is_integer() for code in codes)
    return 0 in codes and bool(codes & set(words.CRASH_CODES)) and codes <= {0, 1, 2, *words.CRASH_CODES}


def _meanings_of_remarks(label: Label, known: Meanings) -> Meanings:
    """A remark is harmless unless it has a word for a bad end. If it only contains that word, its meaning is open."""
    if not any(_is_bad_end(meaning) for meaning in known):
        return []
    plain = _plain_meanings(label, known)
    return [meaning if _is_bad_end(usual) else Outcome.OK for meaning, usual in zip(plain, known, strict=True)]


def _is_bad_end(meaning: Outcome | None) -> bool:
    return meaning is not None and meaning != Outcome.OK


def _meanings_by_content(label: Label, known: Meanings, variation: Variation) -> Meanings:
    """Where the name says nothing, only plain words for outcomes count, and others that contain one are open."""
    plain = _plain_meanings(label, known)
    recognised = sum(meaning is not None for meaning in plain) + sum(key(cell) == "infeasible" for cell in label.values)
    # One such word among many is a name, like a problem called "error".
    is_plausible = recognised > 0 and (len(label.filled_values) <= 4 or 2 * recognised >= len(label.filled_values))
    if not is_plausible or variation <= Variation.PROBLEM or all(meaning == Outcome.OK for meaning in plain):
        return []
    # Algorithms may be set to stop at "max_iter" or once "converged", but none is set to crash.
    may_be_setting = variation == Variation.ALGORITHM and Outcome.FAILED not in plain
    if may_be_setting:
        return [None if _is_bad_end(meaning) else meaning for meaning in plain]
    return plain


def _in_view_of_result(label: Label, meanings: Meanings, study: Merged, result: Result) -> Meanings:
    """Reopen the meanings that depend on what the value is."""
    if result == Result.WORK:  # That a problem is infeasible can be a solver's right answer.
        return [None if meaning == Outcome.INFEASIBLE else meaning for meaning in meanings]
    if "value" not in study.columns or "solved" in study.columns:
        return meanings
    with_value = set(np.unique(label.codes[np.isfinite(study.columns["value"])]).tolist())

    def is_open(code: int) -> bool:
        may_be_empty = result == Result.UNKNOWN or words.says_gave_up(label.values[code])
        return meanings[code] == Outcome.TIMEOUT and code in with_value and may_be_empty

    return [None if is_open(code) else meaning for code, meaning in enumerate(meanings)]


def _with_blanks(label: Label, meanings: Meanings) -> Meanings:
    """Among words for a good end, a blank says that the run never got to write its own."""
    cells = list(zip(label.values, meanings, strict=True))
    says_good = any(meaning == Outcome.OK and cell in label.filled_values for cell, meaning in cells)
    is_optional = words.names_error_message(label.name) or _is_remark(label)
    blank = Outcome.NO_RESULT if says_good and not is_optional else Outcome.OK
    return [meaning if cell in label.filled_values else blank for cell, meaning in cells]


def _as_listed(label: Label, known: Meanings, request: Request, is_chosen: bool) -> Meanings:
    """The meanings by `--ok`, which lists all the good ends of the column that it is about."""
    is_good = [request.is_ok(cell) for cell in label.values]
    if not (any(is_good) or is_chosen):
        return known
    is_feasibility = _is_feasibility_flag(label)
    meanings: Meanings = []
    for cell, usual, good in zip(label.values, known, is_good, strict=True):
        if good:
            meanings.append(Outcome.OK)
        elif _is_bad_end(usual):
            meanings.append(usual)
        elif is_feasibility or key(cell) == "infeasible":
            meanings.append(Outcome.INFEASIBLE)
        else:
            meanings.append(Outcome.FAILED)
    return meanings


def _is_feasibility_flag(label: Label) -> bool:
    flag = words.flag_of(label.name)
    return flag is not None and flag.outcome == Outcome.INFEASIBLE


def _question(label: Label, meanings: Meanings) -> ReportgenError:
    cells = list(zip(label.values, meanings, strict=True))
    unknown, good = ([cell for cell, meaning in cells if cell and meaning == kind] for kind in (None, Outcome.OK))
    if not good and "" in label.values:
        good = ["(empty)"]
    suggestions = [{"status": label.name, "ok": (*good, *more)} for more in ([], unknown) if good or more]
    example = f"{shell_option('status', label.name)} {shell_option('ok', *good[:12] or ['WORD'])}"
    return ReportgenError(
        f"Column '{label.name}' says how runs ended, and {quoted_list(unknown)} may or may not be a good end.",
        f"List all the good ends, as in {example}; any other run has then failed. "
        f"If it is about something else, add {shell_option('ignore', label.name)}.",
        label.source,
        suggestions=[*suggestions[::-1], {"ignore": (label.name,)}],
        candidates={label.name: first_values(label.values, 20)},
    )


def _of_runs_or_evaluations(said: np.ndarray, study: Merged) -> np.ndarray:
    """Along a trace, words are about single evaluations if any run goes on well after a failure.

    Otherwise a failure is the run's. Of the other words only the last record's counts: it is "running" until then.
    """
    if len(said) == len(study.runs):
        return said
    is_last = np.zeros(len(said), bool)
    is_last[study.ends - 1] = True
    effort = study.columns.get("effort", np.zeros(len(said)))
    recovers = (said[:-1] == Outcome.FAILED) & (said[1:] == Outcome.OK) & ~is_last[:-1] & (effort[1:] > effort[:-1])
    if recovers.any():
        said = np.where(said == Outcome.FAILED, Outcome.WASTED, said)
    is_alone = np.repeat(study.runs["records"].to_numpy() == 1, study.runs["records"])
    is_passing = ((said == Outcome.UNFINISHED) & ~is_last) | ((said == Outcome.NO_RESULT) & ~is_alone)
    return np.where(is_passing, Outcome.OK, said).astype(np.int8)
