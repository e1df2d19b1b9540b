"""Found links in a store, and through the doors."""

import json
import time
from pathlib import Path

import pytest

from decisis.engine import InputError
from decisis.engine.finders import citations
from decisis.formats.folders import fold_paths
from support import git, ids, record, serving, write

HOSTILE = '# ADR-0002 <script>alert(1)</script> \x1b[2J [red]x[/red] "]; =SUM(A1)'


def state(base):
    entities = base.query("entities | sort id", limit=None)["items"]
    return entities, sorted(map(str, base.check()["findings"]))


@pytest.mark.parametrize("database", ["sqlite", "postgresql"], indirect=True)
def test_after_each_change_the_store_says_what_the_files_say(repo, base, database):
    steps = (
        lambda: write("a.py", "# ADR-0001\n# ADR-0090\n"),
        lambda: repo.say("GDPR Art. 5 and `lib/one.py`"),
        repo.commit,
        lambda: write("a.py", "x\n# ADR-0002\n"),
        lambda: git("checkout", "a.py"),
        lambda: (git("mv", "a.py", "b.py"), git("rm", "lib/one.py"), repo.commit()),
        lambda: (git("checkout", "HEAD~", "lib/one.py"), repo.commit()),
        lambda: (git("mv", "lib/one.py", "lib/uno.py"), repo.commit()),
        lambda: (git("mv", "lib/uno.py", "lib/eins.py"), repo.commit()),
        lambda: write("docs/adr/0090-late.md", record("Late")),
        lambda: git("reset", "--hard", "HEAD~"),
        lambda: (Path("b.py").unlink(), repo.say("Nothing.")),
    )
    for number, step in enumerate(steps):
        step()
        base.import_files("docs/adr")
        assert state(base) == state(repo.read("docs/adr")), number
        assert base.import_files("docs/adr")["tx"] is None
    assert base.query("entities")["total"] == base.query("decisions")["total"]
    assert base.verify()["ok"]


def test_history_keeps_a_link_and_ignores_a_moved_line(repo, base):
    write("a.py", "# ADR-0002\n")
    first = base.import_files(".")
    assert (first["added"], first["unchanged"]) == (3, 0)
    write("a.py", "x\ny\n# ADR-0002\n")
    assert base.import_files(".")["changed"] == 0
    assert repo.found("cited", base)[0]["line"] == 3
    write("a.py", "")
    base.import_files(".")
    assert [change["tx"] for change in base.history("2")["items"]] == [3, 1]
    assert ids(base.as_of(1).impact("2")) == ["file.shop/a.py"]


def test_a_reimport_reads_only_the_source_files_that_changed(repo, base, monkeypatch):
    for name in "abc":
        write(f"{name}.py", "# ADR-0002\n")
    repo.commit()
    time.sleep(0.03)  # a file that is newer than this is never taken for unchanged
    base.import_files("docs")
    write("b.py", "# ADR-0003\n")
    read, real = [], citations._read
    monkeypatch.setattr(citations, "_read", lambda *given: read.append(given[2]) or real(*given))
    searched, grep = [], citations.Repository.grep
    monkeypatch.setattr(
        citations.Repository, "grep", lambda *given: searched.extend(given[2]) or grep(*given)
    )
    base.import_files("docs")
    assert read == searched == ["b.py"]
    assert [link["number"] for link in repo.found("cited", base)] == [2, 2, 3]


def test_what_people_state_outlasts_the_finders(repo, base):
    write("a.py", "# ADR-0002\n")
    repo.say("The GDPR.")
    base.import_files("docs")
    base.add({"authorities": [{"id": "authority.std/gdpr", "title": "Ours"}]})
    base.tag("a.py", "team/pay")
    write("other.yaml", "risks: [{id: risk.t/a}]")
    for path in ("other.yaml", "docs"):
        base.import_files(path)
        assert (base.show("gdpr")["title"], base.show("a.py")["aspects"]) == ("Ours", ["team/pay"])
    repo.say("Nothing.")
    base.import_files("docs")
    assert base.show("gdpr")["title"] == "Ours"


