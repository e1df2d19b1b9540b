"""The web explorer, in Chromium."""

import csv
import html
import json
import re
from itertools import pairwise
from pathlib import Path

from playwright.sync_api import expect

from support import record, rule, serving, write
from support.gate import hold

NASTY = '=1+1 <img src=x onerror="alert(1)"> </svg></textarea>"\'&amp; {{7*7}}'


def test_an_architect_finds_what_rests_on_a_policy(example, page):
    with serving() as server:
        page.goto(str(server.base_url))
        expect(page.get_by_text("which is revoked")).to_be_visible()
        page.keyboard.press("/")
        page.keyboard.type("refun\n")
        page.locator(".facet", has_text="authority").click()
        page.get_by_role("link", name="Refund policy").click()
        page.get_by_role("link", name="What if it is revoked?").click()
        expect(page.locator(".box.alarm")).to_contain_text("Refunds paid to a fraudster")

        page.locator('.box[data-id="decision.payments/refund-route"]').click()
        page.get_by_label("refund/amount").fill("120")
        page.keyboard.press("Enter")
        expect(page.locator("output")).to_have_text("outcome/refer")
        page.get_by_role("button", name="Decide").click()  # again, as the page has left the form
        expect(page.get_by_label("refund/amount")).to_have_value("120")
        expect(page.locator("tr.fired")).to_contain_text("> 100")
        page.get_by_label("refund/amount").fill("plenty")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("plenty")

        page.goto(f"{server.base_url}/search?q=orders+keep")
        page.get_by_label("In force on").fill("2024-01-01")
        page.get_by_role("button", name="Search").click()
        expect(page.locator("section .list a")).to_have_text(["Keep orders in MongoDB"])


def test_the_query_box_completes_by_keyboard_and_shows_errors_in_place(example, page):
    with serving() as server:
        page.goto(f"{server.base_url}/query")
        expect(page.get_by_role("combobox")).to_be_focused()
        page.keyboard.type("decisions where domain/pri")
        expect(page.get_by_role("option")).to_have_text(["domain/privacy"])
        for key in ("ArrowDown", "Enter", "Enter"):
            page.keyboard.press(key)
        expect(page.get_by_role("heading", name="1 result")).to_be_visible()
        assert "domain%2Fprivacy" in page.url
        page.get_by_role("combobox").fill("decisions where in force | sort date ")
        expect(page.get_by_role("option", name="desc")).to_be_visible()
        page.get_by_role("button", name="Run").click()  # with the completions open
        expect(page.get_by_text("results", exact=False).first).to_be_visible()
        expect(page.get_by_role("combobox")).to_have_value("decisions where in force | sort date ")
        page.get_by_role("combobox").fill("decisions where stats = active")
        page.get_by_role("button", name="Run").click()
        expect(page.get_by_role("alert")).to_contain_text("Did you mean status")
        expect(page.get_by_role("combobox")).to_have_value("decisions where stats = active")


def test_a_reviewer_signs_in_settles_a_conflict_and_takes_the_matrix(example, page):
    hold(example)
    token = example.create_token("audit", "reviewer")["token"]
    with serving() as server:
        page.goto(f"{server.base_url}/conflicts")
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        card = page.locator("section", has_text="Use MongoDB against Use PostgreSQL")
        card.get_by_role("button", name="Hold").click()
        expect(page.get_by_text("is still held")).to_be_visible()
        expect(page.locator(".side-a, .side-b")).to_have_count(2)
        page.get_by_label("Note").fill("Both are needed.")
        page.get_by_role("button", name="Proceed").dblclick()
        expect(page.get_by_text("Resolved by audit")).to_contain_text("Both are needed.")
        expect(page.get_by_role("alert")).to_have_count(0)
        expect(page.get_by_role("searchbox")).to_be_visible()

        page.get_by_role("link", name="Matrix").click()
        expect(page.locator("tr", has_text="The last tent")).to_contain_text("unanswered")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download CSV").click()
        rows = list(csv.DictReader(Path(download.value.path()).read_text().splitlines()))
        assert [r["realization"] for r in rows if r["id"] == "authority.eu/psd2"] == [
            "service.orders/checkout"
        ]
        page.get_by_role("button", name="Sign out").click()
        page.goto(f"{server.base_url}/findings")
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_pages_follow_edits_and_name_a_file_that_breaks(page):
    write("adr/0001-a.md", record("First", more="\nSee [the next](0002-b.md).\n"))
    with serving("--from", "adr") as server:
        write("adr/0002-b.md", record("Second"))
        page.goto(f"{server.base_url}/entity/1")
        page.get_by_role("link", name="the next").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Second")
        write("adr/0002-b.md", record("Second", front="status: [oops"))
        page.reload()
        expect(page.get_by_role("alert")).to_contain_text("adr/0002-b.md:2")
        write("adr/0002-b.md", record("Mended"))
        page.reload()
        expect(page.get_by_role("heading", level=1)).to_have_text("Mended")


