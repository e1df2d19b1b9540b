"""`--edit`: what is written, and where."""

import codecs
import re
from pathlib import Path

import pytest

from decisis.engine import KnowledgeBase, RefusedError
from decisis.formats.adr import Vocabulary
from support.records import DIALECTS, LOGS, nygard, snapshot

OLD, NEW = "adr/0001-old.md", "adr/0002-new.md"
NATIVE = """\
# What the shop decided.
decisions:
  - id: decision.shop/old   # since 2020
    form: choice
    status: 'active'
    aspects:
      - domain/shop   # the first

  # Still argued about.
  - {id: decision.shop/new, form: choice, status: proposed}
risks:
  - id: risk.shop/outage
"""


@pytest.fixture
def pair(files):
    files({OLD: nygard(1, "Old"), NEW: nygard(2, "New", "Proposed")})


def text(path):
    return Path(path).read_text(encoding="utf-8")


def from_files(clock, *paths):
    return KnowledgeBase.from_files(*paths or ["adr"], clock=clock)


def test_the_old_record_is_marked_when_its_successor_takes_effect(pair, cli):
    ran = cli("supersede", "1", "--by", "2", "--reason", "Too slow.", "--edit", "--json")
    assert ran.json["files"] == [NEW]
    assert text(OLD) == nygard(1, "Old")
    assert cli("activate", "2", "--edit", "--json").json["files"] == [OLD, NEW]
    assert text(OLD) == nygard(1, "Old", "Superseded by [2. New](0002-new.md)")
    assert text(NEW) == nygard(2, "New", "Accepted\n\nSupersedes [1. Old](0001-old.md): Too slow.")
    assert snapshot().keys() == {OLD, NEW}
    assert not Path(".decisis").exists()


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_takes_every_edit(dialect, files, clock):
    suffix, form = DIALECTS[dialect]
    statuses = ["Accepted", "Proposed", "Proposed", "Accepted"]
    for n, status in enumerate(statuses, 1):
        files(
            {
                f"adr/000{n}-r{suffix}": form.format(
                    title=f"Plan {'abcd'[n - 1]}", status=status, day="2024-02-03"
                )
            }
        )
    base = from_files(clock)
    day = [base.show(name).get("date") for name in "1234"]
    base.supersede("1", "2", "Too slow.", edit=True)
    base.activate("2", edit=True)
    base.reject("3", "Nobody needs it.", edit=True)
    base.tag("4", "data/personal", "tag/cache", edit=True)
    base.link("4", "amends", "2", edit=True)
    base.retire("4", "The shop has closed.", edit=True)

    old, new, rejected, retired = (from_files(clock).show(str(n)) for n in (1, 2, 3, 4))
    assert [r["status"] for r in (old, new, rejected, retired)] == [
        "superseded",
        "active",
        "rejected",
        "retired",
    ]
    assert old["superseded_by"] == retired["amends"] == [new["id"]]
    assert "Nobody needs it." in rejected["retirement_reason"]
    assert "The shop has closed." in retired["retirement_reason"]
    assert retired["ended"] == "2026-03-01"
    assert {"data/personal", "tag/cache"} <= set(retired["aspects"])
    if dialect == "history":
        day[1] = "2026-03-01"
    assert old.get("ended") == ("2026-03-01" if dialect == "history" else None)
    assert [r.get("date") for r in (old, new, rejected, retired)] == day
    assert from_files(clock).check(strict=True)["ok"]


@pytest.mark.parametrize(
    "language", Vocabulary.load().shipped, ids=lambda each: each["status"]["active"][0]
)
def test_a_record_keeps_its_language(language, files, clock):
    words, label = language["status"], language["labels"]["status"][0]
    form = "# {}\n\n## " + label + "\n\n{}\n\n## " + language["headings"]["decision"][0] + "\n\nx\n"
    files(
        {OLD: form.format("Old", words["active"][0]), NEW: form.format("New", words["proposed"][0])}
    )
    base = from_files(clock)
    base.link("2", "supersedes", "1", edit=True)
    base.activate("2", edit=True)
    old, new = (from_files(clock).show(name) for name in "12")
    assert (old["status"], old["superseded_by"], new["status"]) == (
        "superseded",
        [new["id"]],
        "active",
    )
    assert any(word in text(OLD).lower() for word in words["superseded"])
    assert any(word in text(NEW).lower() for word in language["links"]["supersedes"])


