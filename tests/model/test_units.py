import pytest

from reportgen.model.units import conversion_factor, unit_of


@pytest.mark.parametrize(
    ("source", "target", "factor"),
    [
        ("ms", "s", 0.001),
        ("µs/op", "ns/op", 1000),
        ("ops/min", "ops/s", 1 / 60),
        ("GiB", "MiB", 1024),
        ("points", "Points", 1),
        ("ms/op", "ops/s", None),
        ("MB", "s", None),
        ("EUR", "USD", None),
    ],
)
def test_conversions(source, target, factor):
    assert conversion_factor(source, target) == pytest.approx(factor)


@pytest.mark.parametrize(("text", "maximize"), [("ms", False), ("B/op", False), ("MB/s", True), ("req per sec", True)])
def test_only_speeds_are_maximised(text, maximize):
    assert unit_of(text).maximize == maximize


@pytest.mark.parametrize("text", ["", "cost", "train/loss", "a/b/s", "10/s"])
def test_other_text_is_no_unit(text):
    assert unit_of(text) is None
