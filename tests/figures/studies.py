"""Small studies, ordinary and awkward, and ways to read their figures."""

from functools import cache
from xml.etree import ElementTree

import numpy as np
import pandas as pd

import reportgen
from reportgen.figures.layout.arrange import layout
from reportgen.figures.layout.lettering import text_width
from reportgen.figures.layout.shapes import Label, Shape
from reportgen.figures.painters.svg import svg
from reportgen.figures.plots.problem_page import shown_problem
from reportgen.figures.plots.registry import FIGURES
from reportgen.figures.style import style_for
from reportgen.settings import Settings
from tests.support import EXAMPLES

ODD = ["_base", "a$b$c", "50% & more", "<b>x</b>", "=1+1", "(μ,λ)-ES", "NA", "001", "../x"]
LONG = ["x" * 79 + "a", "x" * 79 + "b"]


def traces(names="AB", runs=8, change=lambda values, algorithm, run: values, ends=(), problems=1):
    """Improvement logs in which each algorithm converges faster than the one before."""
    rng, parts = np.random.default_rng(1), []
    for problem in range(problems):
        for i, name in enumerate(names):
            end = ends[i] if ends else 1000
            for run in range(runs):
                efforts = np.unique(np.r_[1, np.ceil(end ** rng.random(rng.integers(8, 30))), end])
                values = 100 * efforts ** (-0.3 - i / len(names)) * rng.uniform(0.5, 1.5)
                columns = {"evaluations": efforts, "value": change(values, i, run)}
                parts.append(pd.DataFrame({"algorithm": name, "problem": f"f{problem + 1}", "run": run} | columns))
    return pd.concat(parts, ignore_index=True)


def finals(names="AB", runs=8, problems=1):
    rng = np.random.default_rng(2)
    keys = pd.MultiIndex.from_product([[f"f{i + 1}" for i in range(problems)], list(names), range(runs)])
    table = keys.to_frame(index=False, name=["problem", "algorithm", "run"])
    return table.assign(value=10 - 2.0 * keys.codes[1] + rng.normal(size=len(keys)))


def solve_times(names, runs=10):
    """Each algorithm takes twice as long as the one before, and times out at 20 seconds."""
    table = finals(names, runs).drop(columns="value")
    seconds = 2.0 ** pd.factorize(table["algorithm"])[0] * np.random.default_rng(3).lognormal(0, 0.3, len(table))
    return table.assign(seconds=seconds.clip(max=20), solved=seconds < 20)


def one_run_at(value):
    return traces(change=lambda values, i, run: np.full_like(values, value) if (i, run) == (0, 0) else values)


STUDIES = {
    "found or not": lambda: (str(EXAMPLES / "classic" / "fant_mmas.csv"), {"minimize": False}),
    "equal means": lambda: (str(EXAMPLES / "classic" / "abc.csv"), {}),
    "two": lambda: (traces(), {"target": 1}),
    "four": lambda: (traces("ABCD", problems=3), {"target": 1}),
    "maximised": lambda: (traces(change=lambda values, *_: -values), {"minimize": False, "maximize": True}),
    "learning curves": lambda: (traces(), {"track": "current", "target": 3}),
    "linear": lambda: (traces(), {"grid": "linear"}),
    "chosen efforts": lambda: (traces("ABC"), {"at": "10,500", "target": 1}),
    "one effort": lambda: (traces(), {"at": "500", "target": 1}),
    "one run": lambda: (traces("A", runs=1), {}),
    "three runs": lambda: (traces(runs=3), {}),
    "ends early": lambda: (traces("ABC", ends=(50, 1000, 1000)), {"target": 1}),
    "constant": lambda: (traces(change=lambda values, *_: 0 * values + 5), {}),
    "millions": lambda: (traces(change=lambda values, *_: 1e6 + np.ceil(values.clip(max=9))), {}),
    "zeros": lambda: (traces(change=lambda values, *_: np.where(values < 0.5, 0, (values / 100) ** 5)), {}),
    "negatives": lambda: (traces(change=lambda values, *_: values**5 - 3), {}),
    "infinite": lambda: (one_run_at(np.inf), {}),
    "huge": lambda: (one_run_at(1e300), {}),
    "all diverge": lambda: (traces(change=lambda values, i, run: values if i else values * np.inf), {}),
    "odd names": lambda: (traces(ODD + LONG, runs=6), {}),
    "long names": lambda: (traces([*LONG, "算法", "bell\x07"], runs=6), {}),
    "focus": lambda: (finals("ABCD"), {"focus": "B"}),
    "final pair": lambda: (finals(), {"target": 9}),
    "final values": lambda: (finals("ABC", problems=4), {}),
    "six": lambda: (traces(["first of six", *"BCDEF"], runs=6), {}),
    "twenty": lambda: (traces([f"algorithm {i}" for i in range(20)], runs=6), {}),
    "focus on curves": lambda: (traces("ABCDEFG"), {"focus": "C"}),
    "three solvers": lambda: (solve_times("ABC"), {"minimize": False}),
    "many solvers": lambda: (solve_times([f"solver {i}" for i in range(7)]), {"minimize": False}),
    "sixty": lambda: (finals([f"algorithm {i}" for i in range(60)], runs=4), {}),
}


@cache
def _analysed(name):
    source, options = STUDIES[name]()
    options = {"minimize": True} | options
    analysis = reportgen.analyze(reportgen.load(source, **options)).analysis
    settings = Settings(**options)
    style = style_for(analysis.problems[0].samples.algorithms, settings, focus=options.get("focus", ""))
    return analysis, style, settings


def study(name):
    """The results, style and settings of one of `STUDIES`."""
    analysis, style, settings = _analysed(name)
    return analysis.problems, style, settings


def problem_of(name):
    analysis, style, settings = _analysed(name)
    return shown_problem(analysis, 0, style, settings)


def figure(key, name):
    return FIGURES[key].draw(problem_of(name))


def marks(panel, kind, algorithm=None):
    visible = [mark for mark in panel.marks if isinstance(mark, kind) and mark.ink.opacity]
    return [mark for mark in visible if mark.ink.algorithm == algorithm]


def texts(panel):
    return [element.text for element in ElementTree.fromstring(svg(panel)).findall(".//{*}text")]


def box_of(label):
    width = text_width(label.text, label.size)
    before = width * {"start": 0, "middle": 0.5, "end": 1}[label.anchor]
    if label.upright:
        return label.x - 0.75 * label.size, label.x + 0.2 * label.size, label.y + before - width, label.y + before
    return label.x - before, label.x - before + width, label.y - 0.75 * label.size, label.y + 0.2 * label.size


def check_tidy(panel):
    """Valid XML, with everything inside the picture and no text on other text."""
    drawing, root = layout(panel), ElementTree.fromstring(svg(panel))
    assert root.get("role") == "img"
    assert root.get("aria-label")
    assert not any("id" in element.attrib for element in root.iter())
    assert not any("nan" in text or "inf" in text for text in texts(panel) if text)
    boxes = np.array([box_of(item) for item in drawing.items if isinstance(item, Label) and item.text])
    points = [point for item in drawing.items if isinstance(item, Shape) for path in item.paths for point in path]
    corners = np.concatenate([points, boxes[:, [0, 2]], boxes[:, [1, 3]]])
    assert (corners >= -0.01).all()
    assert (corners <= np.array([drawing.width, drawing.height]) + 0.01).all()
    x0, x1, y0, y1 = boxes.T
    overlap = (x0[:, None] < x1) & (x0 < x1[:, None]) & (y0[:, None] < y1) & (y0 < y1[:, None])
    assert overlap.sum() == len(boxes)
