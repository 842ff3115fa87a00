import re
from itertools import groupby

import numpy as np

from reportgen.figures.layout.arrange import Drawing, Row
from reportgen.figures.layout.shapes import Shape
from reportgen.figures.painters.svg import painted_svg
from reportgen.figures.panel import Ink


def plain_path(points):
    corners = np.round(10 * points).astype(int)
    moves = [move for move in np.diff(corners, axis=0) if move.any()]
    joined = [sum(same) / 10 for _, same in groupby(moves, lambda move: tuple(move // np.gcd(*move)))]
    steps = [f"l{u:g} {v:g}" if u and v else f"v{v:g}" if v else f"h{u:g}" for u, v in joined]
    return "M{:g} {:g}".format(*corners[0] / 10) + ("".join(steps).replace(" -", "-") or "h.1")


def test_paths_are_rounded_and_moves_in_one_direction_are_joined():
    random = np.random.default_rng(0)
    for length in random.integers(1, 12, 500):
        points = random.choice([-0.2, -0.1, 0, 0, 0.01, 0.1, 0.2, 7], (length, 2)).cumsum(axis=0)
        row = Row(top=0, height=1, items=(Shape([list(map(tuple, points.tolist()))], Ink()),))
        picture = painted_svg(Drawing(title="", width=1, rows=(row,)))
        assert re.search(' d="(.*?)"', picture)[1] == plain_path(points)
