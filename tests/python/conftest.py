import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import gprof


class Trace:
    def __init__(self, *paths):
        self.records = list(gprof.read(*paths))

    def all(self, kind, **fields):
        return [
            record
            for record in self.records
            if record["kind"] == kind and all(record.get(k) == v for k, v in fields.items())
        ]

    def one(self, kind, name=None, **fields):
        (record,) = self.all(kind, **fields, **({"name": name} if name else {}))
        return record

    def names(self, kind, **fields):
        return [record["name"] for record in self.all(kind, **fields)]

    def assert_whole(self):
        assert [r for r in self.records if r.get("cut") or r.get("unfinished")] == []
        assert all(end["complete"] for end in self.all("end")), self.all("note")


@pytest.fixture(autouse=True)
def alone(tmp_path, monkeypatch):
    """Each test has a folder of its own, and leaves gprof shut down."""
    monkeypatch.chdir(tmp_path)
    yield
    gprof.shutdown()


@pytest.fixture
def load():
    return Trace


@pytest.fixture
def finish():
    """Records in this process. Calling it ends the recording, and gives the trace."""
    gprof.enable("training_trace", "host", output="t.gprof")

    def finish():
        gprof.shutdown()
        return Trace("t.gprof")

    return finish


@pytest.fixture
def python():
    """Runs a script in a Python of its own, with `before` in front of its name."""

    def python(source, *arguments, before=(), status=0, **environment):
        Path("script.py").write_text(textwrap.dedent(source))
        result = subprocess.run(
            [sys.executable, *before, "script.py", *arguments],
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert result.returncode == status, result.stdout + result.stderr
        return result

    return python


@pytest.fixture
def host_path():
    return lambda linkage: f"{os.environ['GPROF_BUILD']}/hosts/python_host_{linkage}.so"
