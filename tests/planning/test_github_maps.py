"""What only GitHub can get wrong, against a local stand-in."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

import pytest

from decisis.connectors.github import GitHub, api_address
from decisis.engine import InputError, RefusedError, ServiceError
from support import git, ids, write
from support.github import NOT_FOUND, REPOSITORY, TOKEN
from support.planning import FOLDER, research
from support.stand_in import Reply, stand_in


@pytest.fixture
def chart(base, github):
    chart = base.new_map("Billing", "Invoices go out.", github=True)
    chart.add("A", type="research", interaction="afk")
    return chart


def claim_text(session, clock):
    return f"decision-map claim\r\nsession: {session}\r\nclaimed-at: {clock().isoformat()}"


def writes(github):
    return [request for request in github.requests if request.method != "GET"]


def test_links_use_ids_labels_are_made_once_and_every_page_is_read(chart, github, clock, cli):
    for title in "BCDE":
        chart.add(title, type="research", interaction="afk")
    chart.block(6, [2, 3, 4, 5])
    assert github.links["sub_issues"][1] == [2, 3, 4, 5, 6]
    assert [r.json for r in writes(github)][-1] == {"issue_id": github.issues[5]["id"]}
    assert len([r for r in writes(github) if r.path.endswith("/labels")]) == 7
    for body in ["Hello"] * 3 + ["decision-map claim\nsession: broken", claim_text("s9", clock)]:
        github.comment(2, body)
    held = chart.frontier()["held"]
    assert (held[0]["claimed_by"], held[1]["blocked_by"]) == ("s9", [2, 3, 4, 5])
    assert cli("map", "frontier", "--map", 1, "--json").json["state"] == "ACTIVE"


def test_closure_paths_have_their_state_reasons(chart, github):
    chart.add("B", type="research", interaction="afk")
    chart.claim(2, "s1")
    chart.close(2, "Yes.", session="s1")
    chart.close(3, "Moot.", closure="invalidated")
    assert [github.issues[n]["state_reason"] for n in (2, 3)] == ["completed", "not_planned"]


def test_a_lost_race_is_withdrawn_and_no_longer_counts(chart, github, clock):
    def rival_is_quicker(request):
        if request.method == "POST" and not github.comments:
            github.comment(2, claim_text("rival", clock))

    github.intercept = rival_is_quicker
    with pytest.raises(RefusedError, match="claimed by rival"):
        chart.claim(2, "s1")
    assert github.issues[2]["assignees"] == []
    assert chart.release(2, "rival")["state"] == chart.frontier()["state"] == "ACTIVE"


def test_one_of_many_sessions_wins(chart, base):
    def claim(session):
        try:
            return base.map(issue=1).claim(2, session)["ticket"]["claimed_by"]
        except RefusedError:
            return None

    with ThreadPoolExecutor(8) as pool:
        winners = list(filter(None, pool.map(claim, [f"s{n}" for n in range(8)])))
    assert winners == [chart.frontier()["held"][0]["claimed_by"]]


def test_a_claim_that_cannot_be_verified_fails_and_is_withdrawn(chart, github):
    github.intercept = lambda r: r.method == "GET" and r.path.endswith("/comments") and Reply([])
    with pytest.raises(ServiceError, match="not among the comments"):
        chart.claim(2, "s1")
    assert github.said_on(2)[0].startswith("Withdrawn")


@pytest.mark.parametrize("status", [401, 403, 410, 500])
@pytest.mark.parametrize("route", ["1/sub_issues", "1/dependencies/blocked_by"])
def test_only_an_unsupported_route_degrades(chart, github, route, status):
    github.issues[1]["body"] += "\n## Generated child index\n"
    github.intercept = lambda r: r.path.endswith(route) and Reply({"message": TOKEN}, status)
    with pytest.raises(ServiceError, match=f"answered {status}") as caught:
        chart.frontier()
    assert TOKEN not in caught.value.message


def test_missing_relationships_are_never_read_as_none(chart, github, base):
    with pytest.raises(InputError, match="Generated child index"):
        base.map(issue=1, degraded=True).frontier()
    github.intercept = lambda r: r.path.endswith("2/dependencies/blocked_by") and NOT_FOUND
    with pytest.raises(ServiceError, match="answered 404"):
        chart.frontier()


def test_the_degraded_form_and_its_repair(base, github):
    chart = base.new_map("Billing", "Invoices go out.", github=True, degraded=True)
    chart.add("A", type="research", interaction="afk")
    chart.add("B", type="research", interaction="afk", blocked_by=[2])
    assert github.issues[1]["body"].endswith("## Generated child index\n\n- [ ] #2\n- [ ] #3\n")
    assert github.issues[3]["body"].startswith("Blocked by: #2\n")
    assert not any("sub_issues" in r.path or "dependencies" in r.path for r in github.requests)
    github.issues[1]["body"] = github.issues[1]["body"].replace("- [ ] #3\n", "")
    github.issues[2] |= {"state": "closed", "state_reason": "completed"}
    github.comment(2, "We take euros.")
    github.open_issue("A pull request", "Map: #1", ["decision-map:afk"], pull_request={})
    assert len(chart.verify()["findings"]) == 3
    assert chart.verify(repair=True)["ok"]
    assert github.issues[1]["body"].endswith("- [x] #2\n- [ ] #3\n")
    assert "— We take euros." in github.issues[1]["body"]


def test_a_half_made_ticket_is_named_and_can_be_repaired(chart, github):
    github.intercept = lambda r: r.method == "POST" and "sub_issues" in r.path and Reply({}, 502)
    with pytest.raises(ServiceError, match="issues/3 was created"):
        chart.add("B", type="research", interaction="afk")
    github.intercept = lambda request: None
    assert len(chart.verify(repair=True)["frontier"]) == 2


def test_a_blocker_in_another_repository_is_not_its_namesake(chart, github):
    foreign = github.issues[2] | {"repository_url": "elsewhere", "html_url": "elsewhere/2"}
    github.intercept = lambda r: r.path.endswith("2/dependencies/blocked_by") and Reply([foreign])
    assert [f["invariant"] for f in chart.verify()["findings"]] == ["map-blocker-known"]


@pytest.mark.parametrize(
    ("number", "labels", "problem"),
    [
        (1, [], "lacks the label"),
        (2, ["afk"], "no type label"),
        (2, ["research", "afk", "hitl"], "more than one interaction label"),
    ],
)
def test_wrong_labels_fail_loudly(chart, github, number, labels, problem):
    github.issues[number]["labels"] = [{"name": f"decision-map:{label}"} for label in labels]
    before = len(writes(github))
    with pytest.raises(InputError, match=f"issues/{number}: .*{problem}"):
        chart.claim(2, "s1")
    assert len(writes(github)) == before


def test_rate_limits_are_waited_out_and_writes_are_spaced(github):
    reset = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 200}
    secondary = Reply({"message": "You have exceeded a secondary rate limit"}, 403)
    replies, waits = [Reply({}, 429, {"retry-after": 7}), secondary, Reply({}, 403, reset)], []
    github.intercept = lambda request: replies and replies.pop(0)
    with closing(GitHub(api_address(), REPOSITORY, TOKEN, waits.append, write_gap=900)) as client:
        client.send("POST", "issues", title="A")
        client.send("POST", "issues", title="B")
        assert (waits[:2], len(github.issues)) == ([7, 120], 2)
        assert 120 < waits[2] <= 201 < waits[3] <= 900
        github.intercept = lambda request: Reply({}, 429, {"retry-after": 3600})
        with pytest.raises(ServiceError, match="rate limit"):
            client.get("issues/1")


def test_the_token_goes_to_no_other_server(chart, github):
    with stand_in(lambda request: Reply([])) as other:
        link = {"Link": f'<{other.url}/more>; rel="next"'}
        github.intercept = lambda r: r.path.endswith("sub_issues") and Reply([], headers=link)
        with pytest.raises(ServiceError, match="another host"):
            chart.frontier()
    assert other.requests == []


def test_github_is_chosen_by_the_tracker_file_which_names_no_address(cli, github, monkeypatch):
    git("init")
    git("remote", "add", "origin", f"{github.url}/{REPOSITORY}.git")
    monkeypatch.delenv("GH_REPO")
    assert cli("map", "new", "Billing", "--destination", "X").code == 0
    assert (FOLDER.is_dir(), github.requests) == (True, [])
    with stand_in(lambda request: Reply([])) as other:
        text = f"# Issue tracker: GitHub\n\nAPI: {other.url}\nToken: other\n"
        tracker = write(".docs/agents/issue-tracker.md", text)
        assert cli("map", "new", "Tax", "--destination", "X", "--json").json["backend"] == "github"
    assert other.requests == []
    assert "--map N" in cli("map", "frontier").err
    write(tracker, "We use cards on a wall.")
    assert "issue-tracker.md:1" in cli("map", "frontier").err


def test_the_token_may_come_from_gh(chart, cli, monkeypatch):
    monkeypatch.delenv("GH_TOKEN")
    monkeypatch.setenv("PATH", os.fspath(Path("bin").resolve()))
    assert "No usable GitHub token" in cli("map", "frontier", "--map", 1).err
    write("bin/gh", f'#!/bin/sh\n[ "$1 $2" = "auth token" ] && echo {TOKEN}\n').chmod(0o755)
    assert cli("map", "frontier", "--map", 1).code == 0


def test_a_github_ticket_goes_on_to_a_bundle_and_a_dossier(chart, base):
    link = chart.add("Which bank?", type="discussion", interaction="hitl")["ticket"]["link"]
    (item,) = base.new_bundle("checkout").add_from_map(issue=1)["decisions"]
    assert (item["question"], item["ticket"]) == ("Which bank?", link)
    assert f"{link}§Question" in Path(base.dossiers().new(ticket=3, issue=1)["path"]).read_text()


def test_an_imported_map_is_in_the_graph_and_follows_github(chart, base, cli, github):
    map_id, ticket = "map.larkspur.shop/issue-1", "question.larkspur.shop.issue-1/issue-{}".format
    chart.add("Which bank?", type="discussion", interaction="hitl")
    chart.add("Which format?", type="discussion", interaction="hitl", blocked_by=[2])
    bundle = base.new_bundle("checkout")
    bundle.add_from_map(issue=1)
    base.import_files(".")
    assert cli("map", "import", "--map", 1, "--dry-run", "--json").json["tx"] is None
    assert cli("map", "import", "--map", 1).code == 0
    (imported,) = base.maps()["items"]
    assert (imported["id"], [t["number"] for t in imported["frontier"]]) == (map_id, [2, 3])
    assert [q["stage"] for q in base.pending()["items"]] == ["bundle"]
    assert base.show(ticket(4))["blocked_by"] == [ticket(2)]
    assert chart.import_()["tx"] is None

    base.tag(ticket(2), "team/billing")
    chart.close(2, "Not ours.", closure="out-of-scope")
    bundle.answer("The old one.", by="finance")
    base.dossiers().new(ticket=4, issue=1, research=research())
    base.import_files(".")
    chart.import_()
    shown = base.show(ticket(2))
    assert (shown["status"], shown["aspects"]) == ("out-of-scope", ["team/billing"])
    decisions = ids(base.query("decisions where in force"))
    assert [map_id in ids(base.why(id)) for id in decisions] == [True, True]

    github.links["sub_issues"][1].remove(4)
    chart.import_()
    assert base.show(map_id)["includes"] == [ticket(2), ticket(3)]
    assert not [f for f in base.check()["findings"] if f["invariant"] == "decision-refs-resolve"]


def test_a_local_map_is_imported_as_files(base, cli):
    assert "Give --map N" in cli("map", "import").err
    with pytest.raises(InputError, match="in files"):
        base.new_map("Billing", "Invoices go out.").import_()


def ready(chart):
    return [ticket["number"] for ticket in chart.frontier()["frontier"]]


@pytest.mark.parametrize("way", ["native", "written", "foreign"])
def test_a_blocker_outside_the_map_blocks_until_it_is_closed(chart, github, way):
    outside = github.open_issue("Buy a licence")
    if way == "written":
        github.issues[2]["body"] += "\nBlocked by: #3\n"
    else:
        github.links["dependencies/blocked_by"][2] = [3]
        outside |= {"repository_url": "elsewhere"} if way == "foreign" else {}
    assert ready(chart) == []
    outside["state"] = "closed"
    assert (ready(chart), chart.verify()["ok"]) == ([2], True)


def test_a_claim_is_no_newer_than_its_comment(chart, github, clock):
    github.comment(2, "decision-map claim\nsession: s9\nclaimed-at: 2999-01-01T00:00:00Z")
    assert ready(chart) == []
    clock.advance(hours=25)
    assert "s9" in chart.claim(2, "s1")["preempted"]


@pytest.mark.parametrize(("role", "frontier"), [("read", [2]), ("write", []), (None, [])])
def test_only_those_who_manage_issues_can_claim(chart, github, clock, role, frontier):
    github.roles = {"visitor": role} if role else {}
    github.comment(2, claim_text("s9", clock), outsider="visitor")
    assert ready(chart) == frontier


def test_the_token_of_an_action_can_claim(chart, github):
    github.user = {"login": "github-actions[bot]", "type": "Bot"}
    result = chart.claim(2, "run-1")
    assert (result["ticket"]["claimed_by"], "--owner" in result["notes"][0]) == ("run-1", True)
    assert chart.claim(2, "run-1", owner="finance")["ticket"]["owner"] == "finance"


def test_what_github_drops_in_silence_is_said(chart, github, base):
    github.unassignable = {"nobody"}
    for result in (
        chart.claim(2, "s1", owner="nobody"),
        chart.add("B", type="research", interaction="afk", owner="nobody"),
    ):
        assert "did not assign nobody" in result["notes"][0]
        assert "owner" not in result["ticket"]
    github.drops_labels = True
    with pytest.raises(ServiceError, match="issues/4 was created, but without decision-map:res"):
        chart.add("C", type="research", interaction="afk")
    assert ready(chart) == [3]
    with pytest.raises(ServiceError, match="without decision-map:map"):
        base.new_map("Tax", "It is paid.", github=True)


def test_a_moved_map_is_followed(chart, github, base):
    def moved(request):
        path = request.path.replace("/old/", "/shop/").replace("/77", "/1")
        place = {"Location": f"{path}?{urlencode(request.query)}"}
        return path != request.path and Reply({}, 301 if request.method == "GET" else 307, place)

    github.intercept = moved
    result = base.map(issue=77, repo="larkspur/old").claim(2, "s1")
    assert "has moved to" in result["notes"][0]
    assert (
        base.new_map("Tax", "Paid.", github=True, repo="larkspur/old").frontier()["title"] == "Tax"
    )
    with stand_in(lambda request: Reply({})) as other:
        github.intercept = lambda request: Reply({}, 301, {"Location": other.url})
        with pytest.raises(ServiceError, match="another host"):
            chart.frontier()
    assert other.requests == []


def test_tickets_and_blockers_beyond_githubs_limits_are_kept(chart, github):
    github.page_size = 100
    labels = ["decision-map:research", "decision-map:afk"]
    for n in range(99):
        github.links["sub_issues"][1].append(github.open_issue(f"T{n}", "Why?", labels)["number"])
    added = chart.add("Last", type="research", interaction="afk", blocked_by=range(2, 54))
    assert "100 sub-issues" in added["notes"][0]
    report = chart.verify()
    assert (report["ok"], report["checked"]) == (True, 102)
    assert report["held"][0]["blocked_by"] == list(range(2, 54))


def test_the_loser_of_the_first_ticket_takes_the_next(chart, github, clock):
    def rival_is_quicker(request):
        if request.method == "POST" and not github.comments:
            github.comment(2, claim_text("rival", clock))

    chart.add("B", type="research", interaction="afk")
    github.intercept = rival_is_quicker
    assert chart.claim_next("s1")["ticket"]["number"] == 3
