"""The algorithms and problems that came, went, or got another name."""

from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from fnmatch import fnmatchcase

from reportgen.analysis.baseline.cases import Key
from reportgen.model.changes import Change, ChangeKind, GateTest, Gone
from reportgen.model.records import Records
from reportgen.settings import Settings

_SIMILAR = 0.6


def new_names(records: Records) -> dict[str, str]:
    """The display names of these runs, for earlier reports that still have the logged ones."""
    present = {*records.algorithms, *(problem.name for problem in records.problems)}
    return {old: new for old, new in records.settings.names.items() if old not in present}


def gone_names(now: Collection[Key], before: Collection[Key], settings: Settings) -> list[Gone]:
    """The algorithms, then the problems. A problem that only retired algorithms ran goes with them."""
    gone: list[Gone] = []
    for part in 0, 1:
        staying = [key for key in before if not any(each.is_retired and each.name == key[0] for each in gone)]
        present, earlier = {key[part] for key in now}, dict.fromkeys(key[part] for key in staying)
        newcomers = sorted(present - {key[part] for key in before})
        for name in (name for name in earlier if name not in present):
            is_retired = any(name == glob or fnmatchcase(name, glob) for glob in settings.retired)
            successor = "" if is_retired else _most_similar(name, newcomers)
            newcomers = [each for each in newcomers if each != successor]
            gone.append(Gone(name=name, is_algorithm=not part, is_retired=is_retired, successor=successor))
    return gone


def _most_similar(name: str, candidates: Collection[str]) -> str:
    def similarity(other: str) -> float:
        shorter, longer = sorted((name.casefold(), other.casefold()), key=len)
        ratio = SequenceMatcher(None, shorter, longer).ratio()
        return max(ratio, _SIMILAR) if len(shorter) > 1 and shorter in longer else ratio

    best = max(candidates, key=similarity, default="")
    return best if best and similarity(best) >= _SIMILAR else ""


def added_and_removed(now: Collection[Key], before: Collection[Key], gone: Collection[Gone]) -> Iterator[Change]:
    for algorithm, problem in now:
        if (algorithm, problem) not in before:
            yield Change(test=GateTest.NAMES, change=ChangeKind.ADDED, algorithm=algorithm, problem=problem)
    by_name = {(each.is_algorithm, each.name): each for each in gone}
    for algorithm, problem in before:
        if (algorithm, problem) not in now:
            causes = [by_name[key] for key in ((True, algorithm), (False, problem)) if key in by_name]
            is_retired = any(each.is_retired for each in causes)
            change = ChangeKind.RETIRED if is_retired else ChangeKind.REMOVED
            fails_gate = bool(causes) and not is_retired
            yield Change(
                test=GateTest.NAMES, change=change, algorithm=algorithm, problem=problem, fails_gate=fails_gate
            )
