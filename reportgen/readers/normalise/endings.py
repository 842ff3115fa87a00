"""How each record turned out, by the columns that say so: outcome words, exit codes, flags and violations."""

from dataclasses import dataclass, field

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.readers.base import Outcome, Request
from reportgen.readers.normalise.merge import Label, Merged
from reportgen.readers.phrases import first_values, listed, typed
from reportgen.readers.vocabulary import outcomes as words
from reportgen.readers.vocabulary.columns import key
from reportgen.settings import as_number

Meanings = list[Outcome | None]


@dataclass(kw_only=True)
class Endings:
    """`outcome` and `infeasible` have an entry for each record. `roles` names the columns that they came from."""

    outcome: np.ndarray
    infeasible: np.ndarray
    roles: dict[str, str] = field(default_factory=dict)


def endings_of(study: Merged, request: Request, value_is_time: bool) -> Endings:
    outcome = study.columns.get("outcome", np.zeros(study.size, np.int8))
    infeasible = outcome == Outcome.INFEASIBLE
    endings = Endings(outcome=np.where(infeasible, Outcome.OK, outcome).astype(np.int8), infeasible=infeasible)
    for label in study.labels:
        role, meanings = _meanings(label, request, value_is_time)
        if not role:
            continue
        if None in meanings:
            raise _question(label, meanings)
        endings.roles[label.name] = role
        said = label.spread([meaning or Outcome.OK for meaning in meanings], absent=Outcome.OK).astype(np.int8)
        if role == "status":
            said = _of_runs_or_evaluations(said, study)
        endings.infeasible |= said == Outcome.INFEASIBLE
        endings.outcome = np.maximum(endings.outcome, np.where(said == Outcome.INFEASIBLE, Outcome.OK, said))
    return endings


def _meanings(label: Label, request: Request, value_is_time: bool) -> tuple[str, Meanings]:
    """The column's role, if it tells of outcomes, and what each of its values means; None where that is open."""
    settings, name = request.settings, label.name
    filled = {cell for cell in label.values if cell.lower() not in words.MISSING}
    are_numbers = all(as_number(cell) is not None for cell in filled)
    are_truths = all(cell.lower() in words.TRUTHS for cell in filled)
    is_chosen = key(name) == key(settings.status or "") and bool(settings.status)
    if are_numbers and not is_chosen and _is_violation(label, settings.violation):
        return "violation", [Outcome.INFEASIBLE if (as_number(cell) or 0) > 0 else Outcome.OK for cell in label.values]
    if not filled:
        return "", []

    known = words.outcomes_of_words(list(label.values))
    flag = words.flag_of(name) if are_truths else None
    if flag:
        known = [flag.outcome if words.TRUTHS.get(c.lower()) == flag.bad_answer else Outcome.OK for c in label.values]
        # That a problem is infeasible can be a solver's right answer.
        known = [None if each == Outcome.INFEASIBLE and value_is_time else each for each in known]
    elif words.names_exit_code(name) or _holds_exit_codes(filled):
        known = list(map(words.outcome_of_code, label.values))
    elif words.names_error_message(name) and not are_numbers:
        known = [Outcome.FAILED if meaning is None else meaning for meaning in known]
    elif not (is_chosen or _tells_outcomes(label, filled, known)):
        return "", []
    elif len(filled) < len(known) and Outcome.OK not in known and 2 * known.count(Outcome.FAILED) > len(filled):
        known = [Outcome.FAILED if meaning is None else meaning for meaning in known]  # Messages, where there are any.
    if settings.ok and (is_chosen or not settings.status):
        known = _as_listed(label, known, request, is_chosen)
    # Among words for a good end, a blank says that the run never got to write its own.
    says_good = any(each == Outcome.OK and cell in filled for cell, each in zip(label.values, known, strict=True))
    blank = Outcome.NO_RESULT if says_good and not words.names_error_message(name) else Outcome.OK
    meanings = [meaning if cell in filled else blank for cell, meaning in zip(label.values, known, strict=True)]
    return "feasibility" if flag and flag.outcome == Outcome.INFEASIBLE else "status", meanings


def _is_violation(label: Label, chosen: str | None) -> bool:
    if chosen:
        return key(label.name) == key(chosen)
    # A column called cv may be many things, but a violation is the one that is often exactly zero.
    return words.names_violation(label.name) or (key(label.name) == "cv" and "0" in map(_plain, label.values))


def _plain(cell: str) -> str:
    return cell.removesuffix(".0")


def _holds_exit_codes(cells: set[str]) -> bool:
    codes = set(map(as_number, cells))
    return 0 in codes and bool(codes & set(words.SIGNAL_CODES)) and codes <= {0, 1, 2, *words.SIGNAL_CODES}


def _tells_outcomes(label: Label, filled: set[str], known: Meanings) -> bool:
    """Whether a column is a status by its name, or by what it holds."""
    if words.names_status(label.name):
        return len(label.values) > 1 or any(meaning is not None for meaning in known)
    bad = [cell for cell, meaning in zip(label.values, known, strict=True) if meaning or key(cell) == "infeasible"]
    # One such word among many is a name or a remark, like a problem called "error".
    return bool(bad) and (len(filled) <= 3 or 2 * (len(bad) + known.count(Outcome.OK)) >= len(filled))


def _as_listed(label: Label, known: Meanings, request: Request, is_chosen: bool) -> Meanings:
    """The meanings by `--ok`, which lists all the good ends of the column that it is about."""
    is_good = [request.is_ok(cell) for cell in label.values]
    if not (any(is_good) or is_chosen):
        return known
    is_feasibility = (flag := words.flag_of(label.name)) and flag.outcome == Outcome.INFEASIBLE

    def meaning(cell: str, usual: Outcome | None) -> Outcome:
        return usual or (Outcome.INFEASIBLE if is_feasibility or key(cell) == "infeasible" else Outcome.FAILED)

    return [
        Outcome.OK if good else meaning(cell, usual)
        for cell, usual, good in zip(label.values, known, is_good, strict=True)
    ]


def _question(label: Label, meanings: Meanings) -> ReportgenError:
    cells = list(zip(label.values, meanings, strict=True))
    unknown, good = ([cell for cell, meaning in cells if cell and meaning == kind] for kind in (None, Outcome.OK))
    suggestions = [{"status": label.name, "ok": (*good, *more)} for more in ([], unknown) if good or more]
    example = f"{typed('status', label.name)} {typed('ok', *good[:12] or ['WORD'])}"
    return ReportgenError(
        f"Column '{label.name}' says how runs ended, and {listed(unknown)} may or may not be a good end.",
        f"List all the good ends, as in {example}; any other run has then failed. "
        f"If it is about something else, add {typed('ignore', label.name)}.",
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
