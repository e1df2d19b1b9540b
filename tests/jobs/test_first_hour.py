"""What a newcomer meets in a repository of their own: no false alarm, and hints that lead on."""

import pytest

from support import broken, commit, git, record, write


def test_a_progress_note_under_the_status_does_not_retire_the_record(cli):
    note = "Approved\n\n> Migration complete. Legacy\n> mappings (`/v4/maps`) removed. All pass."
    write("docs/adr/0001-map.md", record("Map", note))
    write("docs/adr/0002-old.md", record("Old", "Accepted (2020-01-01) Deprecated"))
    assert cli("show", "1", "--from", ".", "--json").json["status"] == "active"
    assert cli("show", "2", "--from", ".", "--json").json["status"] == "retired"


def test_a_label_is_no_part_of_the_title(cli):
    write("docs/adr/0001-zones.md", record("TITLE:  Keep times in UTC"))
    assert cli("show", "1", "--from", ".", "--json").json["title"] == "Keep times in UTC"


@pytest.mark.parametrize(
    ("rest", "link"), [("shell Variant B (sidebar)", "amends"), ("Use plan B", "supersedes")]
)
def test_a_part_named_after_a_dash_limits_a_supersession(cli, rest, link):
    write("docs/adr/0001-design.md", record("Design"))
    status = f"Accepted\n\n**Supersedes:** [ADR 0001](./0001-design.md) — {rest}"
    write("docs/adr/0002-menu.md", record("Menu", status))
    shown = cli("show", "2", "--from", ".", "--json").json
    assert {"amends", "supersedes"} & shown.keys() == {link}


def test_the_hint_for_a_broken_link_gives_a_target_that_works(cli):
    write("docs/adr/0001-data-model.md", record("Model"))
    text = record("Quotas", more="\nSee [the model](docs/adr/0001-data-model.md).\n")
    write("docs/adr/0002-quotas.md", text)
    assert "Point it at 0001-data-model.md, which" in cli("check", ".").out


def test_a_technology_given_as_an_id_leads_to_its_decisions(cli):
    write("docs/adr/0001-cache.md", record("Use Redis for the cache"))
    assert "decisis by-aspect tech/redis" in cli("impact", "Redis", "--from", ".").err
    assert cli("by-aspect", "tech/redis", "--from", ".", "--json").json["total"] == 1


def test_the_list_has_no_column_for_conflicts_while_there_are_none(cli):
    write("docs/adr/0001-cache.md", record("Cache"))
    assert cli("list", "--from", ".").out.split()[:4] == ["ID", "DATE", "STATUS", "TITLE"]


def test_a_published_site_is_not_taken_for_code(cli):
    git("init", "-q")
    write("docs/adr/0001-files.md", record("Files", "Superseded by ADR-0002"))
    write("docs/adr/0002-tables.md", record("Tables"))
    write("orders.py", "# ADR-0002\n")
    assert cli("publish", "site", "--from", "docs/adr").code == 0
    commit()
    report = cli("check", ".", "--json").json
    assert report["summary"]["files"] == 1
    assert not [each for each in report["findings"] if each["severity"] != "info"]


def test_a_link_from_the_root_may_lead_out_of_the_folder_that_is_checked(cli):
    write("keps/storage/0012-volumes/README.md", record("Volumes"))
    for number, target in (("0001", "0012-volumes"), ("0002", "0013-gone")):
        header = f"title: Tokens\nstatus: implementable\nreplaces:\n  - /keps/storage/{target}\n"
        write(f"keps/auth/{number}-tokens/kep.yaml", f"kep-number: {int(number)}\n{header}")
        write(f"keps/auth/{number}-tokens/README.md", "# Tokens\n\n## Summary\n\nWe do it.\n")
    assert broken(cli("check", "keps/auth", "--json").json, "record-link-resolves") == [
        "0002-tokens"
    ]


def test_a_file_with_no_decision_is_not_given_the_all_clear(cli):
    git("init", "-q")
    write("docs/adr/0001-tables.md", record("Tables"))
    write("orders.py", "# ADR-0001\n")
    write("cart.py", "pass\n")
    commit()
    assert "may still bear on your change" in cli("governs", "cart.py", "--from", ".").out


def test_answers_and_trees_name_the_collection_only_among_several(cli):
    write("docs/adr/0001-files.md", record("Keep orders in files", "Superseded by ADR-0002"))
    write("docs/adr/0002-tables.md", record("Keep orders in tables"))
    for line in (("ask", "keep orders"), ("search", "orders"), ("why", "2")):
        shown = cli(*line, "--from", ".").out
        assert "0002-tables" in shown and "adr." not in shown
    write("billing/adr/0001-files.md", record("Keep orders in files too"))
    assert "  billing/0001-files" in cli("ask", "keep orders", "--from", ".").out
    assert "files too" in cli("show", "billing/0001-files", "--from", ".").out


def test_after_init_reads_need_no_option_and_add_no_note(cli):
    write("docs/adr/0001-tables.md", record("Tables"))
    assert cli("init").code == 0
    shown = cli("show", "1")
    assert "Tables" in shown.out and not shown.err
