"""Backstage, CODEOWNERS and Threat Dragon."""

import pytest

from decisis.engine import InputError, KnowledgeBase
from support import broken, commit, git, names, record, write
from support.catalogues import backstage, write_json

ADRS = "  annotations:\n    backstage.io/adr-location: docs/adr\n"


@pytest.fixture(autouse=True)
def repository():
    git("init")
    write("services/pay/docs/adr/0001-use-kafka.md", record("Use Kafka"))


def test_a_component_has_its_owner_domain_dependencies_paths_and_records():
    component = {"owner": "group:default/Team-A", "system": "shop", "consumesApis": ["cards"]}
    write(
        "services/pay/catalog-info.yaml",
        backstage("Component", "pay", ADRS, dependsOn=["resource:far/db"], **component),
    )
    write("catalog-info.yaml", backstage("Location", "all", targets=["./more/*.yaml", "https://x"]))
    write(
        "more/rest.yaml",
        backstage("System", "shop", owner="user:ana", domain="sales")
        + backstage("API", "cards", owner="b", definition={"$text": "https://x"})
        + backstage("Resource", "db", "  namespace: far\n", owner="c", dependsOn=["resource:gone"]),
    )
    write("unlisted.yaml", backstage("Component", "stray", owner="a"))
    write("examples/catalog-info.yaml", backstage("Component", "sample", owner="a"))
    write("new/catalog-info.yaml", backstage("Component", "${{ values.name }}", owner="a"))
    base = KnowledgeBase.from_files(".")
    pay = base.show("realization.component/pay")
    assert (pay["owner"], pay["domain"], pay["paths"]) == ("team-a", "sales", ["services/pay/**"])
    assert pay["depends_on"] == ["realization.resource.far/db", "realization.api/cards"]
    assert [base.show(name)["owner"] for name in ("shop", "db")] == ["user:ana", "far/c"]
    decision = base.show("1")
    assert (decision["realized_by"], decision["services"]) == ([pay["id"]], ["pay"])
    assert names(base.governs("services/pay/main.py")) == ["0001-use-kafka"]
    report = base.check(strict=True)
    assert report["ok"] and broken(report, "catalogue-reference-resolves") == ["db"]
    skipped = {skip["path"] for skip in report["skipped"]}
    assert skipped >= {"unlisted.yaml", "examples/catalog-info.yaml", "new/catalog-info.yaml"}


def test_services_that_call_each_other_or_are_stated_twice_fail_no_check():
    for name, other in ("ab", "ba"):
        entity = backstage("Component", name, owner="t", dependsOn=[f"component:{other}"])
        write(f"{name}/catalog-info.yaml", entity)
    write("copy/catalog-info.yaml", backstage("Component", "a", owner="u"))
    report = KnowledgeBase.from_files(".").check()
    assert report["ok"] and broken(report, "catalogue-entry-unique") == ["a"]


def test_a_reference_that_needs_a_kind_is_an_error_at_its_line():
    file = write("catalog-info.yaml", backstage("Component", "a", owner="t", dependsOn=["db"]))
    with pytest.raises(InputError, match=r"catalog-info\.yaml:8: dependsOn: 'db'"):
        KnowledgeBase.from_files(file)


def test_records_imported_before_their_service_are_tied_to_it_and_untied(base):
    base.import_files("services/pay/docs/adr")
    file = write("services/pay/catalog-info.yaml", backstage("Component", "pay", ADRS, owner="a"))
    base.import_files(file)
    assert base.show("1")["realized_by"] == ["realization.component/pay"]
    base.import_files(write(file, backstage("Component", "pay", owner="a")))
    assert "realized_by" not in base.show("1")


@pytest.mark.parametrize(
    ("place", "rules", "owner"),
    [
        (".github", "/services/ @a\n* @b # @not", "@b"),
        (".github", "* @a\nservices/* @b", "@a"),
        (".github", "* @a\ndocs/adr/ @b", "@a"),
        (".github", "* @a\n**/adr @b x@y.org", "@b, x@y.org"),
        (".github", "* @a\n/services/pay/", None),
        (".github", "* @a\n!*.md @b\n*.[m]d @c\n*.MD @d", "@a"),
        (".gitlab", "* @a\ndocs/adr/ @b # @c", "@b, @c"),
        (".", "* @a\n^[Docs][2] @b\n*.md\n[Code] @c\n*.py", "@a, @b"),
        (".", "[Docs] @b\n*.md\n[DOCS]\n!/services/\n*.md @c", None),
    ],
)
def test_codeowners(place, rules, owner):
    write(f"{place}/CODEOWNERS", rules)
    assert KnowledgeBase.from_files("services/pay/docs/adr").show("1").get("owner") == owner


def test_codeowners_gives_files_owners_yields_to_a_record_and_is_followed(base):
    write("services/pay/docs/adr/0002-own.md", record("Own", front="owner: Ana"))
    write("services/pay/main.py", "# See ADR-0001.\n")
    write("CODEOWNERS", "* @all\n*.py @python\n")
    commit()
    base.import_files("services")
    (file,) = base.query("realizations")["items"]
    assert [each["owner"] for each in (base.show("1"), base.show("2"), file)] == [
        "@all",
        "Ana",
        "@python",
    ]
    (evidence,) = [each for each in base.show("1")["found"] if each["link"] == "owner"]
    assert (evidence["path"], evidence["line"]) == ("CODEOWNERS", 1)
    base.import_files(write("CODEOWNERS", "* @new\n"))
    assert base.show("1")["owner"] == "@new"


def test_a_write_first_takes_in_an_edit_of_codeowners(base):
    base.import_files("services")
    write(".github/CODEOWNERS", "* @new\n")
    assert base.unimported_files() == [".github/CODEOWNERS"]
    base.tag("1", "topic/pay")
    assert (base.show("1")["owner"], base.unimported_files()) == ("@new", [])


@pytest.mark.parametrize("version", [1, 2])
def test_threat_dragon(version):
    threats = [
        {
            "title": "Leak",
            "status": status,
            "severity": "TBA",
            "mitigation": "TLS.",
            "type": "Spoofing",
        }
        for status in ("Open", "Mitigated", "NotApplicable", "Eliminated")
    ]
    if version == 1:
        cell = {"id": "c", "type": "tm.Flow", "threats": threats}
        diagram = {
            "diagramJson": {"cells": [cell | {"labels": [{"attrs": {"text": {"text": "Web"}}}]}]}
        }
    else:
        diagram = {"cells": [{"id": "c", "data": {"name": "Web", "threats": threats}}]}
    model = {"summary": {"title": "Shop", "owner": "Ana"}, "detail": {"diagrams": [diagram]}}
    base = KnowledgeBase.from_files(write_json("shop.json", model))
    risk = base.show("risk.shop/c-1")
    assert (risk["extra"], risk["owner"], "severity" in risk) == ({"element": "Web"}, "Ana", False)
    states = [item["state"] for item in base.coverage()["items"]]
    assert states == ["open", "open", "excepted", "closed"]
    assert broken(base.check(), "risk-unmitigated") == ["c-1"]
