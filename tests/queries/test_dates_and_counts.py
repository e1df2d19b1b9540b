"""Dates, computed fields, phrases and paths through links in the query language."""

import json

import pytest

from decisis.engine import InputError
from support import names, rule


@pytest.fixture
def dated(base):
    """Today is 2026-03-01."""
    laws = [
        {"id": "authority.eu/gdpr", "title": "GDPR", "kind": "regulation"},
        {"id": "authority.own/policy", "title": "House Policy", "kind": "policy"},
    ]
    both = [law["id"] for law in laws]
    old = {"status": "retired", "retirement_reason": "Old.", "ended": "2025-03-10"}
    decisions = [
        rule("a", date="2024-12-31", domain="pay", mandated_by=both, **old),
        rule("b", date="2025-02-28", domain="pay", mandated_by=both[:1], status="active"),
        rule("c", date="2025-09-01", domain="ship", title="Use  the Café\nqueue", status="active"),
        rule("d", date="2026-03-01", title="today", extra={"Jira Key": "X-1", "due": "2026-02-20"}),
        rule("contains", title="today-6days"),
    ]
    decisions[1]["depends_on"] = [decisions[0]["id"], decisions[4]["id"]]
    decisions[2]["depends_on"] = [decisions[1]["id"]]
    base.add({"authorities": laws, "decisions": decisions})
    return base


CONDITIONS = {
    "date = today": "d",
    "date >= today - 6 months": "c d",
    "date > TODAY-6months": "d",
    "date = 2025-03-31 - 1 month": "b",
    "date < today - 1 year": "a b",
    "date in [today - 0 weeks, 2024]": "a d",
    "date = 2025": "b c",
    "date != 2025": "a d contains",
    "date <= 2025-02": "a b",
    "date < 2025-02": "a",
    "date > 2025": "d",
    "date >= 2025": "b c d",
    "in force on today": "b c",
    "in force on 2025-03": "a b",
    "in force on 2024": "a",
    "year(date) = 2025": "b c",
    "Year (date) >= 2026": "d",
    "month(date) = 2025-09": "c",
    "month(date) = 2025": "b c",
    "extra.due > today - 2 weeks": "d",
    "year(extra.due) = 2026": "d",
    'title contains "the cafe QUEUE"': "c",
    'title contains "queue cafe"': "",
    "mandated_by.title contains house": "a",
    "mandated_by.kind = regulation": "a b",
    "depends_on.mandated_by.kind = policy": "b",
    "depends_on.date = 2025": "c",
    "count(mandated_by) = 0": "c d contains",
    "count(mandated-by) > 1": "a",
    "count(depends_on+) = 3": "c",
    "count(required_by) in [1]": "a b contains",
    # The new words keep their old meaning wherever they had one.
    "title = today": "d",
    "title = today-6days": "contains",
    "depends_on contains": "b",
    "depends_on contains and in force": "b",
}


def test_conditions(dated):
    found = {text: " ".join(names(dated.query(f"decisions where {text}"))) for text in CONDITIONS}
    assert found == CONDITIONS


def test_today_follows_the_clock_in_queries_and_team_invariants(dated, clock, open_base, project):
    (project / "decisis.toml").write_text(
        '[[invariants]]\nname = "stale"\nseverity = "warning"\n'
        'forbid = "decisions where status = proposed and date < today - 1 week"\n'
    )

    def stale():
        return [f["entity"] for f in open_base().check()["findings"] if f["invariant"] == "stale"]

    assert stale() == []
    clock.advance(days=8)
    assert len(stale()) == 1
    assert dated.query("decisions where date = $day", {"day": "today"})["total"] == 0


def test_today_beside_text_is_explained(dated):
    assert "today + 0 days" in dated.query("decisions where extra.due < today")["notes"][0]


def test_count_by_several_fields(dated):
    rows = dated.query("decisions | count by domain, year(date) | sort year(date) desc, domain")
    assert [tuple(row.values()) for row in rows["items"]] == [
        (None, 2026, 1),
        ("pay", 2025, 1),
        ("ship", 2025, 1),
        ("pay", 2024, 1),
        (None, None, 1),
    ]
    assert dated.query("decisions | count by mandated_by.title")["items"] == [
        {"mandated_by.title": None, "count": 3},
        {"mandated_by.title": "GDPR", "count": 2},
        {"mandated_by.title": "House Policy", "count": 1},
    ]


def test_select_and_sort_through_links(dated):
    text = "decisions | sort count(mandated_by) desc | limit 3 | select count(mandated_by), mandated_by.title, month(date)"
    assert [tuple(row.values()) for row in dated.query(text)["items"]] == [
        (2, ["GDPR", "House Policy"], "2024-12"),
        (1, ["GDPR"], "2025-02"),
        (0, None, "2025-09"),
    ]


