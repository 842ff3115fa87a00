"""What was known before these runs: best known values, and the results that others have published."""

from dataclasses import dataclass

BEST_KNOWN_COLUMNS = (
    *("problem", "size", "best_known", "algorithm", "runs", "best", "mean", "worst"),
    *("best_gap", "mean_gap", "hits", "time_to_best", "is_new_best"),
)


@dataclass(frozen=True)
class Published:
    """The final values of an algorithm on a problem as a paper gives them: mean, standard deviation and run count."""

    algorithm: str
    problem: str
    mean: float
    sd: float
    n: int
