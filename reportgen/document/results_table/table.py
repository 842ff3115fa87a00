"""A results table as lines of text, with its summary rows and its caption."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from reportgen.document.context import Context
from reportgen.document.results_table.caption import Shown, caption_and_notes, common_effort, title_of
from reportgen.document.results_table.entries import PARTS, Printer, best_names, flags_of, printer_for, total_text
from reportgen.document.results_table.printed import Entry, Group, Line, PrintedBlock, PrintedTable
from reportgen.model.results_table import CellKind, ResultsTable, Row, Summary
from reportgen.requests.table import TableRequest
from reportgen.text import numbers
from reportgen.text.sentences import capitalise

_ALL_PROBLEMS = "All problems"
_EMPTY = (Entry(),)


def printed_table(
    table: ResultsTable, context: Context, request: TableRequest, places: Collection[int] | None = None
) -> PrintedTable:
    """If only the problems at some `places` are printed, the summary rows still count all."""
    plan = table.plan
    rows = [row for row in table.rows if places is None or row.place in places]
    printer = printer_for(plan, rows, request)
    facts = _facts(rows, printer, context)
    published = [name for name in plan.published if any(name in row.published for row in rows)]
    parts = tuple(PARTS[plan.cell][key] for key in printer.parts) or ("",)
    algorithm = Group(head="", parts=parts, are_one_cell=plan.cell is not CellKind.GAP)
    groups = [
        *(Group(head=head, is_fact=True) for head in facts),
        *(replace(algorithm, head=name, is_reference=name == plan.reference) for name in plan.algorithms),
        *(Group(head=f"{name} (published)") for name in published),
    ]

    def summary_lines(summary: Summary, problems: int, heading: str) -> list[Line]:
        return [
            replace(
                line,
                name=f"{line.name} ({heading})" if heading else line.name,
                entries=[*[_EMPTY] * len(facts), *line.entries, *[_EMPTY] * len(published)],
            )
            for line in _summary_lines(summary, printer, problems)
        ]

    lines = {row.place: _line(row, printer, [own[row.place] for own in facts.values()], published) for row in rows}
    blocks = [
        PrintedBlock(
            heading=block.label,
            lines=[lines[row.place] for row in block.rows if row.place in lines],
            summary=summary_lines(block.summary, len(block.rows), block.label),
        )
        for block in table.blocks
    ]
    if len(blocks) > 1 and (overall := summary_lines(table.summary, len(table.rows), "")):
        blocks.append(PrintedBlock(heading=_ALL_PROBLEMS, lines=[], summary=overall))
    entries = [entry for line in lines.values() for group in line.entries[len(facts) :] for entry in group]
    caption, notes = caption_and_notes(
        Shown(table=table, rows=rows, entries=entries, printer=printer), context, request
    )
    return PrintedTable(
        name=request.stem,
        title=title_of(plan, context),
        caption=caption,
        notes=notes,
        corner="Problem",
        groups=groups,
        blocks=blocks,
    )


def _facts(rows: Sequence[Row], printer: Printer, context: Context) -> dict[str, dict[int, str]]:
    """The columns that describe the problems: for each head, the text at each place."""
    facts = {}

    def add(head: str, key: str) -> None:
        if any(key in row.facts for row in rows):
            facts[head] = {row.place: text(row, key) if key in row.facts else numbers.MISSING for row in rows}

    def text(row: Row, key: str) -> str:
        value = row.facts[key]
        if key == "target":
            return numbers.literal(value, numbers.target_digits(value))
        if key == "size":
            return numbers.literal(value, 10)
        return printer.gap_texts[row.place].known

    add("Size", "size")
    add("Best known", "best_known")
    if len({row.facts.get("target") for row in rows}) > 1:
        add("Target", "target")
    if common_effort(rows, printer.plan, context) is None:
        design = context.analysis.records.design
        head = f"Within {design.effort_name}" if design.is_solved_or_not else capitalise(design.effort_name)
        facts[head] = {row.place: numbers.literal(row.effort, numbers.effort_digits(row.effort)) for row in rows}
    return facts


def _line(row: Row, printer: Printer, facts: Sequence[str], published: Sequence[str]) -> Line:
    entries, missing = printer.row_entries(row), (Entry(number=numbers.MISSING),)
    problem, plan = row.problem, printer.plan
    is_renamed = not problem.name.startswith(problem.function)
    is_function = plan.by == "dimension" and problem.function and problem.dimension and not is_renamed
    return Line(
        name=problem.name,
        label=problem.function if is_function else problem.name,
        entries=[
            *((Entry(number=text),) for text in facts),
            *(entries.get(name, missing) for name in plan.algorithms),
            *(
                (printer.published_entry(row.published[name], row),) if name in row.published else missing
                for name in published
            ),
        ],
        total=total_text(row.totals),
    )


def _summary_lines(summary: Summary, printer: Printer, problems: int) -> Iterator[Line]:
    names, means = printer.plan.algorithms, summary.means
    if summary.averages and problems > 1:
        averages = [printer.average_entries(summary.averages[name]) for name in names]
        yield Line(name="Average", label="Average", entries=averages)
    if summary.solved and problems > 1:
        cells = [summary.solved[name] for name in names]
        sums = [(Entry(number=f"{cell.numbers['solved']:.0f}/{cell.runs}", flags=flags_of(cell)),) for cell in cells]
        yield Line(name="Total", label="Total", entries=sums)
    if any(summary.totals.values()):
        totals = [(Entry(number=total_text(summary.totals[name])),) for name in names]
        yield Line(name="Wins/undecided/losses", label="Wins/undecided/losses", entries=totals, counts_marks=True)
    if len(means) > 1 and problems > 1:
        texts = {name: f"{cell.numbers['rank']:.2f}" for name, cell in means.items()}
        best = best_names(means, texts)
        ranks = [(Entry(number=texts[name], flags=flags_of(means[name]), is_best=name in best),) for name in names]
        yield Line(name="Mean rank", label="Mean rank", entries=ranks)
