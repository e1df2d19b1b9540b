"""OSCAL in and out."""

import itertools
import json
import subprocess
from pathlib import Path

import pytest
import yaml

from decisis.engine import InputError, KnowledgeBase
from support import CHECKOUT, broken, git, names, record, write
from support.catalogues import TITLE, catalogue, model, profile, write_json

TRESTLE = CHECKOUT / ".venv" / "trestle" / "bin" / "trestle"
XML = f"""\
<catalog xmlns="http://csrc.nist.gov/ns/oscal/1.0" uuid="0">
  <metadata><title>{TITLE}</title></metadata>
  <group id="ac"><title>Access Control</title>
    <control id="ac-2"><title>Accounts</title>
      <control id="ac-2.3"><title>Disable
          Accounts</title>
        <param id="p1"><label>a period</label></param>
        <param id="p2"><select><choice>log it</choice>
          <choice>tell <insert type="param" id-ref="p3"/></choice></select></param>
        <param id="p3"><value>the owner</value></param>
        <prop name="label" value="AC-2(3)"/>
        <link href="#ac-2" rel="required"/><link href="#xx-9" rel="related"/>
        <part name="statement"><p>Disable <em>accounts</em> after
          <insert type="param" id-ref="p1"/>, and <insert type="param" id-ref="p2"/>.</p></part>
        <part name="guidance"><p>Left out.</p></part>
      </control>
    </control>
  </group>
</catalog>
"""
TEXTS = {"json": json.dumps(catalogue(), indent=1), "yaml": yaml.dump(catalogue()), "xml": XML}


def component(*controls, source="nist.json"):
    requirements = [{"control-id": id} for id in controls]
    implementation = {"source": source, "implemented-requirements": requirements}
    one = {"type": "service", "title": "Vault", "control-implementations": [implementation]}
    return model("component-definition", "Ours", components=[one])


@pytest.mark.parametrize("suffix", TEXTS)
def test_each_format_gives_the_same_control_under_every_spelling(suffix):
    base = KnowledgeBase.from_files(write(f"controls.{suffix}", TEXTS[suffix]))
    control = base.show("AC-2(3)")
    assert base.show("AC-02(03)") == base.show("ac-2.3") == control
    origin = control.pop("origin")
    nearby = TEXTS[suffix].splitlines()[origin["line"] - 1 :][:2]
    assert "ac-2.3" in "".join(nearby)
    assert {key: control[key] for key in control.keys() - {"in_force"}} == {
        "id": "authority.nist-800-53/ac-2.3",
        "type": "authority",
        "kind": "control",
        "status": "active",
        "code": "AC-2(3)",
        "title": "Disable Accounts",
        "statement": "Disable accounts after [a period], and [one of: log it; tell the owner].",
        "aspects": ["catalogue/nist-800-53", "family/ac"],
        "extra": {"links_outside": {"related": ["xx-9"]}},
        "part_of": ["authority.nist-800-53/ac-2"],
        "depends_on": ["authority.nist-800-53/ac-2"],
    }


def test_a_withdrawn_control_points_to_what_took_it_in_and_nothing_is_warned_about():
    base = KnowledgeBase.from_files(write_json("nist.json", catalogue()))
    withdrawn = base.show("AC-2(10)")
    assert (withdrawn["status"], withdrawn["superseded_by"]) == (
        "revoked",
        ["authority.nist-800-53/ac-2"],
    )
    assert base.check()["findings"] == []


@pytest.mark.parametrize(
    ("how", "selected"),
    [
        (
            {"include-all": {}, "exclude-controls": [{"matching": [{"pattern": "a*"}]}]},
            "pe-3 pe-13",
        ),
        ({"include-controls": [{"with-ids": ["ac-2"]}]}, "ac-2"),
        (
            {"include-controls": [{"with-ids": ["AC-02"], "with-child-controls": "yes"}]},
            "ac-2 ac-2.3 ac-2.10",
        ),
    ],
)
def test_a_profile_selects(how, selected):
    write_json("c/nist.json", catalogue())
    write_json("c/first.json", profile("Low baseline", "nist.json", **how))
    write_json("c/second.json", profile("Our own", "first.json", **{"include-all": {}}))
    base = KnowledgeBase.from_files("c")
    for aspect in ("baseline/low", "baseline/our-own"):
        assert names(base.by_aspect(aspect)) == selected.split()


@pytest.mark.parametrize("order", [*itertools.permutations(range(4))][::7])
def test_the_order_of_imports_makes_no_difference(order, base):
    files = [
        write_json("nist.json", catalogue()),
        write_json("moderate.json", profile()),
        write_json("vault.json", component("ac-2", "zz-1")),
        write("adr/0001-expire.md", record("Expire", more="\n## Compliance\n\nac-2.3\n")).parent,
    ]
    for number in order:
        base.import_files(files[number])
    control = base.show("AC-2(3)")
    assert ("baseline/moderate" in control["aspects"], len(control["mandates"])) == (True, 1)
    assert base.show("vault")["implements"] == ["authority.nist-800-53/ac-2"]
    assert broken(base.check(), "catalogue-reference-resolves") == ["vault"]
    assert broken(base.check(), "catalogue-present") == []


