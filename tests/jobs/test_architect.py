"""An architect joins three teams' records, adds what surrounds them, and tries a proposal."""

import re
import textwrap
from pathlib import Path

import pytest

from support import broken, commit, git, ids, record, write

SURROUNDINGS = """
    authorities:
      - id: authority.firm/card-policy
        kind: policy
        mandates: adr.billing/0002-tokenise-cards
    risks:
      - {id: risk.firm/card-leak, mitigated_by: adr.billing/0002-tokenise-cards}
    realizations:
      - {id: service.firm/vault, realizes: adr.billing/0002-tokenise-cards, paths: "vault/**"}
    annotations:
      - {target: adr.shop/0002-keep-baskets-in-redis, claims: {baskets.store: redis}}
"""


def page(path, title, status="Accepted", date="2025-01-15", **parts):
    return write(path, record(title, status, **parts).replace("2025-01-15", date))


@pytest.fixture(autouse=True)
def teams(project):
    page("billing/0001-store-cards.md", "Store cards", "Superseded by ADR 2", "2022-02-01")
    page("billing/0002-tokenise-cards.md", "Tokenise cards", date="2024-05-01")
    page("shop/0001-render-on-the-server.md", "Render on the server", date="2021-09-01")
    page("shop/0002-keep-baskets-in-redis.md", "Keep baskets in Redis", date="2023-03-01")
    page("depot/0001-print-labels-locally.md", "Print labels locally", date="soon")
    page("depot/0002-scan-every-parcel.md", "Scan every parcel", date="2024-01-01")


@pytest.fixture
def joined(cli):
    assert cli("init").code == 0
    assert cli("import", "--json").json["added"] == 6
    added = cli("add", write("around.yaml", SURROUNDINGS))
    assert (added.code, added.out.count("\n")) == (0, 1), "it reports nothing but the write"


def test_from_three_folders_to_a_verdict_on_a_proposal(cli, request):
    records = {path: path.read_bytes() for path in Path().glob("*/*.md")}
    request.getfixturevalue("joined")
    assert cli("link", "shop/2", "mandated_by", "card-policy").code == 0

    impact = cli("impact", "card-policy", "--json").json
    assert {"adr.shop/0002-keep-baskets-in-redis", "service.firm/vault"} < set(ids(impact))
    assert impact["unmitigated"] == ["risk.firm/card-leak"]
    cli("add", write("risk.yaml", "risks: [{id: risk.firm/outage}]"))
    covered = cli("coverage").out
    assert re.search(r"0002-tokenise-cards.*\n +service.firm/vault", covered)
    assert "open      risk.firm/outage\n" in covered

    assert set(ids(cli("search", "--on", "2022-06-01", "--json").json)) == {
        "adr.billing/0001-store-cards",
        "adr.shop/0001-render-on-the-server",
    }
    undated = cli("query", "decisions where in force on 2022-06-01").err
    assert "adr.depot/0001-print-labels-locally" in undated

    claim = "claims: {baskets.store: postgresql}"
    contrary = page("depot/0003-one-database.md", "One database", "Proposed", front=claim)
    repeat = page("shop/0003-scan-parcels.md", "Scan each parcel", "Proposed")
    for file, other, kind in (
        (contrary, "adr.shop/0002-keep-baskets-in-redis", "claim"),
        (repeat, "adr.depot/0002-scan-every-parcel", "similar"),
    ):
        found = cli("conflicts", "scan", "--decision", file, "--from", ".", "--json").json
        assert [(c["b"], c["evidence"][0]["kind"]) for c in found["items"]] == [(other, kind)]
    assert "`decisis import`" in cli("conflicts", "scan", "--decision", contrary).err
    assert cli("import").code == 0
    saved = cli("conflicts", "scan", "--decision", "depot/3", "--save", "--json").json
    assert (saved["saved"], saved["items"][0]["a"]) == (1, "adr.depot/0003-one-database")
    assert all(path.read_bytes() == before for path, before in records.items())


def test_a_proposal_is_not_set_against_what_it_supersedes_in_either_order(cli):
    page("shop/0000-new.md", "Keep baskets in Redis 8", "Proposed", front="supersedes: 2")
    for name in ("shop/0", "shop/2"):
        assert not cli("conflicts", "scan", "--decision", name, "--from", ".", "--json").json[
            "items"
        ]


def test_a_repeated_title_is_found_however_the_statement_is_worded(cli):
    said = "Each depot gets handheld readers, and drivers confirm barcodes when loading vans."
    file = page("shop/0003-scan.md", "Scan every parcel", "Proposed", more=said)
    (found,) = cli("conflicts", "scan", "--decision", file, "--from", ".", "--json").json["items"]
    assert (found["b"], found["related"]) == ("adr.depot/0002-scan-every-parcel", True)


