"""Reproducible reports from the run logs of stochastic algorithms."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reportgen.errors import ReportgenError
from reportgen.settings import Settings
from reportgen.version import VERSION as __version__

if TYPE_CHECKING:
    from reportgen.api import Results, analyze, build, load, render
    from reportgen.model.records import Records
else:

    def __getattr__(name: str) -> Any:
        """The interface loads on first use, so that `reportgen --help` needs no numerical library."""
        if name in __all__:
            return getattr(import_module("reportgen.api"), name)
        raise AttributeError(f"module 'reportgen' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return __all__


__all__ = ["Records", "ReportgenError", "Results", "Settings", "__version__", "analyze", "build", "load", "render"]
