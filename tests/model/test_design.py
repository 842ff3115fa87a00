import pytest

from reportgen.analysis.align.registry import ALIGNERS
from reportgen.model.design import Design, Metric, StudyKind


@pytest.mark.parametrize("kind", StudyKind)
def test_each_kind_has_an_aligner_and_survives_storage(kind):
    design = Design(kind=kind, metric=Metric(name="reward", maximize=True, unit="points"), effort_name="steps")
    assert kind in ALIGNERS
    assert Design.from_json(design.to_json()) == design
