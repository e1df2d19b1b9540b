"""A full disk, a read-only folder and a file cut short: a clear error, and no damage."""

import json
import subprocess
from pathlib import Path

import pytest

from decisis.engine import StoreError
from support import DECISIS, names, rule, write
from support.postgres import running_server
from support.stores import STORE, without_privileges

in_a_file = pytest.mark.only_on("sqlite")
LARGE = {"risks": [{"id": f"risk.t/r{n}", "title": f"Risk {n} " * 20} for n in range(4_000)]}


@pytest.fixture
def on_a_small_disk():
    """What runs a command with a real file system of 1 MB at ./small, which only it can see."""
    mount = 'mkdir -p small && mount -t tmpfs -o size=1m,mode=700 none small && exec "$@"'
    command = ["unshare", "--map-current-user", "--keep-caps", "--mount", "sh", "-c", mount, "-"]
    if subprocess.run(["env", *command, "true"], capture_output=True).returncode:
        pytest.skip("this system lets no user mount a small file system")
    return command


@in_a_file
def test_a_full_disk(on_a_small_disk, open_base):
    write("one.yaml", "risks: [{id: risk.t/first}]")
    write("large.json", json.dumps(LARGE))
    open_base("large.db").add(LARGE)
    script = f"""export DECISIS_DB=small/s.db; decisis() {{ {DECISIS} "$@" --json; }}
        decisis add one.yaml; decisis add large.json; decisis backup small/b.db --db large.db
        decisis tag first x/y; decisis verify; ls small"""
    done = subprocess.run([*on_a_small_disk, "sh", "-c", script], capture_output=True, text=True)
    *printed, files = done.stdout.split("\n", 5)
    _, write_, backup, next_write, verified = map(json.loads, printed)
    for failed, name in ((write_, "small/s.db"), (backup, "small/b.db")):
        assert failed["error"]["message"].endswith(
            f"{name} cannot be used: database or disk is full."
        )
        assert "Free some disk space" in failed["error"]["hint"]
    assert (next_write["tx"], verified["ok"], files) == (2, True, "s.db\n")


@pytest.mark.only_on("postgresql")
def test_a_full_disk_on_the_server(on_a_small_disk, request, open_base):
    with running_server(request.config, under=on_a_small_disk) as server:
        server.sql(f"CREATE TABLESPACE small LOCATION '{server.folder}/small'")
        base = open_base(f"{server.url()}?options=-cdefault_tablespace%3Dsmall")
        base.add({"decisions": [rule("a")]})
        with pytest.raises(StoreError, match="No space left") as error:
            base.add(LARGE)
        assert "Free some disk space on the server" in error.value.hint
        assert (base.query("risks")["total"], base.verify()["ok"]) == (0, True)


@in_a_file
def test_a_read_only_folder(base):
    base.add({"decisions": [rule("a")]})
    base.close()
    before, folder = Path(STORE).read_bytes(), Path(STORE).parent
    folder.chmod(0o555)
    try:
        assert names(without_privileges("query", "decisions").json) == ["a"]
        assert without_privileges("backup", "b.db").json["transactions"] == 1
        for attempt in (
            ("tag", "a", "x/y"),
            ("token", "create", "ops", "--db", ".decisis/new.db"),
            ("backup", ".decisis/b.db"),
        ):
            ran = without_privileges(*attempt)
            assert ran.code == 2 and "writable" in ran.json["error"]["hint"], ran.out
    finally:
        folder.chmod(0o755)
    assert (list(folder.iterdir()), Path(STORE).read_bytes()) == ([Path(STORE)], before)


@in_a_file
@pytest.mark.parametrize("kept", [1, 60, 4_096, 30_000, -4_096, -100])
def test_a_truncated_store(base, cli, kept):
    base.add({"decisions": [rule("a")]})
    base.close()
    rest = Path(STORE).read_bytes()[:kept]
    Path(STORE).write_bytes(rest)
    for attempt in (("query", "decisions"), ("tag", "a", "x/y"), ("backup", "b.db")):
        ran = cli(*attempt, "--json")
        assert (ran.code, ran.json["error"]["code"]) == (2, "store-damaged")
    assert cli("verify", "--rebuild").code == 1
    assert Path(STORE).read_bytes() == rest
