import pytest

import reportgen


@pytest.fixture
def compare(tmp_path):
    """The results of the last table, with the one before as its baseline and any others as its history too."""

    def results(*tables, first=None, **options):
        folders = [tmp_path / f"week{number}" for number in range(len(tables) - 1)]
        for table, folder in zip(tables, folders, strict=False):
            reportgen.build(table, folder, format="csv", jobs=1, **first or {})
        history = folders if len(folders) > 1 else None
        return reportgen.analyze(reportgen.load(tables[-1], baseline=folders[-1], history=history, jobs=1, **options))

    return results
