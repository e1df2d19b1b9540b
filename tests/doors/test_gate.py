"""`check` as a gate on pull requests, and the commands that set it up."""

import re
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import broken, commit, git, names, record, write

ODD = "docs/adr/0002-a,b: 50%.md"
RULE = '[[invariants]]\nname = "mine"\nforbid = "risks"\n'
WAIVER = """[[waivers]]
invariant = "record-number-unique"
reason = "Old links."
owner = "ops"
expires = 2999-01-01
"""


@pytest.fixture
def old_folder():
    """A repository whose main branch already has an error and a warning."""
    git("init")
    write("docs/adr/0001-queue.md", record("Queue", number=9))
    write("docs/adr/0002-cache.md", record("Cache"))
    write(ODD, record("Odd"))
    commit()


@pytest.mark.usefixtures("old_folder")
class TestSince:
    def since(self, cli, *paths):
        ran = cli("check", *paths, "--since", "main", "--strict", "--json")
        return ran.code, [f["invariant"] for f in ran.json["findings"] if f["severity"] != "info"]

    def test_old_findings_pass_even_when_their_lines_and_names_move(self, cli):
        assert cli("check").code == 1
        Path("docs/adr/0001-queue.md").unlink()
        write("docs/adr/0001-events.md", record("Queue", number=9, front="deciders: board"))
        assert self.since(cli) == self.since(cli, "docs/adr") == (0, [])

    def test_a_new_finding_fails_wherever_it_lands(self, cli):
        write("docs/adr/0003-bus.md", record("Bus", "Accepted. Supersedes ADR 1."))
        assert self.since(cli) == (1, ["superseded-still-active"])

    def test_a_third_record_on_a_shared_number_is_new(self, cli):
        write("docs/adr/0002-again.md", record("Again"))
        assert self.since(cli) == (1, ["record-number-unique"])

    def test_a_moved_folder_and_a_shrunken_clash_are_old(self, cli):
        write("docs/adr/0002-again.md", record("Again"))
        commit()
        Path(ODD).unlink()
        Path("docs/adr").rename("docs/decisions")
        assert self.since(cli) == (1, ["decision-in-force-kept"])

    def test_an_expired_waiver_is_never_old(self, cli):
        terms = (
            'invariant = "record-number-unique"\nreason = "r"\nowner = "o"\nexpires = 2020-01-01'
        )
        write("decisis.toml", f"[[waivers]]\n{terms}")
        commit()
        assert self.since(cli) == (1, ["waiver-expired"])

    def test_a_branch_is_not_blamed_for_what_main_has_mended_since(self, cli):
        git("branch", "topic")
        Path(ODD).unlink()
        commit()
        git("checkout", "topic")
        assert self.since(cli) == (0, [])

    @pytest.mark.parametrize(
        ("old", "new", "said"),
        [
            ("", WAIVER, "grants ops's waiver of record-number-unique, until 2999-01-01"),
            (WAIVER, WAIVER.replace("2999", "3000"), "grants ops's waiver .* until 3000-01-01"),
            (RULE, "", "drops the rule mine"),
            (RULE, RULE + 'severity = "info"', "lowers mine from error to info"),
            (RULE, RULE.replace("risks", "maps"), "changes what mine forbids"),
            ("", '[severity]\nrisk-unmitigated = "off"', "lowers risk-.* from warning to off"),
            ("", 'exclude = ["*odd*"]', r"excludes \*odd\*"),
            ('paths = ["docs", "more"]', 'paths = ["docs"]', "no longer reads more"),
            ('paths = ["docs/adr"]', 'paths = ["docs"]', None),
            (WAIVER + RULE, f'{RULE}{WAIVER}[severity]\nrisk-unmitigated = "error"', None),
            (WAIVER, RULE, None),
        ],
    )
    def test_a_change_that_loosens_the_rules_is_pointed_out(self, cli, old, new, said):
        write("decisis.toml", old)
        commit()
        write("decisis.toml", new)
        ran = cli("check", "--since", "main", "--format", "github")
        remarks = re.findall("::warning title=Looser rules::Since main, (.*)", ran.out)
        assert len(remarks) == bool(said)
        assert not said or re.fullmatch(rf"decisis.toml {said}\.", remarks[0])
        assert "new since main" in ran.out.splitlines()[-1]

    def test_a_folder_that_the_ref_lacks_is_all_new(self, cli):
        write("pay/adr/0001-a.md", record("A", number=2))
        assert self.since(cli, "pay/adr") == (1, ["record-number-matches-title"])

    def test_mending_a_file_that_was_unreadable_passes(self, cli):
        write("docs/adr/0003-x.md", record("X", front="status: [oops"))
        commit()
        write("docs/adr/0003-x.md", record("X"))
        assert self.since(cli) == (0, [])

    def test_with_a_store_and_from_a_subfolder(self, cli, monkeypatch):
        cli("init")
        cli("import")
        monkeypatch.chdir("docs")
        assert self.since(cli) == (0, [])
        write("adr/0003-x.md", record("X", number=4))
        assert self.since(cli) == (1, ["record-number-matches-title"])

    def test_the_repository_is_left_as_it_was(self, cli):
        self.since(cli)
        assert git("status", "--porcelain", "--ignored") == ""

    @pytest.mark.parametrize("ref", ["no-such-branch", "--output=x"])
    def test_an_unknown_ref_is_bad_input(self, cli, ref):
        ran = cli("check", f"--since={ref}", "--json")
        assert (ran.code, ran.json["error"]["code"]) == (2, "unknown-ref")


