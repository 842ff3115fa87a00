"""Write the COCO and IOHprofiler fixtures with the real loggers.

Run it in this folder, with coco-experiment and ioh installed. `evaluations.json` in each format's folder holds every
value that the search saw, less the optimum, as an answer that does not pass through the loggers' files.
"""

import json
import os
import shutil
from pathlib import Path

import cocoex
import ioh
import numpy as np

BUDGET = 40


def search(function, lower, upper, name, seed):
    """Random search, or a hill climber that stops a little earlier. Returns the values seen."""
    rng = np.random.default_rng(seed)
    best, best_value, seen = None, np.inf, []
    for _ in range(BUDGET if name == "random" else BUDGET - 7):
        point = rng.uniform(lower, upper)
        if name == "climber" and best is not None:
            point = best + point / 8
        seen.append(value := float(np.ravel(function(point))[0]))
        if value < best_value:
            best, best_value = point, value
    return seen


def coco(folder, name, suite, options, instances="1-3"):
    observer = cocoex.Observer(
        cocoex.default_observers().get(suite, "bbob"), f"result_folder: {name} algorithm_name: {name}"
    )
    runs = []
    for seed, problem in enumerate(cocoex.Suite(suite, f"instances: {instances}", options)):
        problem.observe_with(observer)

        def function(point, problem=problem):
            if problem.number_of_constraints:
                problem.constraint(point)
            return problem(point)

        seen = search(function, np.full(problem.dimension, -5), np.full(problem.dimension, 5), name, seed)
        if suite == "bbob":
            optimum = cocoex.BareProblem(suite, *problem.id_triple).best_value()
            key = [name, f"f{problem.id_function} {problem.dimension}D", str(problem.id_instance)]
            runs.append([*key, [round(value - optimum, 7) for value in seen]])
        problem.free()
    shutil.move(observer.result_folder, Path(folder, name))
    shutil.rmtree("exdata")
    return runs


def ioh_real(folder, name, functions, kind=ioh.ProblemClass.BBOB, **options):
    logger = ioh.logger.Analyzer(root=folder, folder_name=name, algorithm_name=name, **options)
    runs = []
    for number in functions:
        for seed, (instance, run) in enumerate([(1, "1"), (2, "2"), (1, "1.2")]):
            problem = ioh.get_problem(number, instance, 2, kind)
            problem.attach_logger(logger)
            seen = search(problem, np.full(2, -6), np.full(2, 6), name, seed)
            runs.append([name, f"f{number}", run, [round(value - problem.optimum.y, 7) for value in seen]])
            problem.reset()
            problem.detach_logger()
    logger.close()
    return runs


def ioh_bits(folder):
    """OneMax is maximised, and its instances 2 and 3 shift and scale the objective."""
    logger = ioh.logger.Analyzer(root=folder, folder_name="random", algorithm_name="random")
    rng = np.random.default_rng(0)
    for instance in (1, 2, 3):
        problem = ioh.get_problem(1, instance, 16, ioh.ProblemClass.PBO)
        problem.attach_logger(logger)
        for _ in range(BUDGET):
            problem(rng.integers(0, 2, 16))
        problem.reset()
        problem.detach_logger()
    logger.close()


def ioh_outside(folder):
    """Weierstrass repeats outside its bounds, where only a penalty that raw_y does not show keeps it high."""
    logger = ioh.logger.Analyzer(root=folder, folder_name="random", algorithm_name="random")
    problem = ioh.get_problem(16, 1, 2)
    problem.attach_logger(logger)
    points = np.random.default_rng(0).uniform(20, 30, (200, 2))
    twin = ioh.get_problem(16, 1, 2)

    def raw(point):
        twin(point)
        return twin.state.current_internal.y

    for point in ([0, 0], [1, 1], min(points, key=raw)):
        problem(point)
    problem.reset()
    logger.close()


def main():
    os.chdir(Path(__file__).parent)
    for folder in ("coco", "ioh"):
        shutil.rmtree(folder, ignore_errors=True)
    names, one = ("random", "climber"), "dimensions: 2 function_indices: 1"
    runs = [run for name in names for run in coco("coco/bbob", name, "bbob", "dimensions: 2,3 function_indices: 1,8")]
    Path("coco/evaluations.json").write_text(json.dumps(runs) + "\n")
    for suite in ("constrained", "noisy"):
        coco(f"coco/{suite}", "random", f"bbob-{suite}", one, "1")
    runs = [run for name in names for run in ioh_real("ioh/bbob", name, (1, 8), store_positions=name == "climber")]
    Path("ioh/evaluations.json").write_text(json.dumps(runs) + "\n")
    ioh_real("ioh/always", "random", (1,), triggers=[ioh.logger.trigger.ALWAYS])
    ioh_real("ioh/every-tenth", "random", (1,), triggers=[ioh.logger.trigger.Each(10)])
    ioh_real(
        "ioh/violations", "random", (1,), ioh.ProblemClass.SBOX, additional_properties=[ioh.logger.property.VIOLATION]
    )
    ioh_bits("ioh/onemax")
    ioh_outside("ioh/outside")


if __name__ == "__main__":
    main()
