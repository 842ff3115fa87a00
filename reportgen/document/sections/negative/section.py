"""The section of negative results: for each kind, one sentence and one table."""

from collections.abc import Sequence

from reportgen.document.context import Context
from reportgen.document.parts import Cell, Part, Section, Table, count_cell
from reportgen.document.sections.negative.kinds import KINDS
from reportgen.document.sections.negative.rows import CHANCE, EFFORT_COLUMNS, ON_AVERAGE, WITH_GAPS, Row, rows_of
from reportgen.document.sections.negative.sentences import negative_text
from reportgen.model.negatives import EndedEarly, LostRuns, Negative, RankingsDisagree, TooFewRuns
from reportgen.text.lists import count_of, count_out_of, prose_list
from reportgen.text.names import in_units
from reportgen.text.sentences import paragraph

MOST_ROWS = 40
MOST_LOSSES = 120  # The findings quote single losses, so these keep their own rows for longer.
_MOST_LISTED = 30
_MOST_PAIRS_LISTED = 6
_MOST_RANKED = 12
_MARKS = {ON_AVERAGE: "Shown on average over these efforts.", WITH_GAPS: "Not shown at every effort in between."}


def negative_section(context: Context) -> Section:
    groups: dict[str, list[Negative]] = {kind: [] for kind in KINDS}
    for negative in context.analysis.negatives:
        groups[negative.kind].append(negative)
    if context.analysis.too_few_runs_for_any_claim:
        groups["undecided"] = []  # Nothing could have been decided, and the first entry says so.
    parts = [_kind_part(kind, negatives, context) for kind, negatives in groups.items() if negatives]
    opening = "This section lists what went badly and what the runs leave open. The file negative.csv has every case."
    if not parts:
        opening = (
            "None was found: no loss of the leader, change of lead, undecided pair, unsolved problem, stagnation, "
            "failed or missing run, or disagreement between means and ranks."
        )
    return Section("Negative results", [Part(paragraphs=[opening]), *parts])


def _kind_part(kind: str, negatives: Sequence[Negative], context: Context) -> Part:
    name, first = f"negative-{kind}", negatives[0]
    if isinstance(first, TooFewRuns):
        return Part(paragraphs=[negative_text(first, context)], anchor=name)
    title = KINDS[kind].heading.format(leader=context.analysis.leader)
    if isinstance(first, RankingsDisagree):
        table = _rankings_table(name, title, first, context)
    elif len(negatives) <= (MOST_LOSSES if kind == "loss" else MOST_ROWS):
        table = _table_of_cases(name, title, negatives, context)
    else:
        table = _table_of_groups(name, title, negatives, context)
    return Part(lead=_sentence(negatives, context), tables=[table], anchor=name)


def _sentence(negatives: Sequence[Negative], context: Context) -> str:
    leader = context.analysis.leader
    cases = len({(each.problem, each.algorithm, each.other) for each in negatives})
    lost_runs = sum(len(each.ids) for each in negatives if isinstance(each, LostRuns | EndedEarly))
    return KINDS[negatives[0].kind].sentence.format(
        leader=leader,
        cases=count_of(cases, "case"),
        runs=count_of(lost_runs, "run"),
        problems=_share(len({each.problem for each in negatives}), len(context.places), "problem"),
        comparisons=_share(cases, len(context.pairs), "comparison"),
        leaders_comparisons=_share(cases, sum(leader in (pair.a, pair.b) for pair in context.pairs), "comparison"),
        at_some_effort=" at some effort" if context.words.has_axis else "",
        at_every_effort=" at every effort" if context.words.has_axis else "",
    )


def _share(count: int, total: int, noun: str) -> str:
    if count == total:
        return f"the only {noun}" if total == 1 else f"all {count_of(total, noun)}"
    return count_out_of(count, total, noun)


def _rankings_table(name: str, title: str, negative: RankingsDisagree, context: Context) -> Table:
    rows = [[method, prose_list(order, _MOST_RANKED)] for method, order in negative.orders.items()]
    return Table(
        name, title, f"Ties are not marked.{context.caveat}", ["Ranked by", "Order, best first"], rows, remarks=1
    )