def test_only_a_decision_can_be_scanned_for(joined, cli):
    assert "error[wrong-type]" in cli("conflicts", "scan", "--decision", "card-policy").err


def test_a_forecast_weighs_records_that_name_no_domain(joined, cli):
    scope = ("--type", "DESIGN_PATTERN", "--domain", "shop", "--layer", "design", "--summary")
    ran = cli("check-conflicts", *scope, "Baskets in Redis")
    assert "0 conflicts, and 1 related" in ran.out and "0002-keep-baskets-in-redis" in ran.out
    assert cli("check-conflicts", *scope, "Hire a gardener").out.startswith("0 conflicts.")


def test_a_date_on_the_wrong_clock_points_to_the_right_one(joined, cli):
    assert "decisis search --on 2022-06-01" in cli("list", "--as-of", "2022-06-01").err
    assert cli("list", "--as-of", "2999-01-01").err == ""


def test_a_number_that_every_collection_has_can_be_narrowed(joined, cli):
    assert "its collection too: adr.billing/2." in cli("show", "2").err
    for name in ("adr.billing/2", "billing/0002", "billing/ADR-2"):
        assert cli("show", name, "--json").json["id"] == "adr.billing/0002-tokenise-cards"
    assert "error[unknown-id]" in cli("show", "bill/2").err


@pytest.mark.parametrize(
    ("written", "advice"),
    [
        ("services: [{id: service.firm/a}]", "Did you mean realizations?"),
        ("authorities: [{id: authority.firm/a, description: x}]", "statement, source"),
        ("risks: [{id: risk.firm/a, mitigated_by: adr.shop/0002}]", "mean adr.shop/0002-keep-"),
    ],
)
def test_first_guesses_at_the_native_format_get_advice(written, advice, joined, cli):
    ran = cli("add", write("guess.yaml", written))
    assert advice in ran.out + ran.err


def test_the_file_in_the_help_of_add_can_be_added(cli):
    shown = cli("add", "--help").out.partition("every key.")[2].partition("Options:")[0]
    assert len(cli("add", write("a.yaml", textwrap.dedent(shown)), "--json").json["ids"]) == 4


class TestCheckingOneRecord:
    def test_its_links_reach_its_siblings_whose_findings_stay_out(self, cli):
        page("billing/0003-other.md", "Other", number=9)
        write("billing/0004-broken.md", "---\nstatus: [\n---\n# Broken\n")
        report = cli("check", "billing/0001-store-cards.md", "--strict", "--json").json
        assert (report["ok"], report["checked"]) == (True, 1)
        assert {f["entity"] for f in report["findings"]} == {"adr.billing/0001-store-cards"}

    def test_what_is_truly_wrong_is_still_found(self, cli):
        file = page("billing/0003-new.md", "New", front="supersedes: [2, 8]")
        assert broken(cli("check", file, "--json").json, "record-link-resolves") == ["0003-new"]
        older = cli("check", "billing/0002-tokenise-cards.md", "--json").json
        assert broken(older, "superseded-still-active") == ["0002-tokenise-cards"]

    def test_in_a_project_its_links_reach_the_native_files(self, cli):
        write("around.yaml", SURROUNDINGS)
        file = page("depot/0003-new.md", "New", front="mandated_by: authority.firm/card-policy")
        cli("init")
        assert (
            cli("check", file, "--strict").code == cli("check", "around.yaml", "--strict").code == 0
        )

    def test_records_in_folders_of_their_own_are_siblings(self, cli):
        page("log/0001-old/README.md", "Old", "Superseded by ADR 2")
        page("log/0002-new/README.md", "New")
        assert cli("check", "log/0001-old/README.md", "--strict").code == 0

    def test_against_a_ref_both_states_have_their_siblings(self, cli):
        page("billing/0003-new.md", "New", front="supersedes: 2")
        git("init")
        commit()
        file = "billing/0002-tokenise-cards.md"
        assert cli("check", file, "--strict").code == 1
        assert cli("check", file, "--strict", "--since", "main").code == 0


def test_a_past_date_counts_the_records_that_state_no_status(cli):
    page("shop/0003-vague.md", "Vague", "Hmm", "2020-01-01")
    assert (
        "1 left out for want of a status" in cli("search", "--on", "2022-06-01", "--from", ".").err
    )


def test_the_invariants_are_those_of_the_project_that_is_read(cli):
    write("shop/decisis.toml", '[severity]\nrecord-status-known = "error"')
    listed = cli("invariants", "--from", "shop", "--json").json["items"]
    assert {each["name"]: each["severity"] for each in listed}["record-status-known"] == "error"
