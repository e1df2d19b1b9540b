"""A governance reviewer's job from start to end: a rule, the gate, a waiver, a conflict, a report."""

import shutil
from pathlib import Path

from playwright.sync_api import expect

from support import CHECKOUT, broken, commit, git, serving, write

RULE = """
[[invariants]]
name = "payments-are-reviewed"
forbid = "decisions where domain/payments and in force and not has review_by"
message = "It has no review date."

[severity]
choice-names-alternatives = "off"
"""
WAIVER = """
[[waivers]]
invariant = "decision-authority-in-force"
entity = "free-delivery"
reason = "It ends with the season."
owner = "shipping"
expires = 2999-01-31
"""
PROPOSAL = "decisions: [{id: decision.payments/gift-cards, form: choice, status: active, domain: payments%s}]"
REVOKED = (
    "kind: protocol\n    status: revoked\n    revocation_reason: Sessions moved to the gateway."
)


def configure(text):
    write("decisis.toml", Path("decisis.toml").read_text() + text)


def test_from_a_rule_of_ones_own_to_a_report(cli, page):
    shutil.copytree(CHECKOUT / "data" / "larkspur", ".", dirs_exist_ok=True)
    Path("decisis.toml").unlink()
    git("init")
    assert cli("init").code == 0
    configure(RULE)
    assert len(broken(cli("check", "--json").json, "payments-are-reviewed")) == 2
    commit()

    git("checkout", "-b", "gift-cards")
    write("knowledge/gifts.yaml", PROPOSAL % "")
    gate = cli("check", "--since", "main", "--strict", "--format", "github")
    assert (gate.code, gate.out.count("::error")) == (1, 1)
    assert "file=knowledge/gifts.yaml,line=1,title=payments-are-reviewed" in gate.out
    write("knowledge/gifts.yaml", PROPOSAL % ", review_by: 2999-01-01")
    assert cli("check", "--since", "main", "--strict").code == 0

    assert "decision.identity/token-format" in cli("revoke", "session-standard", "--dry-run").out
    assert "`decisis import`" in cli("revoke", "session-standard", "--reason", "Moved.").err
    assert cli("import").code == 0
    refusal = cli("revoke", "session-standard", "--reason", "Moved.").err
    assert "Set `status: revoked` there, and a `revocation_reason`" in refusal
    authorities = Path("knowledge/authorities.yaml")
    write(authorities, authorities.read_text().replace("kind: protocol", REVOKED))
    assert "leaves out changes to " in cli("report").err
    assert "leaves out changes" in Path("decisis-report.html").read_text()
    assert cli("import").code == 0
    assert cli("report").err == ""

    with serving() as server:
        page.goto(f"{server.base_url}/entity/free-delivery")
        expect(page.locator(".notice.error")).to_contain_text("which is revoked")
        configure(WAIVER)
        page.reload()
        expect(page.locator(".notice")).to_contain_text("Waived by shipping until 2999-01-31")

        page.get_by_role("link", name="Conflicts").click()
        page.get_by_role("link", name="goodwill-refund against").click()
        expect(page.locator(".side .chip")).to_have_text(["outcome/approve", "outcome/refer"])
        expect(page.locator(".box.side-a text")).to_contain_text("goodwill-refund")
        page.get_by_role("button", name="Store them").click()
        page.get_by_label("Note").fill("Gold customers are the exception.")
        page.get_by_role("button", name="Proceed").click()

        page.get_by_role("link", name="Findings").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the report").click()
        download.value.save_as("review.html")

    page.goto(Path("review.html").resolve().as_uri())
    expect(page.locator("#decision-authority-in-force li")).to_contain_text(["signed tokens"])
    expect(page.locator("#decisions-agree")).to_have_count(0)
    expect(page.locator(".heading")).to_contain_text("the store after transaction 4")
    for heading, said in {
        "Waived": "It ends with the season.",
        "Settled conflicts": "Gold customers are the exception.",
        "Revoked authorities": "Sessions moved to the gateway.",
        "This project's own rules": "off choice-names-alternatives (usually info)",
    }.items():
        section = page.locator("section", has=page.get_by_role("heading", name=heading))
        expect(section).to_contain_text(said)
