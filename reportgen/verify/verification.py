"""What a check of a report is given, and what it returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

Manifest = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Verification:
    """`differences` is empty if the report holds. `remarks` say how it was compared.

    `unconfirmed` names the parts for which the conclusion does not vouch.
    """

    differences: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    unconfirmed: tuple[str, ...] = ()

    def __add__(self, other: "Verification") -> "Verification":
        return Verification(
            differences=self.differences + other.differences,
            remarks=self.remarks + other.remarks,
            unconfirmed=self.unconfirmed + other.unconfirmed,
        )

    @property
    def conclusion(self) -> str:
        if self.differences:
            return "The report does not verify."
        if self.unconfirmed:
            return f"The report verifies, apart from {', and '.join(self.unconfirmed)}."
        return "The report verifies."
