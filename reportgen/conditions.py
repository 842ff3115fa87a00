"""The conditions of `--where`."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from reportgen import option_values as values

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_FORM = re.compile(r"((?:[^<>!=(\[]|\([^()]*\)|\[[^\[\]]*\]|[(\[]|!(?!=))+)(!=|<=|>=|==?|<|>)(.*)", re.DOTALL)


def _number(text: str) -> float | None:
    """The number in a name. A dimension may carry its letter, as in 10D."""
    try:
        return values.real(text.removesuffix("D").removesuffix("d"))
    except ValueError:
        return None


@dataclass(frozen=True, kw_only=True)
class Condition:
    text: str
    column: str
    sign: str
    value: str

    @property
    def compares(self) -> bool:
        return self.sign in _ORDERS

    @property
    def entries(self) -> tuple[str, ...]:
        """The items of the value, if it is a list."""
        return (self.value,) if self.compares else values.names(self.value)

    def entries_met(self, name: str) -> tuple[str, ...]:
        """The entries that stand for this name. A name that holds commas meets all those that spell it."""
        number = _number(name)
        if self.compares:
            bound = _number(self.value) or 0.0
            return self.entries if number is not None and _ORDERS[self.sign](number, bound) else ()
        if name == self.value:
            return self.entries
        # 10 stands for 10.0 and for 10D, but 1 does not stand for the name 001.
        return tuple(
            entry
            for entry in self.entries
            if entry == name or (number is not None and number == _number(entry) and not (name + entry).isdigit())
        )

    def keeps(self, spellings: Sequence[str]) -> bool:
        """Whether a row stays whose name has these spellings."""
        return any(map(self.entries_met, spellings)) != (self.sign == "!=")


def parse_condition(text: str) -> Condition:
    parts = _FORM.fullmatch(text)
    if not parts or (parts[2] in _ORDERS and _number(parts[3]) is None):
        raise ValueError("COLUMN=VALUE, COLUMN=A,B, COLUMN!=VALUE, or a comparison with a number such as 'dim>=10'")
    return Condition(text=text, column=parts[1].strip(), sign=parts[2].replace("==", "="), value=parts[3].strip())


def condition_text(given: Any) -> str:
    """A condition as it is typed, or as a column with its value or values."""
    if isinstance(given, tuple):
        column, wanted = given
        given = f"{column}={','.join(map(values.text, wanted if isinstance(wanted, list | tuple) else [wanted]))}"
    return parse_condition(values.text(given)).text
