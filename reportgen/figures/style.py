"""One colour and one line style for each algorithm."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import product
from typing import Any

import numpy as np

from reportgen.figures.layout.lettering import distinct_labels
from reportgen.figures.panel import BLACK, WHITE, Ink
from reportgen.settings import Settings

# From the colour-blind-safe schemes of Okabe and Ito and of Paul Tol. Light ones come last, because a pale colour
# has a meaning of its own.
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#332288"),
    *("#882255", "#999933", "#56b4e9", "#663300", "#aa4499", "#225522"),
)
DASHES: tuple[tuple[float, ...], ...] = (
    *((), (4.5, 1.5), (1.3, 1.2), (5, 1.2, 1.2, 1.2), (2.6, 1.3), (8, 1.8)),
    *((4, 1, 1, 1, 1, 1), (1.3, 2.6), (7, 1.3, 3, 1.3)),
)
UNDECIDED = "#e2e2e2"
MUTED = "#666666"
REFERENCE = Ink(MUTED, 0.6, (2.5, 1.5))
MUTED_CURVE = Ink(MUTED, 0.4, opacity=0.35)
LINE_WIDTH = 1.2
FOCUS_WIDTH = 2.1
# With more algorithms than this, colour alone no longer tells them apart, and figures leave out detail.
MOST_IN_DETAIL = 8

_shared_ink = lru_cache(maxsize=4096)(Ink)
_labels = lru_cache(maxsize=64)(distinct_labels)


@dataclass(frozen=True, kw_only=True)
class Style:
    """The look of every algorithm of a study. Each has a colour of its own, and a line style.

    The curves of `muted` algorithms are thin and grey, so that a crowded figure stays readable. That of the
    `focus` is solid, and the strongest.
    """

    indices: Mapping[str, int]
    colours: tuple[str, ...]
    muted: frozenset[str] = frozenset()
    focus: str = ""
    seniority: Mapping[str, int] = field(default_factory=dict)  # Overrules the index in choosing a line style.

    @property
    def algorithms(self) -> tuple[str, ...]:
        return tuple(self.indices)

    def index(self, name: str) -> int:
        return self.indices[name]

    def colour(self, name: str) -> str:
        return self.colours[self.index(name)]

    def pale(self, name: str) -> str:
        """The algorithm's colour mixed with white."""
        red_green_blue = bytes.fromhex(self.colour(name)[1:])
        return "#" + bytes(round(255 - 0.44 * (255 - part)) for part in red_green_blue).hex()

    def dash(self, name: str) -> tuple[float, ...]:
        """Lengths of dashes and gaps in points; empty for a solid line."""
        if name == self.focus:
            return ()
        lap, place = divmod(self.seniority.get(name, self.index(name)), len(COLOURS))
        return DASHES[(lap + place) % len(DASHES)]

    def short_labels(self, width: float) -> dict[str, str]:
        """Each algorithm's name within `width` points, all distinct."""
        return dict(zip(self.indices, _labels(self.algorithms, width), strict=True))

    def ink(self, name: str, **changes: Any) -> Ink:
        """The algorithm's line, with its name for the legend, and any `changes` to the fields of `Ink`."""
        if name in self.muted:
            return replace(MUTED_CURVE, algorithm=self.index(name))
        return self.key(name, **(changes | {"width": FOCUS_WIDTH} if name == self.focus else changes))

    def key(self, name: str, **changes: Any) -> Ink:
        """The algorithm's own look, even if it is muted."""
        look = {"colour": self.colour(name), "width": LINE_WIDTH, "dash": self.dash(name), "label": name}
        return _shared_ink(**(look | {"algorithm": self.index(name)} | changes))

    def plain(self, name: str, **changes: Any) -> Ink:
        """The algorithm's colour for a secondary mark: solid, and not in the legend."""
        return self.key(name, **({"dash": (), "label": ""} | changes))

    def in_order(self, names: Sequence[str]) -> list[tuple[int, str]]:
        """Each name with its place in `names`, in the order in which algorithms are shown."""
        return sorted(enumerate(names), key=lambda entry: self.index(entry[1]))

    def in_painting_order(self, names: Sequence[str]) -> list[tuple[int, str]]:
        """Like `in_order`, but with the muted curves underneath and that of the focus on top."""
        return sorted(self.in_order(names), key=lambda entry: (entry[1] not in self.muted, entry[1] == self.focus))

    def about(self, names: Iterable[str]) -> list[tuple[int, ...]]:
        """What `Axis.about` holds for an axis of these algorithms."""
        return [(self.index(name),) for name in names]

    def swatch(self, name: str) -> str:
        """A sample of the algorithm's line, as inline SVG."""
        dash = " ".join(f"{1.5 * length:g}" for length in self.dash(name)) or "none"
        return (
            '<svg xmlns="http://www.w3.org/2000/svg" class="swatch" width="26" height="8" viewBox="0 0 26 8" '
            f'aria-hidden="true"><path class="a{self.index(name)}" d="M0 4h26" fill="none" '
            f'stroke="{self.colour(name)}" stroke-width="2.4" stroke-dasharray="{dash}"/></svg>'
        )


