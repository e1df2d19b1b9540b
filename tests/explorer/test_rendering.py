"""Records as HTML: each markup, the links and images in it, and what a store keeps of them."""

import re
import shutil
import sys
from html import unescape
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decisis.engine.sources.attachments import web_address
from decisis.formats.rendering import code
from decisis.formats.rendering.article import render
from decisis.formats.rendering.safe_html import split_tags
from support import git, record, write
from support.explorer import HOST, PNG, article, client_of, client_on, words, write_records


class Nowhere:
    link = image = code = staticmethod(lambda target: None)
    mentions = staticmethod(lambda text: ())


def html_of(text, markup="markdown"):
    return render(text, markup, "Title", Nowhere()).html


def links(html):
    return {
        words(text): unescape(to)
        for to, text in re.findall('<a href="([^"]*)"[^>]*>(.*?)</a>', html)
    }


def images(html):
    return [unescape(src) for src in re.findall('<img src="(/image[^"]*)"', html)]


@pytest.fixture
def client():
    return client_on(*write_records())


def test_markdown_reads_as_on_github(client):
    html = article(client.get("/entity/0001-keep-orders").text)
    assert links(html) | {"": ""} == {
        "": "",
        "ADR 2": f"/entity/adr.{collection(html)}/0002-use-postgresql#decision",
        "ADR-3": f"/entity/adr.{collection(html)}/0003-type-orders",
        "1": "#footnote-why",
        "https://example.org/orders_(old)": "https://example.org/orders_(old)",
        "schema": f"{HOST}/blob/HEAD/src/orders.py#L1",
        "the decision": "#decision",
    }
    assert [client.get(src).headers["content-type"] for src in images(html)] == [
        "image/png",
        "image/svg+xml",
    ]
    assert re.findall('"markdown-alert-(\\w+)"><p class="block-title">(\\w+)', html) == [
        ("warning", "Warning"),
        ("tip", "Cheap"),
        ("caution", "Careful"),
    ]
    for part in (
        'checked aria-label="Done"',
        '<td align="right">3',
        "<summary>More",
        'id="footnote-why"',
        '<span class="k">def',
        '<figure class="diagram">',
    ):
        assert part in html
    assert "Orders are a List<Order>" in words(html)
    assert not re.search(r"Tabs|import|\{\{|:::|!!!|Keep orders", words(html))


def collection(html):
    return re.search(r"/entity/adr\.([^/]*)/", html)[1]


def test_restructured_text_is_rendered(client):
    html = article(client.get("/entity/0001-send-json").text)
    avro = f"/entity/adr.{collection(html)}/0002-send-avro"
    assert re.findall(r'href="(/entity[^"]*)"[^>]*>Send Avro<', html) == [
        avro,
        f"{avro}#avro-schemas",
    ]
    assert 'id="avro-schemas"' in client.get(avro).text
    assert links(html)["the survey"] == "https://example.org/survey"
    assert client.get(images(html)[0]).content == PNG
    for part in (
        "<strong>small",
        'href="#footnote-1"',
        "<th ",
        "markdown-alert-note",
        '<span class="k">def',
        '<figure class="diagram">',
    ):
        assert part in html
    assert "They use plain text." in words(html)
    assert not re.search(r"::|elsewhere|Contents|caption", words(html))


def test_asciidoc_is_rendered(client):
    html = article(client.get("/entity/adr001-deploy-by-hand").text)
    assert links(html)["Use Helm"].endswith("/adr002-use-helm")
    assert links(html)["Context"] == "#why"
    assert client.get(images(html)[0]).content == PNG
    assert re.search(
        r"<ol><li>Build<ul><li>with <code>make</code><pre.*</ul></li>\s*<li>Copy", html, re.S
    )
    assert [
        words(row) for row in re.findall("<tr>(.*?)</tr>", html.replace("</p>", " "), re.S)
    ] == ["Step Hours", "Build 3", "All of it"]
    for part in (
        "<strong>rare",
        "<dt>Cost",
        "<summary>More",
        "markdown-alert-note",
        "Twice a year.",
        '<figure class="diagram">',
    ):
        assert part in html
    assert not re.search(r"Printed|remark|\{status\}|imagesdir", words(html))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## A\n## A\n[x](#a-1)", '<a href="#a-1"'),
        ("## Cost {#money}\n[x](#money)", '<h2 id="money">Cost<'),
        ("## GET /orders/{id}", "GET /orders/{id}<"),
        ("# Context\n## Below", '<h3 id="below">'),
        ("[x](#gone)", '<span class="unlinked" title="Not found: #gone">x</span>'),
        ("[[1]](https://example.org)", '<a href="https://example.org">[1]</a>'),
        ("![Build](https://example.org/b.svg)", '<span class="no-image">Build</span></a>'),
        ("`{{< kept >}}` and {{ helm }}", "{{&lt; kept &gt;}}</code> and {{ helm }}"),
        ("```\n::: kept\n```", "::: kept"),
        ("`https://example.org`", "<p><code>https://example.org</code></p>"),
        ("```mermaid\nno such diagram\n```", "could not be drawn"),
    ],
)
def test_corners_of_markdown(text, expected):
    assert expected in html_of(text)


