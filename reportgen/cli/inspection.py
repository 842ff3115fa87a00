"""What was understood of the inputs, as plain text."""

from collections.abc import Iterator, Sequence

from reportgen.analysis.runs import run_flaws, runs_table
from reportgen.document.sections.experiment import ASSUMPTIONS, grouped_notes
from reportgen.model.design import StudyKind
from reportgen.model.records import Records, Status
from reportgen.text import numbers
from reportgen.text.numbers import counted, listed, ranged

_KINDS = {
    StudyKind.BEST_SO_FAR: "traces",
    StudyKind.LEARNING_CURVES: "traces",
    StudyKind.FINAL_VALUES: "final values",
    StudyKind.SOLVED_OR_NOT: "found or not found",
}
_MOST_PROBLEMS, _MOST_ALGORITHMS = 80, 8


def inspection_lines(records: Records) -> Iterator[str]:
    yield "Inputs"
    yield from (f"  {item.name}: {item.format}, {counted(item.files, 'file')}" for item in records.inputs)
    if records.columns:
        yield "Columns"
    names: dict[str, list[str]] = {}
    for column in records.columns:
        names.setdefault(column.role, []).append(column.name)
    yield from (f"  {role} = {', '.join(columns)}" for role, columns in names.items())
    flaws = run_flaws(runs_table(records, records.settings), records)
    yield from _study_lines(records, [(flaw.kind, flaw.algorithm, flaw.problem) for flaw in flaws])


def _study_lines(records: Records, flaws: Sequence[tuple[str, str, str]]) -> Iterator[str]:
    design, runs = records.design, records.runs.assign(end=records.effort[records.offsets[1:] - 1])
    yield "Study"
    size = (
        counted(len(runs), "run"),
        counted(len(records.algorithms), "algorithm"),
        counted(len(records.problems), "problem"),
    )
    yield f"  {_KINDS[design.kind]}: {size[0]} of {size[1]} on {size[2]}, {counted(len(records.effort), 'record')}"
    yield f"  value: {design.metric.name or 'none'}; effort: {design.effort_name or 'none'}"
    statuses = runs["status"].value_counts()
    yield "  status: " + ", ".join(f"{statuses[status]:,} {status}" for status in Status if status in statuses)
    yield from (f"  {note.text}" for note in records.notes if note.kind in ASSUMPTIONS)

    cells = runs[runs["copy_of"] == ""].groupby(["problem", "algorithm"])["end"].agg(["size", "max"])
    yield "Algorithms"
    rows = [["", "problems", "runs each", *[f"longest run ({design.effort_name})"] * bool(design.effort_name)]]
    for name in records.algorithms:
        own = cells.xs(name, level="algorithm")
        sizes, ends = (
            [spell(own[key].min()), spell(own[key].max())] for key, spell in (("size", str), ("max", numbers.effort))
        )
        rows.append([name, str(len(own)), ranged(sizes), *[ranged(ends)] * bool(design.effort_name)])
    yield from _aligned(rows)
    if len(records.problems) > 1:
        names, problems = records.algorithms[:_MOST_ALGORITHMS], [problem.name for problem in records.problems]
        cut = len(problems) > _MOST_PROBLEMS or len(names) < len(records.algorithms)
        yield (
            "Runs on each problem"
            + f" (the first {min(len(problems), _MOST_PROBLEMS)} problems and {len(names)} algorithms)" * cut
        )
        counts = cells["size"].to_dict()
        yield from _aligned(
            [["", *names], *([p, *(str(counts.get((p, n), "-")) for n in names)] for p in problems[:_MOST_PROBLEMS])]
        )

    lines = grouped_notes([note for note in records.notes if note.kind not in ASSUMPTIONS], records)
    for kind in dict.fromkeys(flaw[0] for flaw in flaws):
        where = [
            f"{algorithm} on {problem}" if problem else algorithm for each, algorithm, problem in flaws if each == kind
        ]
        lines.append(f"{kind.replace('_', ' ').capitalize()}: {listed(where, 6)}.")
    yield "Notes and flaws"
    yield from (f"  {line}" for line in lines or ["none"])


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *rest in rows:
        yield "  " + "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])
