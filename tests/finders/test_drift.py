"""The five invariants on drift, and repositories in which git can say little."""

import shutil
from pathlib import Path

import pytest

from support import commit, git, record, write

CITES, RESOLVES = "code-cites-live-decision", "code-citation-resolves"
GONE, PATTERN = "record-path-exists", "pattern-matches-files"


def places(findings):
    return ["{path}:{line}".format(**finding["origin"]) for finding in findings]


def head():
    return git("rev-parse", "HEAD")[:8]


def test_code_that_cites_a_dead_decision(repo):
    write("stale.py", "x = 1\n# ADR-0001\n")
    write("both.py", "# ADR-0001\n# ADR-0003\n")
    write("knows.py", "# The superseded ADR-0001 explains this column.\n")
    write("live.py", "# ADR-0002\n")
    (finding,) = repo.findings(CITES)
    assert (places([finding]), finding["severity"]) == (["stale.py:2"], "warning")
    assert "0003-keep-orders-in-tables" in finding["message"]
    assert repo.read().check()["ok"]


def test_a_citation_that_leads_nowhere(repo):
    write("a.py", "# docs/adr/0002-old-name.md\n# ADR-0090\n# docs/adr/README.md\n")
    write("b.py", "# doc/decisions/0002-publish-order-events.md\n")
    write("tests/test_a.py", "path = 'docs/adr/0077-made-up.md'\n")
    findings = repo.findings(RESOLVES)
    assert dict(zip(places(findings), (f["severity"] for f in findings), strict=True)) == {
        "a.py:1": "warning",
        "b.py:1": "warning",
        "a.py:2": "info",
    }
    assert "Point it at docs/adr/0002-publish-order-events.md." in [f["hint"] for f in findings]


def test_paths_that_were_removed_or_renamed(repo):
    repo.code("old/a.py", "old/b.py", "gone.py", "hop/x.py", "told.py", "build/out.js")
    repo.say("`old/a.py`, `old/`, `gone.py`, `hop/x.py`, `never/was.py`, `build/out.js`.")
    write("docs/adr/0005-x.md", record("X", more="\nWe removed `told.py`.\n"))
    write("docs/adr/0006-x.md", record("X", "Rejected", more="\n`gone.py`\n"))
    repo.commit()
    git("mv", "old", "new")
    git("mv", "hop/x.py", "hop/y.py")
    git("rm", "-r", "gone.py", "told.py", "build")
    write(".gitignore", "build/\n")
    assert {f["target"]: f.get("moved_to") for f in repo.findings(GONE)}["old/a.py"] == "new/a.py"
    assert all("not committed yet" in finding["message"] for finding in repo.findings(GONE))
    repo.commit()
    first = head()
    git("mv", "hop/y.py", "hop/z.py")
    repo.commit()
    findings = repo.findings(GONE)
    assert {f["target"]: f.get("moved_to") for f in findings} == {
        "old/a.py": "new/a.py",
        "old": "new",
        "gone.py": None,
        "hop/x.py": "hop/z.py",
    }
    assert all(first in finding["message"] for finding in findings)


def test_the_text_report_folds_one_cause_into_one_line(repo, cli):
    paths = [f"old/{name}.py" for name in "abcd"]
    repo.code(*paths)
    repo.say(" ".join(f"`{path}`" for path in paths))
    for n in range(5):
        write(f"src/{n}.py", "# ADR-0001\n")
    repo.commit()
    git("mv", "old", "new")
    repo.commit()
    report = " ".join(cli("check", ".").out.split())
    assert "old is now new. That affects 4 paths in 1 record" in report
    assert "So do 4 more lines" in report and "old/d.py" not in report
    assert "old/d.py" in cli("check", ".", "--verbose").out


def test_patterns_that_match_nothing(repo):
    repo.say("", "governs: [lib/*.py, gone/**, '!lib/x.py']")
    write("docs/adr/0005-x.md", record("X", "Proposed", front="governs: [planned/**]"))
    write(
        "more.yaml",
        """
        realizations: [{id: service.t/a, paths: [./lib/, services/a/]}]
        annotations: [{target: adr.shop.docs.adr/0002-publish-order-events, governs: ["*.proto"]}]
        """,
    )
    assert {f["target"] for f in repo.findings(PATTERN)} == {"gone/**", "services/a/", "*.proto"}
    # With no code at all, the patterns are those of another repository.
    shutil.rmtree("lib")
    assert repo.findings(PATTERN) == []


def test_an_obsolete_standard_or_withdrawn_control(repo):
    write(
        "controls.yaml",
        """
        authorities:
          - {id: authority.x/ac-1, status: revoked, revocation_reason: Withdrawn.}
          - {id: authority.x/ac-2, supersedes: authority.x/ac-1}
        """,
    )
    repo.say("Errors must follow RFC 7807.\n\nIds are RFC 4122, now RFC 9562.\n\nControls: AC-1")
    report = repo.read().check()
    found = [f for f in report["findings"] if f["invariant"] == "decision-cites-live-authority"]
    assert [f["message"].rpartition("Replaced by ")[2] for f in found] == [
        "RFC 9457.",
        "authority.x/ac-2.",
    ]
    assert report["ok"]
    repo.say("RFC 7807", "mandated_by: authority.x/ac-1")
    assert repo.findings("decision-authority-in-force")


