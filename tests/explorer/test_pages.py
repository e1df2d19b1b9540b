"""What the explorer's pages say, and what their forms do."""

import re
from html import unescape
from itertools import combinations

from decisis.api.web.layout import PictureColumn, PictureNode, lay_out
from decisis.engine import KnowledgeBase
from decisis.formats.edges import Edge
from support import commit, git, record, rule, write
from support.explorer import HOST, client_of, client_on, post, words, write_records
from support.gate import hold


def part(html, name, tag):
    return words(re.search(f'<{tag} class="{name}[ "].*?</{tag}>', html, re.S)[0])


def titles(html):
    return [words(line) for line in re.findall('<div class="headline">(.*?)</div>', html)]


def test_the_front_page_is_the_log_newest_first_and_filters_by_standing_and_date():
    write_records()
    client = client_on("docs/md")
    assert titles(client.get("/").text) == [
        "2 Use PostgreSQL",
        "1 Keep orders in MongoDB",
        "3 Type orders",
    ]
    assert titles(client.get("/?standing=in-force").text) == ["2 Use PostgreSQL"]
    dated = client.get("/?on=2023-06-01").text
    assert titles(dated) == ["1 Keep orders in MongoDB"]
    for path in ("/search", "/matrix", "/findings", "/report.html"):
        assert f'href="{path}?on=2023-06-01"' in dated
    assert "Changed lately" in dated


def test_a_replaced_record_says_so_even_if_it_calls_itself_accepted():
    write("adr/0001-a.md", record("First"))
    write("adr/0002-b.md", record("Second", "Accepted\n\nSupersedes [1](0001-a.md)"))
    write("adr/0003-c.md", record("Third", "Accepted\n\nSupersedes [2](0002-b.md)"))
    client = client_on("adr")
    first, second = (client.get(f"/entity/{number}").text for number in (1, 2))
    assert (
        part(first, "banner", "div")
        == "No longer in force. Replaced by 2 Second. In force today: 3 Third."
    )
    assert re.findall("First|Second|Third", part(second, "chain", "ol")) == [
        "First",
        "Second",
        "Third",
    ]
    assert part(second, "turn", "nav") == "← Previous1. First Next →3. Third"
    for path in ("/", "/search?q=decision", "/query?q=decisions", "/entity/1", "/report.html"):
        badges = re.findall('class="badge[^>]*>(?:\\d+ )?(in force|active)<', client.get(path).text)
        assert badges in ([], ["in force"]), path
        assert "3 in force" not in client.get(path).text, path
    assert "choice" not in words(first.partition("<main")[2])


def test_a_record_links_to_its_source_and_its_commits():
    write_records()
    page = client_on("docs/md").get("/entity/2").text
    assert f'href="{HOST}/blob/HEAD/docs/md/0002-use-postgresql.md">View source' in page
    assert re.search(f'href="{HOST}/commit/[0-9a-f]{{40}}">state<', page)


def test_a_note_on_undated_decisions_leads_to_them(base):
    base.add(
        {
            "decisions": [
                rule("dated", status="active", date="2020-01-01"),
                rule("undated", status="active"),
            ]
        }
    )
    client = client_of(base)
    for path in ("/?on=2024-01-01", "/search?on=2024-01-01"):
        link = re.search('left out.*?<a href="([^"]*)"', client.get(path).text)[1]
        assert re.findall('class="id">(decision.t/\\w+)', client.get(unescape(link)).text) == [
            "decision.t/undated"
        ]


def test_pages_and_the_report_say_when_the_files_are_newer(base):
    write("adr/0001-a.md", record("First"))
    base.import_files("adr")
    write("adr/0002-b.md", record("Second"))
    client = client_of(base)
    for path in ("/", "/entity/1", "/matrix", "/report.html"):
        assert "adr/0002-b.md" in part(client.get(path).text, "notice warning", "p"), path


