"""Strips of content as wide as the text, and the sheets that they fill."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from reportgen.figures.layout.shapes import Shape
from reportgen.figures.painters.pages import Content, Inset
from reportgen.figures.panel import FULL_WIDTH, Ink

INK, MUTED, RULE, LINK = "#222222", "#666666", "#dddddd", "#1f5fa8"
_A_FEW_LINES = 70.0


@dataclass(frozen=True, kw_only=True)
class LinkArea:
    left: float
    top: float
    width: float
    height: float
    anchor: str

    def moved(self, right: float, down: float) -> "LinkArea":
        return replace(self, left=self.left + right, top=self.top + down)


@dataclass(frozen=True, kw_only=True)
class Box:
    """What no page break divides. The space `above` it is dropped at the top of a sheet.

    If it opens a sheet, its `head` is repeated over it, and the margin says what is `continued`.
    """

    height: float
    content: Sequence[Content] = ()
    links: Sequence[LinkArea] = ()
    anchors: Sequence[str] = ()
    above: float = 0.0
    keeps_next: bool = False
    head: "Box | None" = None
    continued: str = ""
    footer: str = ""


@dataclass(kw_only=True)
class Sheet:
    """Boxes on one page, each with its distance from the top. A `bookmark` leads to it."""

    boxes: list[tuple[float, Box]] = field(default_factory=list)
    height: float = 0.0
    above: float = 0.0
    bookmark: str = ""
    continued: str = ""
    footer: str = ""

    def add(self, box: Box) -> None:
        top = self.height + box.above if self.boxes else 0.0
        self.boxes.append((top, box))
        self.height = top + box.height

    @property
    def content(self) -> list[Content]:
        return [Inset(top=top, content=box.content) for top, box in self.boxes]

    @property
    def links(self) -> list[LinkArea]:
        return [link.moved(0, top) for top, box in self.boxes for link in box.links]

    @property
    def anchors(self) -> dict[str, float]:
        """How far down each lies."""
        return {anchor: top for top, box in self.boxes for anchor in box.anchors}


def side_by_side(boxes: Iterable[tuple[float, float, Box]], above: float = 0.0) -> Box:
    """One box of several, each of which comes with its distances from the left and from the top."""
    boxes = list(boxes)
    return Box(
        height=max(top + box.height for _, top, box in boxes),
        content=[Inset(left=left, top=top, content=box.content) for left, top, box in boxes],
        links=[link.moved(left, top) for left, top, box in boxes for link in box.links],
        anchors=[anchor for _, _, box in boxes for anchor in box.anchors],
        above=above,
    )


def rule(y: float, thickness: float, colour: str, left: float = 0.0, right: float = FULL_WIDTH) -> Shape:
    """A line whose upper edge is at `y`."""
    return Shape([((left, y + thickness / 2), (right, y + thickness / 2))], Ink(colour, thickness))


def fill_sheets(boxes: Iterable[Box], first_room: float, room: float) -> list[Sheet]:
    """The first sheet may be `first_room` high, and any other `room`.

    Boxes that belong together but would not fit on any sheet are parted, after a few lines at least.
    """
    sheets: list[Sheet] = []

    def make_room(height: float, first: Box) -> None:
        if not sheets or sheets[-1].height + height > (room if len(sheets) > 1 else first_room):
            sheets.append(Sheet(above=first.above, continued=first.continued, footer=first.footer))
            if first.head:
                sheets[-1].add(first.head)

    for group in _kept_together(boxes):
        needed = sum(box.above + box.height for box in group)
        make_room(needed if needed <= room else _A_FEW_LINES, group[0])
        for box in group:
            if sheets[-1].boxes:
                make_room(box.above + box.height, box)
            sheets[-1].add(box)
    return sheets


def _kept_together(boxes: Iterable[Box]) -> Iterator[list[Box]]:
    group: list[Box] = []
    for box in boxes:
        group.append(box)
        if not box.keeps_next:
            yield group
            group = []
    if group:
        yield group
