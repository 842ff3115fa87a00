import pickle
import shutil
from hashlib import sha256
from pathlib import Path
from tempfile import mkdtemp

import pytest

import reportgen


@pytest.fixture(scope="session")
def earlier_report(tmp_path_factory):
    """The folder with the report of a table, which is built once. The gate reads none of its intervals."""
    folders = {}

    def folder_of(table, options):
        key = sha256(pickle.dumps((table, options))).digest()
        if key not in folders:
            folder = tmp_path_factory.mktemp("earlier")
            reportgen.build(table, folder, format="csv", jobs=1, resamples=100, **options)
            folders[key] = folder
        return folders[key]

    return folder_of


@pytest.fixture
def compare(tmp_path, earlier_report):
    """The results of the last table, with the one before as its baseline and any others as its history too."""

    def results(*tables, first=None, **options):
        lab = Path(mkdtemp(dir=tmp_path))
        folders = [
            shutil.copytree(earlier_report(table, first or {}), lab / f"week{number}")
            for number, table in enumerate(tables[:-1])
        ]
        history = folders if len(folders) > 1 else None
        return reportgen.analyze(reportgen.load(tables[-1], baseline=folders[-1], history=history, jobs=1, **options))

    return results
