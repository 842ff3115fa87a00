"""Write the bi-objective COCO fixture with the real logger. Run it with coco-experiment and cocopp installed.

`coco-biobj.json` holds two answers that do not pass through our reader: each run's hypervolume at its end, computed
from the objective values that the search saw, and the evaluations that cocopp finds for some targets.
"""

import json
import os
import shutil
from pathlib import Path
from unittest.mock import patch

import cocoex
import numpy as np
from scipy.optimize import minimize

# On import, cocopp would download the lists of its archives.
with patch("urllib.request.urlretrieve", side_effect=OSError("offline")):
    import cocopp

TARGETS = [10 ** (-step / 10) for step in (3, 7, 10, 13, 17)]  # Some of cocopp's own.


def hypervolume(points, ideal, nadir):
    area, ceiling = 0.0, 1.0
    for first, second in sorted(map(tuple, (np.array(points) - ideal) / (nadir - ideal))):
        if first < 1 and second < ceiling:
            area, ceiling = area + (1 - first) * (ceiling - second), second
    return area


def single_optima(instance):
    """Both objectives of f1 are spheres, whose optima are the ends of the Pareto set."""
    suite = cocoex.Suite("bbob-biobj", f"instances: {instance}", "dimensions: 2 function_indices: 1")
    problem = suite[0]
    ends = np.array([minimize(lambda x, at=at: problem(x)[at], [0, 0], tol=1e-12).x for at in (0, 1)])
    values = np.array([problem(end) for end in ends])
    return ends, values.min(axis=0), values.max(axis=0)


def experiment(name):
    """Random search, or points on the line between the two optima."""
    observer = cocoex.Observer("bbob-biobj", f"result_folder: {name} algorithm_name: {name} log_nondominated: none")
    volumes = {}
    for problem in cocoex.Suite("bbob-biobj", "instances: 1-3", "dimensions: 2 function_indices: 1"):
        ends, ideal, nadir = single_optima(problem.id_instance)
        problem.observe_with(observer)
        rng = np.random.default_rng(problem.id_instance)
        shares = rng.random((40, 1))
        points = rng.uniform(-5, 5, (40, 2)) if name == "random" else shares * ends[0] + (1 - shares) * ends[1]
        volumes[problem.id_instance] = hypervolume([problem(point) for point in points], ideal, nadir)
        problem.free()
    folder = shutil.move(observer.result_folder, Path("coco-biobj", name))
    shutil.rmtree("exdata")
    (data,) = cocopp.load(str(folder))
    evaluations = {
        target: [None if np.isnan(each) else each for each in row]
        for target, row in zip(TARGETS, data.detEvals(TARGETS), strict=True)
    }
    return {"hypervolume": volumes, "evaluations": evaluations}


if __name__ == "__main__":
    os.chdir(Path(__file__).parent)
    shutil.rmtree("coco-biobj", ignore_errors=True)
    Path("coco-biobj.json").write_text(json.dumps({name: experiment(name) for name in ("random", "line")}) + "\n")
