"""The command line, followed by one line of JSON with the seconds of each stage."""

import json
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

from reportgen.cli import main

seconds: dict[str, float] = {}


def timed(name: str, stage: Callable[..., Any]) -> Callable[..., Any]:
    def run(*arguments: Any) -> Any:
        start = time.perf_counter()
        result = stage(*arguments)
        seconds[name] = time.perf_counter() - start
        return result

    return run


if __name__ == "__main__":
    main.callback()  # The command sets up its process before any heavy import.
    pipeline = timed("import", import_module)("reportgen.pipeline")
    for name in ("load", "analyze", "render"):
        setattr(pipeline, name, timed(name, getattr(pipeline, name)))
    try:
        main()
    finally:
        print(json.dumps(seconds))
