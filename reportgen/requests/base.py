"""The keywords of a Python call, which are also the keys of its block in `report.toml`."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from difflib import get_close_matches
from typing import Any, ClassVar, Self

from reportgen.errors import ReportgenError
from reportgen.option import option_section, parse_option

keyword = option_section("render", "")


@dataclass(frozen=True, kw_only=True)
class Request:
    """Each field is declared with `keyword`. Its parser returns what JSON can hold, and accepts that again."""

    kind: ClassVar[str]

    def __post_init__(self) -> None:
        for each in fields(self):
            given = getattr(self, each.name)
            try:
                parsed = None if given is None else parse_option(each.metadata["option"], given)
            except ValueError as error:
                problem = f"A {self.kind}'s {each.name} cannot be {given!r}."
                raise ReportgenError(problem, f"It takes {error}.") from None
            object.__setattr__(self, each.name, parsed)

    @classmethod
    def of(cls, keywords: Any) -> Self:
        """The request with these keywords. One that is None keeps its default."""
        if isinstance(keywords, cls):
            return keywords
        if not isinstance(keywords, Mapping):
            raise ValueError(f"a list of blocks, each of which begins with [[{cls.kind}s]] in a report.toml")
        known = [each.name for each in fields(cls)]
        named = {str(key).replace("-", "_"): value for key, value in keywords.items()}
        if unknown := named.keys() - known:
            name = min(unknown)
            close = "".join(f"Did you mean '{each}'? " for each in get_close_matches(name, known, n=1, cutoff=0.7))
            remedy = (
                f"{close}It takes {', '.join(known)}. In a report.toml, the report's own options come before any block."
            )
            raise ReportgenError(f"A {cls.kind} has no keyword '{name}'.", remedy)
        return cls(**{name: value for name, value in named.items() if value is not None})

    def keywords(self) -> dict[str, Any]:
        """Those that differ from their defaults."""
        given = {each.name: getattr(self, each.name) for each in fields(self)}
        return {each.name: given[each.name] for each in fields(self) if given[each.name] not in (each.default, {})}

    @property
    def file_names(self) -> tuple[str, ...]:
        """The files that its block writes into the folder `paper`."""
        raise NotImplementedError


def refuse_shared_files(requests: Iterable[Request]) -> None:
    """Some file systems take names that differ only in their letter case for one."""
    uses = Counter(name.lower() for request in requests for name in request.file_names)
    if shared := [name for name, count in uses.items() if count > 1]:
        remedy = "Give each figure its own `file`, and each table its own `name`."
        raise ReportgenError(f"Two blocks would write the file {shared[0]}.", remedy)