def test_a_profile_without_its_catalogue_is_one_finding_and_edits_are_followed(base):
    result = base.import_files(write_json("moderate.json", profile()))
    assert broken(result, "catalogue-present") == ["moderate"]
    base.import_files(write_json("nist.json", catalogue()))
    write_json("moderate.json", profile(**{"include-controls": [{"with-ids": ["pe-13"]}]}))
    base.import_files("moderate.json")
    assert names(base.by_aspect("baseline/moderate")) == ["pe-13"]


def test_a_resolved_baseline_may_stand_beside_its_catalogue():
    resolved = catalogue()
    del resolved["catalog"]["groups"][1:]
    resolved["catalog"]["metadata"] |= {
        "title": "NIST SP 800-53 LOW baseline",
        "links": [{"rel": "source-profile", "href": "low.json"}],
    }
    base = KnowledgeBase.from_files(
        write_json("a.json", resolved), write_json("b.json", catalogue())
    )
    assert names(base.by_aspect("baseline/low")) == ["ac-2", "ac-2.3", "ac-2.10"]
    assert base.show("ac-2")["origin"]["path"] == "b.json"


def test_in_a_repository_a_catalogue_is_listed_until_it_is_asked_for():
    git("init")
    write("docs/adr/0001-a.md", record("A"))
    write_json("security/nist.json", catalogue())
    write("pnpm-workspace.yaml", "catalog:\n  react: ^18\n")
    (skipped,) = KnowledgeBase.from_files(".").check()["skipped"]
    assert (skipped["path"], "decisis.toml" in skipped["reason"]) == ("security/nist.json", True)
    write("decisis.toml", 'paths = ["security/nist.json"]')
    assert KnowledgeBase.from_files(".").show("AU-11")["kind"] == "control"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"id": "au-11",', "", "has no `id`"),
        ('"id": "pe-13"', '"id": "pe-3"', "duplicate id"),
        ('"id": "pe-13",', '"id": "pe-13", "links": 3,', "`links` must be a list"),
        ('"id": "pe-13",', '"id": "pe-13"', "broken JSON"),
    ],
)
def test_a_malformed_catalogue_names_its_place_and_changes_nothing(base, old, new, message):
    base.import_files(write("nist.json", TEXTS["json"]))
    before = base.export()
    write("nist.json", TEXTS["json"].replace(old, new))
    with pytest.raises(InputError, match=rf"nist\.json:\d+: .*{message}"):
        base.import_files("nist.json")
    assert base.export() == before


@pytest.fixture
def exported(base):
    base.import_files(write_json("nist.json", catalogue()))
    decision = {"form": "choice", "status": "active", "realized_by": "service.t/iam"}
    base.add(
        {
            "decisions": [
                {"id": "decision.t/expire", "title": "<b>Expire</b>", **decision}
                | {"mandated_by": "authority.nist-800-53/ac-2.3"},
                {"id": "decision.t/idea", **decision}
                | {"status": "proposed", "mandated_by": "authority.nist-800-53/pe-3"},
            ],
            "realizations": [{"id": "service.t/iam", "implements": "authority.nist-800-53/au-11"}],
        }
    )
    return write("components.json", base.export("oscal"))


def test_the_export_says_which_controls_are_met_and_by_which_decision(exported):
    (component,) = json.loads(exported.read_text())["component-definition"]["components"]
    decided, claimed = component["control-implementations"][0]["implemented-requirements"]
    assert (decided["control-id"], decided["props"][0]["value"]) == ("ac-2.3", "decision.t/expire")
    assert "<b>" not in decided["description"]
    assert (claimed["control-id"], "props" in claimed) == ("au-11", False)
    again = KnowledgeBase.from_files("nist.json", exported).show("iam")
    assert [id.partition("/")[2] for id in again["implements"]] == ["ac-2.3", "au-11"]


@pytest.mark.skipif(not TRESTLE.exists(), reason="`make test` installs compliance-trestle")
def test_trestle_accepts_the_export(exported):
    file = Path("workspace/component-definitions/ours/component-definition.json")
    write(file, exported.read_text())
    Path("workspace/.trestle").mkdir()
    command = [TRESTLE, "validate", "-f", file.resolve()]
    done = subprocess.run(command, cwd="workspace", capture_output=True, text=True)
    assert (done.returncode, done.stdout.startswith("VALID")) == (0, True), done.stderr
