"""What one block of `[[figures]]` or `[[tables]]` gives the writers."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class RequestedPicture:
    """A figure as a PDF, with the plain text of its float. A `wide` one spans two columns."""

    pdf: bytes
    title: str
    caption: str
    wide: bool
    has_narrow_page: bool = False  # The second page of the PDF is laid out for 122 mm.


@dataclass(frozen=True, kw_only=True)
class RequestedFiles:
    """`files` go into the folder `paper`. The LaTeX output takes the `picture` or the `tex_table` under `name`."""

    name: str
    files: Mapping[str, bytes]
    picture: RequestedPicture | None = None
    tex_table: str = ""
