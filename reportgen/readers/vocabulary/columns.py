"""The column names that are recognised. Each is written as `key` leaves it, and earlier names are preferred."""

import re
from collections.abc import Sequence
from functools import lru_cache

from reportgen.model.units import TIME_UNITS

_UNIT = re.compile(r"(?<=\S)\s*[(\[]([^()\[\]]*)[)\]]\s*$")
_CLOCKS = "time runtime cputime walltime wallclock wallclocktime elapsed elapsedtime timeelapsed executiontime exectime"
_CLOCKS += " runningtime totaltime solvetime solvingtime solutiontime computationtime realtime duration cpu wall"
UNITS = {short: unit for unit, (_, shorts) in TIME_UNITS.items() for short in shorts.split()}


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

_ALGORITHMS = _words("""algorithm algo alg optimizer optimiser solver method heuristic fuzzer agent sampler approach
    strategy classifier framework planner learner library model""")
_ALGORITHM_IDS = {"algorithm": ["algorithmid"], "alg": ["algid"]}

ROLES = {
    "algorithm": [name for noun in _ALGORITHMS for name in (noun, f"{noun}name", *_ALGORITHM_IDS.get(noun, ()))],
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
SUMMARIES |= set(_words("min max best worst total sum rank meanrank averagerank avgrank geomean wins"))
SUMMARIES |= set(_words("mittelwert stdabw summe gesamt moyenne somme média promedio suma"))
# In a wide table, the columns that number the rows or give a problem's size.
COUNTERS = set(_words("no nr num id sno slno srno"))
SIZES = set(_words("n size nodes vertices edges cities jobs machines customers"))
# What a run used up, beside its time.
RESOURCES = set(_words("memory mem rss maxrss ram peak mb kb gb bytes cpu energy calls decisions restarts"))
SETTINGS = set(
    _words("""lr learningrate batchsize batch popsize population populationsize f cr sigma alpha beta gamma
    epsilon lambda mu k temperature threads config configuration setting settings variant version n size""")
)
# Each kind of incidental column by the head nouns of its names.
_PLACES = "host hostname node nodename machine server computer worker ip user username partition queue core thread"
_INCIDENTAL = {
    "a host name": _PLACES,
    "an identifier": "pid job jobid uuid guid hash checksum seed rng logfile log logdir outfile",
    "a remark": "note notes comment comments remark remarks description",
}
_TRAILING = {"id", "name", "number", "index", "path", "file", "state"}
_CLOCK_WORDS = {"timestamp", "date", "datetime", "start", "started", "end", "ended", "created", "finished", "stamp"}
_HOST = re.compile(r"(node|host|server|worker|compute|machine|gpu|cn|srv|ip)[-_]?\d[\w.-]*", re.IGNORECASE)
_TIMESTAMP = re.compile(r"\d{4}([-/.])\d\d?\1\d\d?(\b|T)|\d\d?([-/.])\d\d?\3\d{4}\b|\w{3} \w{3} +\d\d? \d\d:\d\d")


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A column's name without case, punctuation or a unit in brackets."""
    return re.sub(r"[\W_]+", "", _UNIT.sub("", name).casefold())


def unit_in(name: str) -> str:
    """The unit in a name's brackets, or else the name, which may be a unit itself."""
    return unit[1].strip() if (unit := _UNIT.search(name)) else name


def effort_name(column: str) -> str:
    unit = _UNIT.search(column)
    if key(column) in TIMES and unit:
        return UNITS.get(unit[1].strip().casefold(), column)
    return EFFORTS.get(key(column), column)


def words_of(name: str) -> list[str]:
    """The words of a name in lower case, whether blanks, signs or capitals part them."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


@lru_cache(maxsize=4096)
def statistic_in(name: str) -> str:
    """The word by which a name says that it is a statistic, as in mean_error or f_best; else nothing."""
    return next((word for word in (key(name), *words_of(name)) if word in SUMMARIES - {"total", "sum", "rank"}), "")


@lru_cache(maxsize=4096)
def names_measurement(name: str) -> bool:
    """Whether the name is that of something that a run gives or uses up, and so of no setting."""
    words = words_of(name)
    is_limit = {"limit", "budget", "rate"} & set(words) or ("max" in words and not RESOURCES & set(words))
    if key(name) in SETTINGS or is_limit:
        return False
    roles = {ROLE_OF.get(word) for word in (key(name), *words[-1:]) if len(word) > 1}
    return bool(roles & {"value", "effort", "best_at"} or set(words) & RESOURCES)


@lru_cache(maxsize=4096)
def names_summary(name: str) -> bool:
    """Whether a row or a column of this name sums up others: "Mean ± SD" or "Avg. time", but not "max-cut"."""
    words = set(words_of(name))
    others = words - SUMMARIES - {"all", "overall", "time", "cost", "value", "gap", "geo", "geometric", "of", "grand"}
    return key(name) in SUMMARIES or (
        bool(words & {*SUMMARIES, "all", "overall"}) and not others and not re.search(r"\d", name)
    )


def role_to_select_by(name: str) -> str:
    """Which of a run's names `--where` means by this word, in logs of any format; else nothing."""
    role = "function" if key(name) == "function" else ROLE_OF.get(key(name), "")
    return role if role in ("algorithm", "problem", "function", "run", "dimension", "group") else ""


def is_index(name: str) -> bool:
    return key(name) in ("", "index", "unnamed0", "unnamed01")


def is_timestamp(cell: str) -> bool:
    return bool(_TIMESTAMP.match(cell))


def are_epoch_times(low: float, high: float) -> bool:
    """Whether numbers lie within a year between 2011 and 2039, counted in seconds or milliseconds since 1970."""
    return any(1.3e9 < low / size <= high / size < min(2.2e9, low / size + 3e7) for size in (1, 1000))


def incidental_role(name: str, cells: Sequence[str]) -> str:
    """What a column says about where and when a run happened, by its name or its first cells; else nothing."""
    filled, words = [cell for cell in cells if cell], words_of(name)
    if filled and all(map(is_timestamp, filled)):
        return "a timestamp"
    if _CLOCK_WORDS & set(words) and all(re.match(r"\d{9}|\d\d?:\d\d", cell) for cell in filled):
        return "a timestamp"
    nouns = [word for word in words if word not in _TRAILING]
    for role, names in _INCIDENTAL.items():
        if nouns and nouns[-1] in names.split() and "per" not in words:
            return role
    if key(name) == "randomstate":
        return "an identifier"
    return "a host name" if filled and all(map(_HOST.fullmatch, filled)) else ""