@pytest.mark.usefixtures("old_folder")
class TestFormats:
    @pytest.fixture(autouse=True)
    def below_the_root(self, old_folder, monkeypatch):
        monkeypatch.chdir("docs")

    def test_sarif(self, cli):
        ran = cli("check", "adr", "--format", "sarif")
        (run,) = ran.json["runs"]
        assert (ran.code, ran.json["version"]) == (1, "2.1.0")
        rules = run["tool"]["driver"]["rules"]
        assert all(rule[key]["text"] for rule in rules for key in ("shortDescription", "help"))
        assert all(
            rules[result["ruleIndex"]]["id"] == result["ruleId"] for result in run["results"]
        )
        assert {result["level"] for result in run["results"]} == {"error", "warning", "note"}
        places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
        assert "docs/adr/0002-a%2Cb%3A%2050%25.md" in {p["artifactLocation"]["uri"] for p in places}

    def test_every_sarif_result_has_a_file_and_every_junit_case_its_own_name(self, cli):
        rule = 'name = "x"\nforbid = "risks"\nmessage = "Use {0} [here]."'
        write("../decisis.toml", f"[[invariants]]\n{rule}")
        absent = "{id: decision.t/a, form: choice, mitigates: [risk.t/b, risk.t/c]}"
        cli("add", write("../new.txt", f"decisions: [{absent}]"))
        cli("import", write("../risks.yaml", "risks: [{id: risk.t/loss}]"))
        (run,) = cli("check", "--format", "sarif").json["runs"]
        places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
        assert {"decisis.toml", "risks.yaml"} <= {p["artifactLocation"]["uri"] for p in places}
        assert "Use {{0}} \\[here\\]." in run["results"][0]["message"]["text"]
        assert run["columnKind"] == "unicodeCodePoints"
        assert not any(
            "primaryLocationLineHash" in r["partialFingerprints"] for r in run["results"]
        )
        root = ElementTree.fromstring(cli("check", "--strict", "--format", "junit").out)
        names = [(case.get("classname"), case.get("name")) for case in root.iter("testcase")]
        assert len(names) == len(set(names))

    def test_github(self, cli):
        write("adr/0002-z,z: 50%.md", record("Z"))
        lines = cli("check", "adr", "--format", "github").out.splitlines()
        assert lines[0].startswith(
            "::error file=docs/adr/0002-z%2Cz%3A 50%25.md,line=1,title=record-number-unique::"
        )
        assert [re.match(r"::(\w+)", line)[1] for line in lines[1:-1]] == [
            "warning",
            "notice",
            "notice",
        ]

    @pytest.mark.parametrize(("flags", "failures"), [((), 1), (("--strict",), 2)])
    def test_junit(self, cli, flags, failures):
        root = ElementTree.fromstring(cli("check", "adr", "--format", "junit", *flags).out)
        assert len(root.findall(".//failure")) == int(root.get("failures")) == failures
        assert len(root.findall(".//testcase")) == int(root.get("tests")) > 10

    def test_a_message_cannot_forge_a_line_or_break_xml(self, cli):
        rule = 'name = "x"\nforbid = "decisions"\nmessage = "a\\n::error::b \\u001b <c>"'
        write("../decisis.toml", f"[[invariants]]\n{rule}")
        assert "\n::error::b" not in cli("check", "adr", "--format", "github").out
        assert (
            ElementTree.fromstring(cli("check", "adr", "--format", "junit").out).tag == "testsuites"
        )


