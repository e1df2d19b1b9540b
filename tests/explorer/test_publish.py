"""`publish`: what it writes, and what it leaves alone."""

from pathlib import Path

from support import record, rule, write
from support.explorer import PNG
from support.gate import hold


def files(folder="site"):
    return {
        f.relative_to(folder).as_posix(): f.read_bytes()
        for f in Path(folder).rglob("*")
        if f.is_file()
    }


def test_a_site_replaces_its_own_pages_and_keeps_other_files(cli):
    write("adr/0001-a.md", record("First"))
    write("adr/0002-b.md", record("Second", more="![](b.png)"))
    Path("adr/b.png").write_bytes(PNG)
    write("site/CNAME", "decisions.example.org")
    done = cli("publish", "site", "--from", "adr", "--json")
    assert done.json["pages"] == len([name for name in files() if name.endswith(".html")]) == 6
    assert PNG in files().values()
    theirs = {
        "about.html": b"Ours",
        "entity/notes.html": b"Ours",
        f"images/{'0' * 24}.png": b"Ours",
    }
    for name, content in theirs.items():
        Path("site", name).write_bytes(content)
    Path("adr/0002-b.md").unlink()
    assert cli("publish", "site", "--from", "adr").code == 0
    after = files()
    assert after.items() >= theirs.items() | {("CNAME", b"decisions.example.org")}
    assert not [name for name, content in after.items() if b"Second" in content or content == PNG]


def test_somebody_elses_folder_or_file_is_refused_before_anything_is_written(cli):
    write("adr/0001-a.md", record("First"))
    for folder in ("adr", "adr/0001-a.md"):
        assert (
            cli("publish", folder, "--from", "adr", "--json").json["error"]["code"]
            == "not-own-output"
        )
    assert list(files("adr")) == ["0001-a.md"]
    cli("publish", "site", "--from", "adr")
    write("site/search.html", "Our own search")
    write("adr/0002-b.md", record("Second"))
    before = files()
    assert "site/search.html" in cli("publish", "site", "--from", "adr").err
    assert files() == before


def test_a_site_holds_no_token_and_nothing_of_the_stores_history(example, cli, project):
    token = example.create_token("robot", "reviewer")["token"]
    hold(example)
    example.new_map("Plan", "Somewhere", local="plan").add(
        "Why?", type="research", interaction="afk"
    )
    example.import_files("plan")
    example.add({"risks": [{"id": "risk.t/fire"}]}, message="Said in confidence")
    assert cli("publish", "site").code == 0
    site = files()
    assert {"matrix.html", "conflicts.html", "maps.html"} <= site.keys()
    for secret in (
        token,
        "robot",
        "tester",
        "in confidence",
        "csrf",
        "store.db",
        str(project),
        'method="post"',
    ):
        assert not [name for name, content in site.items() if secret.encode() in content], secret


def test_any_id_gets_a_file_that_every_system_takes(base, cli):
    names = ["why?", "con", "a.", "ü" * 120, "größe"]
    base.add({"decisions": [rule(name) for name in names]})
    assert cli("publish", "site").code == 0
    written = [file.name for file in Path("site/entity/decision.t").iterdir()]
    assert len(written) == len(names)
    assert "größe.html" in written
    assert not [name for name in written if "?" in name or name in ("con.html", "a..html")]
