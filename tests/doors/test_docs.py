"""The docs' examples run, each page in a fresh folder.

A page that holds `<!-- in the example -->` starts in the imported example.
"""

import re

import click
import pytest

from decisis.api.cli.app import decisis
from decisis.engine import KnowledgeBase
from decisis.engine.core.settings import KEYS, SettingsTable
from decisis.ontology import vocabulary
from support import CHECKOUT, git
from support.examples import FENCE, first_missing, run_examples, run_in_shell, run_quickly

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
README, REFERENCE = PAGES[0], CHECKOUT / "docs" / "reference.md"
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
OTHER_PROGRAMS = ("git ", "pytest ")


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if re.search("```(console|python)", p.read_text())],
    ids=lambda p: p.name,
)
def test_the_examples_run(page, request):
    text = page.read_text(encoding="utf-8")
    if "<!-- in the example -->" in text:
        git("init")
        request.getfixturevalue("example")
    # What a newcomer types first goes through the installed command.
    is_first_read = page.name in ("README.md", "tutorial.md")
    run_examples(FENCE.findall(text), page.name, run_in_shell if is_first_read else run_quickly)


@pytest.mark.parametrize(
    ("shown", "missing"),
    [
        (["one  two", "...", "th...ee"], None),
        (["three", "one"], "one"),
        (["three ... two"], "three ... two"),
        (["two", "two"], "two"),
    ],
)
def test_an_example_shows_its_output_in_order(shown, missing):
    assert first_missing(shown, "one two\nthree\n") == missing


def links_of(page):
    """Each link within the project, as a file and the anchor in it."""
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        yield (page.parent / file).resolve() if file else page, anchor


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text(encoding="utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(group=decisis, above=""):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield f"{above}{name}", command
        if isinstance(command, click.Group):
            yield from commands(command, f"{above}{name} ")


def section(page, heading):
    return page.read_text(encoding="utf-8").split(f"\n## {heading}\n")[1].split("\n## ")[0]


def test_links_lead_to_a_page_and_a_heading():
    broken = [
        f"{page.name}: {file.name}#{anchor}"
        for page in [*PAGES, CHECKOUT / "CONTRIBUTING.md"]
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    listed = re.findall(r"\(docs/([^)#]+)\)", section(README, "Manual"))
    assert [page.name for page in PAGES[1:] if page.name not in listed] == []


def test_the_design_has_every_part_of_the_engine():
    rows = re.findall(r"^\|(.*?)\|", section(CHECKOUT / "docs" / "design.md", "The engine"), re.M)
    listed = {name.rstrip("/") for name in re.findall("`(.+?)`", " ".join(rows))}
    engine = CHECKOUT / "engine"
    modules = {file.name for file in engine.glob("*.py")} - {"__init__.py"}
    packages = {file.parent.name for file in engine.glob("*/__init__.py")}
    assert listed == modules | packages


def test_the_reference_lists_every_command_and_no_other():
    listed = {words.split()[0] for words in re.findall("`(.+?)`", section(REFERENCE, "Commands"))}
    assert listed == set(decisis.list_commands(click.Context(decisis)))


def test_every_sub_command_is_described():
    names = [name for name, _ in commands() if " " in name]
    assert names
    assert [name for name in names if not re.search(rf"(`|decisis ){name}(?![\w-])", MANUAL)] == []


def test_every_option_in_the_prose_exists():
    known = {flag for _, command in commands() for p in command.params for flag in p.opts}
    # These pages tell of the project's own tools.
    pages = [page for page in PAGES if page.stem not in ("limits", "performance")]
    prose = FENCE.sub("", "\n".join(page.read_text(encoding="utf-8") for page in pages))
    spans = " ".join(
        span for span in re.findall(r"`([^`\n]+)`", prose) if not span.startswith(OTHER_PROGRAMS)
    )
    assert set(re.findall(r"(?<!\S)--[a-z][a-z-]*", spans)) - known == {"--help"}


def test_the_reference_has_every_key_of_the_settings():
    rows = re.findall(r"^\| `\[*(\w+)\]*` \|(.*)", section(REFERENCE, "decisis.toml"), re.M)
    assert {key for key, _ in rows} == KEYS.keys()
    for key, row in rows:
        inner = KEYS[key].shape._fields if isinstance(KEYS[key], SettingsTable) else ()
        assert [
            name for name in inner if name != "line" and f"`{name.rstrip('_')}`" not in row
        ] == []


def test_every_variable_is_described():
    packages = ("api", "connectors", "engine", "formats", "ontology", "queries")
    files = (file for package in packages for file in (CHECKOUT / package).rglob("*.py"))
    source = "\n".join(file.read_text(encoding="utf-8") for file in files)
    read = set(re.findall(r"\bDECISIS_[A-Z_]*[A-Z]\b", source))
    for prefix, rest in re.findall(r"\b(DECISIS_[A-Z_]*)\{(.*)", source):  # built in an f-string
        read |= {prefix + name for name in re.findall('"([A-Z_]+)"', rest)}
    of_the_workflow = {"DECISIS_REPOSITORY"}
    assert read == set(re.findall(r"\bDECISIS_[A-Z_]*[A-Z]\b", MANUAL)) - of_the_workflow


def test_every_invariant_and_link_has_a_row_in_a_table():
    rows = "\n".join(re.findall(r"^\|.*", MANUAL, re.M))
    invariants = [entry["name"] for entry in KnowledgeBase().invariants()["items"]]
    assert [name for name in [*invariants, *vocabulary.LINKS] if f"`{name}`" not in rows] == []