def test_the_logic_form_keeps_what_was_typed_and_asks_for_inherited_inputs(base):
    band = {
        "style": "table",
        "hit": "first",
        "rows": [
            {"when": {"age": "null"}, "then": "unknown"},
            {"when": {"age": ">= 18"}, "then": "adult"},
        ],
        "default": "minor",
    }
    entry = {
        "style": "table",
        "rows": [{"when": {"band": '"adult"', "member": "true"}, "then": "outcome/yes"}],
        "default": "outcome/no",
    }
    base.add(
        {
            "realizations": [
                {
                    "id": "calc.t/band",
                    "kind": "computation",
                    "consumes": ["person/age"],
                    "produces": ["person/band"],
                    "logic": band,
                }
            ],
            "decisions": [
                rule(
                    "entry",
                    inputs=["person/band", "person/member"],
                    depends_on="calc.t/band",
                    logic=entry,
                )
            ],
        }
    )
    client = client_of(base)

    def boxes(html):
        return dict(re.findall('<input name="(input [^"]*)" value="([^"]*)"', html))

    assert boxes(client.get("/entity/entry").text).keys() == {
        "input person/age",
        "input person/member",
    }
    typed = {"input person/age": "31", "input person/member": "true"}
    for _ in range(2):
        page = post(client, "/entity/entry", **typed).text
        assert boxes(page) == typed
        assert part(page, "chip good", "output") == "outcome/yes"
    page = post(client, "/entity/entry", **typed | {"input person/age": ""}).text
    assert "band gave unknown" in page
    assert part(page, "fired", "tr").startswith("otherwise")
    failure = part(
        post(client, "/entity/entry", **{"input person/age": "31"}).text, "notice error", "div"
    )
    assert "person/member" in failure
    assert "--" not in failure


def test_a_dismissal_keeps_its_reason_and_a_double_click_is_no_error(base):
    conflict = hold(base)[2]
    client, path = client_of(base), f"/conflicts/{conflict}"
    csrf = re.search('name="csrf" value="([^"]+)"', client.get(path).text)[1]
    form = {"csrf": csrf, "action": "dismiss", "note": "Other tables."}
    for _ in range(2):
        answer = client.post(path, data=form)
        assert answer.status_code == 200
        assert "The reason given: Other tables." in answer.text
    assert client.post(path, data=form | {"action": "proceed"}).status_code == 409
    assert (
        base.history(base.show_conflict(conflict)["id"])["items"][0]["message"] == "Other tables."
    )
    assert base.events()["items"][-1]["data"]["resolution_note"] is None


def test_the_conflict_page_says_who_recorded_it_and_what_a_release_ends(base):
    scope = {"type": "TECH_STACK_CHOICE", "layer": "architecture", "rationale": "It fits."}
    third = base.record(**scope, domain="billing", summary="Bill monthly")["id"]
    base.record(**scope, domain="orders", summary="Use PostgreSQL", claims={"db": "pg"})
    held = base.acting_as("grace").record(
        **scope, domain="orders", summary="Use MongoDB", claims={"db": "mongo"}, supersedes=third
    )
    page = words(client_of(base).get(f"/conflicts/{held['conflicts'][0]['conflict_id']}").text)
    assert "recorded bygrace" in page
    assert "supersedes Bill monthly. Proceed" in page
    write("adr/0001-a.md", record("First"))
    inbox = words(client_of(KnowledgeBase.from_files("adr"), tokens=base).get("/conflicts").text)
    assert "The store has 1 open conflict" in inbox
    assert "0 open" not in inbox


def test_a_sorted_result_is_drawn_in_its_order_below_its_list(base):
    law = {"id": "a.t/law"}
    names = ["b", "d", "a", "c"]
    base.add(
        {
            "authorities": [law],
            "decisions": [
                rule(
                    n,
                    title=n,
                    mandated_by=law["id"],
                    depends_on=[] if n == "b" else ["decision.t/b"],
                )
                for n in names
            ],
        }
    )
    page = client_of(base).get("/query", params={"q": "decisions | sort title desc"}).text
    assert re.findall('data-id="decision.t/(.)"', page) == ["d", "c", "b", "a"]
    assert page.index("4 results") < page.index('class="picture"')


