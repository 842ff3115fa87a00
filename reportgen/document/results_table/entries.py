"""The cells of a results table as text."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from reportgen.document.results_table.gap_numbers import GapTexts, gap_texts
from reportgen.document.results_table.notation import Notation, notation_for
from reportgen.document.results_table.printed import Entry, Sign
from reportgen.model.results_table import Cell, CellKind, Mark, Row, TablePlan
from reportgen.requests.table import TableRequest
from reportgen.text.numbers import MISSING, target_digits

# The numbers that have a column each, with their heads. Any other kind of cell has one column.
PARTS = {
    CellKind.BEST_MEAN_WORST: {"best": "best", "mean": "mean", "worst": "worst"},
    CellKind.GAP: {"best": "best", "mean": "mean", "mean_gap": "gap %", "hits": "hits", "time_to_best": "time"},
}
_SIGNS = {Mark.WIN: Sign.WIN, Mark.UNDECIDED: Sign.UNDECIDED, Mark.LOSS: Sign.LOSS}
_TIME_DIGITS = 2


@dataclass(frozen=True, kw_only=True)
class Printer:
    """`parts` are the keys of the numbers that have a column, and `whole` those that are whole throughout."""

    plan: TablePlan
    notation: Notation
    time_notation: Notation
    parts: tuple[str, ...]
    whole: frozenset[str]
    gap_texts: Mapping[int, GapTexts]  # In a table of gaps, by the place of the row.

    def row_entries(self, row: Row) -> dict[str, tuple[Entry, ...]]:
        centre = self.plan.cell.centre
        known = sorted((cell for cell in row.cells.values() if cell.numbers), key=lambda cell: cell.score)
        centres = [cell.numbers.get(centre, math.nan) for cell in known]
        digits = self.notation.centre_digits([each for each in centres if math.isfinite(each)])
        printed = [cell.numbers.get(key, math.nan) for cell in known for key in (centre, *self.parts)]
        least = self.notation.digits_for_large(printed)
        digits = {value: max(own, least) for value, own in digits.items()}
        usual = min(digits.values(), default=max(self.notation.row_digits([]), least))
        texts = {
            name: self._text(centre, cell, digits.get(cell.numbers.get(centre, math.nan), usual))
            for name, cell in row.cells.items()
        }
        parts = {name: {key: self._text(key, cell, usual) for key in self.parts} for name, cell in row.cells.items()}
        if gaps := self.gap_texts.get(row.place):
            texts |= gaps.mean
            for name, text in gaps.best.items():
                parts[name]["best"] = text
        best = best_names(row.cells, texts)
        return {name: self._entries(cell, texts[name], parts[name], name in best) for name, cell in row.cells.items()}

    def published_entry(self, cell: Cell, row: Row) -> Entry:
        """Unless the request fixes the digits, a published mean gets no zeros that its authors may not have given."""
        digits = self.notation.row_digits([each.numbers.get("mean", math.nan) for each in (cell, *row.cells.values())])
        if not self.notation.digits:
            digits = min(digits, target_digits(cell.numbers["mean"]))
        return Entry(
            number=self.notation.text(cell.numbers["mean"], digits),
            spread=f"± {self.notation.spread_text(cell.numbers['sd'])}" if "sd" in cell.numbers else "",
            mark=_mark_signs(cell),
            is_outside_verdicts=True,
        )

    def average_entries(self, cell: Cell) -> tuple[Entry, ...]:
        texts = {key: self._text(key, cell, 0) for key in ("mean_gap", "time_to_best")}
        if "hits" in cell.numbers:
            texts["hits"] = f"{cell.numbers['hits']:.1f}"
        return tuple(
            Entry(number=texts.get(key, ""), flags=flags_of(cell) if key == "mean_gap" else ()) for key in self.parts
        )

    def _entries(self, cell: Cell, centre: str, parts: Mapping[str, str], is_best: bool) -> tuple[Entry, ...]:
        main = Entry(number=centre, flags=flags_of(cell), mark=_mark_signs(cell), is_best=is_best)
        if not self.parts:
            return (replace(main, spread=self._spread(cell)),)
        new_best = (Sign.NEW_BEST,) if cell.is_new_best else ()
        return tuple(
            main if key == "mean" else Entry(number=parts[key], flags=new_best if key == "best" else ())
            for key in self.parts
        )

    def _text(self, key: str, cell: Cell, digits: int) -> str:
        if key not in cell.numbers:
            return MISSING
        value = cell.numbers[key]
        if key in ("share", "hits"):
            return f"{cell.numbers['solved' if key == 'share' else key]:.0f}/{cell.runs}"
        if key == "mean_gap" and math.isfinite(value):
            return f"{value:z.2f}"  # A minus before zero would suggest a new best value.
        if key == "time_to_best":
            return self.time_notation.text(value, _TIME_DIGITS)
        return self.notation.exact_text(value, digits) if key in self.whole else self.notation.text(value, digits)

    def _spread(self, cell: Cell) -> str:
        kind, numbers = self.plan.cell, cell.numbers
        if kind is CellKind.ERT and numbers:
            return f"({numbers['solved']:.0f}/{cell.runs})"
        if kind is CellKind.MEDIAN_IQR and "iqr" in numbers:
            return f"({self.notation.spread_text(numbers['iqr'])})"
        if kind is CellKind.MEAN_SD and "sd" in numbers:
            return f"± {self.notation.spread_text(numbers['sd'])}"
        if kind is CellKind.MEAN_SD and cell.failed:
            return f"({cell.failed} {'unsolved' if self.plan.shows_solve_times else 'failed'})"
        return ""


def printer_for(plan: TablePlan, rows: Sequence[Row], request: TableRequest) -> Printer:
    cells = [cell for row in rows for cell in row.cells.values()]

    def values_of(key: str) -> list[float]:
        return [cell.numbers[key] for cell in cells if key in cell.numbers]

    parts = tuple(key for key in PARTS.get(plan.cell, ()) if key != "time_to_best" or values_of(key))
    keys = [key for key in parts if key in ("best", "mean", "worst")] or [plan.cell.centre]
    values = {key: values_of(key) for key in keys}
    printed = [value for own in values.values() for value in own]
    printed += [cell.numbers["mean"] for row in rows for cell in row.published.values()]
    # Spreads and times have fewer digits, so they can be smaller before they need an exponent.
    spreads = values_of({CellKind.MEAN_SD: "sd", CellKind.MEDIAN_IQR: "iqr"}.get(plan.cell, ""))
    notation = notation_for(request.notation, request.digits, [*printed, *(100 * each for each in spreads)])
    return Printer(
        plan=plan,
        notation=notation,
        gap_texts=gap_texts(rows, notation) if plan.cell is CellKind.GAP else {},
        time_notation=notation_for("auto", None, [100 * each for each in values_of("time_to_best")]),
        parts=parts,
        whole=frozenset(key for key, own in values.items() if all(math.isinf(x) or x.is_integer() for x in own)),
    )


def best_names(cells: Mapping[str, Cell], texts: Mapping[str, str]) -> set[str]:
    """Those with the best score, and any that print like them; but none if that is all."""
    scores = {name: cell.score for name, cell in cells.items() if not math.isnan(cell.score)}
    best_score = min(scores.values(), default=math.nan)
    best_texts = {texts[name] for name, score in scores.items() if score == best_score}
    best = {name for name in scores if texts[name] in best_texts}
    return best if len(best) < len(scores) else set()


def flags_of(cell: Cell) -> tuple[Sign, ...]:
    return (Sign.STALE,) * cell.is_stale + (Sign.INCOMPLETE,) * cell.is_incomplete


def _mark_signs(cell: Cell) -> tuple[Sign, ...]:
    if cell.mark is None:
        return ()
    return (
        _SIGNS[cell.mark],
        *[Sign.ELSEWHERE] * cell.is_marked_elsewhere,
        *[Sign.AGAINST_MARK] * cell.is_against_mark,
    )


def total_text(marks: Counter[Mark]) -> str:
    return "/".join(str(marks[mark]) for mark in Mark) if marks else ""
