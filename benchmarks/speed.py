"""Print the tables of docs/performance.md: python -m benchmarks.speed [GROUP...]

The BBOB logs, the ASlib scenario and the script that runs cocopp offline are read from ../shared.
"""

import compileall
import shutil
import sys
import tarfile
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.measure import STAGES, Measured, measured, peer, reportgen
from benchmarks.workloads import write_study

HERE = Path(__file__).parent
SHARED, WORK = HERE.parent.parent / "shared", HERE.parent / "build" / "bench"
OUT = WORK / "report"
SHAPES = {"small": (3, 5, 10, 40), "large": (5, 80, 25, 100)}
HEADER = "| Work | Wall s | CPU s | Peak MB | Import, load, analyze, render s | Remark |\n|---|--:|--:|--:|---|---|"


def row(work: str, result: Measured, remark: str = "", staged: bool = True) -> str:
    stages = ", ".join(f"{result.stages[name]:.1f}" for name in STAGES if name in result.stages) if staged else ""
    return f"| {work} | {result.wall:.2f} | {result.cpu:.1f} | {result.memory:,.0f} | {stages} | {remark} |"


def build(*arguments: object, formats: str = "html", repeats: int = 1) -> Measured:
    return reportgen("build", *arguments, "-o", OUT, "--format", formats, repeats=repeats)


def html_size() -> str:
    return f"HTML {(OUT / 'report.html').stat().st_size / 1e6:.1f} MB"


@cache
def study(algorithms: int, problems: int, runs: int, records: int, seed: int = 1) -> Path:
    return write_study(
        WORK / f"{algorithms}-{problems}-{runs}-{records}-{seed}.csv", algorithms, problems, runs, records, seed
    )


def unpacked(name: str) -> Path:
    with tarfile.open(SHARED / "data" / "bbob" / f"{name}.tar.xz") as archive:
        archive.extractall(WORK, filter="data")
    return WORK / name