def test_a_found_link_is_taken_away_only_at_its_line(repo, base):
    write("a.py", "# ADR-0004\n")
    write("docs/adr/0004-x.md", record("Use Redis"))
    base.import_files("docs")
    for attempt, place in (
        (lambda: base.unlink("4", "realized_by", "a.py"), "a.py:1"),
        (lambda: base.untag("4", "tech/redis"), "0004-x.md:1"),
        (lambda: base.remove("a.py"), "only because decisions use it"),
    ):
        with pytest.raises(InputError, match=place) as error:
            attempt()
        assert error.value.code == "found-link"
    base.tag("4", "tech/redis")
    write("docs/adr/0004-x.md", record("Use a cache"))
    base.import_files("docs")
    assert base.show("4")["aspects"] == ["tech/redis"]


@pytest.mark.parametrize("name", ["x.yaml", "x.ttl", "x.jsonld"])
def test_an_export_gives_the_same_entities(repo, open_base, tmp_path, name):
    write("a.py", f"{HOSTILE}\n")
    write(
        "docs/adr/0005-x.md",
        record("Use Redis", front="aspects: [tech/redis]\nrevisit: 2027-01-01"),
    )
    repo.say("GDPR Art. 5 and `lib/one.py`", "components: [b, a]")
    source = repo.read()
    file = write(tmp_path / name, source.export({"ttl": "turtle"}.get(name[2:], name[2:])))
    copy = open_base(tmp_path / "copy.db")
    copy.import_files(file)
    assert json.loads(copy.export("json")) == json.loads(source.export("json"))


def test_rdf_carries_the_evidence_as_prov(repo):
    write("src/a b.py", "x\n# ADR-0002\n")
    answer = repo.read().sparql(
        """PREFIX prov: <http://www.w3.org/ns/prov#>
        SELECT ?file ?quote ?line WHERE { ?decision d:number 2 ; prov:wasInfluencedBy ?found .
          ?found rdf:predicate d:realized_by ; prov:wasQuotedFrom ?file ; prov:value ?quote ;
            d:evidenceLine ?line }"""
    )
    (row,) = answer["results"]["bindings"]
    values = [row[name]["value"] for name in ("file", "quote", "line")]
    assert values == ["urn:decisis:file#src/a%20b.py", "# ADR-0002", "2"]


def test_a_quoted_line_stays_text(repo, cli):
    write("a.py", f"{HOSTILE}\n")
    shown = cli("show", "2", "--from", ".").out
    assert "[red]x[/red]" in shown and "\x1b" not in shown
    with serving("--from", "docs/adr") as client:
        address = "/v1/entities/adr.shop.docs.adr/0002-publish-order-events"
        assert client.get(address).json()["found"][0]["quote"] == HOSTILE
        page = client.get(address.replace("/v1/entities", "/entity"), follow_redirects=True)
        assert "&lt;script&gt;alert" in page.text and "<script>alert" not in page.text
        # The server follows the code too, though only the records were named.
        write("a.py", "")
        write("b.py", "# ADR-0002\n")
        assert [link["path"] for link in client.get(address).json()["found"]] == ["b.py"]


def test_trees_and_pictures_fold_files_by_folder(repo, cli):
    for n in range(60):
        write(f"src/{'api' if n % 3 else 'db'}/f{n}.py", "# ADR-0002\n")
    tree = cli("impact", "2", "--from", ".")
    assert [line[4:] for line in tree.out.splitlines()[1:]] == [
        "realized_by src/api/ (40 files)",
        "realized_by src/db/ (20 files)",
    ]
    assert repo.read().export("dot").count("realized_by") == 2


def test_folding_loses_no_path():
    paths = ["a", "b/", "b/c", "b/d/e", "b/d/f", "g/h/i/j", "g/h/i/k"]
    for most in range(1, 9):
        groups = fold_paths(paths, most)
        assert sorted(path for group in groups for path in group.paths) == paths
        assert len(groups) <= max(most, 3)