def test_the_words_and_links_are_the_folders(files, cli):
    files({
        OLD: nygard(1, "Old", "✅ Approved"),
        NEW: nygard(2, "New", "🤔 Proposed"),
        "adr/0003-c.md": nygard(3, "C", "⌛ Superceded by [ADR-004](./0004-d.md)"),
        "adr/0004-d.md": nygard(4, "D", "Implemented"),
        "adr/0005-e.md": nygard(5, "E", "Implemented"),
    })  # fmt: skip
    cli("activate", "2", "--edit")
    cli("supersede", "1", "--by", "2", "--reason", "Too slow.", "--edit")
    assert text(OLD) == nygard(1, "Old", "⌛ Superceded by [ADR-002](./0002-new.md)\n\nToo slow.")
    assert text(NEW) == nygard(2, "New", "✅ Approved\n\nSupersedes [ADR-001](./0001-old.md)")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "- [x] Proposed\n- [ ] Accepted\n- [ ] Rejected",
            "- [ ] Proposed\n- [x] Accepted\n- [ ] Rejected",
        ),
        ("TBD", "Accepted"),
        ("[Proposed | Accepted | Rejected]", "Accepted"),
        ("**DRAFT** (see the thread)", "**ACCEPTED** (see the thread)"),
    ],
)
def test_unusual_statuses(before, after, files, cli):
    files({OLD: nygard(1, "Old", before)})
    assert cli("activate", "1", "--edit").code == 0
    assert text(OLD) == nygard(1, "Old", after)


def test_a_given_day_is_written(pair, cli):
    cli("activate", "2", "--edit", "--on", "2025-05-05")
    cli("supersede", "1", "--by", "2", "--reason", "Slow.", "--edit", "--on", "2025-06-06")
    assert "Date: 2025-05-05\n" in text(NEW)
    assert cli("show", "1", "--from", "adr", "--json").json["ended"] == "2025-06-06"


@pytest.mark.parametrize(
    ("mark", "encoding", "line_end"),
    [
        (b"", "utf-8", "\r\n"),
        (codecs.BOM_UTF8, "utf-8", "\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n"),
        (b"", "cp1252", "\n"),
    ],
)
def test_encoding_and_line_ends_stay(mark, encoding, line_end, files, cli):
    def saved(status):
        record = nygard(1, "Café", status, "Le café est très déjà prêt à côté.").rstrip()
        return mark + record.replace("\n", line_end).encode(encoding)

    files({OLD: saved("Proposed")})
    assert cli("activate", "1", "--edit").code == 0
    assert Path(OLD).read_bytes() == saved("Accepted")


def test_a_dry_run_prints_the_diff_and_writes_nothing(pair, cli):
    before = snapshot()
    ran = cli("activate", "2", "--edit", "--dry-run")
    assert f"--- a/{NEW}\n+++ b/{NEW}\n" in ran.out
    assert "\n-Proposed\n+Accepted\n" in ran.out
    assert snapshot() == before


def test_native_yaml_keeps_its_comments(files, clock):
    files({"shop.yaml": NATIVE})
    base = from_files(clock, "shop.yaml")
    base.supersede("old", "new", "It's slow: 2 s # a page", edit=True)
    base.activate("new", edit=True)
    base.tag("old", "data/personal", edit=True)
    base.link("outage", "mitigated_by", "new", edit=True)
    assert text("shop.yaml") == NATIVE.replace("'active'", "'superseded'").replace(
        "# the first\n",
        '# the first\n      - data/personal\n    retirement_reason: "It\'s slow: 2 s # a page"\n    ended: 2026-03-01\n',
    ).replace(
        "proposed}",
        "active, supersedes: [decision.shop/old], date: 2026-03-01, mitigates: [risk.shop/outage]}",
    )


def test_native_json_stays_json(files, clock):
    form = '{\n\t"decisions": [{\n\t\t"id": "decision.shop/a",\n\t\t"form": "choice",\n\t\t"status": %s\n\t}]\n}'
    files({"shop.json": form % '"proposed"'})
    from_files(clock, "shop.json").reject("a", "No.", edit=True)
    assert text("shop.json") == form % '"rejected",\n\t\t"retirement_reason": "No."'


def test_a_value_that_an_alias_shares_is_not_changed(files, clock):
    shared = "decisions:\n  - {id: decision.a/a, form: choice, status: &s proposed}\n  - {id: decision.a/b, form: choice, status: *s}\n"
    files({"a.yaml": shared})
    with pytest.raises(RefusedError) as refusal:
        from_files(clock, "a.yaml").activate("a", edit=True)
    assert (refusal.value.code, text("a.yaml")) == ("cannot-edit", shared)
    assert "a.yaml:2" in refusal.value.message
    assert "`status: " in refusal.value.hint
    from_files(clock, "a.yaml").activate("b", edit=True)
    assert from_files(clock, "a.yaml").show("a")["status"] == "proposed"


