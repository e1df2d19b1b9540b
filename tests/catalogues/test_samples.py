"""The counts of real catalogues, which are not part of this repository."""

import json
import shutil
from collections import Counter

import pytest

from decisis.engine import KnowledgeBase
from decisis.formats.catalogues.codeowners import parse_codeowners
from support import broken, commit, git, needs_corpus, record, write
from support.catalogues import SAMPLES

pytestmark = needs_corpus
CATALOGUE = SAMPLES / "oscal-800-53-rev5" / "NIST_SP-800-53_rev5_catalog-no-guidance.json"
NIST = SAMPLES / "oscal-nist"


def items(base, query):
    return base.query(query, limit=None)["items"]


def links(entities, name):
    return sum(len(entity.get(name, ())) for entity in entities)


def test_800_53_and_its_baselines():
    base = KnowledgeBase.from_files(CATALOGUE, *NIST.glob("*_profile.json"))
    controls = items(base, "authorities where kind = control")
    assert Counter(control["status"] for control in controls) == {"active": 1007, "revoked": 182}
    families = items(base, "authorities where kind = family")
    assert (len(families), links(families, "includes")) == (20, 322)
    stated = json.loads(base.export("json"))["authorities"]
    counts = [links(stated, name) for name in ("superseded_by", "depends_on", "relates_to")]
    assert counts == [166 + 34, 709, 3397]
    levels = ("low", "moderate", "high", "privacy")
    assert [base.by_aspect(f"baseline/{level}")["total"] for level in levels] == [149, 287, 370, 96]
    assert not [control for control in controls if "{{" in control.get("statement", "")]
    assert base.check()["findings"] == []


@pytest.mark.parametrize(
    ("folder", "pattern", "counts"),
    [
        ("oscal-nist", "*resolved*", (18, 131, 149, 0, 0)),
        ("oscal-csf", "*.yaml", (6, 34, 34 + 185, 0, 0)),
        ("oscal-800-171", "*.xml", (17, 130, 130 + 97, 33, 24 + 17)),
    ],
)
def test_other_catalogues(folder, pattern, counts):
    base = KnowledgeBase.from_files(*(SAMPLES / folder).glob(pattern))
    families, controls = (
        items(base, f"authorities where kind = {k}") for k in ("family", "control")
    )
    revoked = [control for control in controls if control["status"] == "revoked"]
    found = len(families), links(families, "includes"), len(controls), len(revoked)
    assert (*found, links(revoked, "superseded_by")) == counts
    assert base.check()["findings"] == []


def test_the_low_baseline_keeps_its_links_to_controls_that_it_left_out():
    stated = json.loads(KnowledgeBase.from_files(*NIST.glob("*resolved*")).export("json"))
    outside = [each.get("extra", {}).get("links_outside", {}) for each in stated["authorities"]]
    assert (links(stated["authorities"], "relates_to"), links(outside, "related")) == (1022, 501)


def test_the_examples_of_a_component_and_a_plan_of_action():
    base = KnowledgeBase.from_files(CATALOGUE, *NIST.glob("example*"), *NIST.glob("ifa*"))
    assert (len(base.show("MongoDB")["implements"]), len(items(base, "risks"))) == (3, 2)


def test_backstage_gives_the_relations_that_backstage_computed():
    file = SAMPLES / "backstage-demo" / "backstage-demo.json"
    base = KnowledgeBase.from_files(file)
    kinds = ("Component", "API", "System", "Resource")
    theirs = [entity for entity in json.loads(file.read_text()) if entity["kind"] in kinds]
    assert len(theirs) == base.query("realizations")["total"] == 29

    def own_id(reference):
        return "realization." + reference.replace(":default/", "/")

    for entity in theirs:
        ours = base.show(f"realization.{entity['kind']}/{entity['metadata']['name']}")

        def related(*types, entity=entity):
            return [r["targetRef"] for r in entity["relations"] if r["type"] in types]

        owners = [r.removeprefix("group:").replace("default/", "") for r in related("ownedBy")]
        assert [ours["owner"]] == owners
        assert {*ours.get("depends_on", ())} == {*map(own_id, related("dependsOn", "consumesApi"))}
        assert {*ours.get("produces", ())} == {*map(own_id, related("providesApi"))}
        wholes = [*ours.get("part_of", ())]
        if entity["kind"] == "System" and "domain" in ours:
            wholes.append(f"realization.domain/{ours['domain']}")
        assert {*wholes} == {*map(own_id, related("partOf"))}


def test_a_backstage_catalogue_in_many_files():
    base = KnowledgeBase.from_files(SAMPLES / "backstage-rhdh")
    found = items(base, "realizations")
    kinds = Counter(each["kind"] for each in found)
    assert kinds == {"component": 3, "api": 2, "system": 2, "resource": 5}
    assert all("owner" in each for each in found)
    assert (links(found, "part_of"), links(found, "depends_on")) == (9, 5)
    assert len(broken(base.check(), "catalogue-reference-resolves")) == 1


def test_codeowners():
    github, gitlab = (
        parse_codeowners((SAMPLES / f"codeowners-{host}" / "CODEOWNERS").read_text(), False).rules
        for host in ("github", "gitlab")
    )
    assert (len(github), len(gitlab), len({rule.section for rule in gitlab} - {""})) == (5, 9, 2)
    assert [len(rule.owners) for rule in gitlab if rule.section == "ci"] == [6, 6]


@pytest.mark.parametrize(("name", "total"), [("v1", 14), ("v2", 14), ("three", 2)])
def test_threat_dragon(name, total):
    risks = items(KnowledgeBase.from_files(*(SAMPLES / "threat-dragon").glob(f"{name}*")), "risks")
    assert len(risks) == total
    if total == 14:
        assert Counter(risk["status"] for risk in risks) == {"open": 10, "mitigated": 4}
        assert len({risk["title"] for risk in risks}) == 11


def test_the_register_and_the_log(base):
    assert base.import_files(SAMPLES / "risk-register-csv" / "risks.csv", as_="risks")["added"] == 9
    result = base.import_files(SAMPLES / "decision-log-csv" / "decisions.csv", as_="decisions")
    assert (result["added"], broken(result, "table-row-whole")) == (34, ["dec026"])
    assert links(json.loads(base.export("json"))["decisions"], "relates_to") == 17


def test_from_records_and_catalogues_to_a_report_in_four_commands(cli):
    git("init")
    write("docs/adr/0001-expire.md", record("Expire accounts", more="\n## Compliance\n\nAC-2(3)\n"))
    write("src/accounts.py", "# ADR-0001\n")
    shutil.copy(SAMPLES / "backstage-rhdh" / "catalog-info.yaml", ".")
    shutil.copy(SAMPLES / "risk-register-csv" / "risks.csv", ".")
    commit()
    assert cli("import", ".", CATALOGUE, *NIST.glob("*MODERATE*")).code == 0
    assert cli("import", "risks.csv", "--as", "risks").code == 0
    where = ("--where", "baseline/moderate or type/risk")
    said = cli("coverage", *where).out
    assert "287 authorities: 1 realized, 0 decided, 0 excepted, 286 open.\n9 risks:" in said
    report = cli("report", *where, "-").out
    assert git("rev-parse", "HEAD").strip() in report and "src/accounts.py" in report