def style_for(
    algorithms: Sequence[str],
    settings: Settings,
    prominent: Sequence[str] = (),
    earlier: Sequence[str] = (),
    *,
    leaders: Sequence[str] = (),
    focus: str = "",
) -> Style:
    """The style of these algorithms, in this order. No two get the same colour, unless the user chose so.

    Where some are `prominent`, they get the clearest colours, the `leaders` get the next, and the curves of all but
    the prominent are muted. Otherwise those of `earlier` reports keep their look, and that of one which is gone is not
    passed on while there are others.
    """
    by_seniority = list(dict.fromkeys([*earlier, *algorithms]))
    if len(by_seniority) > len(COLOURS):
        by_seniority = [name for name in by_seniority if name in algorithms]
    muted = frozenset(algorithms) - frozenset(prominent or algorithms)
    chosen = {name: settings.colors[name] for name in algorithms if name in settings.colors}
    first = [*prominent, *leaders] if muted else []
    others = [name for name in dict.fromkeys([*first, *by_seniority]) if name not in chosen]
    free = [colour for colour in palette(len(others) + len(chosen)) if colour not in chosen.values()]
    colours = chosen | {name: free[place % len(free)] for place, name in enumerate(others)}
    return Style(
        indices={name: place for place, name in enumerate(algorithms)},
        colours=tuple(colours[name] for name in algorithms),
        muted=muted,
        focus=focus,
        seniority={name: place for place, name in enumerate(dict.fromkeys([*first, *by_seniority]))},
    )


@cache
def palette(count: int) -> tuple[str, ...]:
    """`COLOURS`, and as many more as it takes to have `count`: each the furthest from all before it."""
    candidates = np.array(list(product(range(0, 256, 17), repeat=3)))
    brightness = candidates @ (299, 587, 114) // 1000
    candidates = candidates[
        (brightness >= 55)
        & (brightness <= 155)
        & (np.ptp(candidates, axis=1) >= 68)
        & (np.ptp(candidates, axis=1) <= 153)
    ]
    colours, nearest = list(COLOURS), np.min([_distances(candidates, colour) for colour in COLOURS], axis=0)
    while len(colours) < min(count, len(candidates)):
        colours.append("#" + bytes(candidates[nearest.argmax()].tolist()).hex())
        nearest = np.minimum(nearest, _distances(candidates, colours[-1]))
    return tuple(colours)


def _distances(candidates: np.ndarray, colour: str) -> np.ndarray:
    """Squared, with red, green and blue weighted roughly as the eye does."""
    return np.asarray((candidates - list(bytes.fromhex(colour[1:]))) ** 2 @ (3, 4, 2))


def legible_on(colour: str) -> str:
    """The colour for text on this background."""
    red, green, blue = bytes.fromhex(colour[1:])
    return BLACK if 0.299 * red + 0.587 * green + 0.114 * blue > 135 else WHITE
