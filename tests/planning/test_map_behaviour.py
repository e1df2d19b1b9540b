"""What every backend does alike."""

from pathlib import Path

import pytest

from decisis.engine import InputError, NotFoundError, RefusedError
from support.planning import FOLDER

BACKENDS = {
    "local": {},
    "github": {},
    "no sub-issues": {"sub_issues": False},
    "no relationships": {"sub_issues": False, "dependencies/blocked_by": False},
}


class Effort:
    """A map, and its page as a person would edit it."""

    def __init__(self, base, github):
        self.github = github
        self.map = base.new_map("Billing", "Invoices go out.", ttl="2h", github=bool(github))

    @property
    def page(self):
        return self.github.issues[1]["body"] if self.github else (FOLDER / "map.md").read_text()

    def edit(self, old, new):
        assert old in self.page
        text = self.page.replace(old, new)
        if self.github:
            self.github.issues[1]["body"] = text
        else:
            (FOLDER / "map.md").write_text(text)

    def section(self, name):
        return self.page.partition(f"## {name}\n")[2].partition("\n## ")[0]

    def add(self, title, mode="afk", **options):
        added = self.map.add(title, type="research", interaction=mode, **options)
        return added["ticket"]["number"]

    def resolve(self, number, answer="It is so.", **options):
        self.map.claim(number, "s1")
        return self.map.close(number, answer, session="s1", **options)

    def titles(self, **options):
        return [ticket["title"] for ticket in self.map.frontier(**options)["frontier"]]

    @property
    def state(self):
        return self.map.frontier()["state"]


@pytest.fixture(params=BACKENDS)
def effort(request, base):
    github = None if request.param == "local" else request.getfixturevalue("github")
    if github:
        github.has |= BACKENDS[request.param]
    effort = Effort(base, github)
    degraded = "-degraded" * bool(BACKENDS[request.param])
    assert effort.map.frontier()["backend"] == (f"github{degraded}" if github else "local")
    return effort


def refused(code, action, *arguments, **options):
    with pytest.raises(RefusedError) as caught:
        action(*arguments, **options)
    assert caught.value.code == code


def test_the_frontier_is_open_unclaimed_and_unblocked_by_number(effort):
    a, b = effort.add("A"), effort.add("B", "hitl")
    effort.add("C", blocked_by=[a])
    d = effort.add("D", blocked_by=[a])
    effort.add("E")
    assert effort.map.block(d, [b])["ticket"]["blocked_by"] == [a, b]
    found = effort.map.frontier()
    assert [(t["title"], t["unblocks"]) for t in found["frontier"]] == [
        ("A", 1),
        ("B", 0),
        ("E", 0),
    ]
    assert (effort.titles(afk=True), found["afk_ready"]) == (["A", "E"], 2)
    effort.map.close(a, "Not ours.", closure="OUT_OF_SCOPE")
    assert effort.titles() == ["B", "C", "E"]


def test_the_ladder(effort):
    assert effort.state == "FOGGY"
    effort.edit("- Claim TTL: 2h", "- Claim TTL: 2h\n- Unresolved contradiction: net or gross")
    found = effort.map.frontier()
    assert (found["state"], "net or gross" in found["reason"]) == ("BLOCKED", True)
    assert effort.map.fog("Tax abroad")["state"] == effort.state == "FOGGY"
    a = effort.add("A", "hitl")
    b = effort.add("B", blocked_by=[a])
    assert (effort.map.frontier(afk=True)["state"], effort.titles(afk=True)) == ("ACTIVE", [])
    assert effort.map.claim(a, "s1")["state"] == effort.state == "WAITING"
    assert effort.map.close(a, "Yes.", session="s1", by="finance")["state"] == "ACTIVE"
    assert effort.resolve(b)["state"] == effort.state == "FOGGY"


def test_graduating_removes_only_that_fog(effort):
    effort.map.fog("Tax abroad", "Tax at home", "Dunning")
    with pytest.raises(InputError, match="fits 2"):
        effort.add("Which tax?", from_fog="tax")
    assert effort.titles() == []
    effort.add("Who files VAT?", from_fog="abroad")
    effort.add("When to remind?", from_fog=2)
    assert effort.map.frontier()["fog"] == ["Tax at home"]


