"""Whole-process measurements."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

STAGES = ("import", "load", "analyze", "render")


class Measured(NamedTuple):
    """Seconds, and the peak of the memory of the process and its workers together, in megabytes."""

    wall: float
    cpu: float
    memory: float
    output: str

    @property
    def stages(self) -> dict[str, float]:
        return json.loads(self.output.splitlines()[-1])


def measured(*command: object) -> Measured:
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=subprocess.STDOUT)
        family, peak, looked = psutil.Process(process.pid), 0, 0.0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            if time.perf_counter() > looked + 0.1:
                looked = time.perf_counter()
                with suppress(psutil.Error):
                    peak = max(peak, sum(each.memory_info().rss for each in (family, *family.children())))
            time.sleep(0.003)
        wall, usage = time.perf_counter() - start, ended[2]
        process.returncode = os.waitstatus_to_exitcode(ended[1])
        output.seek(0)
        text = output.read()
    if process.returncode:
        sys.exit(f"{command} failed:\n{text[-2000:]}")
    return Measured(wall, usage.ru_utime + usage.ru_stime, peak / 1e6, text)


def reportgen(*arguments: object, repeats: int = 1) -> Measured:
    """The command line, with the time of each stage as its last line; of several repeats, the median."""
    runs = sorted(measured(sys.executable, Path(__file__).with_name("staged.py"), *arguments) for _ in range(repeats))
    return runs[len(runs) // 2]


def peer(folder: Path, *requirements: str) -> Path:
    """The Python of an environment that holds only this peer."""
    python = folder / "bin" / "python"
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *requirements], check=True)
        (folder / "ready").touch()
    return python
