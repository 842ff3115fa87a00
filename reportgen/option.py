"""How an option is declared, and how what a user typed for it is parsed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from reportgen import option_values as values
from reportgen.conditions import condition_text

Stage = Literal["load", "analyze", "render", "run"]
_SEQUENCES = ("list", "repeat", "blocks")


@dataclass(frozen=True)
class Option:
    """How an option is typed and shown.

    `stage` is the first stage that reads it; a "run" option changes no output and is not stored.
    `shape` is "one", "flag", "list" (also split at commas), "repeat" (never split), "map" (KEY=VALUE) or "blocks"
    (a list of mappings, which the command line does not take).
    """

    stage: Stage
    heading: str
    help: str
    metavar: str
    parse: Callable[[Any], Any]
    shape: str
    choices: tuple[str, ...]


def option_section(stage: Stage, heading: str) -> Callable[..., Any]:
    """A function that declares the options under one heading, each as a field of a dataclass.

    A `metavar` in lower case lists the choices, as in "log|linear", and an empty one makes a flag.
    """

    def option(
        metavar: str, help: str, default: Any = None, parse: Callable[[Any], Any] = values.text, shape: str = "one"
    ) -> Any:
        choices = tuple(metavar.split("|")) if metavar.islower() else ()
        if not metavar:
            default, parse, shape = False, values.flag, "flag"
        metadata = {"option": Option(stage, heading, help, metavar, parse, shape, choices)}
        if shape == "map":
            return field(default_factory=dict, metadata=metadata)
        return field(default=(default or ()) if shape in _SEQUENCES else default, metadata=metadata)

    return option


def parse_option(option: Option, given: Any) -> Any:
    """The value as `Settings` holds it. Raises a ValueError that says what the option takes."""

    def one(item: Any) -> Any:
        value = option.parse(item)
        if option.choices and (value := value.lower()) not in option.choices:
            raise ValueError(", ".join(option.choices[:-1]) + " or " + option.choices[-1])
        return value

    if option.shape == "map":
        if not isinstance(given, Mapping):
            entries = list(values.items(given, split=False, parse=values.entry))
            if len({entry[0] for entry in entries if len(entry) == 2}) < len(entries):
                raise ValueError(f"{option.metavar}, with each name once")
            given = dict(entries)
        return {str(key): one(value) for key, value in given.items()}
    if option.parse is condition_text and isinstance(given, Mapping):
        given = list(given.items())
    if option.shape in _SEQUENCES:
        return tuple(values.items(given, option.shape == "list", one))
    return one(given)
