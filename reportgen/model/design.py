"""The design of a study: its kind, what it measures, and what it counts as effort."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

CHECKPOINTS = "checkpoints"  # The effort of logs whose records are only numbered.


class StudyKind(Enum):
    """What the logs hold of a run. `readers.normalise` decides it, and `analysis.align` has an aligner for each."""

    FINAL_VALUES = auto()  # One result a run. Its effort, if logged, is no axis.
    SOLVED_OR_NOT = auto()  # One row a run: whether it was solved, and the effort spent.
    BEST_SO_FAR = auto()  # Several records a run, of which the best so far counts.
    LEARNING_CURVES = auto()  # Several records a run, which count as logged.


# Stored reports spell a kind as two words, "kind" and "track".
_STORED_AS = {
    StudyKind.FINAL_VALUES: ("final", "best"),
    StudyKind.SOLVED_OR_NOT: ("found", "best"),
    StudyKind.BEST_SO_FAR: ("traces", "best"),
    StudyKind.LEARNING_CURVES: ("traces", "current"),
}


@dataclass(frozen=True, kw_only=True)
class Metric:
    """What was measured. `name` is empty where the logs hold no values, and `unit` is what a column of units says."""

    name: str
    maximize: bool
    unit: str = ""

    @property
    def sign(self) -> float:
        """The factor that turns values into scores, of which lower is always better."""
        return -1.0 if self.maximize else 1.0

    @property
    def label(self) -> str:
        """The name, with the unit if that is known."""
        return f"{self.name} ({self.unit})" if self.unit else self.name


@dataclass(frozen=True, kw_only=True)
class Design:
    """`effort_name` is empty where the logs hold no efforts."""

    kind: StudyKind
    metric: Metric
    effort_name: str

    @property
    def has_values(self) -> bool:
        return bool(self.metric.name)

    @property
    def has_effort_axis(self) -> bool:
        return self.kind is not StudyKind.FINAL_VALUES

    @property
    def has_traces(self) -> bool:
        return self.kind in (StudyKind.BEST_SO_FAR, StudyKind.LEARNING_CURVES)

    @property
    def is_solved_or_not(self) -> bool:
        return self.kind is StudyKind.SOLVED_OR_NOT

    @property
    def is_learning_curve(self) -> bool:
        return self.kind is StudyKind.LEARNING_CURVES

    @property
    def has_best_so_far_values(self) -> bool:
        return self.kind is StudyKind.BEST_SO_FAR and self.has_values

    @property
    def is_judged_by_success(self) -> bool:
        """Whether success is the main measure, and any values come second."""
        return self.is_solved_or_not or not self.has_values

    def with_metric(self, **changes: Any) -> "Design":
        return replace(self, metric=replace(self.metric, **changes))

    def to_json(self) -> dict[str, Any]:
        """The object "metric" of `study.json` and `results.json`."""
        kind, track = _STORED_AS[self.kind]
        return {
            "kind": kind,
            "value": self.metric.name,
            "effort": self.effort_name,
            "maximize": self.metric.maximize,
            "track": track,
            "unit": self.metric.unit,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Design":
        kinds = {words: kind for kind, words in _STORED_AS.items()}
        metric = Metric(name=stored["value"], maximize=stored["maximize"], unit=stored.get("unit", ""))
        return cls(kind=kinds[stored["kind"], stored["track"]], metric=metric, effort_name=stored["effort"])


def metric_label(design: Design, on_further_axis: bool) -> str:
    """What tells a metric from a report's others, as in the column `metric` of its tables."""
    name = design.metric.name or "success"
    return f"{name} by {design.effort_name}" if on_further_axis else name