class TestInit:
    def test_makes_arguments_needless_and_keeps_the_ids(self, cli, old_folder):
        write("governance/risks.yaml", "risks: [{id: risk.t/loss}]")
        before = cli("query", "entities | sort id", "--from", ".", "--json").json
        assert cli("init").code == 0
        settings = tomllib.loads(Path("decisis.toml").read_text())
        assert settings["paths"] == ["governance"]
        assert [collection["path"] for collection in settings["collections"]] == ["docs/adr"]
        assert cli("check", "--json").json["checked"] == 4
        assert cli("query", "entities | sort id", "--json").json == before
        assert cli("import", "--json").json["added"] == 4

    def test_check_then_sees_edits_that_are_not_imported_yet(self, cli, old_folder):
        cli("init")
        cli("import")
        Path(ODD).unlink()
        assert cli("check").code == 0
        assert cli("check", "--db", ".decisis/store.db").code == 1

    def test_a_file_added_beside_the_others_meets_the_gate(self, cli, old_folder):
        for number, path in enumerate(["rules/a", "rules/more/b", "src/c", "d"]):
            write(f"{path}.yaml", f"authorities: [{{id: authority.t/n{number}}}]")
        write("rules/README.md", "Our rules.")
        write("src/main.py", "")
        assert sorted(cli("init", "--json").json["paths"]) == ["d.yaml", "rules", "src/c.yaml"]
        commit()
        write("rules/new.yaml", "risks: [{id: risk.t/loss}]")
        assert broken(cli("check", "--since", "main", "--json").json, "risk-unmitigated") == [
            "loss"
        ]

    def test_never_overwrites(self, cli):
        write("decisis.toml", "# Mine.\n")
        assert cli("init").code == 2
        assert Path("decisis.toml").read_text() == "# Mine.\n"


class TestNew:
    def test_shows_similar_decisions_first_and_follows_the_folder(self, cli):
        write(
            "adr/adr-007-orders.md", record("Keep orders in MongoDB").replace("# ", "# ADR 7: ", 1)
        )
        write("adr/adr-008-theme.md", record("Use a dark theme").replace("# ", "# ADR 8: ", 1))
        out = cli("new", "Use PostgreSQL for orders").out
        assert out.index("Keep orders in MongoDB") < out.index("Wrote adr/adr-009-use-postgresql")
        assert "theme" not in out
        new = cli("show", "9", "--from", "adr", "--json").json
        assert (new["title"], new["status"]) == ("Use PostgreSQL for orders", "proposed")
        assert broken(cli("check", "adr", "--json").json, "record-number-matches-title") == []

    @pytest.mark.parametrize(
        ("path", "text"), [("adr/old/0002-b.md", record("B")), ("adr/0002-b.md", "")]
    )
    def test_passes_over_numbers_of_archived_and_skipped_files(self, cli, path, text):
        write("adr/0001-a.md", record("A"))
        write(path, text)
        assert cli("new", "C", "--json").json["path"] == "adr/0003-c.md"

    def test_starts_a_first_folder(self, cli):
        assert cli("new", "First", "--json").json["path"] == "docs/adr/0001-first.md"
        assert names(cli("query", "decisions", "--from", ".", "--json").json) == ["0001-first"]

    def test_asks_which_of_several_folders(self, cli):
        write("pay/adr/0001-a.md", record("A"))
        write("ship/adr/0004-b.md", record("B"))
        assert "pay/adr, ship/adr" in cli("new", "C").err
        assert (
            cli("new", "C", "--in", "ship/adr", "--dry-run", "--json").json["path"]
            == "ship/adr/0005-c.md"
        )
        assert not Path("ship/adr/0005-c.md").exists()
