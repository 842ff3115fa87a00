"""An editable install finds every folder, and a wheel only those that pyproject.toml lists."""

import tomllib

from tests.support import ROOT


def test_every_package_is_listed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    folders = {".".join(path.parent.relative_to(ROOT).parts) for path in (ROOT / "reportgen").rglob("*.py")}
    assert folders == {name for name in listed if not name.startswith("reportgen.templates")}
