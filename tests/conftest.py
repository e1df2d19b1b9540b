import os
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from decisis.api.cli.app import run
from decisis.engine import KnowledgeBase
from support import CHECKOUT, Ran


class Clock:
    """Starts on 2026-03-01 and moves only when told to."""

    def __init__(self):
        self.now = datetime(2026, 3, 1, 12, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **delta):
        self.now += timedelta(**delta)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """Every test runs in an empty folder of its own, with none of the user's settings."""
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name in [name for name in os.environ if name.startswith("DECISIS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("DECISIS_DEBUG", "1")
    return folder


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def open_base(clock):
    """Opens the project's store. Settings are read then, so write decisis.toml first."""
    opened = []

    def open_(db=None, **options):
        opened.append(KnowledgeBase(db, **{"clock": clock, "actor": "tester", **options}))
        return opened[-1]

    yield open_
    for base in opened:
        base.close()


@pytest.fixture
def base(open_base):
    return open_base()


@pytest.fixture
def example(project, open_base):
    """The example company, copied into the project and imported."""
    shutil.copytree(CHECKOUT / "data" / "larkspur", project, dirs_exist_ok=True)
    base = open_base()
    base.import_files()
    return base


@pytest.fixture
def cli(capsys):
    """Runs a command line in this process."""

    def call(*arguments):
        code = run([str(argument) for argument in arguments])
        return Ran(code, *capsys.readouterr())

    return call
