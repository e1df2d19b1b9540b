"""An edit changes nothing else, and is never left half made in silence."""

import random
import subprocess
import sys
import time
from pathlib import Path

import pytest

from decisis.engine import DecisisError, KnowledgeBase
from support.records import DIALECTS, nygard, snapshot

REASONS = [
    "Too slow.",
    "Accepted in error",
    "see ADR 2, partly superseded",
    "# Decision",
    "<!-- a | b",
    'it\'s "odd": {x} #1 \\',
    "Status: proposed",
    "古い",
]
TITLES = ["Plan", "Use [brackets] & <b>", "A `cache` | a queue", "Données", "Accepted risks"]
OF_A_STATUS = {"status", "status_text", "retirement_reason", "ended"}
# The first four follow from the rest. A mention gives way to a closer link, and a reason can add one.
UNCOMPARED = {"body", "origin", "in_force", "found", "relates_to"}


def entities(clock):
    listed = KnowledgeBase.from_files("adr", clock=clock).query("decisions", limit=None)
    return {entity["id"]: entity for entity in listed["items"]}


@pytest.mark.parametrize("seed", range(5))
def test_an_edit_alters_no_other_field_of_any_record(seed, files, clock):
    chance = random.Random(seed)
    for number in range(1, 7):
        suffix, form = chance.choice(list(DIALECTS.values()))
        status = chance.choice(["Accepted", "Proposed"])
        text = form.format(
            title=chance.choice(TITLES[:1] if suffix == ".rst" else TITLES),
            status=status,
            day="2024-02-03",
        )
        files({f"adr/000{number}-r{suffix}": text.replace("\n", chance.choice(["\n", "\r\n"]))})
    before, edited = entities(clock), 0
    for _ in range(12):
        a, b = chance.sample(sorted(before), 2)
        reason, saved = chance.choice(REASONS), snapshot()
        # A new step of a dated history bears its date.
        dated = (
            {"date"} if "2020-01-01 Draft" in saved[before[a]["origin"]["path"]].decode() else set()
        )
        predecessors = dict.fromkeys(before[a].get("supersedes", ()), OF_A_STATUS)
        method, arguments, allowed = chance.choice([
            ("activate", [a], {a: {"status", "status_text", *dated}, **predecessors}),
            ("reject", [a, reason], {a: OF_A_STATUS}),
            ("retire", [a, reason], {a: OF_A_STATUS}),
            ("supersede", [a, b, reason], {a: {*OF_A_STATUS, "superseded_by"}, b: {"supersedes"}}),
            ("link", [a, "amends", b], {a: {"amends"}, b: {"amended_by"}}),
            ("link", [a, "depends_on", b], {a: {"depends_on"}, b: {"required_by"}}),
            ("tag", [a, "data/personal"], {a: {"aspects"}}),
        ])  # fmt: skip
        try:
            written = getattr(KnowledgeBase.from_files("adr", clock=clock), method)(
                *arguments, edit=True
            )
        except DecisisError:
            assert snapshot() == saved
            continue
        after = entities(clock)
        assert after.keys() == before.keys()
        for id, was in before.items():
            differing = {
                name for name in {*was, *after[id]} if was.get(name) != after[id].get(name)
            }
            assert differing - UNCOMPARED <= allowed.get(id, set()), (method, arguments, id)
        assert {name for name, data in snapshot().items() if saved.get(name) != data} == set(
            written["files"]
        )
        before, edited = after, edited + bool(written["files"])
    assert edited >= 3


# Runs a command, and dies without warning before the nth file is moved into place.
KILLED = """
import os, sys
from decisis.api.cli.app import run
left, replace = int(sys.argv[1]), os.replace
def dying(*paths):
    global left
    left -= 1
    replace(*paths) if left >= 0 else os._exit(9)
os.replace = dying
os.environ["DECISIS_NO_CACHE"] = "1"  # whose files are moved into place too
sys.exit(run(sys.argv[2:]))
"""


@pytest.mark.parametrize("moves", [0, 1])
@pytest.mark.parametrize(
    ("status", "command"),
    [
        ("Proposed\n\nSupersedes [1. Old](0001-old.md)", ["activate", "2", "--edit"]),
        ("Accepted", ["supersede", "1", "--by", "2", "--reason", "Slow.", "--edit"]),
    ],
)
def test_a_killed_edit_fails_the_check_until_it_is_run_again(status, command, moves, files, cli):
    files({"adr/0001-old.md": nygard(1, "Old"), "adr/0002-new.md": nygard(2, "New", status)})
    time.sleep(0.05)  # the cache does not trust a file that is newer
    cli("check", "adr")
    assert subprocess.run([sys.executable, "-c", KILLED, str(moves), *command]).returncode == 9
    checked = cli("check", "adr", "--json")
    assert (checked.code, checked.json["findings"][0]["invariant"]) == (1, "edit-finished")
    assert cli(*command).code == 0
    assert cli("check", "adr", "--strict").code == 0
    assert cli("show", "1", "--from", "adr", "--json").json["status"] == "superseded"
    assert snapshot().keys() == {"adr/0001-old.md", "adr/0002-new.md"}


def test_a_failure_at_the_second_file_puts_the_first_back(files, cli, monkeypatch):
    files({"adr/0001-old.md": nygard(1, "Old"), "adr/0002-new.md": nygard(2, "New")})
    before, replace = snapshot(), Path.replace

    def failing(source, target):
        if Path(target).name == "0001-old.md":
            raise PermissionError(13, "Permission denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", failing)
    ran = cli("supersede", "1", "--by", "2", "--reason", "Slow.", "--edit")
    assert (ran.code, snapshot()) == (2, before)
    assert "adr/0001-old.md" in ran.err


def test_six_new_records_at_once_get_six_numbers():
    script = "from decisis.api.cli import main; main()"
    commands = [[sys.executable, "-c", script, "new", f"Plan {letter}"] for letter in "abcdef"]
    running = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    assert [process.wait() for process in running] == [0] * 6
    assert sorted(file.name[:4] for file in Path("docs/adr").iterdir()) == [
        f"000{n}" for n in range(1, 7)
    ]
