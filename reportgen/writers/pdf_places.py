"""Puts what we have painted into the places that WeasyPrint has left for it."""

import io
from collections import defaultdict
from collections.abc import Mapping, Sequence

from pikepdf import Array, Dictionary, Name, NameTree, ObjectStreamMode, Pdf, StreamDecodeLevel, String

from reportgen.figures.painters.pages import Page
from reportgen.figures.painters.pdf import Painting
from reportgen.writers.sheets.boxes import Sheet
from reportgen.writers.typesetting import Place

Places = Mapping[str, Sequence[Place]]

_BLEED = 4.0  # points by which a stroke or a letter may pass the edge of its place


def with_places_filled(
    text: bytes, places: Places, pages: Mapping[str, Page], painting: Painting, sheets: Mapping[str, Sheet]
) -> bytes:
    """The PDF `text` with the `painting` of the `pages`, each at the place of its name. Some of them are `sheets`."""
    file = io.BytesIO()
    with Pdf.open(io.BytesIO(text)) as document:
        resources, commands, targets = painting.add_resources(document), defaultdict(list), list(document.pages)
        for number, ((name, page), stream) in enumerate(zip(pages.items(), painting.streams, strict=True)):
            bounds = [-_BLEED, -_BLEED, page.width + _BLEED, page.height + _BLEED]
            form = document.make_stream(stream, Type=Name.XObject, Subtype=Name.Form, BBox=bounds, Resources=resources)
            for place in places.get(name, ()):
                targets[place.page].add_resource(form, Name.XObject, Name(f"/Painted{number}"))
                commands[place.page].append(f"q {_matrix(page, place)} cm /Painted{number} Do Q")
        for index, placements in commands.items():
            targets[index].contents_add(b"q\n", prepend=True)
            targets[index].contents_add("\n".join(["", "Q", *placements]).encode())
        for name, sheet in sheets.items():
            _add_anchors_and_links(document, sheet, places[name][0], places)
        document.save(
            file,
            deterministic_id=True,
            stream_decode_level=StreamDecodeLevel.none,
            object_stream_mode=ObjectStreamMode.generate,
        )
    return file.getvalue()


def _matrix(page: Page, place: Place) -> str:
    left, _, right, top = place.rectangle
    scale = (right - left) / page.width
    return f"{scale:.5f} 0 0 {scale:.5f} {left:.2f} {top - scale * page.height:.2f}"


def _add_anchors_and_links(document: Pdf, sheet: Sheet, place: Place, known: Places) -> None:
    page, (left, _, _, top) = document.pages[place.page].obj, place.rectangle
    destinations = NameTree(document.Root.Names.Dests)
    for anchor, down in sheet.anchors.items():
        if anchor not in known:
            destinations[anchor] = Array([page, Name.XYZ, round(left, 2), round(top - down, 2), 0])
    for link in sheet.links:
        corners = left + link.left, top - link.top - link.height, left + link.left + link.width, top - link.top
        area = [round(each, 2) for each in corners]
        note = Dictionary(Type=Name.Annot, Subtype=Name.Link, Rect=area, BS=Dictionary(W=0), Dest=String(link.anchor))
        page.Annots = Array([*page.get("/Annots", Array()).as_list(), document.make_indirect(note)])
