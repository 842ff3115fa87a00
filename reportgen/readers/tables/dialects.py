"""The tables of known tools. Each declares its quirks here, so that the general code names no tool."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from reportgen.readers.vocabulary.columns import ROLE_OF, key


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """A tool's table, recognised by holding all the columns of `marks`. Columns are named as `key` leaves them.

    Where the marks are common words, the table must also hold the columns of `spelt`, letter for letter, and with
    `exclusive` no others. `roles` overrule the usual names: several problem columns make one name, and of several
    columns for another role the first that is there is taken. `value`, `effort`, `maximize` and `track` describe the
    first choice of value and effort, and `rows` is what `--rows` would say.
    """

    name: str = "long table"
    marks: str = ""
    spelt: tuple[str, ...] = ()
    exclusive: bool = False
    roles: Mapping[str, str] = field(default_factory=dict)
    value: str = ""
    effort: str = ""
    maximize: bool | None = None
    track: Literal["best", "current"] | None = None
    rows: str | None = None
    # A pattern for the headings of the columns that the tool adds for its own records.
    bookkeeping: str = ""
    # The other results that a user may want in place of the value, each with its name in a report.
    other_values: Mapping[str, str] = field(default_factory=dict)
    # The entries of its column of metrics for which lower is better, though their names do not say so.
    minimised_metrics: str = ""
    # Each row is a trial, counted from 0, whose value counts only if the first of these columns holds the second word.
    trial_state: tuple[str, str] | None = None
    # Any further column that varies among one algorithm's runs describes the problem.
    describes_problems: bool = False
    names_problem_by_file: bool = False
    # The tool repeats rows by design, and merges experiments whose run ids may coincide.
    repeats_rows: bool = False

    def names_column(self, role: str, heading: str) -> bool:
        """Whether `heading` is one of the tool's own columns for this role."""
        return key(heading) in self.roles.get(role, "").split()


_PROGRESS = (
    ("Stable-Baselines3", "timetotaltimesteps", "rollouteprewmean evalmeanreward"),
    ("Baselines", "misctotaltimesteps", "eprewmean"),
    ("RLlib", "timestepstotal", "episoderewardmean"),
    ("RLlib", "numenvstepssampledlifetime", "envrunnersepisodereturnmean"),
    ("Spinning Up", "totalenvinteracts", "averagetestepret averageepret"),
)
DIALECTS = (
    Dialect(
        name="FuzzBench table",
        marks="fuzzer benchmark trialid time edgescovered",
        roles={"value": "edgescovered", "effort": "time"},
        value="edges covered",
        effort="seconds",
        maximize=True,
        track="best",
        bookkeeping=".*",
        other_values={"bugscovered": "bugs covered"},
        repeats_rows=True,
    ),
    *(
        Dialect(
            name="AFL++ plot data",
            marks=f"relativetime cyclesdone mapsize {value}",
            roles={"value": value, "effort": "relativetime"},
            value=name,
            effort="seconds",
            maximize=True,
            track="best",
            rows="efforts",
            bookkeeping=".*",
            other_values={"savedcrashes": "saved crashes"},
        )
        for value, name in (("edgesfound", "edges found"), ("mapsize", "map coverage"))
    ),
    Dialect(
        name="benchopt table",
        marks="solvername stopval time",
        roles={
            "problem": "dataname datasetname objectivename",
            "run": "idxrep",
            "effort": "time",
            "value": "objectivevalue",
        },
        value="objective value",
        effort="seconds",
        maximize=False,
        track="best",
        rows="efforts",
        bookkeeping=".*",
    ),
    Dialect(
        name="nevergrad table",
        marks="optimizername budget loss elapsedtime",
        roles={"problem": "functionname functionclass name", "run": "", "effort": "", "value": "loss"},
        maximize=False,
        rows="runs",
        bookkeeping="info/.*|elapsed_budget|elapsed_time|pseudotime|seed|session|test_loss",
        describes_problems=True,
    ),
    Dialect(
        name="Optuna table",
        marks="number state",
        roles={"effort": "number"},
        effort="trials",
        track="best",
        rows="efforts",
        bookkeeping="(params|datetime|user_attrs|system_attrs(?!_constraints)|values)_.*|duration",
        trial_state=("state", "COMPLETE"),
    ),
    Dialect(
        name="Dopamine table",
        marks="iteration value agent",
        spelt=("Agent", "Iteration", "Value"),
        exclusive=True,
        roles={"value": "value"},
        value="return",
        maximize=True,
        track="current",
        rows="efforts",
        names_problem_by_file=True,
    ),
    Dialect(
        name="Lab properties",
        marks="algorithm domain problem id coverage",
        roles={"problem": "domain problem", "effort": "totaltime plannertime", "solved": "coverage", "value": ""},
        effort="seconds",
        rows="runs",
        bookkeeping=".*",
    ),
    Dialect(
        name="jMetal table",
        marks="algorithm problem indicatorname executionid indicatorvalue",
        minimised_metrics="sp gsp",
    ),
    Dialect(name="SAES table", marks="algorithm instance metricname executionid metricvalue"),
    # These clocks tell the time of day or of upload, so steps are the effort.
    Dialect(name="table of TensorBoard scalars", marks="step tag value", roles={"metric": "tag", "effort": "step"}),
    Dialect(name="TensorBoard table", marks="walltime step value", spelt=("Wall time",), roles={"effort": "step"}),
    Dialect(
        name="Weights & Biases history",
        marks="step runtime timestamp",
        spelt=("_step",),
        roles={"effort": "globalstep step"},
    ),
    *(
        Dialect(
            name=f"{tool} progress table",
            marks=f"{steps} {reward}",
            roles={"effort": steps, "value": rewards},
            value="mean episode reward",
            effort="steps",
            maximize=True,
            track="current",
            rows="efforts",
            bookkeeping="(?!config/).*",
        )
        for tool, steps, rewards in _PROGRESS
        for reward in rewards.split()
    ),
)
KNOWN = ROLE_OF.keys() | {mark for dialect in DIALECTS for mark in dialect.marks.split()}


@lru_cache(maxsize=64)
def dialect_of(header: tuple[str, ...]) -> Dialect:
    keys = {key(name) for name in header}
    for dialect in DIALECTS:
        fits = keys.issuperset(dialect.marks.split()) and set(header).issuperset(dialect.spelt)
        if fits and (not dialect.exclusive or len(header) == len(dialect.spelt)):
            return dialect
    return Dialect()