def _table_of_cases(name: str, title: str, negatives: Sequence[Negative], context: Context) -> Table:
    """A row for each case. A column that would be empty is left out."""
    wording = KINDS[negatives[0].kind]
    problems, rows = zip(*((each.problem, row) for each in negatives for row in rows_of(each, context)), strict=True)
    names = [row.algorithm for row in rows], [row.other for row in rows]
    labels = _filled({"Problem": list(problems), **dict(zip(wording.roles, names, strict=False))})
    headings = dict.fromkeys(head for row in rows for head in row.numbers)
    values = _filled({head: [row.numbers.get(head) or "" for row in rows] for head in headings})
    words = {head: [row.words.get(head, "") for row in rows] for head in rows[0].words}
    remarks = _filled(words | {"Remarks": [_joined_remarks(row) for row in rows]})
    columns = labels | values | remarks
    both_sides = "A pair has two rows if each side is ahead at some effort." if len(rows) > len(negatives) else ""
    caption = paragraph(wording.caption, both_sides, *_key_to_columns(values, context))
    return Table(
        name,
        title,
        caption + (context.caveat if negatives[0].kind == "one_problem" else ""),
        list(columns),
        [list(row) for row in zip(*columns.values(), strict=True)],
        labels=len(labels),
        remarks=len(remarks),
        links=[context.anchor(problem) for problem in problems] if "Problem" in labels else (),
        link_column=0,
    )


def _filled(columns: dict[str, list[str]]) -> dict[str, list[str]]:
    return {heading: cells for heading, cells in columns.items() if heading and any(cells)}


def _joined_remarks(row: Row) -> str:
    return "; ".join(dict.fromkeys(filter(None, row.remarks)))


def _key_to_columns(values: dict[str, list[str]], context: Context) -> list[str]:
    cells = [cell for column in values.values() for cell in column if isinstance(cell, Cell)]
    sentences = [f"Efforts are {in_units(context.words.design.effort_name)}."] if EFFORT_COLUMNS & set(values) else []
    if CHANCE in values:
        has_interval = any(isinstance(cell, Cell) and cell.others for cell in values[CHANCE])
        interval = f", with its {context.confidence} interval" if has_interval else ""
        rival = "its paired run" if context.words.paired else "a run of the other"
        whose = "that leader" if "Next chance" in values else "the algorithm named first"
        sentences.append(f"Chance is how often a run of {whose} beats {rival}{interval}.")
    marks = {cell.mark for cell in cells}
    return sentences + [f"{mark}\N{NO-BREAK SPACE}{meaning}" for mark, meaning in _MARKS.items() if mark in marks]


def _table_of_groups(name: str, title: str, negatives: Sequence[Negative], context: Context) -> Table:
    """Many cases, gathered by problem or by algorithms, whichever takes fewer rows. The largest groups come first."""
    roles = KINDS[negatives[0].kind].roles
    by_problem: dict[tuple[str, ...], list[str]] = {}
    by_algorithms: dict[tuple[str, ...], list[str]] = {}
    for each in negatives:
        both = each.algorithm or "every algorithm", each.other
        names = tuple(algorithm for role, algorithm in zip(roles, both, strict=False) if role)
        by_problem.setdefault((each.problem,), []).append(" – ".join(names))
        by_algorithms.setdefault(names, []).append(each.problem)
    headings = [role for role in roles if role]
    is_by_problem = len(by_problem) < len(by_algorithms) and 1 < len(by_problem) <= MOST_ROWS
    groups = by_problem if is_by_problem else by_algorithms
    shown = sorted(groups, key=lambda key: -len(groups[key]))[:MOST_ROWS]
    members = {key: list(dict.fromkeys(groups[key])) for key in shown}
    most_listed = _MOST_LISTED if len(shown) <= MOST_ROWS // 4 else _MOST_LISTED // 4
    if is_by_problem and len(headings) > 1:
        most_listed = _MOST_PAIRS_LISTED
    listed = {key: prose_list(own, most_listed) for key, own in members.items()}
    if not is_by_problem:
        listed |= {key: "all problems" for key, own in members.items() if len(own) == len(context.places) > 1}
    rest = f", and the {len(groups) - len(shown):,} rows left out here" if len(groups) > len(shown) else ""
    return Table(
        name,
        title,
        f"The file negative.csv has the numbers of each case{rest}.",
        ["Problem", "Cases", " – ".join(headings)] if is_by_problem else [*headings, "Cases", "Problems"],
        [[*key, count_cell(len(members[key])), listed[key]] for key in shown],
        labels=len(shown[0]),
        remarks=1,
        links=[context.anchor(key[0]) for key in shown] if is_by_problem else (),
        link_column=0,
    )