def test_a_large_picture_folds_and_no_boxes_overlap(base, page):
    decisions = [rule(f"d{n}", title="Wide words " * 9, mandated_by="a.t/law") for n in range(150)]
    base.add({"decisions": decisions, "authorities": [{"id": "a.t/law"}]})
    with serving() as server:
        page.goto(f"{server.base_url}/impact/law")
    expect(page.get_by_text("and 51 more")).to_be_visible()
    measure = "all => all.map(box => ['rect', 'text'].map(part => box.querySelector(part).getBoundingClientRect()))"
    boxes = page.locator(".box.decision").evaluate_all(measure)
    assert all(text["right"] <= frame["right"] and text["height"] >= 12 for frame, text in boxes)
    assert all(above["bottom"] < below["top"] for (above, _), (below, _) in pairwise(boxes))


def test_markup_stays_text_and_a_narrow_screen_needs_no_sideways_scrolling(base, cli, page):
    body = f"{NASTY}\n\n<script>alert(1)</script>\n\n[x](javascript:alert(1)) ![y](/y.png)"
    fields = {
        "title": NASTY,
        "status": "active",
        "domain": NASTY,
        "date": "2025-01-01",
        "mitigates": "r.t/r",
    }
    decisions = [
        rule("a", body=body, claims={"k": NASTY}, **fields),
        rule("b", claims={"k": "v"}, **fields),
    ]
    base.add({"decisions": decisions, "risks": [{"id": "r.t/r", "title": NASTY}]}, message=NASTY)
    write(
        "decisis.toml",
        f"[[invariants]]\nname = 'x'\nforbid = 'risks'\nmessage = {json.dumps(f'`{NASTY}`')}",
    )
    base.scan_conflicts(save=True)
    conflict = base.conflicts()["items"][0]["conflict_id"]
    chart = base.new_map("Plan", NASTY, local="plan")
    chart.add(NASTY, type="research", interaction="hitl")
    base.import_files("plan")
    board = base.maps()["items"][0]["id"]
    assert cli("report").code == 0
    page.set_viewport_size({"width": 375, "height": 700})
    with serving() as server:
        paths = f"/ /findings /search /query?q=entities /entity/a /impact/a /matrix /conflicts /conflicts/{conflict} /maps /maps/{board}"
        for url in [
            *(f"{server.base_url}{path}" for path in paths.split()),
            Path("decisis-report.html").resolve().as_uri(),
        ]:
            page.goto(url)
            assert '<img src=x onerror="alert(1)">' in page.locator("main").text_content(), url
            assert page.locator("main :is(img, script, [href^=javascript])").count() == 0, url
            assert page.evaluate("document.documentElement.scrollWidth") <= 375, url
        assert page.evaluate("getComputedStyle(document.body).margin") == "0px"
        for path in ("/findings", "/docs"):
            assert (
                "default-src 'none'"
                in page.goto(f"{server.base_url}{path}").headers["content-security-policy"]
            )
        cells = [
            cell for row in csv.reader(server.get("/matrix.csv").text.splitlines()) for cell in row
        ]
    assert f"'{NASTY}" in cells
    assert not [cell for cell in cells if cell.startswith("=")]


def test_no_link_on_the_reviewers_pages_leads_nowhere(example):
    write(
        "knowledge/more.yaml",
        "annotations: [{target: decision.t/gone, mandated_by: authority.eu/gdpr}]",
    )
    example.import_files()
    hold(example)
    with serving() as server:
        paths = ("/", "/findings", "/matrix", "/conflicts", "/impact/gdpr", "/entity/gdpr")
        pages = [server.get(path).text for path in paths]
        links = {
            html.unescape(link) for text in pages for link in re.findall('href="(/[^"]*)', text)
        }
        assert [link for link in links if server.get(link).status_code != 200] == []
    assert "decision.t/gone" in pages[1]
    assert "`" not in pages[1]
    assert re.search('href="/conflicts/[0-9a-f-]{36}"', pages[1])


def test_a_held_decision_is_turned_down_on_a_phone(base, page):
    _, held, _ = hold(base)
    page.set_viewport_size({"width": 375, "height": 700})
    with serving() as server:
        page.goto(f"{server.base_url}/conflicts")
        for link in page.get_by_role("navigation", name="Pages").get_by_role("link").all():
            expect(link).to_be_in_viewport(ratio=0.99)
        page.get_by_role("button", name="Reject").click()
        expect(page.get_by_role("alert")).to_contain_text("The reason is empty.")
        page.get_by_label("Note").fill("One database is enough.")
        page.keyboard.press("Enter")  # must not be taken for Proceed
        page.get_by_role("button", name="Reject").click()
        expect(page.locator(".side").first).to_contain_text("rejected")
    assert base.show(held)["retirement_reason"] == "One database is enough."


def test_a_server_on_a_store_notices_settings_that_are_new(base):
    base.add({"risks": [{"id": "risk.t/fire"}]})
    with serving() as server:
        assert server.get("/v1/check").json()["ok"]
        write("decisis.toml", '[severity]\nrisk-unmitigated = "error"')
        assert not server.get("/v1/check").json()["ok"]


def test_a_server_on_a_store_names_broken_settings_until_they_are_mended(example):
    sound = Path("decisis.toml").read_text()
    with serving() as server:
        write("decisis.toml", f"wavers = 1\n{sound}")
        assert "decisis.toml:1" in server.get("/findings").text
        write("decisis.toml", f'{sound}[severity]\nrisk-unmitigated = "error"')
        findings = server.get("/v1/findings/overselling").json()["items"]
    assert [finding["severity"] for finding in findings] == ["error"]
