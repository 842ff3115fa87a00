"""What is known of a problem, apart from its runs."""

from dataclasses import KW_ONLY, dataclass


@dataclass(frozen=True)
class Problem:
    """A problem, with what the format or the user says about it.

    Problems with the same `function` are one function in several dimensions. `target` and `budget` are the
    format's own. `optimum`, `reference` and `scale` (the values that normalise to 0 and 1) come from options.
    Where the value is a time and some runs failed, `budget` is the cutoff at which those count as unsolved.
    `maximize` is set where the direction is not that of the study's `Metric`.
    `size` is what a column such as `n` says; unlike a dimension, it is no part of the name and scales no effort.
    `best_known` is the value that gaps are measured from, and `is_optimal` says that nothing should beat it. It comes
    from a column or from `--optima`; only the option also sets `optimum`, which is a target.
    """

    name: str
    _: KW_ONLY
    function: str = ""
    dimension: int | None = None
    group: str = ""
    target: float | None = None
    budget: float | None = None
    optimum: float | None = None
    reference: float | None = None
    scale: tuple[float, float] | None = None
    maximize: bool | None = None
    size: int | None = None
    best_known: float | None = None
    is_optimal: bool = False

    @property
    def size_or_dimension(self) -> int | None:
        return self.dimension if self.size is None else self.size
