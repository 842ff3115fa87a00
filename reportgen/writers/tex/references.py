"""The works that the methods text cites, as citations, as a BibTeX file and as a printed list."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass

from reportgen.text.lists import prose_list
from reportgen.writers.tex.text import Tex, prose


@dataclass(frozen=True)
class Reference:
    """The citation follows the first `mention` in the methods text, in place of any `brackets` that stand there.

    `authors` are written as "Surname, Initials". `source` is the journal, or the publisher of a work without a volume.
    """

    authors: tuple[str, ...]
    year: int
    title: str
    source: str
    _: KW_ONLY
    mention: str
    brackets: str = ""
    volume: str = ""
    number: str = ""
    pages: str = ""
    address: str = ""
    doi: str = ""

    @property
    def key(self) -> str:
        """Apart from any key of the user's, and the same in every report."""
        surname = self.authors[0].partition(",")[0]
        return f"reportgen:{surname.lower().replace(' ', '')}{self.year}"


_ANNALS = "The Annals of Mathematical Statistics"
_SERIES_B = "Journal of the Royal Statistical Society, Series B"
# fmt: off
REFERENCES = (
    Reference(
        ("Benjamini, Y.", "Bogomolov, M."), 2014, "Selective inference on multiple families of hypotheses",
        _SERIES_B, volume="76", number="1", pages="297--318", doi="10.1111/rssb.12028",
        mention="", brackets=" (Benjamini and Bogomolov, 2014)",
    ),
    Reference(
        ("Benjamini, Y.", "Hochberg, Y."), 1995,
        "Controlling the false discovery rate: a practical and powerful approach to multiple testing",
        _SERIES_B, volume="57", number="1", pages="289--300", doi="10.1111/j.2517-6161.1995.tb02031.x",
        mention="Benjamini and Hochberg's", brackets=" (1995)",
    ),
    Reference(
        ("Boschloo, R. D.",), 1970,
        r"Raised conditional level of significance for the $2 \times 2$-table when testing the equality of two "
        "probabilities",
        "Statistica Neerlandica", volume="24", number="1", doi="10.1111/j.1467-9574.1970.tb00104.x", pages="1--35",
        mention="by Boschloo's",
    ),
    Reference(
        ("Brunner, E.", "Munzel, U."), 2000,
        "The nonparametric {Behrens-Fisher} problem: asymptotic theory and a small-sample approximation",
        "Biometrical Journal", volume="42", number="1", pages="17--25",
        mention="Brunner and Munzel", brackets=" (2000)",
    ),
    Reference(
        ("Hodges, J. L.", "Lehmann, E. L."), 1963, "Estimates of location based on rank tests",
        _ANNALS, volume="34", number="2", pages="598--611", doi="10.1214/aoms/1177704172",
        mention="a Hodges-Lehmann",
    ),
    Reference(
        ("Holm, S.",), 1979, "A simple sequentially rejective multiple test procedure",
        "Scandinavian Journal of Statistics", volume="6", number="2", pages="65--70",
        mention="by Holm's",
    ),
    Reference(
        ("Mann, H. B.", "Whitney, D. R."), 1947,
        "On a test of whether one of two random variables is stochastically larger than the other",
        _ANNALS, volume="18", number="1", pages="50--60", doi="10.1214/aoms/1177730491",
        mention="The Mann-Whitney",
    ),
    Reference(
        ("Pratt, J. W.",), 1959, "Remarks on zeros and ties in the {Wilcoxon} signed rank procedures",
        "Journal of the American Statistical Association", volume="54", number="287", pages="655--667",
        doi="10.1080/01621459.1959.10501526",
        mention="by Pratt's",
    ),
    Reference(
        (r"Taillard, {\'E}. D.", "Waelti, P.", "Zuber, J."), 2008, "Few statistical tests for proportions comparison",
        "European Journal of Operational Research", volume="185", pages="1336--1350",
        mention="and Taillard's",
    ),
    Reference(
        ("van Elteren, P. H.",), 1960, "On the combination of independent two-sample tests of {Wilcoxon}",
        "Bulletin of the International Statistical Institute", volume="37", pages="351--361",
        mention="van Elteren's", brackets=" (1960)",
    ),
    Reference(
        ("Welch, B. L.",), 1947,
        "The generalization of `{Student's}' problem when several different population variances are involved",
        "Biometrika", volume="34", number="1--2", pages="28--35", doi="10.1093/biomet/34.1-2.28",
        mention="and Welch's",
    ),
    Reference(
        ("Westfall, P. H.", "Young, S. S."), 1993,
        "Resampling-Based Multiple Testing: Examples and Methods for {$p$}-Value Adjustment",
        "Wiley", address="New York",
        mention="", brackets=" (Westfall and Young, 1993)",
    ),
    Reference(
        ("Wilcoxon, F.",), 1945, "Individual comparisons by ranking methods",
        "Biometrics Bulletin", volume="1", number="6", pages="80--83", doi="10.2307/3001968",
        mention="use Wilcoxon's",
    ),
)
# fmt: on


def with_citations(paragraphs: Sequence[str]) -> tuple[list[Tex], list[Reference]]:
    """The paragraphs as source that cites, and the works that it cites."""
    source, cited = "\n".join(map(prose, paragraphs)), []
    for reference in REFERENCES:
        if (phrase := reference.mention + reference.brackets) in source:
            in_words = reference.brackets.strip() or f"({reference.year})"
            citation = rf"~\rgCitation{{\cite{{{reference.key}}}}}{{{in_words}}}"
            source = source.replace(phrase, reference.mention + citation, 1)
            cited.append(reference)
    return [Tex(text) for text in source.splitlines()], cited


def bibtex_source() -> str:
    """Every work, cited or not, so that any one report's file serves all the reports of a paper."""
    return "\n".join(map(_bibtex_entry, REFERENCES))


def _bibtex_entry(work: Reference) -> str:
    kind, source = ("article", "journal") if work.volume else ("book", "publisher")
    fields = {"author": " and ".join(work.authors), "title": work.title, source: work.source, "year": work.year}
    fields |= {name: getattr(work, name) for name in ("volume", "number", "pages", "address", "doi")}
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind}{{{work.key},\n{lines}}}\n"


def printed_list(works: Sequence[Reference]) -> Tex:
    """The items of a `thebibliography`, for a document that is compiled without BibTeX."""
    return Tex("\n".join(rf"\bibitem{{{work.key}}} {' '.join(_printed_parts(work))}" for work in works))


def _printed_parts(work: Reference) -> Iterator[str]:
    yield f"{prose_list(work.authors)} ({work.year})."
    if work.volume:
        number = f"({work.number})" if work.number else ""
        yield rf"{work.title}. \emph{{{work.source}}} {work.volume}{number}, {work.pages}."
    else:
        yield rf"\emph{{{work.title}}}. {work.address}: {work.source}."
