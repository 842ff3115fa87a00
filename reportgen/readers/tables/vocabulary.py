"""The column names that are recognised. Each is written as `key` leaves it, and earlier names are preferred."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

_UNIT = re.compile(r"(?<=\S)\s*[(\[]([^()\[\]]*)[)\]]\s*$")
_TIME_UNITS = {
    "seconds": "s sec secs second seconds",
    "milliseconds": "ms msec millis milliseconds",
    "microseconds": "us μs microseconds",
    "nanoseconds": "ns nanos nanoseconds",
    "minutes": "min mins minutes",
    "hours": "h hr hrs hours",
}
_CLOCKS = "time runtime cputime walltime wallclock wallclocktime elapsed elapsedtime timeelapsed executiontime exectime"
_CLOCKS += " runningtime totaltime solvetime duration cpu wall"
UNITS = {short: unit for unit, shorts in _TIME_UNITS.items() for short in shorts.split()}


def _words(text: str) -> list[str]:
    return text.split()


def _all(name: str, keys: str) -> dict[str, str]:
    return dict.fromkeys(keys.split(), name)


TIMES = {key: unit for key, unit in UNITS.items() if len(key) > 3 or key in ("sec", "ms", "ns")}
TIMES |= {clock + short: unit for clock in _CLOCKS.split() for short, unit in UNITS.items()}
TIMES |= _all("time", _CLOCKS)

# What a report calls each effort column.
EFFORTS = (
    _all("evaluations", "evaluations evals nevals nevaluations numevals numevaluations functionevaluations fevals")
    | _all("evaluations", "fitnessevaluations evalcount evaluationcount nfe nfes nfev fes fe evaluation eval")
    | _all("evaluations", "neval numberofevaluations numberoffunctionevaluations")
    | _all("effort", "effort")
    | _all("steps", "timesteps totaltimesteps envsteps environmentsteps globalstep totalsteps timestep")
    | _all("steps", "timestepstotal misctotaltimesteps totalenvinteracts numenvstepssampledlifetime")
    | _all("frames", "frames frame")
    | TIMES
    | _all("steps", "steps step stepcount")
    | _all("iterations", "iterations iteration iters iter niter nit trainingiteration")
    | _all("generations", "generations generation gen ngen")
    | _all("epochs", "epochs epoch")
    | _all("episodes", "episodes episode")
    | _all("time", "t")  # Last, since it can be a temperature.
)
TIMES |= _all("time", "t")

_MEASURES = _words("""value cost fitness loss error objective objectivevalue objvalue obj objval fval fvalue fx
    fitnessvalue objectivefunction objectivefunctionvalue functionvalue chartsepisodicreturn
    score result regret reward return episodereward episodereturn episodicreturn meanreward meanreturn evalreward
    evalreturn accuracy acc testaccuracy testacc valaccuracy valacc validationaccuracy testloss valloss validationloss
    testerror coverage length tourlength makespan distance energy gap profit quality performance rmse mse mae auc
    latency throughput hypervolume hv igd metricvalue indicatorvalue f y""")
BEST = ["bestsofar", *(f"{word}{name}" for word in ("best", "bestsofar", "final") for name in _MEASURES)]
BEST += _words("fbest fmin best incumbent currentbest globalbest gbest bestfit")

ROLES = {
    "algorithm": _words("""algorithm algorithmname algorithmid algo alg algname algid optimizer optimiser optimizername
        solver solvername method methodname heuristic fuzzer agent sampler approach strategy classifier model"""),
    "problem": _words("""problem problemname problemid function functionname functionid func funcid fid benchmark
        benchmarkname dataset datasetname task taskname environment env envname envid game instance
        instancename testfunction testproblem benchmarkfunction"""),
    "run": _words("""run runid runno runnumber runindex trial trialid repetition rep repeat replicate replication
        executionid execution seed randomseed fold"""),
    "effort": list(EFFORTS),
    "value": BEST + _MEASURES,
    "solved": _words("solved success successful succeeded found issolved issuccess hit targethit targetreached"),
    "dimension": _words("dimension dimensions dimensionality dim dims ndim"),
    "group": _words("group problemgroup functiongroup family category"),
    "budget": ["budget"],
    "metric": _words("metric metricname indicator indicatorname measure"),
    "best_at": _words("""timetobest besttime timebest ttb bestat foundat evaluationstobest evalstobest iterationstobest
        bestiteration bestiter bestgeneration"""),
}
ROLE_OF = {name: role for role, names in ROLES.items() for name in names}
RANK = {name: rank for names in ROLES.values() for rank, name in enumerate(names)}

SUMMARIES = set(_words("mean average avg median std sd stdev stddev standarddeviation var variance sem iqr"))
SUMMARIES |= set(_words("min max best worst total sum rank meanrank averagerank avgrank"))
# In a wide table, the columns that number the rows, give a problem's size, or give a value to compare with.
COUNTERS = set(_words("no nr num id sno slno srno"))
SIZES = set(_words("n size nodes vertices edges cities jobs machines customers"))
BOUNDS = set(_words("bks bestknown optimum fopt lb ub lowerbound upperbound"))
MAXIMIZED = dict.fromkeys(["hv", "hypervolume"], True)
MAXIMIZED |= dict.fromkeys(_words("nhv igd igdplus gd ep epsilon spread gspread"), False)


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A column's name without case, punctuation or a unit in brackets."""
    return re.sub(r"[\W_]+", "", _UNIT.sub("", name).casefold())