def test_a_link_that_prose_cannot_hold(files, cli):
    rst = DIALECTS["rst"][1].format(title="Plan", status="Accepted")
    files({OLD: nygard(1, "Old"), "adr/0002-b.rst": rst, "shop.yaml": NATIVE})
    assert cli("link", "1", "mitigates", "outage", "--edit", "--json").json["files"] == [OLD]
    assert text(OLD) == "---\nmitigates: [risk.shop/outage]\n---\n" + nygard(1, "Old")
    assert cli("link", "2", "mitigates", "outage", "--edit", "--json").json["files"] == [
        "shop.yaml"
    ]
    before = snapshot()
    ran = cli("link", "2", "conflicts_with", "1", "--edit")
    assert (ran.code, snapshot()) == (1, before)
    assert "adr/0002-b.rst:1" in ran.err
    assert "`conflicts_with: adr.adr/0001-old`" in ran.err


def test_doing_it_twice_changes_nothing(pair, cli):
    for command in (
        ("tag", "1", "data/personal"),
        ("link", "2", "amends", "1"),
        ("link", "2", "supersedes", "1"),
    ):
        cli(*command, "--edit")
        assert cli(*command, "--edit", "--json").json["files"] == []


def test_an_invariant_refuses_the_edit(pair, files, cli):
    files(
        {
            "a.yaml": "authorities:\n  - {id: authority.a/old, status: revoked, revocation_reason: Gone., mandates: adr.adr/0002-new}\n"
        }
    )
    before = snapshot()
    ran = cli("activate", "2", "--edit", "--json")
    assert (ran.code, ran.json["error"]["code"], snapshot()) == (1, "invariant-violated", before)


def test_a_held_decision_leaves_its_file_alone_until_it_is_released(files, cli):
    claiming = "---\nclaims: {{orders.store: {}}}\n---\n".format
    files(
        {
            OLD: claiming("mysql") + nygard(1, "Old"),
            NEW: claiming("redis") + nygard(2, "New", "Proposed"),
        }
    )
    before = snapshot()
    assert cli("activate", "2", "--edit").code == 3
    cli("import", "adr")
    held = cli("activate", "2", "--edit", "--json")
    assert (held.code, held.json["files"], snapshot()) == (3, [], before)
    assert "--edit" in cli("conflicts", "reply", f"proceed {held.json['conflicts'][0]['id']}").err
    assert cli("activate", "2", "--edit", "--json").json["files"] == [NEW]


def test_a_store_follows_in_the_same_step(pair, cli):
    cli("import", "adr")
    assert "--edit" in cli("activate", "2").err
    assert "--edit" in cli("tag", "2", "data/personal").err
    path = cli("new", "Newest", "--supersedes", "1", "--json").json["path"]
    assert cli("activate", "3", "--edit", "-m", "Agreed.", "--json").json["files"] == [OLD, path]
    shown = cli("show", "1", "--json")
    assert (shown.json["status"], shown.err) == ("superseded", "")
    latest = cli("history", "1", "--json").json["items"][0]
    assert (latest["action"], latest["message"]) == ("activate", "Agreed.")
    assert cli("tag", "2", "data/personal", "--edit", "--json").json["files"] == [NEW]


def test_a_record_can_supersede_what_the_store_owns(pair, base):
    base.import_files("adr")
    base.add({"decisions": [{"id": "decision.a/kept", "form": "choice", "status": "active"}]})
    base.supersede("kept", "2", "Slow.", edit=True)
    assert base.activate("2", edit=True)["files"] == [NEW]
    assert base.show("kept")["retirement_reason"] == "Slow."
    assert "supersedes: [decision.a/kept]" in text(NEW)


def test_one_file_is_edited_together_with_its_neighbours(pair, cli):
    cli("link", "2", "supersedes", "1", "--edit")
    assert cli("activate", NEW, "--edit", "--from", NEW, "--json").json["files"] == [OLD, NEW]


def test_the_server_never_edits_files(pair, base):
    from fastapi.testclient import TestClient

    from decisis.api.http import create_app

    base.import_files("adr")
    before = snapshot()
    client = TestClient(create_app(base), base_url="http://127.0.0.1", client=("127.0.0.1", 1))
    assert client.post("/v1/activate/2?edit=true", json={}).json()["code"] in (
        "owned-by-file",
        "usage",
    )
    assert client.post("/v1/activate/2", json={"edit": True}).status_code in (400, 409, 422)
    assert snapshot() == before


