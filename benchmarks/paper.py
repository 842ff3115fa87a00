"""Time `results.table` and `results.figure` on one study: python benchmarks/paper.py RUNS"""

import io
import sys
import time

import reportgen

if __name__ == "__main__":
    results = reportgen.analyze(reportgen.load(sys.argv[1]))
    problems = [problem.name for problem in results.analysis.records.problems[:12]]
    start = time.perf_counter()
    results.table(cell="mean_sd", marks="holm").to_latex()
    between = time.perf_counter()
    results.figure("convergence", problems=problems, size="page").savefig(io.BytesIO(), format="pdf")
    end = time.perf_counter()
    print(f"Table with Holm's marks {between - start:.2f} s; grid of {len(problems)} plots {end - between:.1f} s")