def test_no_two_arrows_of_a_tangled_chain_share_a_stretch():
    nodes = [PictureNode(str(n), "decision", str(n), "", "", None) for n in (3, 0, 5, 1, 4, 2)]
    edges = [Edge(str(n + 1), "supersedes", str(n)) for n in range(5)]
    edges += [
        Edge("5", "amends", "0"),
        Edge("4", "depends_on", "1"),
        Edge("3", "amends", "0"),
        Edge("1", "amends", "0"),
    ]
    picture = lay_out([PictureColumn("", nodes, 0)], edges, in_order=False, has_unread=False)
    assert [box.node.id for box in picture.boxes] == list("012345")
    stretches = []
    for line in picture.lines:
        numbers = [int(number) for number in re.findall(r"\d+", line.path)]
        x = numbers[0] if len(numbers) == 3 else numbers[3]
        stretches.append(
            (x, *sorted((numbers[1], numbers[2] if len(numbers) == 3 else numbers[-2])))
        )
    assert len(stretches) == len(edges)
    for (x, top, bottom), (other_x, other_top, other_bottom) in combinations(stretches, 2):
        assert x != other_x or bottom < other_top or other_bottom < top


def test_completion_offers_what_the_grammar_allows(example):
    found = (
        client_of(example).get("/complete", params={"typed": "decisions where status = re"}).json()
    )
    offered = {item["text"] for item in found["items"]}
    assert found["word"] == "re"
    assert "retired" in offered
    assert "realized_by" not in offered


def test_the_api_page_gives_types_defaults_and_examples(base):
    page = words(client_of(base).get("/docs").text)
    assert "curl 'http://localhost/v1/by-aspect?aspect=domain/payments'" in page
    assert "limitinteger query50" in page


def test_a_paged_matrix_counts_all_its_gaps_and_no_two_columns_share_a_heading(base):
    laws = [{"id": f"a.t/law{n}"} for n in range(52)]
    answered = [law["id"] for law in laws[:50]]
    twins = [
        {
            "id": f"decision.{team}/limit",
            "title": "Limit",
            "form": "choice",
            "status": "active",
            "mandated_by": answered,
        }
        for team in ("cards", "loans")
    ]
    base.add({"authorities": laws, "decisions": twins})
    client = client_of(base)
    page = client.get("/matrix").text
    assert [words(th) for th in re.findall('<th scope="col".*?</th>', page)] == [
        each["id"] for each in twins
    ]
    gaps = re.search('2 in all have no decision.*?href="([^"]*)"', page)[1]
    assert re.findall(r">(law\d+)<", client.get(unescape(gaps)).text) == ["law50", "law51"]


def test_found_links_show_their_evidence_and_many_files_fold_by_folder():
    write("adr/0001-a.md", record("Cache in Redis", more="\nSessions follow **RFC 9110**.\n"))
    write("adr/0002-b.md", record("Cache sessions in Redis too"))
    for number in range(12):
        write(f"src/cache/part{number}.py", f"# See ADR-0001 <b>{number}</b>\n")
    write("tools/warm.py", "# ADR-0001\n")
    git("init")
    git("remote", "add", "origin", f"{HOST}.git")
    commit()
    client = client_on("adr")
    page = client.get("/entity/1").text
    assert "# See ADR-0001 <b>3</b> cited on line 1" in words(page)
    assert f'href="{HOST}/blob/HEAD/src/cache/part3.py#L1"' in page
    assert "Sessions follow RFC 9110. record, line" in words(page)
    assert "Similar decisions 2 Cache sessions in Redis too" in words(page)
    for path in ("/entity/1", "/impact/rfc-9110"):
        boxes = [
            words(text) for text in re.findall("<text><tspan.*?</text>", client.get(path).text)
        ]
        assert {"src/cache/ (12 files)", "tools/warm.py"} <= set(boxes)
    assert "Technologies Redis 2" in words(client.get("/").text)
