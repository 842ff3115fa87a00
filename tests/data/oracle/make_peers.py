"""Write cocopp.json and rliable.json with the real packages: python make_peers.py BBOB_LOGS

Run it in this folder, with cocopp and rliable installed. BBOB_LOGS is ../shared/data/bbob/coco.tar.xz, unpacked.
"""

import json
import sys
from pathlib import Path

import cocopp
import numpy as np
import pandas as pd
from rliable import library, metrics

TARGETS = 10.0 ** (np.arange(10, -41, -1) / 5)


def write(file, cases):
    Path(file).write_text("[\n" + ",\n".join(json.dumps(case).replace("Infinity", '"Inf"') for case in cases) + "\n]\n")


def cocopp_case(name, folders, efforts):
    """The ERT at each power of ten, and how many of a problem's runtimes lie within each effort per dimension."""
    problems = []
    for folder in folders:
        for runs in cocopp.pproc.DataSetList(str(folder)):
            runtimes = np.array(runs.detEvals(TARGETS)) / runs.dim
            problems.append(
                {
                    "algorithm": runs.algId,
                    "function": runs.funcId,
                    "dimension": runs.dim,
                    "ert": [float(f"{time:.12g}") for time in runs.detERT(TARGETS[::5])],
                    "pairs": runtimes.size,
                    "reached": [int((runtimes <= effort).sum()) for effort in efforts],
                }
            )
    return {"name": name, "inputs": {"logs": name, "efforts": efforts}, "expected": problems}


def rliable_case():
    """The supplement's final errors, of which 30 scores 0 and 0.5 scores 1."""
    runs = pd.read_csv("../../../examples/supplement/runs.csv.gz")
    finals = runs.groupby(["algorithm", "run", "problem"])["value"].min()
    scores = {name: ((30 - own.unstack()) / 29.5).to_numpy() for name, own in finals.groupby("algorithm")}
    thresholds = [-1.0, 0.0, 0.4, 0.8, 1.0]
    np.random.seed(0)  # noqa: NPY002  (rliable draws from the global generator.)
    shares, bands = library.create_performance_profile(scores, thresholds, reps=20_000)
    gaps, intervals = library.get_interval_estimates(
        scores, lambda own: np.array([metrics.aggregate_optimality_gap(own)]), reps=20_000
    )
    expected = {
        name: {
            "profile": np.vstack([shares[name], bands[name]]).tolist(),
            "gap": np.append(gaps[name], intervals[name]).tolist(),
        }
        for name in scores
    }
    return {"name": "supplement", "inputs": {"poor": 30, "good": 0.5, "thresholds": thresholds}, "expected": expected}


write("rliable.json", [rliable_case()])
write(
    "cocopp.json",
    [
        cocopp_case("coco/bbob", sorted(path for path in Path("../coco/bbob").iterdir() if path.is_dir()), [1, 10]),
        cocopp_case("bbob/coco.tar.xz", sorted(Path(sys.argv[1]).iterdir()), [1, 10, 100]),
    ],
)
