"""The report as a PDF, by WeasyPrint."""

import gc
import io
import os
import platform
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from reportgen.document.parts import Figure, Section
from reportgen.document.report import Report
from reportgen.figures.layout.lettering import covered, font_path
from reportgen.figures.painters.svg import pdf_pages
from reportgen.writers.html import page

Place = tuple[int, tuple[float, ...]]  # a page's index, and a rectangle on it

_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)
_MANY_FIGURES, _SECONDS_A_FIGURE, _POINTS_A_PIXEL = 60, 0.01, 0.75
_FONT_SCHEME = "font:"
_INSTALL = {
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-x86_64-pango  (in an MSYS2 shell)",
    "debian": "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "fedora": "sudo dnf install pango",
    "arch": "sudo pacman -S pango",
    "alpine": "sudo apk add pango harfbuzz-subset",
    "suse": "sudo zypper install libpango-1_0-0 libharfbuzz-subset0",
}


def missing_pango() -> str:
    """The line that installs Pango on this system, or "" if WeasyPrint loads."""
    try:
        with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            import weasyprint  # noqa: F401
    except OSError:
        systems = [sys.platform]
        with suppress(OSError):
            release = platform.freedesktop_os_release()
            systems += [release["ID"], *release.get("ID_LIKE", "").split()]
        return next((_INSTALL[name] for name in systems if name in _INSTALL), "conda install -c conda-forge pango")
    return ""


def typesetter() -> str:
    """The system libraries on which the PDF's bytes depend."""
    from weasyprint.text.ffi import harfbuzz_subset, pango

    return f"Pango {pango.pango_version()}, {'HarfBuzz' if harfbuzz_subset else 'fontTools'} subsets"


def pdf_of(report: Report, attachments: Mapping[str, bytes]) -> bytes:
    """WeasyPrint draws SVG slowly, so the problems' figures are painted meanwhile, and placed on its pages after."""
    sections = report.sections("pdf")
    sections["problems"] = _with_own_legends(sections["problems"])
    plates = [plate for part in sections["problems"].parts for plate in part.plates if covered(plate.svg)]
    if len(plates) < _MANY_FIGURES:
        return _typeset(page(report, "pdf", sections), attachments)[0]
    painted = report.tasks.start(pdf_pages, [plate.panel for plate in plates], len(plates) * _SECONDS_A_FIGURE)
    text, places = _typeset(page(report, "pdf", sections, {plate.name for plate in plates}), attachments)
    return _overlaid(text, painted(), [places.get(plate.name) for plate in plates])


def _with_own_legends(section: Section) -> Section:
    """On paper, the key to the algorithms stands under each problem's first curves."""

    def keyed(plate: Figure) -> Figure:
        return replace(plate, panel=plate.panel.with_legend()) if plate.name.endswith("convergence") else plate

    return replace(section, parts=[replace(part, plates=list(map(keyed, part.plates))) for part in section.parts])


def _overlaid(text: bytes, figures: bytes, places: Sequence[Place | None]) -> bytes:
    import pikepdf

    file = io.BytesIO()
    with pikepdf.open(io.BytesIO(text)) as document, pikepdf.open(io.BytesIO(figures)) as source:
        sheets, drawn = list(document.pages), defaultdict(list)
        for number, (figure, place) in enumerate(zip(source.pages, places, strict=True)):
            if place:
                sheet, name = sheets[place[0]], pikepdf.Name(f"/Figure{number}")
                form = document.copy_foreign(figure.as_form_xobject())
                sheet.add_resource(form, pikepdf.Name.XObject, name)
                drawn[place[0]].append(
                    sheet.calc_form_xobject_placement(form, name, pikepdf.Rectangle(*place[1]), allow_expand=True)
                )
        for index, commands in drawn.items():
            sheets[index].contents_add(b"q\n", prepend=True)
            sheets[index].contents_add(b"\nQ\n" + b"".join(commands))
        document.save(
            file,
            deterministic_id=True,
            stream_decode_level=pikepdf.StreamDecodeLevel.none,
            object_stream_mode=pikepdf.ObjectStreamMode.generate,
        )
    return file.getvalue()


def _typeset(html: str, attachments: Mapping[str, bytes]) -> tuple[bytes, dict[str, Place]]:
    """The file, and where each element with an id lies in it."""
    from weasyprint import HTML, Attachment
    from weasyprint.urls import URLFetcher, URLFetcherResponse

    class OnlyFonts(URLFetcher):
        """Reads the bundled fonts and data URLs, and no file or host."""

        def fetch(self, url: str, headers: Any = None) -> Any:
            if url.startswith(_FONT_SCHEME) and (name := url.removeprefix(_FONT_SCHEME)).replace("-", "").isalpha():
                return URLFetcherResponse(url, font_path(f"{name}.ttf").read_bytes())
            return super().fetch(url, headers)

    files = [
        Attachment(file_obj=io.BytesIO(content), name=name, created=_EPOCH, modified=_EPOCH, relationship="Data")
        for name, content in attachments.items()
    ]
    with _steady():
        document = HTML(string=html, url_fetcher=OnlyFonts(allowed_protocols={"data"})).render()
        places = {
            name: (index, tuple(_POINTS_A_PIXEL * at for at in (x0, sheet.height - y1, x1, sheet.height - y0)))
            for index, sheet in enumerate(document.pages)
            for name, (x0, y0, x1, y1) in sheet.anchors.items()
        }
        return document.write_pdf(attachments=files), places


@contextmanager
def _steady() -> Iterator[None]:
    """No clock reaches the embedded fonts, and no garbage collection slows a layout that frees nothing."""
    epoch, collecting = os.environ.get("SOURCE_DATE_EPOCH"), gc.isenabled()
    os.environ["SOURCE_DATE_EPOCH"] = str(int(_EPOCH.timestamp()))
    gc.disable()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        del os.environ["SOURCE_DATE_EPOCH"]
        os.environ.update({} if epoch is None else {"SOURCE_DATE_EPOCH": epoch})
        if collecting:
            gc.enable()
