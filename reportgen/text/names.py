"""The names of columns, which are the user's and may be any part of speech: matching them, and phrases around them."""

from fnmatch import fnmatchcase

_GENERIC = ("", "value", "values")


def stands_for(glob: str, name: str) -> bool:
    """Whether what the user typed is this name, in any letter case, or a glob that matches it."""
    return glob.casefold() == name.casefold() or fnmatchcase(name, glob)


def is_generic(metric: str) -> bool:
    """Whether a metric's name says no more than that it is a value."""
    return metric.lower() in _GENERIC


def values_of(metric: str) -> str:
    """A plural for any metric: "values of cost", "values of seconds", "objective values" or just "values"."""
    if is_generic(metric):
        return "values"
    return f"{metric}s" if metric.endswith(" value") else f"values of {metric}"


def in_units(effort: str) -> str:
    """What efforts are given in: "in seconds", but "in units of “epoch”"."""
    if effort.lower() == "effort":
        return "as logged"
    return f"in {effort}" if effort.partition(" per ")[0].endswith("s") else f"in units of “{effort}”"
