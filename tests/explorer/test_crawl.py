"""The served and the published site, followed link by link in Chromium."""

import re
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urldefrag

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from support import record, rule, serving, write
from support.explorer import write_records
from support.gate import hold

RAW_MARKUP = re.compile(r"\]\(|\*\*|``|::|\|--|\|===|^[=#]+ |\{\{|<<|`_|\[\^|\[!|</", re.M)
SURVEY = """() => {
  const prose = document.querySelector(".prose")?.cloneNode(true);
  prose?.querySelectorAll("pre, code").forEach((code) => code.remove());
  return {
    links: [...document.querySelectorAll("a[href]")].map((a) => new URL(a.getAttribute("href"), location).href),
    ids: [...document.querySelectorAll("[id]")].map((element) => element.id),
    broken: [...document.images].filter((image) => !image.naturalWidth).map((image) => image.src),
    unresolved: document.querySelectorAll(".unlinked, .no-image").length,
    images: document.querySelectorAll(".prose img").length,
    prose: prose?.textContent ?? "",
    width: document.documentElement.scrollWidth,
  };
}"""


@contextmanager
def static_host():
    """Serves the project's folder as a plain file server does, and lists what was asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=Path.cwd())) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()


@contextmanager
def site(kind, cli, *source):
    """The address of the front page, for each way of reading a site."""
    if kind == "served":
        with serving(*source) as server:
            yield f"{server.base_url}/"
        return
    assert cli("publish", "team/decisions", *source).code == 0
    if kind == "from disk":
        yield Path("team/decisions/index.html").resolve().as_uri()
    else:
        with static_host() as (address, _):
            yield f"{address}/team/decisions/index.html"


def crawl(page, front_page):
    """Visits every page that links lead to, and returns what is on each."""
    root, errors = front_page.removesuffix("index.html"), []
    page.on("console", lambda said: said.type == "error" and errors.append(said.text))
    surveys, waiting = {}, [front_page]
    for address in waiting:
        assert page.goto(address).ok, address
        survey = surveys[address] = page.evaluate(SURVEY)
        assert (survey["broken"], survey["unresolved"], errors) == ([], 0, []), address
        assert not RAW_MARKUP.search(survey["prose"]), address
        assert survey["width"] <= page.viewport_size["width"], address
        for link in (urldefrag(link).url for link in survey["links"]):
            assert link.startswith((root, "https://example.org", "https://git.example.org")), link
            # Filters combine without end, so only those of one condition are followed.
            if not link.startswith(root) or link in waiting or "&" in link or "/query?" in link:
                continue
            if re.search(r"/images?/|\.csv|\.json|report\.html", link):
                assert (
                    Path(unquote(link[7:])).is_file()
                    if link.startswith("file:")
                    else page.request.get(link).ok
                )
            else:
                waiting.append(link)
    for link in (link for survey in surveys.values() for link in survey["links"]):
        address, anchor = urldefrag(link)
        assert not anchor or address not in surveys or unquote(anchor) in surveys[address]["ids"], (
            link
        )
    return surveys


@pytest.mark.parametrize("kind", ["served", "under a path", "from disk"])
def test_a_site_has_no_dead_link_missing_image_raw_markup_or_error(kind, cli, page):
    source = [word for folder in write_records() for word in ("--from", folder)]
    page.set_viewport_size({"width": 375, "height": 700})
    with site(kind, cli, *source) as front_page:
        surveys = crawl(page, front_page)
        assert len([survey for survey in surveys.values() if survey["prose"]]) == 7
        assert sum(survey["images"] for survey in surveys.values()) == 7
        assert "s3cret" not in str(surveys)
        page.goto(front_page)
        for question, title, word in [
            ("Where are invoices kept?", "Use PostgreSQL", "invoices"),
            ("survey", "Send events as JSON", "survey"),
        ]:
            page.get_by_role("searchbox").fill(question)
            page.keyboard.press("Enter")
            first = page.locator("main section .list > li").first
            expect(first.get_by_role("link").first).to_have_text(title)
            expect(first.locator("mark").first).to_have_text(word)


def test_axe_finds_nothing_serious_in_either_theme(example, cli, page):
    example.import_files(*write_records())
    conflict = hold(example)[2]
    assert cli("publish", "site").code == 0
    records = ["0001-keep-orders", "0001-send-json", "adr001-deploy-by-hand", "refund-route"]
    paths = [*(f"/entity/{name}" for name in records), f"/conflicts/{conflict}"]
    paths += [
        "/",
        "/search?q=orders",
        "/query?q=decisions",
        "/findings",
        "/matrix",
        "/conflicts",
        "/maps",
        "/impact/gdpr",
        "/docs",
    ]
    axe, serious = Axe(), []
    with serving() as server:
        addresses = [f"{server.base_url}{path}" for path in paths]
        addresses.append(Path("site/search.html").resolve().as_uri() + "?q=orders")
        for address in addresses:
            page.goto(address)
            for scheme, rules in [("light", {}), ("dark", {"runOnly": ["color-contrast"]})]:
                page.emulate_media(color_scheme=scheme)
                found = axe.run(
                    page, options={"resultTypes": ["violations"], "preload": False, **rules}
                ).response["violations"]
                serious += [
                    (address, scheme, v["id"], v["nodes"][0]["html"][:150])
                    for v in found
                    if v["impact"] in ("serious", "critical")
                ]
    assert not serious, "\n".join(map(str, serious))


def write_hostile_records(canary, secret):
    run = f"fetch('{canary}/ran');alert(1)"
    svg = (
        f'<!DOCTYPE svg [<!ENTITY secret SYSTEM "file://{secret}">]>'
        f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="{run}"><script>{run}</script>'
        f'<image href="{canary}/svg.png"/><style>@import url({canary}/svg.css);</style><text>&secret;</text>'
        f'<foreignObject><iframe xmlns="http://www.w3.org/1999/xhtml" src="{canary}/frame"/></foreignObject></svg>'
    )
    html = (
        f'<script>{run}</script><img src=x onerror="{run}"><iframe src="{canary}/frame"></iframe>'
        f'<link rel=stylesheet href="{canary}/a.css"><meta http-equiv=refresh content="0;{canary}/moved">'
        f'<p style="background:url({canary}/b.png)" class="top">x</p><a href="javascript:{run}">x</a><base href="{canary}">'
        f'<img alt="</pre><script>{run}</script>" src="{canary}/c.png"><form action="{canary}"><button>x</button></form>'
    )
    diagram = (
        '%%{init: {"securityLevel": "loose", "themeCSS": "@import url('
        + canary
        + '/theme.css);"}}%%\n'
        f"flowchart LR\n  A[\"<img src='{canary}/node.png' onerror='alert(1)'>\"] --> B\n"
        f'  C@{{ img: "file://{secret}" }}\n  click B "javascript:alert(1)"'
    )
    write("adr/bad.svg", svg)
    write("adr/page.png", html)
    markdown = f"\n{html}\n\n![](bad.svg) ![](page.png) ![]({secret}) [x](data:text/html,x)\n\n```mermaid\n{diagram}\n```\n{{{{#include {secret}}}}}"
    write("adr/0001-a.md", record("A", more=markdown))
    directives = f".. raw:: html\n\n   {html}\n\n.. include:: {secret}\n\n.. csv-table::\n   :file: {secret}\n\n.. raw:: html\n   :url: {canary}/raw\n"
    write(
        "adr/0002-b.rst",
        f"2. B\n====\n\nStatus\n------\n\nAccepted\n\n{directives}\n`x <javascript:alert(1)>`_\n",
    )
    write(
        "adr/0003-c.adoc",
        f"= 3. C\n\n== Status\n\nAccepted\n\n++++\n{html}\n++++\n\ninclude::{secret}[]\n\nlink:javascript:alert(1)[x] pass:[{html}]\n",
    )


@pytest.mark.parametrize("kind", ["served", "under a path"])
def test_hostile_records_run_no_script_and_read_no_other_file(kind, cli, page, tmp_path):
    secret = write(tmp_path / "secret.txt", "hunter2")
    with static_host() as (canary, asked):
        write_hostile_records(canary, secret)
        with site(kind, cli, "--from", "adr") as front_page:
            page.goto(front_page)
            records = page.locator(".headline a").evaluate_all("all => all.map((a) => a.href)")
            assert len(records) == 3
            images = []
            for address in records:
                page.goto(address)
                assert "hunter2" not in page.content()
                unwanted = "script, iframe, link, meta, base, form, svg, [style], [onerror], .top, [href^=javascript], [href^=data]"
                expect(page.locator(".prose").locator(unwanted)).to_have_count(0)
                images += page.locator(".prose img").evaluate_all(
                    "all => all.map((image) => image.src)"
                )
            assert len(images) == 2
            for address in images:  # as "Open image in new tab" does
                page.goto(address)
                page.wait_for_timeout(100)
                assert page.evaluate("document.querySelectorAll('script, text').length") == 0
    assert asked == []


def test_a_printed_matrix_has_every_column_on_the_paper(base, cli, page):
    decisions = [rule(f"d{n}", status="active", mandated_by="a.t/law") for n in range(45)]
    base.add(
        {
            "authorities": [{"id": "a.t/law", "title": "A law with a long name"}],
            "decisions": decisions,
        }
    )
    assert cli("report").code == 0
    page.set_viewport_size({"width": 680, "height": 960})  # A4 within its margins
    page.emulate_media(media="print")
    page.goto(Path("decisis-report.html").resolve().as_uri())
    edges = page.locator("th[scope=col]:visible").evaluate_all(
        "all => all.map((th) => th.getBoundingClientRect().right)"
    )
    assert len(edges) == 45
    assert max(edges) <= 680
