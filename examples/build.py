"""Build the three examples into OUT, by default the checkout's out/:  python examples/build.py [OUT]"""

import runpy
import shutil
import sys
import tempfile
from pathlib import Path

import reportgen

HERE = Path(__file__).parent


def build_all(out: Path) -> None:
    with tempfile.TemporaryDirectory() as lab:
        runpy.run_path(str(HERE / "weekly" / "experiment.py"))["prepare"](Path(lab))
        shutil.copy(HERE / "weekly" / "report.toml", lab)
        for use, folder in ("supplement", HERE / "supplement"), ("release", HERE / "release"), ("weekly", Path(lab)):
            results = reportgen.build(config=folder / "report.toml", output=out / use)
            print(f"{out / use}\n{results}\n")


if __name__ == "__main__":
    try:
        build_all(Path(sys.argv[1]) if len(sys.argv) > 1 else HERE.parent / "out")
    except reportgen.ReportgenError as error:
        sys.exit(f"Error: {error}")
