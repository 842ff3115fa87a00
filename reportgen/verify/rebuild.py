"""A report of this version of reportgen is built again whole, and compared."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from reportgen import pipeline
from reportgen.document.sections.methods import library_versions
from reportgen.model.records import Records
from reportgen.settings import Settings
from reportgen.tasks import Progress, Tasks
from reportgen.text.lists import count_of, prose_list
from reportgen.verify.data_files import differences_in_file
from reportgen.verify.documents import compare_document
from reportgen.verify.findings import compare_findings
from reportgen.verify.tolerance import Tolerance
from reportgen.verify.verification import Manifest, Verification
from reportgen.writers.registry import WRITERS
from reportgen.writers.typesetting import missing_pango, typesetter

Files = Mapping[str, bytes]

_PDF = "report.pdf"


def compare_with_rebuild(
    manifest: Manifest, stored: Files, records: Records, options: Settings, progress: Progress
) -> Verification:
    formats = [name for name in WRITERS if name in manifest["formats"]]
    lacks_pango = "pdf" in formats and bool(missing_pango())
    rebuilt = _rebuild(records, options, [name for name in formats if name != "pdf" or not lacks_pango], progress)
    not_rebuilt = [_PDF] if lacks_pango and _PDF in stored else []
    other_versions = _other_versions(manifest)
    other_pango = _PDF in rebuilt and typesetter() != manifest.get("typesetter")
    lacks_templates = bool(records.settings.templates and not options.templates)
    own_names = [*records.algorithms, *(problem.name for problem in records.problems)]
    libraries = (manifest["libraries"], library_versions())
    tolerance = Tolerance(libraries=libraries, stored=stored, rebuilt=rebuilt, names=own_names)

    comparison = Verification(differences=_differences_in_names(manifest, stored, rebuilt, not_rebuilt))
    own_documents, redrawn, pictures = [], [], _requested_pictures(records.settings)
    for name in filter(stored.__contains__, rebuilt):
        may_be_own = lacks_templates and _comes_from_template(name)
        if other_versions and name in pictures and stored[name] != rebuilt[name]:
            redrawn.append(name)
        elif _is_document(name) and (other_versions or may_be_own or (other_pango and name == _PDF)):
            document = compare_document(name, stored, rebuilt[name], tolerance)
            if may_be_own and document.differences:
                own_documents.append(name)
            else:
                comparison += document
        else:
            differences = differences_in_file(name, stored[name], rebuilt[name], tolerance if other_versions else None)
            comparison += Verification(differences=tuple(differences))

    comparison += _remarks_on_rebuild(stored, rebuilt, [*own_documents, *redrawn], other_versions, other_pango)
    if redrawn:
        names = _name_files(redrawn)
        remark = f"Other libraries draw in other ways, so {names} could be checked only by hash."
        comparison += Verification(remarks=(remark,), unconfirmed=(f"the content of {names}",))
    if own_documents:
        reason = "It used its own templates (give them with --templates DIR)"
        comparison += _compare_findings_only(stored, own_documents, records, reason)
    if not_rebuilt:
        comparison += _compare_findings_only(stored, not_rebuilt, records, "Pango is missing here")
    return comparison


def _other_versions(manifest: Manifest) -> list[str]:
    """Each library whose version here is not the one that built the report."""
    there = manifest["libraries"]
    return [
        f"{name} {there.get(name)}, here {here}" for name, here in library_versions().items() if there.get(name) != here
    ]


def _rebuild(records: Records, options: Settings, formats: Sequence[str], progress: Progress) -> Files:
    templates = options.templates if records.settings.templates else None
    settings = replace(records.settings, templates=templates, jobs=options.jobs)
    with Tasks(settings, progress) as tasks:
        _, files = pipeline.files_of(pipeline.analyze(records, settings, tasks), settings, formats, tasks)
    return {name: bytes(content) for name, content in files.items()}


def _requested_pictures(settings: Settings) -> set[str]:
    """The files that matplotlib draws."""
    files = [name for request in settings.figures for name in request.file_names]
    return {*(f"paper/{name}" for name in files), *(f"tex/figures/{PurePosixPath(name).stem}.pdf" for name in files)}


def _is_document(name: str) -> bool:
    return name != "results.json" and not name.startswith(("tables/", "data/"))


def _comes_from_template(name: str) -> bool:
    return _is_document(name) and not name.startswith(("figures/", "paper/", "tex/tables/", "tex/figures/"))


def _differences_in_names(
    manifest: Manifest, stored: Files, rebuilt: Files, not_rebuilt: Sequence[str]
) -> tuple[str, ...]:
    unlisted = [name for name in rebuilt if name not in manifest["files"]]
    surplus = [name for name in stored if name not in rebuilt and name not in not_rebuilt]
    return (
        *(f"{name} belongs to the report, but the manifest does not list it." for name in unlisted),
        *(f"{name} is in the manifest, but the rebuild has none." for name in surplus),
    )


def _remarks_on_rebuild(
    stored: Files, rebuilt: Files, not_compared: Sequence[str], other_versions: Sequence[str], other_pango: bool
) -> Verification:
    compared = [name for name in rebuilt if name in stored and name not in not_compared]
    unequal = [name for name in compared if stored[name] != rebuilt[name]]
    pdfs = [name for name in unequal if name.endswith(".pdf")]
    if other_versions:
        remarks = [
            f"It was built with other versions ({'; '.join(other_versions)}). So its numbers, verdicts and text were "
            "compared with a rebuild from the stored records, allowing for rounding noise and the line of versions."
        ]
        if any(name.startswith("data/") for name in unequal):
            remarks.append("The records in data/, from which it was rebuilt, were checked by their hashes only.")
    else:
        pdfs = [name for name in pdfs if name == _PDF and other_pango]
        files = count_of(len(compared) - len(pdfs), "file")
        remarks = [f"{files} were rebuilt from the stored records and compared byte for byte."]
        if pdfs:
            remarks.append("Pango differs here, so the PDF was compared by its text and its attached tables.")
    if pdfs:
        remarks.append(f"Not compared: the drawings, type, footers and page numbers of {_name_files(pdfs)}.")
    return Verification(remarks=tuple(remarks))


def _compare_findings_only(stored: Files, documents: Sequence[str], records: Records, reason: str) -> Verification:
    names = _name_files(documents)
    limit = Verification(
        remarks=(f"{reason}, so {names} could be checked only by hash and against the findings of results.json.",),
        unconfirmed=(f"the content of {names}",),
    )
    return limit + compare_findings(stored, documents, records.algorithms, built_in=False)


def _name_files(names: Sequence[str]) -> str:
    figures = [name for name in names if name.startswith("tex/figures/")]
    others = [name for name in names if name not in figures]
    return prose_list([*others, f"{count_of(len(figures), 'file')} in tex/figures"] if figures else others)
