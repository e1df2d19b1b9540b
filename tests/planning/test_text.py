"""Whatever a user writes comes back as it was, and builds no structure."""

from hypothesis import given, settings
from hypothesis import strategies as st

from decisis.engine.planning.escaping import inline, paragraphs, quoted
from decisis.engine.planning.markdown import MarkdownPage
from decisis.formats import front_matter
from decisis.formats.display import one_line

PIECES = [
    *"\\`*_[]()<>&~|#-+=.!:;'\"1aé請 \n\t",
    "<!--",
    "-->",
    "&amp;",
    "```",
    "---",
    "1. ",
    "Status:",
]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join).filter(str.strip)


@given(texts)
@settings(max_examples=400, deadline=None)
def test_markdown(text):
    page = MarkdownPage(
        f"# {inline(text)}\n\n- {inline(text)}\n\n## A\n\n{paragraphs(text)}\n\n## B\n\n{quoted(text)}\n\n## C\n"
    )
    assert [section.title for section in page.sections] == [one_line(text), "A", "B", "C"]
    said = [page.blocks[1].text, page.named("A").text, page.named("B").text]
    assert list(map(one_line, said)) == [one_line(text)] * 3


@given(
    texts, st.sampled_from(["", "x", "[a,\n  b]", "|\n  one\n  two", "\n  - a\n  - b", "'é' # why"])
)
@settings(max_examples=300, deadline=None)
def test_front_matter(text, old):
    changed = front_matter.with_keys(
        f"---\nfirst: é\nkey: {old}\n# kept\nlast: 1\n---\nBody\n", {"key": text}
    )
    matter, body = front_matter.split(changed)
    assert front_matter.read(matter, "").values == {"first": "é", "key": text, "last": 1}
    assert ("\n# kept\n" in matter, body) == (True, "Body\n")