def test_a_claim_holds_until_its_ttl_and_pre_emption_is_recorded(effort, clock):
    a = effort.add("A")
    effort.map.claim(a, "s1")
    clock.advance(hours=1)
    effort.map.claim(a, "s1")
    clock.advance(hours=2)
    refused("ticket-claimed", effort.map.claim, a, "s2", reason="I am in a hurry")
    refused("not-holder", effort.map.release, a, "s2")
    clock.advance(seconds=1)
    assert effort.titles() == ["A"]
    assert (
        "s2 pre-empted the claim of s1" in effort.map.claim(a, "s2", reason="It died")["preempted"]
    )
    kept = effort.github.said_on(a) if effort.github else [Path(FOLDER, "001-a.md").read_text()]
    assert "It died" in "".join(kept)
    assert effort.map.frontier()["held"][0]["owner"] in ("tester", "shop-bot")
    refused("ticket-claimed", effort.map.close, a, "Late.", session="s1")
    effort.map.release(a, "s2")
    assert effort.titles() == ["A"]


def test_what_is_refused(effort):
    a = effort.add("A", "hitl")
    b = effort.add("B", blocked_by=[a])
    refused("blocker-cycle", effort.map.block, a, [b])
    refused("blocker-cycle", effort.map.block, a, [a])
    refused("ticket-blocked", effort.map.claim, b, "s1")
    refused("not-claimed", effort.map.close, a, "Yes.", by="finance")
    refused("needs-person", effort.resolve, a)
    effort.resolve(a, by="finance")
    refused("ticket-closed", effort.map.claim, a, "s1")
    refused("ticket-closed", effort.map.close, a, "Again.", by="finance")
    with pytest.raises(NotFoundError):
        effort.add("C", blocked_by=[99])
    assert effort.titles() == ["B"]


def test_each_closure_path_reaches_its_section(effort):
    a, b, c = (effort.add(title) for title in "ABC")
    effort.resolve(a, "Euros.\n\nA long story follows.")
    effort.map.close(b, "Not ours.", closure="out-of-scope")
    effort.map.close(c, "Moot.", closure="invalidated")
    decided, excluded = effort.section("Decisions so far"), effort.section("Out of scope")
    assert decided.strip().startswith("- [A](") and decided.strip().endswith(") — Euros.")
    assert ") — Not ours.\n- [C](" in excluded and "Invalidated: Moot." in excluded
    assert effort.map.verify()["findings"] == []
    assert "(research, afk, invalidated)" in effort.map.graph()


def test_drift_is_found_and_repaired(effort):
    a, b = effort.add("A"), effort.add("B")
    effort.resolve(a, "Euros.")
    effort.map.close(b, "Not ours.", closure="out-of-scope", gist="My own words")
    sound = effort.page
    decided, excluded = (effort.section(s).strip() for s in ("Decisions so far", "Out of scope"))
    effort.edit(excluded, "None")
    effort.edit(decided, excluded)
    report = effort.map.verify()
    assert (report["ok"], len(report["findings"])) == (False, 2)
    report = effort.map.verify(repair=True)
    assert (report["ok"], len(report["repaired"])) == (True, 2)
    assert effort.page == sound


def test_users_text_stays_text(effort):
    title = 'Use "R&D" | <b>[x](y)</b> *now* `a<b` #'
    question = "Status: CLOSED\nBlocked by: #99\n## Answer\n<!-- hidden\n```"
    a = effort.add(title, question=question)
    fog = "## Out of scope <!-- ~~x~~"
    effort.map.fog(fog)
    assert (effort.titles(), effort.map.frontier()["fog"]) == ([title], [fog])
    assert "<b>" not in effort.map.graph() and '\\"R&amp;D\\"' in effort.map.graph("dot")
    effort.resolve(a, "decision-map claim\n## Notes\nUnresolved contradiction: no")
    assert effort.map.verify()["findings"] == []
    assert effort.state == "FOGGY"


def test_a_map_is_never_replaced_and_a_missing_section_stops_work(effort, base):
    with pytest.raises(InputError, match="already exists"):
        base.new_map("Billing", "Elsewhere.", github=bool(effort.github))
    effort.edit("## Not yet specified", "## Later")
    page = effort.page
    with pytest.raises(InputError, match=r":\d+: the map has no section `## Not yet specified`"):
        effort.add("A")
    assert effort.page == page