@pytest.mark.parametrize("in_a_store", [False, True])
def test_a_pull_request_gets_only_the_drift_that_it_adds(repo, open_base, in_a_store):
    write("decisis.toml", 'paths = ["docs/adr"]\n')
    write("before.py", "# ADR-0001\n# ADR-0090\n")
    repo.code("api/routes.py", "named.py", "earlier.py")
    repo.say("`named.py` and `earlier.py`", "governs: [api/**]")
    repo.commit()
    git("rm", "earlier.py")
    repo.commit()
    if in_a_store:
        open_base().import_files()
    git("checkout", "-b", "change")
    write("before.py", "x\ny\n# ADR-0001\n# ADR-0090\n")
    write("after.py", "# ADR-0001\n")
    git("rm", "api/routes.py", "named.py")
    repo.commit()
    base = open_base() if in_a_store else repo.read("docs/adr")
    new = [f for f in base.check(since="main")["findings"] if "target" in f]
    assert [(f["invariant"], f["target"]) for f in new] == [
        (CITES, "file.shop/after.py"),
        (GONE, "named.py"),
        (PATTERN, "api/**"),
    ]
    assert [k["path"] for k in repo.found("cited named", repo.read(at="main"))] == [
        "before.py",
        "docs/adr/0004-say-so.md",
    ]


def test_a_waiver_by_path_and_a_finder_switched_off(repo):
    write("legacy/a.py", "# ADR-0001\n")
    write("b.py", "# ADR-0001\n")
    repo.commit()
    terms = 'reason = "Frozen."\nowner = "ada"\nexpires = 2027-01-01'
    write("decisis.toml", f'[[waivers]]\ninvariant = "{CITES}"\npath = "legacy"\n{terms}\n')
    assert places(repo.findings(CITES)) == ["b.py:1"]
    write("decisis.toml", "[find]\ncited = false\n")
    report = repo.read().check(since="HEAD")
    assert "Since HEAD, decisis.toml switches the finder `cited` off." in report["notes"]


def test_without_git_the_record_finders_still_work(repo, monkeypatch):
    write("a.py", "# ADR-0001\n")
    repo.say("The GDPR and `lib/one.py`.")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        base = repo.read()
        assert [k["how"] for k in repo.found("cited named mentioned", base)] == ["mentioned"]
        assert any("was not searched" in note for note in base.check()["notes"])
    shutil.rmtree(".git")
    assert [k["how"] for k in repo.found("cited named mentioned")] == ["mentioned"]


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none", "--sparse"])
def test_clones_that_lack_something(repo, project, monkeypatch, option):
    repo.code("old.py")
    write("cites.py", "# ADR-0002\n")
    repo.say("`old.py` and `lib/one.py`")
    repo.commit()
    git("mv", "old.py", "new.py")
    repo.commit()
    git("config", "uploadpack.allowFilter", "true")
    git("clone", option, project.as_uri(), project.parent / "clone")
    monkeypatch.chdir(project.parent / "clone")
    if option == "--sparse":
        git("sparse-checkout", "add", "docs")
    shutil.rmtree(project)  # so that nothing can be fetched
    report = repo.read().check()
    moves = [f["moved_to"] for f in report["findings"] if f["invariant"] == GONE]
    notes = " ".join(report.get("notes", ()))
    assert len(repo.found("cited named")) == 2
    assert moves == ([] if option == "--depth=1" else ["new.py"])
    assert ("shallow clone" in notes, "not checked out" in notes) == (
        option == "--depth=1",
        option == "--sparse",
    )


def test_a_folder_that_became_a_submodule_is_not_gone(repo, project):
    repo.code("sub/x.py")
    repo.say("`sub/x.py`", "governs: [sub/**]")
    repo.commit()
    git("rm", "-r", "sub")
    other = project.parent / "other"
    write(other / "x.py", "# ADR-0001\n")
    git("init", "-q", cwd=other)
    commit(other)
    git("-c", "protocol.file.allow=always", "submodule", "add", other, "sub")
    repo.commit()
    for _ in ("checked out", "not checked out"):
        assert [f for f in repo.read().check()["findings"] if "target" in f] == []
        git("submodule", "deinit", "-f", "sub")


def test_the_repository_is_not_written_to(repo):
    write("a.py", "# ADR-0001\n")
    repo.say("`gone.py`")
    repo.commit()
    Path("a.py").touch()

    def state():
        return {path: path.stat().st_mtime_ns for path in Path().rglob("*")}

    before = state()
    repo.read().check(since="HEAD")
    assert state() == before