def effort_name(column: str) -> str:
    unit = _UNIT.search(column)
    if key(column) in TIMES and unit:
        return UNITS.get(unit[1].strip().casefold(), column)
    return EFFORTS.get(key(column), column)


@dataclass(frozen=True)
class Dialect:
    """A tool's table, recognised by holding all the columns of `marks`. `roles` overrule the usual names.

    Where the marks are common words, the table must also hold the columns of `spelt`, letter for letter.
    """

    name: str = "long table"
    marks: str = ""
    roles: Mapping[str, str] = field(default_factory=dict)
    value: str = ""
    effort: str = ""
    maximize: bool | None = None
    track: Literal["best", "current"] | None = None
    rows: str | None = None
    spelt: tuple[str, ...] = ()


FUZZBENCH = Dialect(
    "FuzzBench table",
    "fuzzer benchmark trialid time edgescovered",
    {"value": "edgescovered", "effort": "time"},
    "edges covered",
    "seconds",
    maximize=True,
    track="best",
)
BENCHOPT = Dialect(
    "benchopt table",
    "solvername stopval time",
    {"problem": "dataname datasetname objectivename", "run": "idxrep", "effort": "time", "value": "objectivevalue"},
    "objective value",
    "seconds",
    maximize=False,
    rows="efforts",
)
NEVERGRAD = Dialect(
    "nevergrad table",
    "optimizername budget loss elapsedtime",
    {"problem": "functionname functionclass name", "run": "", "effort": "", "value": "loss"},
    maximize=False,
    rows="runs",
)
OPTUNA = Dialect("Optuna table", "number state", {"effort": "number"}, effort="trials", track="best", rows="efforts")
DOPAMINE = Dialect(
    "Dopamine table",
    "iteration value agent",
    {"value": "value"},
    "return",
    "",
    True,
    "current",
    "efforts",
    ("Agent", "Iteration", "Value"),
)
_PROGRESS = (
    ("Stable-Baselines3", "timetotaltimesteps", "rollouteprewmean"),
    ("Stable-Baselines3", "timetotaltimesteps", "evalmeanreward"),
    ("Baselines", "misctotaltimesteps", "eprewmean"),
    ("RLlib", "timestepstotal", "episoderewardmean"),
    ("RLlib", "numenvstepssampledlifetime", "envrunnersepisodereturnmean"),
    ("Spinning Up", "totalenvinteracts", "averagetestepret"),
    ("Spinning Up", "totalenvinteracts", "averageepret"),
)
DIALECTS = (
    FUZZBENCH,
    BENCHOPT,
    NEVERGRAD,
    OPTUNA,
    DOPAMINE,
    Dialect("jMetal table", "algorithm problem indicatorname executionid indicatorvalue"),
    Dialect("SAES table", "algorithm instance metricname executionid metricvalue"),
    # These clocks tell the time of day or of upload, so steps are the effort.
    Dialect("table of TensorBoard scalars", "step tag value", {"metric": "tag", "effort": "step"}),
    Dialect("TensorBoard table", "walltime step value", {"effort": "step"}, spelt=("Wall time",)),
    Dialect("Weights & Biases history", "step runtime timestamp", {"effort": "globalstep step"}, spelt=("_step",)),
    *(
        Dialect(
            f"{tool} progress table",
            f"{steps} {reward}",
            {"effort": steps, "value": reward},
            "mean episode reward",
            "steps",
            maximize=True,
            track="current",
            rows="efforts",
        )
        for tool, steps, reward in _PROGRESS
    ),
)
# nevergrad's columns that do not describe the problem.
OUTCOMES = {"elapsedbudget", "elapsedtime", "pseudotime", "seed", "error", "session", "testloss"}
KNOWN = ROLE_OF.keys() | {mark for dialect in DIALECTS for mark in dialect.marks.split()}
