import pytest

import reportgen
from reportgen.errors import ReportgenError
from reportgen.readers.base import Request, Source
from reportgen.readers.tables.single import read_file
from reportgen.settings import Settings


class Reader:
    """Writes a file, and reads it as the one input or as part of a folder."""

    def __init__(self, folder):
        self.folder = folder

    def logs(self, content, name="runs.csv", fields=None, **options):
        path = self.folder / "file"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(Source(path, name, name, fields or {}, "/" not in name), Request(Settings(**options)))

    def __call__(self, *args, **options):
        (log,) = self.logs(*args, **options)
        return log

    def rows(self, *args, **options):
        return [tuple(row) for log in self.logs(*args, **options) for row in log.rows.to_numpy().tolist()]

    def load(self, content, name="runs.csv", **options):
        """The records, with all the rules that need the whole study."""
        (self.folder / name).write_text(content)
        return reportgen.load(self.folder / name, **options)

    def error(self, *args, **options):
        with pytest.raises(ReportgenError) as caught:
            self.logs(*args, **options)
        return caught.value


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    return Reader(tmp_path_factory.mktemp("tables"))
