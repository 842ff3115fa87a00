"""The report as a PDF, by WeasyPrint."""

import gc
import io
import os
import platform
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from datetime import UTC, datetime
from typing import Any

from reportgen.figures.text import font_path

_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)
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


def pdf_bytes(html: str, attachments: Mapping[str, bytes]) -> bytes:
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
        return HTML(string=html, url_fetcher=OnlyFonts(allowed_protocols={"data"})).write_pdf(attachments=files)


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
