"""Write the fixtures of pytest-benchmark and Google Benchmark with the real tools.

Run it with pytest-benchmark and google-benchmark installed. What names the machine is replaced afterwards.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).parent.resolve()

TESTS = """
import heapq, random, pytest

SORTS = {"builtin": sorted, "heap": lambda items: heapq.nsmallest(len(items) - 1, items)}

@pytest.mark.parametrize("n", [100, 1000])
@pytest.mark.parametrize("algo", SORTS)
def test_sort(benchmark, algo, n):
    benchmark.pedantic(SORTS[algo], [random.Random(0).sample(range(n), n)], rounds=5, iterations=3)
"""
CONFTEST = """
def pytest_benchmark_update_machine_info(machine_info):
    machine_info.update(node="somehost", release="6", cpu={"brand_raw": "Some CPU"})
"""
BENCHMARKS = """
import heapq, random, google_benchmark as benchmark

def register(name, sort, unit):
    @benchmark.register(name=name)
    @benchmark.option.arg(1000)
    @benchmark.option.arg(100)
    @benchmark.option.unit(unit)
    def run(state):
        items = random.Random(0).sample(range(state.range(0)), state.range(0))
        while state:
            sort(items)
        state.items_processed = state.iterations * len(items)
        state.counters["swaps"] = len(items) // 2

register("BM_builtin", sorted, benchmark.kNanosecond)
register("BM_heap", lambda items: heapq.nsmallest(len(items) - 1, items), benchmark.kMicrosecond)

@benchmark.register(name="BM_broken")
def broken(state):
    state.skip_with_error("no input")

benchmark.main()
"""


def pytest_benchmark(work):
    """Three processes with their rounds, and one saved as summaries."""
    (work / "test_sort.py").write_text(TESTS)
    (work / "conftest.py").write_text(CONFTEST)
    (target := HERE / "pytest-benchmark").mkdir()
    command = [sys.executable, "-m", "pytest", "-q"]
    for run in (1, 2, 3):
        subprocess.run([*command, f"--benchmark-json={target}/run{run}.json"], cwd=work, check=True)
    subprocess.run([*command, "--benchmark-save=baseline"], cwd=work, check=True)
    shutil.move(work / ".benchmarks", HERE / "pytest-benchmark-saved")
    for path in HERE.glob("pytest-benchmark*/**/*.json"):
        path.write_text(json.dumps(json.loads(path.read_text())) + "\n")


def google_benchmark(work):
    (work / "sorts.py").write_text(BENCHMARKS)
    outputs = {
        "google-benchmark/old.json": [],
        "google-benchmark/new.json": [],
        "google-benchmark-other/sorts.csv": ["--benchmark_out_format=csv"],
        "google-benchmark-other/aggregates.json": ["--benchmark_report_aggregates_only", "--benchmark_filter=heap"],
    }
    for name, options in outputs.items():
        (path := HERE / name).parent.mkdir(exist_ok=True)
        command = [sys.executable, "sorts.py", "--benchmark_repetitions=3", "--benchmark_min_time=0.01s"]
        subprocess.run([*command, f"--benchmark_out={path}", *options], cwd=work, check=True)
        path.write_text(re.sub(r'"host_name": ".*"', '"host_name": "somehost"', path.read_text()))


def main():
    for folder in [*HERE.glob("pytest-benchmark*"), *HERE.glob("google-benchmark*")]:
        shutil.rmtree(folder)
    with TemporaryDirectory() as folder:
        (work := Path(folder, "sorts")).mkdir()
        pytest_benchmark(work)
        google_benchmark(work)


if __name__ == "__main__":
    main()
