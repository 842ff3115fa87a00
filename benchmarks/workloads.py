"""Seeded synthetic studies of any size, written as long CSV tables."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv


def write_study(path: Path, algorithms: int, problems: int, runs: int, records: int, seed: int = 0) -> Path:
    """Improvement logs of about `records` rows a run. Every third problem has whole-number values, so ties."""
    rng = np.random.default_rng(seed)
    schema = pa.schema(
        {
            "algorithm": pa.string(),
            "problem": pa.string(),
            "run": pa.int64(),
            "evaluations": pa.int64(),
            "cost": pa.float64(),
        }
    )
    budget, skills = 500 * records, rng.normal(1, 0.15, algorithms)
    with pyarrow.csv.CSVWriter(path, schema) as writer:
        for problem in range(problems):
            for algorithm, skill in enumerate(skills + rng.normal(0, 0.1, algorithms)):
                sizes = rng.integers(0.9 * records, 1.1 * records, runs, endpoint=True)
                efforts, costs = zip(*(_run(rng, size, budget, skill, problem % 3 == 0) for size in sizes), strict=True)
                names = [pa.repeat(name, sizes.sum()) for name in (f"alg{algorithm + 1}", f"p{problem + 1}")]
                columns = [
                    *names,
                    np.repeat(np.arange(1, runs + 1), sizes),
                    np.concatenate(efforts),
                    np.concatenate(costs),
                ]
                writer.write_table(pa.table(columns, schema=schema))
    return path


def _run(rng: np.random.Generator, size: int, budget: int, skill: float, whole: bool) -> tuple[np.ndarray, np.ndarray]:
    moments = np.sort(np.concatenate([[0, 1], rng.random(size - 2)]))
    efforts = ((budget - size + 1) ** moments + 1e-6).astype(int) + np.arange(size)
    costs = np.exp(np.cumsum(-rng.exponential(5 * abs(skill) / size, size)) + rng.normal(7, 0.4))
    return efforts, np.round(costs) if whole else costs.round(9)
