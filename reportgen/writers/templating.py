"""Fills a Jinja template, the user's or the built-in one."""

import traceback
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PackageLoader, PrefixLoader, StrictUndefined
from jinja2.bccache import Bucket, BytecodeCache

from reportgen.errors import ReportgenError
from reportgen.settings import Settings


class _CompiledTemplates(dict[str, bytes], BytecodeCache):
    """Compiling a template takes longer than filling it for a small report, so a process does that once."""

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(self.get(bucket.key, b""))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self[bucket.key] = bucket.bytecode_to_string()


_BUILT_IN = _CompiledTemplates()


def fill_template(template: str, settings: Settings, context: dict[str, Any], **options: Any) -> str:
    """A template's output. The user's folder comes first, and reaches the built-in files as `reportgen/NAME`."""
    built_in = PackageLoader("reportgen.templates", "")
    own = [_own_loader(settings.templates, built_in)] if settings.templates else []
    environment = Environment(
        loader=ChoiceLoader([*own, PrefixLoader({"reportgen": built_in}), built_in]),
        bytecode_cache=None if own else _BUILT_IN,  # A user may include one file in templates of different syntax.
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )
    environment.policies["json.dumps_kwargs"] = {"sort_keys": True, "separators": (",", ":")}
    try:
        return environment.get_template(template).render(context)
    except Exception as error:
        if not settings.templates or isinstance(error, MemoryError):
            raise
        raise _template_error(error, settings.templates) from None


def _own_loader(folder: str, built_in: PackageLoader) -> FileSystemLoader:
    if not Path(folder).is_dir():
        raise ReportgenError("There is no such folder.", "Check --templates.", folder)
    loader = FileSystemLoader(folder)
    if not {"custom.css", *built_in.list_templates()} & set(loader.list_templates()):
        remedy = "Call a stylesheet custom.css, or a template report.html."
        raise ReportgenError("No file in this folder has the name of a template.", remedy, str(folder))
    return loader


def _template_error(error: Exception, folder: str) -> ReportgenError:
    """Our own error, at the last line of the user's templates that ran."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if Path(frame.filename).is_relative_to(folder)]
    place = (theirs[-1].filename, theirs[-1].lineno) if theirs else (str(folder), None)
    return ReportgenError(f"The template fails: {error}.", "docs/templates.md lists what it can use.", *place)
