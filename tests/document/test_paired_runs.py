import pandas as pd

from reportgen.document.context import Context
from reportgen.document.sections.experiment import study_line
from tests.studies import analyzed
from tests.support import DATA

TABLE = pd.read_csv(DATA / "faults" / "claims" / "paired.csv")


def line_and_notes(table, **options):
    results = analyzed(table, **options)
    notes = results.tables["notes"].query("kind == 'paired'")["text"].tolist()
    return study_line(Context(results.analysis, results.analysis.settings)), notes


def test_the_report_counts_the_pairs_where_few_ids_are_shared():
    line, notes = line_and_notes(TABLE, paired=True)
    assert "8 pairs" in line and "30" not in line
    assert len(notes) == 1 and "8 pairs" in notes[0]


def test_it_counts_the_runs_where_all_are_compared():
    all_shared = TABLE.assign(run=TABLE.groupby("algorithm").cumcount())
    for line, notes in line_and_notes(all_shared, paired=True), line_and_notes(TABLE):
        assert "30 runs" in line and not notes
