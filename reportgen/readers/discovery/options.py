"""An option that would change nothing must not seem to have worked."""

from collections.abc import Sequence

from reportgen.errors import ReportgenError
from reportgen.readers.base import Log, Request
from reportgen.readers.discovery.pattern import FIELDS
from reportgen.readers.discovery.pooling import FileLog
from reportgen.readers.discovery.sources import Listing
from reportgen.readers.phrases import first_few
from reportgen.settings import Settings, flag

COLUMN_OPTIONS = (
    *("algorithm", "problem", "run", "effort", "value", "solved", "status", "ok", "violation", "dimension", "group"),
    *("parameter", "ignore", "columns", "wide", "rows", "efforts"),
)


def check_columns(file_logs: Sequence[FileLog], settings: Settings) -> None:
    """Refuse an option about columns or layouts that none of the readers of these logs can honour."""
    for option in COLUMN_OPTIONS:
        typed = getattr(settings, option)
        if not typed or any(
            option in each.reader.options or _has_anyway(each.log, option, typed) for each in file_logs
        ):
            continue
        formats = first_few(sorted({each.reader.name for each in file_logs}))
        remedy = "Drop it."
        if option == "parameter":
            remedy = "Drop it, and name each setting with NAME=PATH or --pattern."
        elif option in FIELDS:
            remedy = f"Drop it. To take the {option} from the paths, put {{{option}}} in a --pattern."
        raise ReportgenError(f"{flag(option)} does not apply to {formats} logs, whose layout is fixed.", remedy)


def _has_anyway(log: Log, role: str, typed: str | tuple[str, ...]) -> bool:
    """Whether the option only names what fills that role in any case."""
    names = {log.roles.get(role), {"value": log.value, "effort": log.effort}.get(role)}
    names |= {column.name for column in log.other_columns if column.role == role}
    return names.issuperset([typed] if isinstance(typed, str) else typed)


def check_excludes(inputs: Sequence[Listing], request: Request) -> None:
    for glob in request.settings.exclude:
        if ("exclude", glob) not in request.matched:
            example = next(name for listing in inputs for name in listing.files)
            remedy = f"Correct it or drop it. It must match whole parts of a path such as {example}; * is any text."
            raise ReportgenError(f"--exclude '{glob}' matches no file, folder or sheet.", remedy)
