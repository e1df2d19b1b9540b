"""Coverage: its states and totals, and the same figures through every door."""

import csv
import io

import pytest
from fastapi.testclient import TestClient

from decisis.api.http import create_app
from decisis.engine import InputError, RefusedError
from support import broken, commit, git, names, record, write
from support.catalogues import catalogue, profile, write_json

TERMS = {"reason": "The host runs the building.", "owner": "Ana", "expires": "2026-06-30"}


def compliance(title, controls, status="Accepted"):
    return record(title, status, more=f"\n## Compliance\n\n{controls}\n")


@pytest.fixture
def audited(base):
    git("init")
    write("adr/0001-expire.md", compliance("Expire accounts", "AC-2(3)"))
    write("adr/0002-directory.md", compliance("Use the directory", "AC-02"))
    write("adr/0003-idea.md", compliance("Lock the doors", "PE-3", "Proposed"))
    write(
        "adr/0004-retention.md", record("Retain audit records for a year", more="See RFC 9110.\n")
    )
    write("src/accounts.py", "import os\n# ADR-0001\n")
    write("ghost.yaml", "realizations: [{id: service.t/ghost, paths: ghost/**}]")
    commit()
    base.import_files(".", write_json("nist.json", catalogue()), write_json("m.json", profile()))
    base.link("0002-directory", "realized_by", "ghost")
    return base


def states(result):
    return dict(zip(names(result), (item["state"] for item in result["items"]), strict=True))


def test_states_totals_and_the_chain_of_evidence(audited):
    audited.except_("pe", "inherited", **TERMS)
    result = audited.coverage()
    assert [*states(result).items()] == [
        *(("ac-2", "decided"), ("ac-2.3", "realized"), ("pe-3", "excepted"), ("pe-13", "excepted")),
        *(("au-11", "open"), ("ac-2.10", "revoked"), ("rfc-9110", "cited")),
    ]
    counts = {"total": 5, "realized": 1, "decided": 1, "excepted": 2, "open": 1}
    assert result["summary"] == {"authorities": counts, "risks": dict.fromkeys(counts, 0)}
    families = [(group["name"], group["total"]) for group in result["groups"]]
    assert families == [("Access Control", 2), ("Audit", 1), ("Physical Protection", 2)]
    (ghostly,), (realized,) = (item["decisions"] for item in result["items"][:2])
    assert ghostly["realizations"][0]["missing"]
    (found,), (cited,) = realized["evidence"], realized["realizations"][0]["evidence"]
    assert (found["path"], found["line"], found["quote"]) == ("adr/0001-expire.md", 19, "AC-2(3)")
    assert (cited["path"], cited["line"]) == ("src/accounts.py", 2)


def test_where_gaps_owners_and_suggestions(audited):
    gaps = audited.coverage(where="baseline/moderate", gaps=True, suggest=True)
    assert (names(gaps), gaps["summary"]["authorities"]["total"]) == (["au-11", "pe-3"], 4)
    best = gaps["items"][0]["suggestions"][0]
    assert best["id"].endswith("0004-retention") and best["passage"]["text"]
    for where in ("family/pe", "pe", "authority.nist-800-53/pe", "authorities where family/pe"):
        assert names(audited.coverage(where=where)) == ["pe-3", "pe-13"]
    audited.add({"annotations": [{"target": "authority.nist-800-53/ac", "owner": "Identity"}]})
    groups = audited.coverage(by="owner")["groups"]
    assert [(group["name"], group["total"]) for group in groups] == [("Identity", 2), (None, 3)]


def test_an_exception_expires_and_can_be_taken_back(audited, clock):
    audited.except_("PE-13", "not-applicable", **TERMS)
    audited.import_files("nist.json")
    assert states(audited.coverage(where="PE-13")) == {"pe-13": "excepted"}
    with pytest.raises(RefusedError, match="reviewer"):
        audited.acting_as("Bo", role="author").except_("PE-3", "accepted", **TERMS)
    clock.advance(days=200)
    assert states(audited.coverage(where="PE-13")) == {"pe-13": "open"}
    assert broken(audited.check(), "exception-expired") == ["pe-13"]
    with pytest.raises(InputError, match="has passed"):
        audited.except_("PE-13", "accepted", **TERMS)
    audited.unexcept("PE-13")
    assert "excepted" not in audited.show("PE-13")


def test_the_explorer_the_csv_and_the_report_give_the_same_figures(audited, cli):
    client = TestClient(create_app(audited), base_url="http://127.0.0.1")
    served = client.get("/matrix.csv").text
    rows = list(csv.DictReader(io.StringIO(served)))
    assert {row["id"].partition("/")[2]: row["state"] for row in rows} == states(audited.coverage())
    assert cli("coverage", "--csv").out.splitlines() == served.splitlines()
    assert "5 authorities: 1 realized, 1 decided, 0 excepted, 3 open." in cli("coverage").out
    figures = "".join(f'<td class="number">{count}</td>' for count in (5, 1, 1, 0, 3))
    report = cli("report", "-").out
    assert figures in report and figures in client.get("/matrix").text
    commit_and_date = git("show", "-s", "--format=<code>%H</code> of %cs").strip()
    assert f"{commit_and_date}, with changes that are not committed" in report


def test_a_decision_without_a_date_is_unknown_and_not_absent(base, cli):
    decision = {"id": "decision.t/d", "form": "choice", "status": "active"}
    text = f"decisions: [{decision | {'mandated_by': 'authority.t/a'}}]\nauthorities: [id: authority.t/a]"
    base.import_files(write("k.yaml", text))
    result = base.coverage(on="2025-01-01")
    assert (states(result), result["summary"]["authorities"]["unknown"]) == ({"a": "unknown"}, 1)
    assert "has no start or end date" in cli("coverage", "--on", "2025-01-01").out
    client = TestClient(create_app(base), base_url="http://127.0.0.1")
    assert "unanswered" not in client.get("/matrix?on=2025-01-01").text
    assert ",unknown," in client.get("/matrix.csv?on=2025-01-01").text


@pytest.mark.parametrize(("file", "state"), [("here/a.py", "decided"), ("a.txt", "realized")])
def test_outside_git_a_path_is_missing_only_if_other_code_is_there(base, file, state):
    write(file, "")
    for name in ("here", "gone"):
        links = {"mitigates": f"risk.t/{name}", "realized_by": f"service.t/{name}"}
        decision = {"id": f"decision.t/{name}", "form": "choice", "status": "active", **links}
        service = {"id": f"service.t/{name}", "paths": f"{name}/**"}
        base.add(
            {"decisions": decision, "risks": {"id": f"risk.t/{name}"}, "realizations": service}
        )
    assert states(base.coverage()) == {"here": "realized", "gone": state}


def test_a_report_from_files_in_git_speaks_of_no_store_and_coverage_says_why_a_standard_ended(cli):
    git("init")
    write("adr/0001-a.md", record("Send Retry-After", more="We follow RFC 7231."))
    commit()
    assert ", from the files." in cli("report", "-", "--from", ".").out
    assert "Replaced by RFC 9110." in cli("coverage", "--from", ".").out
