import pytest

from decisis.engine import InputError
from support import names, rule

ANSWERS = {
    "decisions where outcome/reject and not status/retired": "instant-refund card-challenge free-delivery",
    "decisions where domain/payments and mandated_by (authorities where kind = regulation)": "card-challenge",
    "decisions where depends_on+ refund-route": "return-window instant-refund",
    "risks where not mitigated_by (decisions where in force)": "overselling",
    "authority.eu/gdpr | mandates | realized_by": "eraser",
    "DECISIONS Where Status = ACCEPTED and :Domain--Shipping # why not": "transport-mode free-delivery",
    "decisions where in force on 2025-02-28 and matches 'ORDERS keep'": "0001-keep-orders-in-mongodb",
    "decisions where in force on 2025-03-01 and matches 'postgres*'": "0003-keep-orders-in-postgresql",
    "decisions where claims.orders.datastore = PostgreSQL": "0003-keep-orders-in-postgresql",
    "decisions where governs = services/checkout/**": "0003-keep-orders-in-postgresql",
    "decisions where supersedes ADR-1": "0003-keep-orders-in-postgresql",
    "decisions where kind = api-contract": "token-format",
    "decisions where logic.style = llm": "ticket-triage",
    "entities where atlas/decision-authority and not in force": "spring-offer",
    "decisions where domain/shipping or domain/privacy and status/proposed": "transport-mode free-delivery",
    "decisions where domain = payments | sort date desc": "refund-route card-challenge instant-refund",
    "decisions where domain = payments | sort date": "card-challenge refund-route instant-refund",
    "@regulated | sort id | limit 1": "0003-keep-orders-in-postgresql",
    "decisions where status in [] ": "",
}


@pytest.mark.parametrize("text", ANSWERS)
def test_answers(example, text):
    found, expected = names(example.query(text)), ANSWERS[text].split()
    assert found == expected if "sort" in text else sorted(found) == sorted(expected)


def test_select_gives_rows(example):
    result = example.query("instant-refund | select id, date, depends-on")
    assert result["items"] == [
        {
            "id": "decision.payments/instant-refund",
            "date": None,
            "depends_on": ["decision.payments/refund-route"],
        }
    ]


def test_counts(example):
    assert example.query("risks | count")["total"] == 6
    assert example.query("authorities | count by kind")["items"] == [
        {"kind": "regulation", "count": 3},
        {"kind": "policy", "count": 2},
        {"kind": "protocol", "count": 1},
        {"kind": "standard", "count": 1},
    ]
    rows = example.query("decisions | count by kind | sort count | limit 1")["items"]
    assert rows == [{"kind": "API_CONTRACT", "count": 1}]


def test_limit_cuts_the_total_and_paging_does_not(example):
    assert example.query("risks | limit 4", limit=3)["total"] == 4
    for text in ("decisions", "decisions | sort title desc"):
        seen, cursor = [], None
        while True:
            page = example.query(text, limit=4, cursor=cursor)
            seen += names(page)
            if not (cursor := page["next_cursor"]):
                break
        assert seen == names(example.query(text, limit=None))


def test_a_cursor_keeps_its_place_when_earlier_entities_go(base):
    base.add({"decisions": [rule(name) for name in "abcd"]})
    cursor = base.query("decisions", limit=2)["next_cursor"]
    base.remove("a")
    assert names(base.query("decisions", cursor=cursor)) == ["c", "d"]
    with pytest.raises(InputError, match="no cursor"):
        base.query("decisions", cursor="nonsense")


def test_a_parameter_is_a_value_and_never_syntax(example):
    text = "$start | mandates | where $aspect and date >= $since and status in $statuses"
    values = {
        "start": "gdpr",
        "aspect": "data/personal",
        "since": "2025-01-01",
        "statuses": ["active"],
    }
    assert names(example.query(text, values)) == ["0003-keep-orders-in-postgresql"]
    assert (
        example.query("decisions where title = $t", {"t": 'x" or in force or title = "'})["total"]
        == 0
    )
    for value in ("domain/payments or in force", "domain/*"):
        with pytest.raises(InputError, match="not a keyword"):
            example.query("decisions where $a", {"a": value})


