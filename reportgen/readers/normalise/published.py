"""The published results of `--reference`, matched to the study's problems and metrics."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from reportgen.conditions import parse_condition
from reportgen.errors import closest_names
from reportgen.model.known import Published
from reportgen.model.records import Note, Records, natural_order
from reportgen.readers.base import Request
from reportgen.readers.normalise.selection import Selection
from reportgen.readers.normalise.spellings import plain_spelling
from reportgen.readers.tables.published import PublishedRow, read_published
from reportgen.readers.vocabulary.columns import key, role_to_select_by
from reportgen.settings import Settings, as_number
from reportgen.text.lists import prose_list

_LEFT_OUT = "published_left_out"


def published_rows(settings: Settings) -> list[PublishedRow] | None:
    """None unless `--reference` names a table of published results."""
    if settings.reference is None or as_number(settings.reference) is not None:
        return None
    return read_published(Path(settings.reference))


def selected_rows(rows: Sequence[PublishedRow], request: Request) -> list[PublishedRow]:
    """Those whose algorithm meets `--where`. The request notes which entries they have matched."""
    selection = Selection(request.settings.where, request)
    return [row for row in rows if selection.keeps_algorithm(row.result.algorithm)]


def with_published(records: Records, rows: Sequence[PublishedRow]) -> Records:
    """`records` with these results in place of any earlier ones. Their algorithms keep the file's names for now."""
    settings, metrics = records.settings, [each for each in records.metrics if not each.on_further_axis]
    spellings = {each.label: _spellings([p.name for p in each.problems], settings.names) for each in metrics}
    logged = _spellings([name for each in metrics for name in each.algorithms], settings.names)
    results: dict[tuple[str, str, str], Published] = {}
    first_spellings: dict[str, str] = {}
    left_out, rows = [], selected_rows(rows, Request(settings))
    for row in rows:
        algorithm, label = row.result.algorithm, _metric_of(row, metrics, settings.names)
        if algorithm in logged or settings.names.get(algorithm) in logged:
            remedy = f"Give the published one a name of its own in this file, such as '{algorithm} (published)'."
            raise row.error(f"'{algorithm}' is also the name of an algorithm in the logs.", remedy)
        if (first := first_spellings.setdefault(plain_spelling(algorithm), algorithm)) != algorithm:
            remedy = "If they are one, spell them alike. If not, rename one."
            raise row.error(f"The algorithms '{algorithm}' and '{first}' differ only in spelling.", remedy)
        problem = _problem_of(row, spellings[label], settings)
        if problem is None:
            left_out.append(row.result.problem)
        elif (label, problem, algorithm) in results:
            remedy = "Keep one row, or tell them apart by the algorithm's name or a column of dimensions or metrics."
            raise row.error(f"'{algorithm}' on '{problem}' is listed twice.", remedy)
        else:
            results[label, problem, algorithm] = replace(row.result, problem=problem)

    def with_own(each: Records) -> Records:
        own = tuple(result for cell, result in results.items() if cell[0] == each.label)
        return replace(
            each, published=own, problems=tuple(replace(problem, reference=None) for problem in each.problems)
        )

    notes = [note for note in records.notes if note.kind != _LEFT_OUT]
    if left_out or not rows:
        which = f"on {prose_list(natural_order(left_out))} " if left_out else ""
        notes.append(Note(_LEFT_OUT, f"The published results {which}lie outside the author's selection of runs."))
    return replace(records.with_each(with_own), notes=tuple(notes))


def _spellings(names: Sequence[str], display_names: Mapping[str, str]) -> dict[str, str]:
    """Each name under itself, and under what `--names` calls it or has called it."""
    before = {old: new for old, new in display_names.items() if new in names}
    return before | {display_names.get(name, name): name for name in names} | {name: name for name in names}


def _metric_of(row: PublishedRow, metrics: Sequence[Records], display_names: Mapping[str, str]) -> str:
    if not row.metric:
        return metrics[0].label
    labels = [each.label for each in metrics]
    known = _spellings(labels, display_names)
    label = known.get(row.metric) or {key(name): label for name, label in known.items()}.get(key(row.metric))
    if label is None:
        remedy = f"Add it to --value, or remove its rows. {closest_names(row.metric, labels)}"
        raise row.error(f"The report has no metric '{row.metric}'.", remedy)
    return label


def _problem_of(row: PublishedRow, known: Mapping[str, str], settings: Settings) -> str | None:
    """The study's name for the row's problem, or None if `--where` or `--exclude` may have left it out."""
    name, problems = row.result.problem, list(dict.fromkeys(known.values()))
    if name in known:
        return known[name]
    if not name and len(problems) == 1:
        return problems[0]
    if not name:
        raise row.error("The result names no problem.", f"Add a column 'problem' with names such as '{problems[0]}'.")
    roles = {role_to_select_by(parse_condition(text).column) for text in settings.where}
    if settings.exclude or roles - {"algorithm", "run"}:
        return None
    remedy = f"Correct the name, or remove the row. {closest_names(name, problems)}"
    raise row.error(f"The logs have no problem '{name}'.", remedy)