def test_without_the_extra_mermaid_is_highlighted_source(monkeypatch):
    monkeypatch.setitem(sys.modules, "merman", None)
    html = code.code_block("flowchart TD\n  Only --> Here", "mermaid")
    assert '<span class="k">flowchart</span>' in html
    assert "<img" not in html


MARKS = [
    *"\n\n\n\n *_`#=-+|[]()<>{}:!\"'&\\/.,a1",
    *(
        "<a href=",
        "<img src=x onerror=",
        "<svg>",
        "<pre>",
        "</pre>",
        "<code>",
        "<h1>",
        "<table>",
        "javascript:",
    ),
    *(
        "|===",
        "----",
        "+++",
        "pass:[",
        "link:",
        "image::",
        ".. ",
        "::",
        ".. raw:: html\n\n   ",
        "[^1]",
        "[#]_",
        ":::",
    ),
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(MARKS), max_size=40).map("".join))
def test_any_text_in_any_markup_renders_to_harmless_html(text):
    for markup in ("markdown", "restructured", "asciidoc"):
        parts = split_tags(
            html_of(text, markup)
            .replace("aria-label=", "label=")
            .replace(" disabled ", " ")
            .replace("checked ", "")
        )
        assert "<" not in "".join(parts[::2])
        for tag in parts[1::2]:
            assert not re.search(
                r'^<(script|svg|style)| on\w+=| (href|src)="(?!#|https?:|mailto:)',
                re.sub(r'(title|alt|id)="[^"]*"', "", tag),
            )


@pytest.mark.parametrize("markup", ["restructured", "asciidoc"])
def test_deep_nesting_is_shown_as_source(markup):
    steps = {"restructured": lambda n: f"{' ' * n}x\n", "asciidoc": lambda n: "=" * (n + 4)}
    assert "nested too deeply" in html_of("\n".join(map(steps[markup], range(400))), markup)


def test_only_images_that_a_record_shows_from_its_repository_are_served(project):
    (project.parent / "outside.png").write_bytes(PNG)
    shown = ["../../outside.png", "link.png", "secret.png", "../.git/x.png", "fine.png"]
    write("adr/0001-a.md", record("A", more="".join(f"![]({name}) " for name in shown)))
    write("adr/secret.png", "password")
    git("init")
    for name in ("adr/fine.png", "adr/unused.png", ".git/x.png"):
        Path(name).write_bytes(PNG)
    Path("adr/link.png").symlink_to(project.parent / "outside.png")
    client = client_on("adr")
    (address,) = images(client.get("/entity/1").text)
    assert client.get(address).content == PNG
    for name in [*shown[:-1], "unused.png", "0001-a.md"]:
        assert client.get(address.partition("?")[0], params={"src": name}).status_code == 404


@pytest.mark.parametrize("database", ["sqlite", "postgresql"], indirect=True)
def test_a_store_keeps_images_and_follows_their_changes(base):
    write_records()
    base.import_files("docs/md")
    Path("docs/md/img/layout.png").write_bytes(PNG + b"new")
    Path("docs/md/img/wide plan.svg").unlink()
    base.import_files("docs/md")
    shutil.rmtree("docs")
    shutil.rmtree(".git")
    client = client_of(base)
    page = client.get("/entity/1").text
    assert [client.get(src).content for src in images(page)] == [PNG + b"new"]
    assert "Image not found: wide plan.svg" in page
    assert links(page)["View source"] == f"{HOST}/blob/HEAD/docs/md/0001-keep-orders.md"
    with base._context.store("A test").snapshot() as graph:
        assert (
            graph.connection.execute("SELECT count(*) FROM memo WHERE topic = 'image'")[0][0] == 1
        )


@pytest.mark.parametrize(
    ("remote", "address"),
    [
        ("git@github.com:team/shop.git", "https://github.com/team/shop"),
        ("ssh://git@gitlab.example.org:2222/a/b/c.git", "https://gitlab.example.org/a/b/c"),
        (
            "https://x:token@git.example.org:8443/team/shop/",
            "https://git.example.org:8443/team/shop",
        ),
        ("/srv/git/shop.git", None),
        ("javascript:alert(1)", None),
    ],
)
def test_a_repository_has_a_web_address_without_its_secrets(project, remote, address):
    git("init")
    git("remote", "add", "origin", remote)
    assert web_address(project) == address