def test_keywords_that_start_like_words_of_the_language(base):
    base.add({"decisions": [rule("a", aspects=["order/x", "not/x", "in/x", "android/x"])]})
    assert names(base.query("decisions where not/x and in/x and order/x")) == ["a"]
    with pytest.raises(InputError, match="Unexpected 'order/x'"):
        base.query("decisions where android/x order/x")


def test_explain_shows_the_most_selective_condition_first(example):
    plan = example.query(
        "decisions where in force and status/active and domain/privacy", explain=True
    )["plan"]
    steps = [(step["step"], step["count"]) for step in plan if step["depth"] == 2]
    assert steps == [("domain/privacy", 1), ("status/active", 1), ("in force", 1)]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("decisions where domain/payment", "Did you mean domain/payments"),
        ("decisions where status = actve", "Did you mean active"),
        ("decisions where matches postgres", '"postgres*" would match "postgresql"'),
    ],
)
def test_an_empty_answer_says_what_is_near(example, text, note):
    result = example.query(text)
    assert result["total"] == 0
    assert note in result["notes"][0]


def test_undated_decisions_are_left_out_and_counted(base):
    dead = rule("b", status="retired", retirement_reason="Old.", date="2020-01-01")
    base.add({"decisions": [rule("a", status="active"), dead]})
    result = base.query("decisions where in force on 2021-01-01")
    assert (result["total"], result["notes"][0][:11]) == (0, "2 decisions")


@pytest.mark.parametrize(
    ("text", "code", "said"),
    [
        (
            "decisions\nwhere a/b annd c/d",
            "query-syntax",
            "line 2, column 11)\n  where a/b annd c/d\n            ^",
        ),
        ("decisions were a/b", "query-syntax", "Did you mean where"),
        ("decisions where", "query-syntax", "`not`"),
        ("", "query-syntax", "ends too early"),
        ('decisions where title = "x', "query-syntax", "never closed"),
        ("decision where a/b", "unknown-type", "Did you mean decisions"),
        ("decisons", "unknown-id", "Did you mean decisions"),
        ("decisions where stats = active", "unknown-field", "Did you mean status"),
        ("decisions | mandated", "unknown-link", "Did you mean mandates"),
        ("decisions where status active", "unknown-link", "is a field"),
        (
            "decisions where a/b and mandated_by authority.eu/gdrp",
            "unknown-id",
            "authority.eu/gdpr",
        ),
        ("decisions where date > 2025-02-30", "bad-value", "not a day"),
        ("decisions where number = seven", "bad-value", "is a number"),
        ("decisions where a/b/c", "bad-keyword", "a/b/c"),
        ("decisions where date > $since", "missing-parameter", "--param since="),
        ("@regulatd", "unknown-query", "Did you mean regulated"),
        ("decisions | count | limit 1", "bad-query", "ends a query"),
        ("decisions | select id | mandates", "bad-query", "select"),
        ("risks where mitigated_by (decisions | count)", "bad-query", "not rows"),
        ("decisions where " + "(" * 65 + "a/b" + ")" * 65, "too-deep", "64"),
        ("decisions where " + "not " * 4000 + "a/b", "too-deep", "64"),
        ("decisions where " + "a/b or " * 3000 + "a/b", "too-large", "20,000"),
        ("decisions where title = '\ud800'", "query-syntax", "U+D800"),
    ],
    ids=lambda value: ascii(value[:40]),
)
def test_errors_say_where_and_what_instead(example, text, code, said):
    with pytest.raises(InputError) as caught:
        example.query(text)
    assert caught.value.code == code
    assert said in f"{caught.value.message} {caught.value.hint}"


def test_queries_at_the_limits_run(example):
    deep = "decisions where " + "depends_on (decisions where " * 63 + "in force" + ")" * 63
    assert example.query(deep)["total"] == 0
    assert example.query("risks where " + "a/b or " * 2000 + "type/risk")["total"] == 6
