"""What keeps several reports apart in one paper: each one's prefix, and a mark on each of its files.

Templates and writers spell every name with "rg". The user's text cannot look like such a name, since its backslashes
and braces are escaped, so the finished source can be respelled command by command.
"""

import hashlib
import json
import re

from reportgen.document.context import Context
from reportgen.errors import ReportgenError
from reportgen.writers.tex.text import Tex

ENVIRONMENTS = ("table", "figure", "list")
# With these, an environment would be one of LaTeX's or of a usual package: \thetable, trivlist, longtable, subfigure.
_TAKEN = frozenset({"the", "triv", "long", "sub", "wrap", "sideways", "margin", "teaser", "SC"})
_COMMAND = re.compile(
    r"""
      \\(?P<macro>rg)(?=[A-Z@])
    | \\(?:begin|end|[A-Za-z]*[Ee]nvironment)\*?\s*\{(?P<environment>rg)(?:table|figure|list)\*?\}
    | \\(?!rg[A-Z@])[A-Za-z]*(?:ref|label)[A-Za-z]*\*?(?P<labels>(?:\{[^{}\\]*\}|\[[^]\\]*\]))
    | \\[^A-Za-z]
    """,
    re.VERBOSE,
)
_DEFINITION = re.compile(r"\\(?:def|newcommand|newsavebox|DeclareRobustCommand)\{?\\rg([A-Z@][A-Za-z@]*)")
_LABEL = re.compile(r"(?<![\w:-])rg(?=:(?:tab|fig|sec):)")


def refuse_taken_prefix(prefix: str) -> None:
    """LaTeX itself checks the rest, against the packages of the paper."""
    if prefix in _TAKEN or prefix.startswith("end"):
        problem = f"With --tex-prefix {prefix}, the report's macros would collide with LaTeX's own or a package's."
        raise ReportgenError(problem, "Choose another, such as the name of the study.")


def with_prefix(source: str, prefix: str) -> str:
    """The source with `prefix` in place of "rg" in the names of macros, environments and labels."""

    def respelled(command: re.Match[str]) -> str:
        if command["labels"]:
            return _LABEL.sub(prefix, command[0])
        if not command.lastgroup:
            return command[0]
        start = command.start(command.lastgroup) - command.start()
        return command[0][:start] + prefix + command[0][start + len("rg") :]

    return source if prefix == "rg" else _COMMAND.sub(respelled, source)


def defined_names(source: str) -> Tex:
    """The names that `source` defines, without their prefix and with commas between them."""
    names = {*_DEFINITION.findall(source), *ENVIRONMENTS, "Citation", "PartOf"}
    return Tex(",".join(sorted(names)))


def report_mark(context: Context) -> Tex:
    """A digest of the logs and the options. Nothing computed goes into it, so it is the same with any libraries."""
    options = {name: value for name, value in context.settings.stored_options().items() if name != "templates"}
    inputs = [each.sha256 for each in context.analysis.records.inputs]
    facts = json.dumps([inputs, options, context.algorithms, list(context.places)], sort_keys=True, default=str)
    return Tex(hashlib.sha256(facts.encode()).hexdigest()[:12])
