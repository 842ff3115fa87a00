"""A file of settings in JSON or YAML, as nested dictionaries of text. Values stay as they are spelt."""

import json
from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from reportgen.errors import ReportgenError
from reportgen.readers.base import Source
from reportgen.readers.decoding import file_text
from reportgen.readers.formats.parsing import MEND

if TYPE_CHECKING:
    import yaml

MOST_REPEATED = 200_000  # The characters that aliases may add to a file.
MOST_DEPTH = 50

_STANDARD_TAG = "tag:yaml.org,2002:"


def read_settings(source: Source) -> dict[str, Any]:
    text = file_text(source)
    try:
        tree = _json_tree(text, source) if source.name.endswith(".json") else _yaml_tree(text, source)
        if not isinstance(tree, dict):
            raise ReportgenError("These settings are no mapping of names to values.", MEND, source.shown)
        return _with_text_leaves(tree)
    except RecursionError:
        raise _too_large(source) from None


def _with_text_leaves(tree: dict[str, Any]) -> dict[str, Any]:
    return {name: _with_text_leaves(each) if isinstance(each, dict) else _as_text(each) for name, each in tree.items()}


def _as_text(branch: Any) -> str:
    if isinstance(branch, list):
        return f"[{', '.join(map(_as_text, branch))}]"
    if isinstance(branch, dict):
        return "{" + ", ".join(f"{name}: {_as_text(branch[name])}" for name in sorted(branch)) + "}"
    return "" if branch is None else str(branch)


def _json_tree(text: str, source: Source) -> Any:
    try:
        return json.loads(text, parse_int=str, parse_float=str, parse_constant=str)
    except json.JSONDecodeError as error:
        raise ReportgenError(f"These settings are not JSON: {error.msg}.", MEND, source.shown, error.lineno) from None


def _yaml_tree(text: str, source: Source) -> Any:
    """The document's nodes are only walked. Nothing is constructed, whatever their tags ask for."""
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        # The C library composes by recursion, without a limit of its own.
        events = yaml.parse(text, loader)
        steps = (
            isinstance(each, yaml.CollectionStartEvent) - isinstance(each, yaml.CollectionEndEvent) for each in events
        )
        if any(depth > MOST_DEPTH for depth in accumulate(steps)):
            raise _too_large(source)
        root = yaml.compose(text, loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ReportgenError("These settings are not YAML.", MEND, source.shown, mark and mark.line + 1) from None
    if root is None:
        return {}
    sizes = (1 + len(node.value) if isinstance(node.value, str) else 1 for node in _expanded_nodes(root))
    if any(size > len(text) + MOST_REPEATED for size in accumulate(sizes)):
        raise _too_large(source)
    return _plain(root)


def _expanded_nodes(root: "yaml.Node") -> Iterator["yaml.Node"]:
    """Each node as often as aliases repeat it, which a few lines can make billions of times."""
    waiting = [iter([root])]
    while waiting:
        if (node := next(waiting[-1], None)) is None:
            waiting.pop()
            continue
        yield node
        if not isinstance(node.value, str):
            waiting.append(each for item in node.value for each in (item if isinstance(item, tuple) else [item]))


def _plain(node: Any) -> Any:
    """A node as text, lists and dictionaries. A Python tag is kept as text, in a mapping under the name `class`."""
    tag = node.tag.removeprefix(_STANDARD_TAG)
    python_name = tag.partition(":")[2] if tag.startswith("python/") else ""
    if node.id == "scalar":
        return None if tag == "null" else node.value or python_name
    if node.id == "sequence":
        items = [_plain(item) for item in node.value]
        return [python_name, *items] if python_name else items
    merged: dict[str, Any] = {}
    own = {"class": python_name} if python_name else {}
    for name, value in node.value:
        if name.tag == f"{_STANDARD_TAG}merge":
            for other in reversed(value.value if value.id == "sequence" else [value]):
                merged |= _plain(other) if other.id == "mapping" else {}
        else:
            own[_as_text(_plain(name))] = _plain(value)
    return merged | own


def _too_large(source: Source) -> ReportgenError:
    problem = "These settings are nested too deeply, or their aliases repeat too much."
    return ReportgenError(problem, "Leave the file out with --exclude.", source.shown)
