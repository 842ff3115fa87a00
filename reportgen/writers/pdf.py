"""The report as a PDF: the typeset page, with the figures of a large study painted apart and placed on it."""

import io
from collections import defaultdict
from collections.abc import Mapping, Sequence

from reportgen.document.parts import Figure
from reportgen.document.report import Report
from reportgen.figures.layout.lettering import font_covers, has_right_to_left
from reportgen.writers.html import page
from reportgen.writers.typesetting import Place, typeset

_MANY_FIGURES = 16
_SECONDS_A_FIGURE = 0.01


def report_pdf(report: Report, attachments: Mapping[str, bytes]) -> bytes:
    """WeasyPrint draws SVG slowly, so the figures are painted meanwhile, and placed on its pages after."""
    sections = report.sections("pdf")
    parts = [part for section in sections.values() for part in section.parts]
    figures = [figure for part in parts for figure in part.plates if _can_be_painted(figure)]
    if len(figures) < _MANY_FIGURES:
        return typeset(page(report, "pdf", sections), attachments)[0]

    from reportgen.figures.painters.pdf import pdf_pages  # Its libraries are slow to import.

    panels, names = [figure.panel for figure in figures], [figure.name for figure in figures]
    wait_for_figures = report.tasks.start(pdf_pages, panels, len(panels) * _SECONDS_A_FIGURE)
    text, places = typeset(page(report, "pdf", sections, held_back=set(names)), attachments)
    return _place_figures(text, wait_for_figures(), [places.get(f"place-{name}") for name in names])


def _can_be_painted(figure: Figure) -> bool:
    """Only WeasyPrint falls back on other fonts, and joins Arabic letters."""
    return font_covers(figure.svg) and not has_right_to_left(figure.svg)


def _place_figures(text: bytes, figures: bytes, places: Sequence[Place | None]) -> bytes:
    """The PDF `text`, with each page of the PDF `figures` drawn at its place."""
    import pikepdf

    file = io.BytesIO()
    with pikepdf.open(io.BytesIO(text)) as document, pikepdf.open(io.BytesIO(figures)) as source:
        sheets, commands = list(document.pages), defaultdict(list)
        for number, (figure, place) in enumerate(zip(source.pages, places, strict=True)):
            if place:
                sheet, name = sheets[place.page], pikepdf.Name(f"/Figure{number}")
                form, rectangle = document.copy_foreign(figure.as_form_xobject()), pikepdf.Rectangle(*place.rectangle)
                sheet.add_resource(form, pikepdf.Name.XObject, name)
                commands[place.page].append(sheet.calc_form_xobject_placement(form, name, rectangle, allow_expand=True))
        for index, placements in commands.items():
            sheets[index].contents_add(b"q\n", prepend=True)
            sheets[index].contents_add(b"\nQ\n" + b"".join(placements))
        document.save(
            file,
            deterministic_id=True,
            stream_decode_level=pikepdf.StreamDecodeLevel.none,
            object_stream_mode=pikepdf.ObjectStreamMode.generate,
        )
    return file.getvalue()
