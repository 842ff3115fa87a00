"""Plain text as LaTeX source that pdflatex prints as it was typed."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from reportgen.text.characters import printable

LONGEST_WORD = 20
NEVER_BREAK = 99  # In place of `LONGEST_WORD`: more letters than fit on a line.

_OWN_COMMANDS = {
    '"': r"\textquotedbl",
    "`": r"\textasciigrave",
    "|": r"\textbar",
    "<": r"\textless",
    ">": r"\textgreater",
    # From the mathematical fonts, which are outlines in every installation.
    "†": r"\ensuremath{\dagger}",
    "‡": r"\ensuremath{\ddagger}",
    "×": r"\ensuremath{\times}",
    "·": r"\ensuremath{\cdot}",
    "→": r"\ensuremath{\rightarrow}",
}
# pylatexenc's entries for these print another letter, or nothing, or need a package.
_UNFIT = frozenset("\xadĦħĸĿŀŉŦŧ⊏⊐\u200c\u2061")
_SYMBOL = re.compile(r"\\ensuremath\{(\\[a-zA-Z]+|-|\^.|_.|\\acute\\[a-z]+)\}|(\\text[a-zA-Z]+|\\quote[a-z]+)")
_PIECES = re.compile(r"[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻]{1,6}|.")
# Doubled, these would merge into a dash, a quotation mark or a single space.
_DOUBLED = re.compile(r"(?<=([-,' ]))(?=\1)")


class Tex(str):
    """LaTeX source, which is not escaped again."""


@cache
def _commands() -> dict[str, str]:
    """The characters that LaTeX can print without further packages, no two of them by the same command."""
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    characters = {command: character for character, command in _OWN_COMMANDS.items()}
    for code, command in sorted(get_builtin_uni2latex_dict().items()):
        if chr(code) not in _UNFIT and chr(code) not in _OWN_COMMANDS and (code < 0x180 or _SYMBOL.fullmatch(command)):
            characters.setdefault(command, chr(code))
    sources = {character: f"{{{command}}}" for command, character in characters.items()}
    for command, character in characters.items():
        # Which of the rarer symbols exist depends on the packages of the paper, so LaTeX decides.
        if not _is_common(character) and (names := re.findall(r"\\[a-zA-Z]+", command)):
            sources[character] = rf"\rgSymbol{{{names[-1]}}}{{{command}}}{{{ord(character):04X}}}"
    return sources


def _is_common(character: str) -> bool:
    is_latin_or_greek = ord(character) < 0x180 or "Α" <= character <= "ω"
    return is_latin_or_greek or character in "–—‘’“”…−∞≤≥" or character in _OWN_COMMANDS


def _pieces(word: str) -> Iterator[tuple[str, int]]:
    """The source of each character, and how many letters' room it may take."""
    for piece in _PIECES.findall(word):
        if piece[0] in "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻":
            raised = unicodedata.normalize("NFKC", piece).replace("−", "$-$")
            yield rf"\textsuperscript{{{raised}}}", len(piece)
        elif command := _commands().get(piece):
            yield command, 5 if command.startswith(r"\rgSymbol") else 1
        elif piece.isascii():
            yield piece, 1
        else:
            yield rf"\rgCode{{{ord(piece):04X}}}", 7


def _word_source(word: str, longest: int) -> str:
    pieces = list(_pieces(word))
    may_break = sum(room for _, room in pieces) > longest
    source, since_break = [], 0
    for piece, room in pieces:
        if may_break and since_break and since_break + room > 5:
            source.append(r"\rgBreak{}")
            since_break = 0
        source.append(piece)
        since_break += room
    return "".join(source)


def _normalise(text: str) -> str:
    return unicodedata.normalize("NFC", printable(text))


@lru_cache(maxsize=16384)
def escape_tex(text: str, longest: int = LONGEST_WORD) -> Tex:
    """ASCII source for `text`. Words of more than `longest` letters may break across lines.

    A character that pdflatex lacks appears as its code point, so that different names stay different.
    """
    source = " ".join(_word_source(word, longest) for word in _normalise(text).split(" "))
    source = _DOUBLED.sub(lambda _: r"{\kern0.08em}", source)
    # At the start of a row or an item, LaTeX would take these for an argument.
    return Tex("{}" + source if source.startswith(("[", "*")) else source)


def prose(value: object) -> Tex:
    """Running text, in which a line break is only white space."""
    return value if isinstance(value, Tex) else escape_tex(str(value).replace("\n", " "))


@lru_cache(maxsize=16384)
def width(text: str) -> float:
    """Roughly the printed width, in ems."""
    return sum(map(_advance, _normalise(text)))


@cache
def _advance(character: str) -> float:
    if character in " .,:;()[]'iljtfr-":
        return 0.36
    if character.isupper() or character in "mw%−+=<>_&":
        return 0.8
    _, letters = next(_pieces(character))
    return 0.54 * letters


def key(name: str) -> Tex:
    """A name as it is typed in a look-up: with a backslash before what TeX would not read as it stands."""
    quoted = re.sub(r"[\\{}%#]|\^{2,}| {2,}", lambda match: "".join("\\" + each for each in match[0]), name)
    return Tex("".join(each if printable(each) == each else rf"\?{{{ord(each):X}}}" for each in quoted))