@pytest.mark.parametrize(
    ("condition", "said"),
    [
        ("date = 2025-13", "not a month"),
        ("date > yesterday", "today - 6 months"),
        ("date > today - 9999 years", "outside the calendar"),
        ("year(number) = 1", "not a date"),
        ("count(mandate) > 1", "mandates"),
        ("mandated_by.titel = x", "Did you mean title"),
        ("title contains", "no phrase"),
        ("title contains ' '", "no phrase"),
    ],
)
def test_errors(dated, condition, said):
    with pytest.raises(InputError) as caught:
        dated.query(f"decisions where {condition}")
    assert said in f"{caught.value.message} {caught.value.hint}"


REWRITES = {
    "decisions group by domain": "decisions | count by domain",
    "decisions | group by domain | count": "decisions | count by domain",
    "decisions where in force order by date descending limit 5": "decisions where in force | sort date desc | limit 5",
    "decisions | sort by date": "decisions | sort date",
    "decisions where title = 'group by x' select id": "decisions where title = 'group by x' | select id",
    "SELECT id, title FROM decisions WHERE title LIKE '%queue%' ORDER BY date;": "decisions WHERE title contains 'queue' | sort date | select id, title",
    "select domain, count(*) from decisions group by domain": "decisions | count by domain",
    "select count(*) from risks": "risks | count",
    "decisions where jira-key = X-1 | select due": "decisions where extra.Jira_Key = X-1 | select extra.due",
    "decisions where date is null": "decisions where not has date",
    "decisions where status not in (active, retired)": "decisions where not status in [active, retired]",
    "decisions where date between 2024 and 2025": "decisions where date >= 2024 and date <= 2025",
    "decisions where date > 6 months ago": "decisions where date > today - 6 months",
    "how many decisions per domain?": "decisions | count by domain",
    "list accepted decisions since 2025": "decisions where status = accepted and date >= 2025",
    "decisions without mandated by": "decisions where not has mandated_by",
    "decisions where year = 2025 | sort -created": "decisions where year(date) = 2025 | sort date desc",
    "status = active, len(mandated_by) > 1": "decisions where status = active and count(mandated_by) > 1",
    "decisions where title = Use a queue and supersedes": 'decisions where title = "Use a queue" and has supersedes',
    "decisions about queue": "decisions where matches queue",
    "authority.eu/gdpr mandates": "authority.eu/gdpr | mandates",
}


def test_the_hint_for_a_habit_is_the_query_rewritten(dated):
    hints = {}
    for text in REWRITES:
        with pytest.raises(InputError) as caught:
            dated.query(text)
        hints[text] = caught.value.hint.removeprefix("Write it as: ")
    assert hints == REWRITES
    assert dated.query(REWRITES["decisions where jira-key = X-1 | select due"])["total"] == 1


COMPLETIONS = {
    "dec": "decisions",
    "decisions wh": "where",
    "decisions where in": "in force",
    "decisions where domain/s": "domain/ship",
    "decisions where status = r": "retired",
    "decisions where domain in [pay, s": "ship",
    "decisions where mandated_by gd": "authority.eu/gdpr",
    "decisions where mandated_by (auth": "authorities",
    "decisions where mandated_by.ti": "mandated_by.title",
    "decisions where title c": "contains",
    "decisions where date > t": "today",
    "decisions | so": "sort",
    "decisions | sort date d": "desc",
    "decisions | count by year(en": "ended",
    "decisions | mitigates": "mitigates",
    "decisions where = ": None,
    'decisions where title = "dom': None,
    "decisions # wh": None,
}


def test_completion(dated):
    results = {text: dated.complete_query(text)["items"] for text in COMPLETIONS}
    assert {t: items[0]["text"] if items else None for t, items in results.items()} == COMPLETIONS
    assert dated.complete_query("risks | sel id", 11) == {
        "start": 8,
        "items": [{"text": "select", "kind": "keyword"}],
    }


def test_an_export_of_a_query_holds_only_the_links_within_it(dated, cli):
    query = "entities where domain/pay or kind = $kind"
    ran = cli("export", "--query", query, "--param", "kind=policy", "--json")
    document = json.loads(ran.out)
    a, b = document["decisions"]
    assert (a["mandated_by"], b["depends_on"]) == (["authority.own/policy"], [a["id"]])
    assert "mandated_by" not in b
    for format in ("yaml", "turtle", "jsonld", "graphml", "dot", "mermaid", "csv", "dmn", "edn"):
        text = dated.export(format, query=query, params={"kind": "policy"})
        assert "policy" in text.lower() and "gdpr" not in text.lower()
    for query, said in (("risks | count", "not rows"), ("risks", "nothing to export")):
        with pytest.raises(InputError, match=said):
            dated.export(query=query)


def test_query_points_to_list_for_its_filters(cli):
    assert (
        "decisis list --domain pay --limit 2" in cli("query", "--domain", "pay", "--limit", 2).err
    )