def seconds_to_use(page_file: Path) -> float:
    """From opening the file to the first frame after its script has run."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto(page_file.as_uri())
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return time.perf_counter() - start


def against_cocopp() -> Iterator[str]:
    logs, python = unpacked("coco"), peer(WORK / "cocopp", "cocopp", "six")
    shutil.rmtree(WORK / "ppdata", ignore_errors=True)
    theirs = measured(python, SHARED / "bench" / "cocopp_offline.py", "-o", WORK / "ppdata", *sorted(logs.iterdir()))
    yield row("cocopp on the COCO logs", theirs, staged=False)
    ours = build(logs, repeats=5)
    usable = f"{html_size()}, usable in {seconds_to_use(OUT / 'report.html'):.1f} s"
    yield row("COCO logs to HTML", ours, f"{theirs.wall / ours.wall:.1f} times faster; {usable}")
    ours = build(logs, formats="html,pdf", repeats=3)
    yield row("COCO logs to HTML and PDF", ours, f"{theirs.wall / ours.wall:.1f} times faster")


def against_rliable() -> Iterator[str]:
    np.save(WORK / "scores.npy", np.random.default_rng(0).random((4, 24, 15, 32)).cumsum(axis=3))
    pythons = {"rliable": peer(WORK / "rliable", "rliable", "pandas<3", "arch<8"), "reportgen": sys.executable}
    results = {
        tool: measured(python, HERE / "aggregates.py", tool, WORK / "scores.npy") for tool, python in pythons.items()
    }
    theirs, ours = (float(result.output.split()[-1]) for result in results.values())
    yield row("rliable, four bootstrap results", results["rliable"], f"{theirs:.1f} s without imports", staged=False)
    remark = f"{ours:.2f} s without imports: {theirs / ours:.0f} times faster"
    yield row("reportgen, the same four", results["reportgen"], remark, staged=False)


def against_tbparse() -> Iterator[str]:
    """tbparse reads through TensorFlow where that is installed, which is its quickest way."""
    python = peer(WORK / "tbparse", "tbparse", "tensorflow-cpu", "tensorboardX")
    for encoding in ("simple values", "tensors"):
        logs = WORK / f"events-{encoding.split()[0]}"
        if not logs.exists():
            measured(python, HERE / "events.py", "write", logs, encoding)
        theirs = measured(python, HERE / "events.py", "tbparse", logs, encoding)
        ours = measured(sys.executable, HERE / "events.py", "reportgen", logs, encoding)
        their_time, our_time = (float(result.output.split()[-1]) for result in (theirs, ours))
        yield row(f"tbparse, a million {encoding}", theirs, f"{their_time:.1f} CPU s without imports", staged=False)
        remark = f"{our_time:.1f} CPU s without imports: {their_time / our_time:.1f} times faster"
        yield row(f"reportgen, the same {encoding}", ours, remark, staged=False)


def small() -> Iterator[str]:
    yield row("`fant_mmas.csv` to HTML", build(HERE.parent / "examples" / "classic" / "fant_mmas.csv", repeats=3))
    yield row("`reportgen --help`", measured(sys.executable, "-m", "reportgen", "--help"), staged=False)
    yield row("`tidy.csv.gz` to HTML", build(SHARED / "data" / "bbob" / "tidy.csv.gz", repeats=3))


def scaling() -> Iterator[str]:
    base = build(study(4, 30, 15, 500), repeats=3)
    yield row("4 algorithms, 30 problems, 15 runs, 500 records", base)
    for what, sizes in {"problems": (300, 15, 500), "runs": (30, 150, 500), "records": (30, 15, 5000)}.items():
        result = build(study(4, *sizes))
        remark = f"{result.wall / base.wall:.1f} times the time, {result.memory / base.memory:.1f} times the memory"
        yield row(f"Ten times the {what}", result, remark)


def large() -> Iterator[str]:
    yield row("20 million records: 10 algorithms, 200 problems, 50 runs", build(study(10, 200, 50, 200)), html_size())
    yield row("60 algorithms, 24 problems, 15 runs", build(study(60, 24, 15, 50)), html_size())
    yield row("`aslib-tsp`: 4 algorithms, 3,106 problems", build(SHARED / "data" / "public" / "aslib-tsp"), html_size())
    budgets = SHARED / "data" / "faults" / "claims" / "many-budgets.csv.gz"
    yield row("400 algorithms with different budgets, `--focus`", build(budgets, "--focus", "a0"), html_size())


def hard_shapes() -> Iterator[str]:
    frame = pd.read_csv(study(4, 30, 15, 100))
    frame.assign(loss=frame["cost"] ** 0.5, regret=np.log1p(frame["cost"])).to_csv(WORK / "three.csv", index=False)
    one, three = (build(WORK / "three.csv", "--value", names, repeats=3) for names in ("cost", "cost,loss,regret"))
    yield row("One metric", one)
    yield row("Three metrics", three, f"{three.wall / one.wall:.1f} times the time; {html_size()}")
    frame = pd.read_csv(study(3, 5, 10, 40))
    frame[["algorithm", "problem"]] += " long name" * 300
    frame.to_csv(WORK / "names.csv", index=False)
    yield row("Names of 3,000 characters, to PDF", build(WORK / "names.csv", formats="pdf"))


def paper_and_gate() -> Iterator[str]:
    for size, shape in SHAPES.items():
        result = measured(sys.executable, HERE / "paper.py", study(*shape))
        yield row(f"{size}: analysis, then a table and a figure in Python", result, result.output.strip(), staged=False)
        weeks = [WORK / f"{size}-week{week}" for week in range(1, 9)]
        for seed, week in enumerate(weeks, 1):
            reportgen("build", study(*shape, seed=seed), "-o", week, "--format", "csv", "--at", "1000")
        gate = ("--preset", "weekly", "--baseline", weeks[-1], "--history", *weeks)
        yield row(f"{size}: the gate with eight weeks of history", build(study(*shape, seed=9), *gate))


def other_paths() -> Iterator[str]:
    for size, shape in SHAPES.items():
        table = study(*shape)
        yield row(f"{size}: HTML", build(table))
        shutil.copytree(OUT, WORK / "earlier", dirs_exist_ok=True)
        yield row(f"{size}: `verify`", reportgen("verify", OUT))
        yield row(f"{size}: `--baseline`", build(study(*shape, seed=2), "--baseline", WORK / "earlier"))
        yield row(f"{size}: `--paired`", build(table, "--paired"))
        yield row(f"{size}: `--format tex`", build(table, formats="tex"))
        script = "import sys, pandas, reportgen; reportgen.analyze(reportgen.load(pandas.read_csv(sys.argv[1]))).tables"
        yield row(f"{size}: DataFrame to tables in Python", measured(sys.executable, "-c", script, table), staged=False)
        for name, arguments in as_other_files(table).items():
            yield row(f"{size}: `inspect`, {name}", reportgen("inspect", *arguments), staged=False)
    yield row("`inspect`, IOHprofiler, 1,440 runs", reportgen("inspect", unpacked("ioh")), staged=False)


def as_other_files(table: Path) -> dict[str, list[object]]:
    frame, stem = pd.read_csv(table), table.with_suffix("")
    frame.to_parquet(f"{stem}.parquet")
    frame.to_json(f"{stem}.jsonl", orient="records", lines=True)
    frame.head(200_000).to_excel(f"{stem}.xlsx", index=False)
    for (algorithm, problem, run), rows in frame.groupby(["algorithm", "problem", "run"]):
        (stem / algorithm / problem).mkdir(parents=True, exist_ok=True)
        np.savetxt(stem / algorithm / problem / f"{run}.txt", rows[["evaluations", "cost"]], "%.12g")
    each_run = [stem, "--columns", "evaluations,cost", "--pattern", "{algorithm}/{problem}/{run}.txt"]
    files = {"CSV": table, "Parquet": f"{stem}.parquet", "JSON Lines": f"{stem}.jsonl", "Excel": f"{stem}.xlsx"}
    return {name: [path] for name, path in files.items()} | {"a file for each run": each_run}


GROUPS = {
    group.__name__: group
    for group in (
        against_cocopp,
        against_rliable,
        against_tbparse,
        small,
        scaling,
        large,
        hard_shapes,
        other_paths,
        paper_and_gate,
    )
}

if __name__ == "__main__":
    WORK.mkdir(parents=True, exist_ok=True)
    compileall.compile_dir(HERE.parent / "reportgen", quiet=1)  # as an installation does
    print(HEADER)
    for name in sys.argv[1:] or GROUPS:
        try:
            for line in GROUPS[name]():
                print(line, flush=True)
        except FileNotFoundError as error:
            print(f"| {name}: skipped, since {Path(error.filename).name} is missing | | | | | |")
