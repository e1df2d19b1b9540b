import os
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from decisis.api.cli.app import run
from decisis.engine import KnowledgeBase
from support import CHECKOUT, Ran
from support.postgres import running_server

ON_BOTH_DATABASES = (
    "conflicts/test_holding.py",
    "conflicts/test_no_way_round.py",
    "conflicts/test_webhooks.py",
    "engine/",
    "queries/",
)


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=5, help="how often to kill a writer")
    parser.addoption("--require-postgresql", action="store_true", help="fail rather than skip")


def pytest_configure(config):
    # For fixtures that outlast a test. Each test has a cache of its own.
    os.environ["DECISIS_NO_CACHE"] = "1"
    config.addinivalue_line("markers", "only_on(database): runs on sqlite or on postgresql alone")


def pytest_generate_tests(metafunc):
    module = metafunc.definition.path.relative_to(CHECKOUT / "tests").as_posix()
    uses_a_store = not {"open_base", "cli"}.isdisjoint(metafunc.fixturenames)
    if only := metafunc.definition.get_closest_marker("only_on"):
        metafunc.parametrize("database", only.args, indirect=True)
    elif uses_a_store and module.startswith(ON_BOTH_DATABASES):
        metafunc.parametrize("database", ["sqlite", "postgresql"], indirect=True)


def pytest_collection_modifyitems(items):
    """Further seeds vary the graph, not the SQL, so they are left to the quicker database."""

    def is_spare(item):
        given = item.callspec.params if hasattr(item, "callspec") else {}
        return given.get("database") == "postgresql" and given.get("seed", 0) > 0

    items[:] = [item for item in items if not is_spare(item)]


class Clock:
    """Starts on 2026-03-01 and moves only when told to."""

    def __init__(self):
        self.now = datetime(2026, 3, 1, 12, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **delta):
        self.now += timedelta(**delta)


@pytest.fixture(autouse=True)
def project(tmp_path, tmp_path_factory, monkeypatch):
    """Every test runs in an empty folder of its own, with none of the user's settings."""
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name in [name for name in os.environ if name.startswith("DECISIS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("DECISIS_DEBUG", "1")
    monkeypatch.setenv("DECISIS_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    return folder


@pytest.fixture(scope="session")
def postgres(request):
    """A PostgreSQL server of this process's own."""
    with running_server(request.config) as server:
        yield server


@pytest.fixture(autouse=True)
def database(request, project, monkeypatch):
    """Which database the project's store is in. On PostgreSQL it has a fresh schema."""
    kind = getattr(request, "param", "sqlite")
    if kind == "postgresql":
        monkeypatch.setenv("DECISIS_DB", request.getfixturevalue("postgres").new_store())
    return kind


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


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not found and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def page(browser):
    """A page that must raise no script error, break no policy and call no other host."""
    context, trouble = browser.new_context(), []
    page = context.new_page()
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda said: "Security Policy" in said.text and trouble.append(said.text))
    page.on(
        "request",
        lambda r: r.url.startswith(("http://127.0.0.1", "file:", "data:")) or trouble.append(r.url),
    )
    yield page
    context.close()
    assert trouble == []
