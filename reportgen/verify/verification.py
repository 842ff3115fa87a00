"""What a check of a report is given, and what it returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

Manifest = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Verification:
    """`differences` is empty if the report holds. `remarks` say how it was compared."""

    differences: tuple[str, ...]
    remarks: tuple[str, ...] = ()
    covers_verdicts: bool = False

    @property
    def conclusion(self) -> str:
        if self.differences:
            return "The report does not verify."
        return (
            "The report verifies."
            if self.covers_verdicts
            else "The report verifies, apart from its verdicts and intervals."
        )
