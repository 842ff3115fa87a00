"""Units of time, memory and speed: what they measure, and how they convert."""

import re
from dataclasses import dataclass

TIME_UNITS = {
    "seconds": (1.0, "s sec secs second seconds"),
    "milliseconds": (1e-3, "ms msec millis milliseconds"),
    "microseconds": (1e-6, "us μs usec microseconds"),
    "nanoseconds": (1e-9, "ns nanos nanoseconds"),
    "minutes": (60.0, "min mins minutes"),
    "hours": (3600.0, "h hr hrs hours"),
}
_SECONDS = {word: size for size, words in TIME_UNITS.values() for word in words.split()}
_BYTES = {"b": 1.0, "byte": 1.0, "bytes": 1.0}
_BYTES |= {f"{prefix}b": 1000.0**power for power, prefix in enumerate("kmgt", 1)}
_BYTES |= {f"{prefix}ib": 1024.0**power for power, prefix in enumerate("kmgt", 1)}


@dataclass(frozen=True, kw_only=True)
class Unit:
    """Units of one `quantity`, such as "time per op", convert into each other by their `size`."""

    quantity: str
    size: float
    maximize: bool

    @property
    def is_time(self) -> bool:
        return self.quantity.startswith("time")


def _amount(word: str) -> tuple[str, float]:
    if word in _SECONDS:
        return "time", _SECONDS[word]
    if word in _BYTES:
        return "memory", _BYTES[word]
    return word.removesuffix("s"), 1.0


def unit_of(text: str) -> Unit | None:
    """The unit that `text` spells, such as ms, MiB, ns/op or ops/s; None for any other text."""
    words = re.split(r"\s*/\s*|\s+per\s+", text.strip().casefold())
    if len(words) > 2 or not all(word.isalpha() for word in words):
        return None
    quantity, size = _amount(words[0])
    per, divisor = _amount(words[1]) if len(words) == 2 else ("", 1.0)
    if per != "time" and quantity not in ("time", "memory"):
        return None
    is_speed = per == "time" and quantity != "time"
    return Unit(quantity=f"{quantity} per {per}" if per else quantity, size=size / divisor, maximize=is_speed)


def conversion_factor(source: str, target: str) -> float | None:
    """What turns a number in the unit `source` into one in `target`; None if they measure different things."""
    if source.strip().casefold() == target.strip().casefold():
        return 1.0
    one, other = unit_of(source), unit_of(target)
    return one.size / other.size if one and other and one.quantity == other.quantity else None