@pytest.mark.parametrize("log", LOGS)
def test_an_entry_of_a_log_takes_every_edit(log, files, clock):
    name, opening, entry = LOGS[log]
    statuses = ["Accepted", "Proposed", "Accepted", "Accepted"]
    entries = [
        entry.format(n=n, title=f"Use plan {'abcd'[n - 1]} now", status=s)
        for n, s in enumerate(statuses, 1)
    ]
    files({name: opening + "".join(entries)})
    base = from_files(clock, name)
    old, new, retired, last = (row["id"] for row in base.query("decisions | select id")["items"])
    base.supersede(old, new, "Too slow.", edit=True)
    base.activate(new, edit=True)
    base.tag(retired, "data/personal", edit=True)
    base.retire(retired, "The shop has closed.", edit=True)

    base = from_files(clock, name)
    assert [base.show(id)["status"] for id in (old, new, retired, last)] == [
        "superseded",
        "active",
        "retired",
        "active",
    ]
    assert base.show(old)["superseded_by"] == [new]
    assert "data/personal" in base.show(retired)["aspects"]
    assert text(name).endswith(entries[-1])
    assert base.check(strict=True)["ok"]


def test_a_logs_summary_table_changes_with_the_entry(files, cli):
    _, opening, entry = LOGS["fields"]
    log = (
        opening
        + "\n| ID | Title | Status |\n|--|--|--|\n| D-1 | A | {0} |\n| D-2 | B | Proposed |\n"
    )
    log += entry.format(n=1, title="A", status="{0}") + entry.format(
        n=2, title="B", status="Proposed"
    )
    files({"DECISIONS.md": log.format("Proposed")})
    cli("activate", "decisions-d-1", "--edit")
    assert text("DECISIONS.md") == log.format("Accepted")


def test_a_table_without_statuses_gets_the_column(files, cli):
    files(
        {
            "decisions.md": "| Date | Decision |\n|--|--|\n| 2024-01-01 | Use Sass |\n| 2024-01-02 | Use Jest |\n"
        }
    )
    assert cli("activate", "Use Jest", "--edit").code == 0
    assert text("decisions.md").split("\n")[:4] == [
        "| Date | Decision | Status |",
        "|--|--| --- |",
        "| 2024-01-01 | Use Sass |",
        "| 2024-01-02 | Use Jest | Accepted |",
    ]


def test_a_header_of_a_proposal_keeps_to_its_own_keys(files, cli):
    pep = "PEP: {}\nTitle: Plan\nAuthor: A\nStatus: {}\nCreated: 28-Apr-2005\n{}Resolution: x\n\nAbstract\n========\n\nText.\n".format
    files({
        "peps/pep-0001.rst": pep(1, "Superseded", "Superseded-By: 2\n"),
        "peps/pep-0002.rst": pep(2, "Accepted", "Replaces: 1\n"),
    })  # fmt: skip
    made = cli("new", "Another plan", "--supersedes", "2", "--json").json
    assert re.match(
        r"PEP: 3\nTitle: Another plan\nAuthor:\nStatus: Draft\nCreated: \d\d-\w{3}-\d{4}\nReplaces: 2\n",
        made["text"],
    )
    cli("activate", "3", "--edit")
    assert text("peps/pep-0002.rst") == pep(2, "Superseded", "Replaces: 1\nSuperseded-By: 3\n")
    assert "Status: Accepted\n" in text(made["path"])


def test_a_header_file_is_edited_and_its_text_is_not(files, cli):
    kep = "title: Plan {0}\nkep-number: {0}\nauthors: [a]\n{1}\n".format
    files({
        "keps/101-a/kep.yaml": kep(101, "status: implemented # for now"),
        "keps/102-b/kep.yaml": kep(102, "status: implementable"),
        "keps/101-a/README.md": "# KEP-101: A\n",
        "keps/102-b/README.md": "# KEP-102: B\n",
    })  # fmt: skip
    edited = cli("supersede", "101", "--by", "102", "--reason", "Slow.", "--edit", "--json").json[
        "files"
    ]
    assert sorted(edited) == ["keps/101-a/kep.yaml", "keps/102-b/kep.yaml"]
    assert text("keps/101-a/kep.yaml") == kep(
        101, "# Superseded: Slow.\nstatus: superseded # for now\nsuperseded-by: [KEP-102]"
    )
    assert text("keps/102-b/kep.yaml") == kep(102, "status: implementable\nreplaces: [KEP-101]")


@pytest.mark.parametrize(
    "command", [("activate", "2", "--edit"), ("index",), ("renumber", "2"), ("new", "C")]
)
def test_nothing_is_written_while_a_record_cannot_be_read(command, pair, files, cli):
    files({OLD: "---\nstatus: [accepted\n---\n# 1. Old\n"})
    before, ran = snapshot(), cli(*command)
    assert (ran.code, snapshot()) == (2, before)
    assert OLD in ran.err
