"""Account for the files that were not read: in a few notes, or in an error if nothing else was."""

import re
from collections import defaultdict
from collections.abc import Sequence

from reportgen.errors import ReportgenError
from reportgen.model.records import Note, natural_order
from reportgen.readers.base import Passed
from reportgen.readers.discovery.hosts import without_host
from reportgen.readers.discovery.sources import EXCLUDED, LINK
from reportgen.readers.phrases import first_few
from reportgen.text.lists import count_of

UNMATCHED = "not matched by the pattern of names"
DOCUMENT = "a document, a script or settings"
BESIDE_OTHER_LOGS = "beside other logs, which may hold the same runs"
SUMMARIES = "means and deviations, not runs"
_HINTS = {
    SUMMARIES: "A table of means and deviations was passed over. To test against it, name it with --reference.",
    BESIDE_OTHER_LOGS: "Files beside other logs were passed over. To read them instead, use --pattern or --exclude.",
    LINK: "Links that lead out of an input were passed over. To read one, give its target as an input.",
}
_BLOCK = 4096  # The least room that a file takes up.

_DOCUMENT = re.compile(r"(/(readme|license)(\.\w+)?|\.(md|rst|tex|py|sh|r|m|ipynb|ya?ml|toml|ini|cfg))$", re.IGNORECASE)


def is_document(name: str) -> bool:
    """A README may well quote a table of results, which must not count again."""
    return bool(_DOCUMENT.search(name))


def notes(passed: Sequence[Passed]) -> list[Note]:
    by_cause = defaultdict(list)
    for each in passed:
        by_cause[each.cause].append(without_host(each.name))
    return [
        Note("passed_over", _passed_over_text(natural_order(names), cause), hint=_HINTS.get(cause, ""))
        for cause, names in by_cause.items()
    ]


def _passed_over_text(names: Sequence[str], cause: str) -> str:
    return f"{count_of(len(names), 'file was', 'files were')} passed over ({cause}): {first_few(names)}."


def nothing_read(passed: Sequence[Passed], inputs: Sequence[str], pattern: str | None) -> ReportgenError:
    """The most helpful cause. The kind of file that takes up most room is likely to be the one with the results."""
    sizes: defaultdict[str, int] = defaultdict(int)
    failed = [each for each in passed if each.error]
    for each in failed:
        sizes[_kind(each)] += max(each.size, _BLOCK)
    if failed and (error := max(failed, key=lambda each: sizes[_kind(each)]).error):
        return error
    place, first = first_few(inputs), {each.cause: each.name for each in reversed(passed)}
    if UNMATCHED in first:
        remedy = f"It must match the end of a path such as {first[UNMATCHED]}, suffix included; * stands for any text."
        return ReportgenError(f"No file matches --pattern '{pattern}'.", remedy, place)
    if EXCLUDED in first:
        return ReportgenError("--exclude leaves no runs to read.", "Narrow it.", place)
    if DOCUMENT in first:
        return ReportgenError(f"It holds no logs; {first[DOCUMENT]} is {DOCUMENT}.", "To read it, name it.", place)
    if LINK in first:
        return ReportgenError("It holds only links, which are not followed.", "Give their targets as inputs.", place)
    remedy = "Hidden files and reportgen's own reports are skipped; give the folder or the files that hold the logs."
    return ReportgenError("No runs were found.", remedy, place)


def _kind(each: Passed) -> str:
    return each.cause + each.name.rpartition("/")[2].partition(".")[2].rpartition(".")[2]
