import pytest

from reportgen.errors import ReportgenError
from reportgen.readers.discovery.pattern import compile_pattern
from tests.readers.reading import names, notes, read, traces
from tests.support import DATA


@pytest.mark.parametrize(
    ("template", "path", "fields"),
    [
        ("{algorithm}/{run}.txt", "all/de/3.txt", {"algorithm": "de", "run": "3"}),
        ("{algorithm}/{run}.txt", "all/de/3.txt.gz", {"algorithm": "de", "run": "3"}),
        ("{algorithm}/{run}.txt", "all/de/3.txt.bak", None),
        ("run{run}.txt", "rerun3.txt", None),
        ("*_{run}.txt", "a_b_07.txt", {"run": "07"}),
        ("*{run}.txt", "12.txt", {"run": "12"}),
        ("{problem}{dimension}.txt", "sphere100.txt", {"problem": "sphere", "dimension": "100"}),
        ("n{problem}_r{problem}.out", "n10_r10.out", {"problem": "10 10"}),
        ("{problem}/{problem}-{run}", "ackley/ackley-1", {"problem": "ackley", "run": "1"}),
        ("all/{algorithm}/**/*.csv", "all/de/a/b/c.csv", {"algorithm": "de"}),
        ("(a+b)[{run}].txt", "(a+b)[1].txt", {"run": "1"}),
    ],
)
def test_fields(template, path, fields):
    assert compile_pattern(template).fields(path) == fields


@pytest.mark.parametrize(("template", "cause"), [("{algoritm}/*", "Did you mean 'algorithm'"), ("{run.txt", "brace")])
def test_a_faulty_template(template, cause):
    with pytest.raises(ReportgenError, match=cause):
        compile_pattern(template)


def test_it_names_the_logs_of_any_format():
    reading = read(DATA / "monitor", pattern="{problem}/{algorithm}{dimension}/{run}.monitor.csv")
    assert list(traces(reading)) == [("seed", "ppo 1D", "0"), ("seed", "ppo 1D", "1"), ("seed", "ppo 2D", "0")]
    assert [(p.function, p.dimension) for p in reading.logs[0].problems] == [("ppo", 1)]


def test_an_index_that_matches_brings_its_data_and_other_files_are_listed():
    reading = read(DATA / "coco" / "bbob", pattern="{algorithm}dom/*f8.info")
    assert (names(reading), names(reading, "problem")) == (["ran"], ["f8 2D", "f8 3D"])
    assert notes(reading, "passed_over")[0].startswith("31 files were passed over (not matched by the pattern")


def test_single_files_match_by_the_path_as_typed():
    assert names(read(*DATA.glob("monitor/ppo/*/*"), pattern="{algorithm}/*.csv")) == ["seed1", "seed2"]


def test_no_match_shows_a_path():
    with pytest.raises(ReportgenError, match=r"such as monitor/ppo/seed1/0\.monitor\.csv"):
        read(DATA / "monitor", pattern="{run}.txt")


def study(folder, algorithms, problems):
    for algorithm in algorithms:
        for problem in problems:
            (folder / f"{algorithm}_{problem}.csv").write_text("run,cost\n1,5\n2,6\n")
    return folder


@pytest.mark.parametrize(
    ("algorithms", "problems"),
    [
        (["cma_es", "de"], ["ackley", "sphere"]),
        (["de", "es"], ["bent_cigar", "sphere"]),
        (["de_0.1", "de_0.5"], ["sphere"]),
        (["de_best", "de_rand", "es"], ["ackley", "sphere"]),
    ],
)
def test_paths_that_split_in_two_ways_are_read_in_the_way_that_makes_a_study(tmp_path, algorithms, problems):
    reading = read(study(tmp_path, algorithms, problems), pattern="{algorithm}_{problem}.csv")
    assert (names(reading), names(reading, "problem")) == (algorithms, problems)


def test_two_ways_that_both_make_a_study_are_asked_about(tmp_path):
    with pytest.raises(ReportgenError) as asked:
        read(study(tmp_path, ["de", "es"], ["a_10", "a_30", "b_10", "b_30"]), pattern="{algorithm}_{problem}.csv")
    readings = [names(read(tmp_path, **way)) for way in asked.value.suggestions]
    assert readings == [["de a", "de b", "es a", "es b"], ["de", "es"]]
