import json
import re

import numpy as np
import pandas as pd
import pytest
from jsonschema import Draft202012Validator

import reportgen
from tests.commands import small_study, stored, table
from tests.studies import every, finals, learning, simulated
from tests.support import DATA, EXAMPLES, ROOT

SCHEMA = json.loads((ROOT / "docs" / "results.schema.json").read_bytes())
TUNED = pd.concat([small_study(seed).assign(size=seed) for seed in (1, 2)])
STUDIES = {
    "traces": (small_study(problems=7), {"margin": "5%", "reference": 0.01, "target": 0.01}),
    "found": (EXAMPLES / "classic" / "fant_mmas.csv", {}),
    "final": (EXAMPLES / "classic" / "abc.csv", {"margin": 1, "reference": 97}),
    "one run": (finals({"A": [1]}), {}),
    "diverged": (
        finals({(p, a): [np.inf, np.inf, i] for i, p in enumerate("pq") for a in "AB"}),
        {"margin": 1, "reference": 1},
    ),
    "curves": (simulated(dict.fromkeys("AB", learning(every(100, 1000))), 5, 2, effort="steps", value="reward"), {}),
    "several": (DATA / "studies" / "solver-release.csv", {"value": "seconds,peak_mb"}),
    "tuned": (TUNED, {"parameter": "size"}),
    "coco": (DATA / "coco" / "bbob", {}),
}


def check(folder):
    results = stored(folder, "results.json")
    Draft202012Validator(SCHEMA).validate(results)
    # The schema allows later additions, so it is held here to what is written today.
    assert list(results) == SCHEMA["required"]
    for name, shape in SCHEMA["properties"].items():
        if (folder / "tables" / f"{name}.csv").exists():
            assert list(table(folder, name)) == shape["items"]["required"]
            assert len(table(folder, name)) == len(results[name])
    return results


@pytest.mark.parametrize("kind", STUDIES)
def test_results_follow_the_schema(tmp_path, kind):
    inputs, options = STUDIES[kind]
    reportgen.build(inputs, tmp_path, format="csv", **options)
    check(tmp_path)


@pytest.mark.slow
def test_changes_follow_the_schema_and_the_manual_has_every_file_and_column(tmp_path):
    Draft202012Validator.check_schema(SCHEMA)
    old, new = tmp_path / "old", tmp_path / "new"
    reportgen.build(small_study(problems=3), old, format="csv")
    study = small_study(1)
    reportgen.build(study.assign(cost=study["cost"] + 1), new, format="csv", baseline=old, history=old, margin=0.1)
    assert {row["change"] for row in check(new)["changes"]} == {"worse", "removed"}
    manual = (ROOT / "docs" / "report-folder.md").read_text("utf-8")
    for path in (new / "tables").iterdir():
        section = re.search(rf"### `{path.name}`\n(.*?)(?=\n##|\Z)", manual, re.DOTALL)[1]
        *columns, last = table(new, path.stem)
        assert [column for column in columns if f"`{column}`" not in section] == []
        assert last == "metric"
    assert [path.name for path in (new / "data").iterdir() if path.name not in manual] == []
    assert [key for key in stored(new) if f"`{key}`" not in manual] == []
