"""HTML to PDF through WeasyPrint's public interface, and the system libraries that it needs."""

import ctypes
import ctypes.util
import errno
import io
import platform
import sys
import warnings
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from datetime import UTC, datetime
from threading import Lock
from typing import Any, NamedTuple

from reportgen.errors import ReportgenError
from reportgen.fonts import FACES, font_path

_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)
_POINTS_A_PIXEL = 0.75
_FONT_SCHEME = "font:"
_NEEDED = ("pango-1.0", "pangoft2-1.0")  # They depend on all other libraries that WeasyPrint must have.
_INSTALL = {
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-x86_64-pango  (in an MSYS2 shell)",
    "debian": "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "fedora": "sudo dnf install pango",
    "arch": "sudo pacman -S pango",
    "alpine": "sudo apk add pango harfbuzz-subset",
    "suse": "sudo zypper install libpango-1_0-0 libharfbuzz-subset0",
}
# WeasyPrint does not promise to be safe in threads, so they take turns.
_WEASYPRINT = Lock()


class Place(NamedTuple):
    """A page's index, and a rectangle on it in points from the bottom left corner."""

    page: int
    rectangle: tuple[float, ...]


def missing_pango() -> str:
    """The line that installs Pango on this system, or "" if WeasyPrint loads."""
    if all(map(_library_by_file_name, _NEEDED)):  # This saves the import, which a worker may do instead.
        return ""
    try:
        import_weasyprint_quietly()
    except OSError:
        systems = [sys.platform]
        with suppress(OSError):
            release = platform.freedesktop_os_release()
            systems += [release["ID"], *release.get("ID_LIKE", "").split()]
        return next((_INSTALL[name] for name in systems if name in _INSTALL), "conda install -c conda-forge pango")
    return ""


def import_weasyprint_quietly() -> None:
    """Where a library is missing, the import prints a banner or warns, and has no switch against that."""
    with _WEASYPRINT:
        if "weasyprint" not in sys.modules:
            with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
                import weasyprint  # noqa: F401


def typesetter() -> str:
    """The system libraries on which the PDF's bytes depend."""
    pango = _system_library("pango-1.0")
    subsetter = "HarfBuzz" if _system_library("harfbuzz-subset") else "fontTools"
    return f"Pango {pango.pango_version() if pango else 'unknown'}, {subsetter} subsets"


def _system_library(name: str) -> ctypes.CDLL | None:
    if library := _library_by_file_name(name):
        return library
    path = ctypes.util.find_library(name)
    return ctypes.CDLL(path) if path else None


def _library_by_file_name(name: str) -> ctypes.CDLL | None:
    for file in f"lib{name}.so.0", f"lib{name}-0.dll", f"lib{name}.0.dylib":
        with suppress(OSError):
            return ctypes.CDLL(file)
    return None


def typeset(html: str, attachments: Mapping[str, bytes]) -> tuple[bytes, dict[str, list[Place]]]:
    """The file, and where each element with an id lies in it. A table's headings may lie on several pages."""
    import_weasyprint_quietly()
    from weasyprint import HTML, Attachment

    files = [
        Attachment(file_obj=io.BytesIO(content), name=name, created=_EPOCH, modified=_EPOCH, relationship="Data")
        for name, content in sorted(attachments.items())  # Viewers may look a name up by bisection.
    ]
    with _WEASYPRINT, _font_configuration() as fonts:
        document = HTML(string=html, url_fetcher=_font_fetcher()).render(font_config=fonts)
        places: dict[str, list[Place]] = {}
        for index, page in enumerate(document.pages):
            for name, (x0, y0, x1, y1) in page.anchors.items():
                rectangle = tuple(_POINTS_A_PIXEL * at for at in (x0, page.height - y1, x1, page.height - y0))
                places.setdefault(name, []).append(Place(index, rectangle))
        return document.write_pdf(attachments=files, finisher=_finish), places


@contextmanager
def _font_configuration() -> Iterator[Any]:
    """It copies the fonts to a temporary folder, and leaves their removal to a garbage collection that may not come."""
    from weasyprint.text.fonts import FontConfiguration

    fonts = FontConfiguration()
    try:
        yield fonts
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        remedy = "Free a few megabytes there, name another folder in TMPDIR, or use --format html."
        raise ReportgenError("The temporary folder is too full for the PDF's fonts.", remedy) from None
    finally:
        fonts.__del__()


def _font_fetcher() -> Any:
    from weasyprint.urls import URLFetcher, URLFetcherResponse

    class OnlyFonts(URLFetcher):
        """Reads the bundled fonts and data URLs, and no file or host."""

        def fetch(self, url: str, headers: Any = None) -> Any:
            if url.startswith(_FONT_SCHEME) and (face := url.removeprefix(_FONT_SCHEME)) in FACES:
                return URLFetcherResponse(url, font_path(face).read_bytes())
            return super().fetch(url, headers)

    return OnlyFonts(allowed_protocols={"data"})


def _finish(document: Any, pdf: Any) -> None:
    _undate_fonts(pdf)
    _compress_attachments(pdf)


def _compress_attachments(pdf: Any) -> None:
    """The strongest level, which they would get otherwise, takes several times as long and saves little."""
    for item in pdf.objects:
        if getattr(item, "extra", {}).get("Type") == "/EmbeddedFile":
            item.stream, item.compress = [zlib.compress(b"\n".join(item.stream), 4)], False
            item.extra["Filter"] = "/FlateDecode"


def _undate_fonts(pdf: Any) -> None:
    """A font that fontTools has cut down holds the time of day, which would make every build differ."""
    from fontTools.ttLib import TTFont

    for item in pdf.objects:
        entries = getattr(item, "extra", {})
        if "Length1" in entries or entries.get("Subtype") == "/OpenType":
            font, file = TTFont(io.BytesIO(item.stream[0]), fontNumber=0, recalcTimestamp=False), io.BytesIO()
            font["head"].modified = font["head"].created
            font.save(file)
            item.stream = [file.getvalue()]
            if "Length1" in entries:
                entries["Length1"] = len(item.stream[0])
