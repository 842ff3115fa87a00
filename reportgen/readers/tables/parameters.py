"""The settings that were saved beside a table, as further columns. Only those that are put to use become one."""

from collections.abc import Iterable
from dataclasses import replace

from reportgen.conditions import parse_condition
from reportgen.readers.base import Request, Source
from reportgen.readers.tables.dialects import dialect_of
from reportgen.readers.tables.table import Table
from reportgen.readers.vocabulary.columns import ROLE_OF, key
from reportgen.settings import Settings

_NAMING_OPTIONS = ("algorithm", "problem", "run", "dimension", "group", "parameter")


def with_parameters(table: Table, source: Source, request: Request) -> tuple[Table, Request]:
    """The table with the settings that the options name, or that fill a role for which it has no column.

    The options of the request that comes back name the latter too.
    """
    if not source.parameters or not table.headed:
        return table, request
    settings = request.settings
    filled = {ROLE_OF.get(key(name)) for name in table.header} | dialect_of(table.header).roles.keys()
    headings = parameter_headings(source.parameters, table.header)
    roles = {
        role: headings[name]
        for role, name in source.parameter_roles.items()
        if role not in filled and not getattr(settings, role) and (role != "run" or source.parameters[name])
    }
    settings = settings.with_options(roles)
    wanted = named_columns(settings) | selecting_columns(settings)
    cells = {heading: source.parameters[name] for name, heading in headings.items() if key(heading) in wanted}
    return table.with_path_columns(cells) if cells else table, replace(request, settings=settings)


def parameter_headings(names: Iterable[str], header: Iterable[str]) -> dict[str, str]:
    """A setting that is called like a column of the table, as `loss` may be, becomes `config.loss`."""
    own = set(map(key, header))
    return {name: f"config.{name}" if key(name) in own else name for name in names}


def named_columns(settings: Settings) -> set[str]:
    """The keys of the columns that the options make a part of some name."""
    options = (getattr(settings, option) or () for option in _NAMING_OPTIONS)
    return {key(name) for typed in options for name in (typed.split(",") if isinstance(typed, str) else typed)}


def selecting_columns(settings: Settings) -> set[str]:
    return {key(parse_condition(each).column) for each in settings.where}
