import pytest

from decisis.engine import KnowledgeBase
from support import commit, git, record, write


class Repo:
    """A git repository of three records, of which the third supersedes the first."""

    def __init__(self, clock):
        self._clock = clock
        git("init", "-q")
        git("remote", "add", "origin", "https://github.com/acme/shop.git")
        write("docs/adr/0001-keep-orders-in-files.md", record("Files", "Superseded by ADR-0003"))
        write("docs/adr/0002-publish-order-events.md", record("Publish order events"))
        write("docs/adr/0003-keep-orders-in-tables.md", record("Keep orders in tables"))
        self.code("lib/one.py", "lib/two.py", "lib/three.py", "lib/four.py", "lib/five.py")

    def code(self, *paths):
        for path in paths:
            write(path, f"# The file {path}, with enough of its own for git to follow it.\n")

    def say(self, text, front=""):
        """Writes record 4, which ends in `text`."""
        write("docs/adr/0004-say-so.md", record("Say so", front=front, more=f"\n{text}\n"))

    def read(self, *paths, **options):
        return KnowledgeBase.from_files(*(paths or ["."]), clock=self._clock, **options)

    def found(self, how, base=None):
        """Each link of one finder, with the number of its record."""
        rows = (base or self.read()).query("decisions | select number, found", limit=None)["items"]
        return [
            link | {"number": row["number"]}
            for row in rows
            for link in row["found"] or ()
            if link["how"] in how.split()
        ]

    def findings(self, invariant, *paths, **options):
        report = self.read(*paths).check(**options)
        return [finding for finding in report["findings"] if finding["invariant"] == invariant]

    commit = staticmethod(commit)


@pytest.fixture
def repo(project, clock):
    return Repo(clock)
