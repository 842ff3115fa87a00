"""What was understood of the inputs, as plain text."""

from collections.abc import Hashable, Iterator, Mapping, Sequence

from reportgen.analysis.runs import run_flaws, runs_table
from reportgen.document.hints import hints_of
from reportgen.document.sections.experiment import ASSUMPTIONS, grouped_notes
from reportgen.model.design import StudyKind
from reportgen.model.records import Records, Status
from reportgen.text import numbers
from reportgen.text.lists import count_of, prose_list, prose_range

_KINDS = {
    StudyKind.BEST_SO_FAR: "traces",
    StudyKind.LEARNING_CURVES: "traces",
    StudyKind.FINAL_VALUES: "final values",
    StudyKind.SOLVED_OR_NOT: "found or not found",
}
_MOST_PROBLEMS, _MOST_ALGORITHMS = 80, 8


def inspection_lines(records: Records) -> Iterator[str]:
    yield "Inputs"
    yield from (f"  {item.name}: {item.format}, {count_of(item.files, 'file')}" for item in records.inputs)
    if records.columns:
        yield "Columns"
    names: dict[str, list[str]] = {}
    for column in records.columns:
        names.setdefault(column.role, []).append(column.name)
    yield from (f"  {role} = {', '.join(columns)}" for role, columns in names.items())
    yield from _study_lines(records)
    yield from _algorithm_lines(records)
    yield from _note_lines(records)
    if hints := hints_of(note for each in records.metrics for note in each.notes):
        yield "Hints"
        yield from (f"  {hint}" for hint in hints)


def _study_lines(records: Records) -> Iterator[str]:
    design = records.design
    yield "Study"
    yield (
        f"  {_KINDS[design.kind]}: {count_of(len(records.runs), 'run')} of "
        f"{count_of(len(records.algorithms), 'algorithm')} on {count_of(len(records.problems), 'problem')}, "
        f"{count_of(len(records.effort), 'record')}"
    )
    for each in records.metrics:
        yield from _metric_lines(each)


def _metric_lines(records: Records) -> Iterator[str]:
    yield f"  value: {records.metric.name or 'none'}; effort: {records.design.effort_name or 'none'}"
    statuses = records.runs["status"].value_counts()
    yield "  status: " + ", ".join(f"{statuses[status]:,} {status}" for status in Status if status in statuses)
    yield from (f"  {note.text}" for note in records.notes if note.kind in ASSUMPTIONS)


def _algorithm_lines(records: Records) -> Iterator[str]:
    runs = records.runs.assign(end=records.effort[records.offsets[1:] - 1])
    cells = runs[runs["copy_of"] == ""].groupby(["problem", "algorithm"])["end"].agg(["size", "max"])
    effort_name = records.design.effort_name
    rows = [["", "problems", "runs each", f"longest run ({effort_name})"]]
    for name in records.algorithms:
        own = cells.xs(name, level="algorithm")
        sizes = prose_range([str(own["size"].min()), str(own["size"].max())])
        longest = prose_range([numbers.effort(own["max"].min()), numbers.effort(own["max"].max())])
        rows.append([name, str(len(own)), sizes, longest])
    yield "Algorithms"
    yield from _table_lines(rows if effort_name else [row[:-1] for row in rows])
    if len(records.problems) > 1:
        yield from _problem_lines(records, cells["size"].to_dict())


def _problem_lines(records: Records, run_counts: Mapping[Hashable, int]) -> Iterator[str]:
    """`run_counts` is keyed by problem and algorithm."""
    algorithms = records.algorithms[:_MOST_ALGORITHMS]
    problems = [problem.name for problem in records.problems[:_MOST_PROBLEMS]]
    if len(problems) < len(records.problems) or len(algorithms) < len(records.algorithms):
        yield f"Runs on each problem (the first {len(problems)} problems and {len(algorithms)} algorithms)"
    else:
        yield "Runs on each problem"
    rows = [[problem, *(str(run_counts.get((problem, name), "-")) for name in algorithms)] for problem in problems]
    yield from _table_lines([["", *algorithms], *rows])


def _note_lines(records: Records) -> Iterator[str]:
    places: dict[str, list[str]] = {}
    for flaw in run_flaws(runs_table(records, records.settings), records):
        place = f"{flaw.algorithm} on {flaw.problem}" if flaw.problem else flaw.algorithm
        places.setdefault(flaw.kind, []).append(place)
    lines = grouped_notes([note for note in records.notes if note.kind not in ASSUMPTIONS], records)
    lines += [f"{kind.replace('_', ' ').capitalize()}: {prose_list(where, 6)}." for kind, where in places.items()]
    yield "Notes and flaws"
    yield from (f"  {line}" for line in lines or ["none"])


def _table_lines(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *rest in rows:
        yield "  " + "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])
