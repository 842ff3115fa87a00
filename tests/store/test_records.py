import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.store.records import stored_records
from tests.commands import ODD_NAMES, contents, edit_manifest, forge, run, small_study
from tests.studies import finals
from tests.support import DATA, EXAMPLES


@pytest.mark.parametrize(
    "inputs",
    [
        EXAMPLES / "classic" / "fant_mmas.csv",
        DATA / "coco" / "bbob",
        finals({name: [i, np.inf, 0.1] for i, name in enumerate(ODD_NAMES[3:8])}),
    ],
)
def test_records_come_back_as_they_were(tmp_path, inputs):
    records = reportgen.build(inputs, tmp_path, format="csv").analysis.records
    back = stored_records(tmp_path)
    pd.testing.assert_frame_equal(back.runs, records.runs)
    pd.testing.assert_frame_equal(back.to_frame(), records.to_frame(), check_exact=True)
    for name in "metric", "problems", "variants", "notes", "inputs", "settings":
        assert getattr(back, name) == getattr(records, name)


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "manifest.json").write_text('{"generator": "repo'),
        lambda folder: (folder / "manifest.json").unlink(),
        lambda folder: edit_manifest(folder, settings={"alpha": "x"}),
        lambda folder: (folder / "data" / "records.parquet").write_bytes(b"PAR1"),
        lambda folder: (folder / "data" / "study.json").unlink(),
        lambda folder: forge(folder, "data/runs.parquet", b"PAR1"),
        lambda folder: forge(folder, "data/study.json", b"[]"),
    ],
)
def test_a_damaged_report_is_refused_as_input_and_as_baseline(tmp_path, damage):
    old = tmp_path / "old"
    reportgen.build(small_study(problems=1), old, format="csv")
    damage(old)
    before = contents(tmp_path)
    for words in [old], [EXAMPLES / "classic" / "abc.csv", "--baseline", old]:
        said = run("build", *words, "-o", tmp_path / "new", "--format", "csv", status=2).stderr
        assert str(old) in said
        assert "Restore it" in said
    assert contents(tmp_path) == before


def test_a_manifest_cannot_say_where_the_work_runs(tmp_path):
    reportgen.build(small_study(problems=1), tmp_path, format="csv")
    edit_manifest(tmp_path, settings={"alpha": 0.01, "jobs": 500, "scheduler": "elsewhere"})
    settings = reportgen.load(tmp_path).settings
    assert (settings.alpha, settings.jobs, settings.scheduler) == (0.01, None, None)
    assert reportgen.load(tmp_path, jobs=1).settings.jobs == 1
