"""The docs' examples run, each page in a fresh folder.

A page that holds `<!-- in the example -->` starts in the imported example.
"""

import re

import click
import pytest

from decisis.api.cli.app import decisis
from decisis.engine import KnowledgeBase
from decisis.engine.settings import KEYS
from decisis.ontology import vocabulary
from support import CHECKOUT
from support.examples import FENCE, run_examples

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if re.search("```(console|python)", p.read_text())],
    ids=lambda p: p.name,
)
def test_the_examples_run(page, request):
    text = page.read_text(encoding="utf-8")
    if "<!-- in the example -->" in text:
        request.getfixturevalue("example")
    run_examples(FENCE.findall(text), page.name)


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        prose = re.sub(
            r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL
        )
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_every_command_setting_invariant_and_link_is_documented():
    invariants = [entry["name"] for entry in KnowledgeBase().invariants()["items"]]
    words = [*decisis.list_commands(click.Context(decisis)), *KEYS, *invariants, *vocabulary.LINKS]
    mentioned = (rf"(`|decisis |\[){re.escape(word)}\b" for word in words)
    assert [
        word
        for word, pattern in zip(words, mentioned, strict=True)
        if not re.search(pattern, MANUAL)
    ] == []
