import io
import os
import pty
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import click
import pytest

from decisis.api.cli.app import decisis
from decisis.api.cli.commands.demo import NEXT
from support import DECISIS, commit, git, installed, names, rule, write


def on_a_terminal(*arguments, **env):
    reader, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | env
    with subprocess.Popen([DECISIS, *arguments], stdout=terminal, stderr=terminal, env=environment):
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(reader, 4096):
                shown += chunk
    os.close(reader)
    return shown.decode()


COMMANDS = {
    name: decisis.get_command(click.Context(decisis), name) for name in decisis.list_commands(None)
}
EXAMPLES = [
    example
    for name, command in COMMANDS.items()
    for example in getattr(command, "examples", ())
    if name not in ("serve", "mcp", "demo")
]


@pytest.mark.parametrize("line", EXAMPLES)
def test_the_examples_in_the_help_run_on_the_example(line, example, cli, monkeypatch):
    if line.startswith("author"):
        answers = ["Is it gift-wrapped?", "orders", "", "", "yes, no", *[""] * 5, "none", "", ""]
        monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join([*answers, ""])))
    if "main" in line or line.startswith("history"):
        git("init")
        commit()
    ran = cli(*shlex.split(line))
    assert ran.code in ((0, 1) if line.startswith(("check", "prove")) else (0,)), ran.err
    assert ran.out


def test_help_is_grouped_and_every_command_has_examples(cli):
    shown = installed("--help", env={"COLUMNS": "80"}).out
    assert "Build the graph:" in shown and len(shown.splitlines()) <= 65
    assert "[x>" not in cli("list", "--help").out
    for name, command in COMMANDS.items():
        assert isinstance(command, click.Group) or f"  decisis {name}" in cli(name, "--help").out


def test_help_leads_with_ten_commands_and_names_every_command_once(cli):
    groups = re.findall(r"^[A-Z][a-z ]+:\n((?:  .*\n)+)", cli("--help").out, re.MULTILINE)[1:]
    names = [re.findall(r"^  ([a-z][a-z, -]*?)  ", group, re.MULTILINE) for group in groups]
    assert len(names[0]) == 10 and names[0][0] == "check"
    listed = [name for group in names for line in group for name in line.split(", ")]
    assert sorted(listed) == sorted(COMMANDS)


def test_the_demo_runs_apart_from_the_users_store_and_its_next_steps_work(cli, monkeypatch):
    ran = installed("demo", "tour", env={"DECISIS_DB": "mine.db"})
    assert ran.code == 0
    for shown in ("which is revoked", "possible duplicate", "left with no guard", "Try next"):
        assert shown in ran.out
    assert """--inputs '{"refund/amount":150,"customer/tier":"gold"}'""" in ran.out
    assert not Path("mine.db").exists()
    assert installed("demo", "tour").code == 2
    assert installed("demo", "again", "--json").json["steps"][0]["result"]["added"] > 35
    monkeypatch.chdir("tour")
    assert [cli(*shlex.split(line)).code for line in NEXT if line != "serve"] == [0] * (
        len(NEXT) - 1
    )


@pytest.mark.parametrize(
    ("line", "exit_code", "code"),
    [
        ("shw a", 2, "usage"),
        ("show", 2, "usage"),
        ("show a --nope", 2, "usage"),
        ("show nothing", 2, "unknown-id"),
        ("by-aspect 'no keyword'", 2, "bad-keyword"),
        ("query decisions --param oops", 2, "usage"),
        ("query decisions --as-of 99", 2, "unknown-tx"),
        ("query decisions --from docs --as-of 1", 2, "needs-store"),
        ("query decisions --db absent.db", 2, "no-store"),
        ("query decisions --db decisis.toml", 2, "not-a-store"),
        ("query decisions --assume-status active", 2, "usage"),
        ("history --from docs", 2, "needs-store"),
        ("export --format xls", 2, "unknown-format"),
        ("revoke gdpr", 2, "usage"),
        ("revoke refund-route --reason x", 2, "wrong-type"),
        ("revoke gdpr --reason x", 1, "owned-by-file"),
        ("link refund-route depends_on return-window", 1, "invariant-violated"),
    ],
)
def test_errors_have_a_code_a_hint_and_their_exit_code(example, cli, line, exit_code, code):
    ran = cli(*shlex.split(line), "--json")
    assert (ran.code, ran.json["error"]["code"]) == (exit_code, code)
    assert ("findings" in ran.json) == (exit_code == 1)
    plain = cli(*shlex.split(line))
    assert (plain.code, plain.out) == (exit_code, "")
    assert ran.json["error"]["hint"] in plain.err


def test_add_reads_standard_input(base):
    assert installed("add", "-", "--json", input="risks: [{id: risk.t/a}]").json["ids"] == [
        "risk.t/a"
    ]
    assert installed("add", "-", input="").code == 2


def test_paging(example, cli):
    first = cli("query", "risks", "--limit", 4, "--json").json
    rest = cli("query", "risks", "--cursor", first["next_cursor"], "--json").json
    assert names(first) + names(rest) == names(
        cli("query", "risks", "--limit", 1, "--all", "--json").json
    )
    assert "4 of 6 shown" in cli("query", "risks", "--limit", 4).err


def test_reading_files_writes_nothing(cli):
    write("k.yaml", "risks: [{id: risk.t/a}]")
    assert cli("check", "k.yaml").code == cli("show", "a", "--from", "k.yaml").code == 0
    assert [path.name for path in Path().iterdir()] == ["k.yaml"]


def test_control_characters_never_reach_the_terminal(base, cli):
    nasty = "a\x1b]0;title\x07\x9b31m\u202eb\rc"
    fields = {"title": nasty, "status": "active", "governs": "x", "extra": {nasty: nasty}}
    base.add({"decisions": [rule("a", mitigates="risk.t/r", **fields)]}, message=nasty)
    base.add({"risks": [{"id": "risk.t/r", "title": nasty, "status": nasty}]})
    lines = ["show a", "query entities", "why a", "history", "governs x", "governs x --budget 99"]
    lines += [
        "export --json",
        "show a --json",
        "query 'decisions | select extra'",
        f"show '{nasty}x'",
    ]
    for line in lines:
        ran = cli(*shlex.split(line))
        assert not set("\x1b\x07\x9b\u202e\r") & set(ran.out + ran.err), line


def test_colour_follows_the_terminal_and_no_color(example):
    assert "\x1b[31m" in on_a_terminal("check")
    assert "\x1b[3" not in on_a_terminal("check", NO_COLOR="1") + on_a_terminal(
        "why", "erasure", NO_COLOR="1"
    )
    assert "\x1b" not in installed("check").out


def test_the_shell_completes_commands_and_ids(example):
    def complete(words):
        asking = {"COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        return installed(env={"_DECISIS_COMPLETE": "bash_complete", **asking}).out.split()

    assert complete("decisis imp") == ["plain,impact", "plain,import"]
    assert complete("decisis show authority.eu/") == [
        "plain,authority.eu/gdpr",
        "plain,authority.eu/psd2",
    ]


def test_a_read_imports_no_heavy_library(example):
    script = "from decisis.api.cli.app import run; import sys; run(['by-aspect', 'a/b', '--json']);"
    script += "print(*sys.modules, file=sys.stderr)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "pyroaring" in loaded.split()
    assert not {"pydantic", "fastapi", "networkx", "lark", "rich", "yaml"} & set(loaded.split())
    own = [name for name in loaded.split() if name.startswith("decisis.")]
    assert len(own) <= 90, "A read pays for each of these. Import the new one where it is used."
