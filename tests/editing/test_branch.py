"""`check --since`: what a branch does to decisions, and the comment that says so."""

from pathlib import Path

import pytest

from support import commit, git, write
from support.records import HOSTILE_TITLE, nygard, rendered

ACCESS, QUEUE = "adr/0001-access.md", "adr/0002-queue.md"
DECISION = "Only [operators](https://example.org/a) get admin, as [ADR 2](0002-queue.md) needs.\n\n```\nreplicas: 3\n```"
KAFKA = "Order events go through Kafka topics, partitioned by order."
WAIVER = '[[waivers]]\ninvariant = "{}"\nreason = "Agreed."\nowner = "ops"\nexpires = 2999-01-01\n'


@pytest.fixture(autouse=True)
def repository():
    git("init")
    write(ACCESS, nygard(1, "Cluster access", decision=DECISION))
    write(QUEUE, nygard(2, "Publish order events to Kafka", decision=KAFKA))
    write("adr/0003-draft.md", nygard(3, "Draw logos", "Proposed"))
    write("src/queue.py", "# See ADR-0002\nsend()\n")
    write(
        "rules.yaml",
        "decisions:\n  - {id: decision.a/b, form: choice, status: active, statement: Yes.}\n",
    )
    commit()


def replace(path, old, new):
    text = Path(path).read_text()
    assert old in text
    write(path, text.replace(old, new))


def since(cli, *options):
    """The names in each list of changes that has any, and the invariants that warn."""
    report = cli("check", "--since", "main", "--json", *options).json
    changes = {
        kind: [id.partition("/")[2] for id in ids] for kind, ids in report["changes"].items() if ids
    }
    return changes, [f["invariant"] for f in report["findings"] if f["severity"] != "info"]


def test_a_branch_that_changes_nothing(cli):
    write("src/other.py", "")
    assert since(cli) == ({}, [])
    assert (
        "No decision is added, changed or removed"
        in cli("check", "--since", "main", "--format", "markdown").out
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("needs.", "needs.\n\nEveryone gets cluster-admin."),
        ("replicas: 3", "replicas: 1"),
        ("[operators]", "[guests]"),
    ],
)
def test_editing_a_decision_in_force_is_a_warning(old, new, cli):
    replace(ACCESS, old, new)
    assert since(cli) == ({"changed": ["0001-access"]}, ["decision-in-force-unedited"])
    assert cli("check", "--since", "main").code == 0
    assert cli("check", "--since", "main", "--strict").code == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("example.org/a", "example.org/b"),
        ("[ADR 2](0002-queue.md)", "[2. Publish events](./0002-queue.md)"),
        ("Accepted", "Deprecated: the cluster is gone."),
        (" get admin,", "\nget **admin**,"),
        ("## Decision", "## Context\n\nThere was none.\n\n## Decision"),
    ],
)
def test_mending_a_link_a_status_or_the_layout_is_not(old, new, cli):
    replace(ACCESS, old, new)
    assert since(cli) == ({"changed": ["0001-access"]}, [])


def test_a_proposal_may_be_edited_or_removed(cli):
    replace("adr/0003-draft.md", "We do it.", "We do not.")
    assert since(cli) == ({"changed": ["0003-draft"]}, [])
    Path("adr/0003-draft.md").unlink()
    assert since(cli) == ({"removed": ["0003-draft"]}, [])


def test_removing_a_decision_in_force_is_a_warning_that_can_be_waived(cli):
    Path(ACCESS).unlink()
    assert since(cli) == ({"removed": ["0001-access"]}, ["decision-in-force-kept"])
    write("decisis.toml", WAIVER.format("decision-in-force-kept"))
    assert since(cli)[1] == []
    assert cli("check", "--strict").code == 0


def test_a_native_decision_is_compared_too(cli):
    replace("rules.yaml", "Yes.", "No.")
    assert since(cli) == ({"changed": ["b"]}, ["decision-in-force-unedited"])


def test_a_renumbered_record_is_changed_and_not_removed(cli):
    assert cli("renumber", QUEUE).code == 0
    changes, warnings = since(cli)
    assert (sorted(changes["changed"]), "removed" in changes, warnings) == (
        ["0001-access", "0004-queue"],
        False,
        [],
    )


@pytest.mark.parametrize("code", ["# See ADR-0002\nreceive()\n", "send()\n"])
def test_a_decision_whose_code_changes_is_touched(code, cli):
    write("src/queue.py", code)
    assert since(cli) == ({"touched": ["0002-queue"]}, [])


def test_a_store_gives_the_same(cli):
    cli("import", ".")
    replace(ACCESS, "Only", "All")
    write("src/queue.py", "")
    assert since(cli) == (
        {"changed": ["0001-access"], "touched": ["0002-queue"]},
        ["decision-in-force-unedited"],
    )


def test_loosening_fails_only_when_asked(cli):
    write("decisis.toml", '[severity]\nrecord-number-unique = "off"\n')
    assert cli("check", "--since", "main").code == 0
    ran = cli("check", "--since", "main", "--fail-on-loosening", "--format", "markdown")
    assert ran.code == 1
    assert "- `decisis.toml` lowers record-number-unique from error to off" in ran.out
    assert cli("check", "--fail-on-loosening").code == 2


def test_the_comment_names_what_a_new_decision_overlaps(cli):
    write("adr/0004-events.md", nygard(4, "Order events on Kafka topics", "Proposed", KAFKA))
    replace(ACCESS, "Only", "All")
    lines = cli("check", "--since", "main", "--format", "markdown").out.splitlines()
    assert lines[4:7] == [
        "- Decision edited: `0001-access` Cluster access",
        "- Added as proposed: `0004-events` Order events on Kafka topics",
        "  - Overlaps `0002-queue` Publish order events to Kafka, which is active",
    ]
    assert any(
        line.startswith("- **warning** `decision-in-force-unedited` at `adr/0001-access.md:")
        for line in lines
    )


def test_the_comment_stays_short_and_titles_stay_text(cli):
    for number in range(300):
        write(
            f"adr/1{number:03}-x.md",
            f"---\ntitle: '{HOSTILE_TITLE}'\nstatus: accepted\n---\nSupersedes [x](0999-@team.md)\n",
        )
    comment = cli("check", "--since", "main", "--format", "markdown").out
    assert len(comment.splitlines()) < 40
    page = rendered(comment)
    assert page.tags <= {"h3", "p", "strong", "ul", "li", "code"}
    assert HOSTILE_TITLE in page.text
    assert not any(sign in page.outside_code for sign in ("@octocat", "@team", "#12", "://"))
