"""Decide whether `--pattern` is meant for the paths, or for the names in a column."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import TypeVar

from reportgen.errors import ReportgenError
from reportgen.readers.base import Request
from reportgen.readers.discovery.passed_over import UNMATCHED
from reportgen.readers.discovery.pattern import match_paths, spells_suffix
from reportgen.readers.discovery.sources import Listing

Result = TypeVar("Result")
Read = Callable[[Request], Result | ReportgenError]
"""Reads the inputs. If no file holds runs, it returns the cause and does not raise it."""

FITS_CELLS = ("pattern", "cells")  # The entry of `Request.matched` once the pattern has split some names.


class FitsCellsToo(ReportgenError):
    """The pattern fits the path of a table, and also the names in one of its columns."""


class NoCellFits(ReportgenError):
    """The pattern fits no name in this table."""


def for_cells(request: Request) -> Request:
    """The request with its pattern meant for cells, so that paths are read as if there were none."""
    template = request.settings.pattern or ""
    return replace(request, settings=replace(request.settings, pattern=None), cell_pattern=template)


def read_with_pattern(read: Read[Result], inputs: Sequence[Listing], request: Request) -> Result:
    """Read with the pattern for the paths. It is for cells if no file that it fits holds runs, or if that is absurd."""
    template = request.settings.pattern or ""
    try:
        result = read(request)
    except FitsCellsToo as question:
        if not _are_paths_absurd(inputs, template):
            raise
        return _read_cells(read, inputs, request, question)
    if not isinstance(result, ReportgenError):
        return result
    if not any(UNMATCHED in listing.left_out.values() for listing in inputs):
        raise result
    return _read_cells(read, inputs, request, result)


def _are_paths_absurd(inputs: Sequence[Listing], template: str) -> bool:
    """Whether the paths would leave nothing to compare, and put a file's suffix into a name."""
    matches = [(name, match) for of_input in match_paths(inputs, template)[0] for name, match in of_input.items()]
    algorithms = {match.fields.get("algorithm", name) for name, match in matches}
    return len(algorithms) == 1 and template.endswith("}") and any(PurePosixPath(name).suffix for name, _ in matches)


def _read_cells(read: Read[Result], inputs: Sequence[Listing], request: Request, of_paths: ReportgenError) -> Result:
    """If the pattern fits no name either, the error `of_paths` stands."""
    for listing in inputs:
        listing.left_out = {name: cause for name, cause in listing.left_out.items() if cause != UNMATCHED}
    try:
        result = read(for_cells(request))
    except ReportgenError as error:
        result = error
    has_split_names = FITS_CELLS in request.matched
    if not isinstance(result, ReportgenError):
        if has_split_names:
            return result
        raise of_paths
    if not has_split_names and spells_suffix(request.settings.pattern or ""):
        raise of_paths
    if not has_split_names and isinstance(result, NoCellFits):
        if result.candidates:
            of_paths.remedy += " To split the names in a column instead, it must fit a whole name such as these:"
            of_paths.candidates |= result.candidates
        raise of_paths
    raise result
