"""The metric, problems and algorithms that the words of a table's or a figure's request stand for."""

from collections.abc import Collection, Sequence

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.problem import Problem
from reportgen.model.records import Records
from reportgen.settings import Settings


def chosen_metric(name: str | None, metrics: Sequence[Records]) -> int:
    """Its place among the `metrics`, of which the first is the main one."""
    labels = [each.label for each in metrics]
    for names in labels, [each.metric.name for each in metrics]:
        if name in names:
            return names.index(name)
    if name is None:
        return 0
    raise ReportgenError(f"This report has no metric '{name}'.", closest_names(name, labels))


def chosen_problems(globs: Sequence[str], problems: Sequence[Problem], settings: Settings) -> list[int]:
    """Places in the order of the globs, or all. A problem's own name stands for it alone, and a function's for it in
    every dimension.
    """
    by_name = {problem.name: place for place, problem in enumerate(problems)}
    logged = {shown: name for name, shown in settings.names.items()}

    def matches(glob: str, problem: Problem) -> bool:
        names = {problem.name, logged.get(problem.name, problem.name)}
        return any(settings.matches(glob, name, problem.function) for name in names)

    places: list[int] = []
    for glob in globs:
        own = [by_name[glob]] if glob in by_name else [at for at, each in enumerate(problems) if matches(glob, each)]
        if not own:
            raise ReportgenError(f"No problem matches '{glob}'.", closest_names(glob, by_name))
        places += own
    return list(dict.fromkeys(places)) or list(range(len(problems)))


def chosen_algorithm(name: str, known: Collection[str], settings: Settings) -> str:
    """The name as it is shown, for that or for the logged one."""
    shown = name if name in known else settings.names.get(name, name)
    if shown not in known:
        raise ReportgenError(f"There is no algorithm called '{name}' to show.", closest_names(name, known))
    return shown
