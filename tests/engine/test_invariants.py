import json

import pytest

from decisis.engine import InputError, KnowledgeBase
from support import broken, record, rule, write

A, B, C = (f"decision.t/{name}" for name in "abc")
LAW, RISK, SERVICE = "authority.t/law", "risk.t/loss", "service.t/worker"
REVOKED = {"id": LAW, "status": "revoked", "revocation_reason": "Repealed."}


def live(name, **fields):
    return rule(name, status="active", **fields)


# Invariant, severity, a document that breaks it for "a" (or another name), and one that does not.
CASES = [
    ("decision-outcomes-closed", "error", [rule("a", outcomes="outcome/yes")], [rule("a")]),
    (
        "decision-outcomes-closed",
        "error",
        [rule("a", form="choice", chosen="outcome/maybe")],
        [rule("a", form="choice", chosen=":Outcome/YES", outcomes="outcome/yes")],
    ),
    (
        "decision-terminal-requires-reason",
        "error",
        [rule("a", status="deprecated", retirement_reason="  ")],
        [rule("a", status="retired", retirement_reason="Old."), rule("b", status="rejected")],
    ),
    (
        "authority-terminal-requires-reason",
        "error",
        {"authorities": [{"id": "authority.t/a", "status": "revoked"}]},
        {"authorities": [REVOKED]},
    ),
    (
        "decision-refs-resolve",
        "warning",
        [rule("a", depends_on=B)],
        [rule("a", depends_on=B), rule("b")],
    ),
    (
        "decision-refs-resolve",
        "warning",
        {"decisions": [rule("a", mandated_by=RISK)], "risks": [{"id": RISK}]},
        {"decisions": [rule("a", mitigates=RISK)], "risks": [{"id": RISK}]},
    ),
    (
        "decision-refs-resolve",
        "warning",
        {"decisions": [rule("b")], "annotations": [{"target": A, "aspects": "x/y"}]},
        {"decisions": [rule("a")], "annotations": [{"target": A, "aspects": "x/y"}]},
    ),
    (
        "decision-refs-resolve",
        "warning",
        {"risks": [{"id": "risk.t/a"}], "annotations": [{"target": "risk.t/a", "governs": "x"}]},
        {"decisions": [rule("a")], "annotations": [{"target": A, "governs": "x"}]},
    ),
    (
        "decision-active-has-realization",
        "warning",
        [live("a", governs="src/**")],
        {"decisions": [live("a"), rule("b")], "realizations": [{"id": SERVICE, "realizes": A}]},
    ),
    (
        "decision-active-has-realization",
        "info",
        [live("a", form="choice")],
        [live("a", form="choice", governs="src/**")],
    ),
    (
        "decision-authority-in-force",
        "error",
        {"decisions": [live("a", mandated_by=LAW)], "authorities": [REVOKED]},
        {
            "decisions": [live("a", mandated_by=LAW), live("b", supersedes=A)],
            "authorities": [REVOKED],
        },
    ),
    (
        "decision-realization-covers-inputs",
        "warning",
        {
            "decisions": [live("a", inputs=["x/sum", "x/age"], realized_by=SERVICE)],
            "realizations": [{"id": SERVICE, "consumes": "x/sum"}],
        },
        {
            "decisions": [live("a", inputs="x/sum", realized_by=[SERVICE, "service.t/silent"])],
            "realizations": [{"id": SERVICE, "consumes": "other/sum"}, {"id": "service.t/silent"}],
        },
    ),
    (
        "decision-depends-on-live",
        "warning",
        [live("a", depends_on=B), rule("b")],
        [live("a", depends_on=B), live("b"), rule("c", depends_on="decision.t/d"), rule("d")],
    ),
    (
        "decision-review-overdue",
        "warning",
        [live("a", review_by="2026-02-28")],
        [live("a", review_by="2026-03-01"), rule("b", status="rejected", review_by="2020-01-01")],
    ),
    (
        "supersession-acyclic",
        "error",
        [rule("a", supersedes=B, superseded_by=B), rule("b")],
        [rule("a", supersedes=B), rule("b", superseded_by=A, supersedes=C), rule("c")],
    ),
    (
        "dependency-acyclic",
        "error",
        [rule("a", depends_on=A)],
        [rule("a", depends_on=[B, C]), rule("b", depends_on=C), rule("c")],
    ),
    (
        "superseded-still-active",
        "warning",
        [live("a"), live("b", supersedes=A)],
        [live("a"), rule("b", supersedes=A)],
    ),
    (
        "risk-unmitigated",
        "warning",
        {"decisions": [rule("b", mitigates="risk.t/a")], "risks": [{"id": "risk.t/a"}]},
        {"decisions": [live("b", mitigates="risk.t/a")], "risks": [{"id": "risk.t/a"}]},
    ),
    (
        "choice-names-alternatives",
        "info",
        [rule("a", form="choice", outcomes=[])],
        [rule("a", form="choice")],
    ),
]


@pytest.fixture
def check(clock):
    def run(document, **options):
        document = {"decisions": document} if isinstance(document, list) else document
        file = write("k.json", json.dumps(document, indent=1))
        return KnowledgeBase.from_files(file, clock=clock).check(**options)

    return run


@pytest.mark.parametrize(("name", "severity", "bad", "good"), CASES, ids=[c[0] for c in CASES])
def test_an_invariant_fails_and_passes(check, name, severity, bad, good):
    report = check(bad)
    assert broken(report, name) == ["a"]
    (finding,) = (f for f in report["findings"] if f["invariant"] == name)
    assert finding["severity"] == severity
    assert finding["origin"]["path"] == "k.json"
    assert finding["origin"]["line"] > 2
    assert report["ok"] == (severity != "error")
    assert broken(check(good), name) == []


def test_a_cycle_is_printed_once_and_in_order(check):
    report = check([rule("c", depends_on=A), rule("a", depends_on=B), rule("b", depends_on=C)])
    (finding,) = report["findings"]
    assert f"{A} > {B} > {C} > {A}" in finding["message"]


def test_a_very_long_cycle_is_found_and_cut_short(check):
    ring = [rule(f"n{n}", depends_on=f"decision.t/n{(n + 1) % 3000}") for n in range(3000)]
    (finding,) = check(ring)["findings"]
    assert len(finding["involves"]) == 3000
    assert len(finding["message"]) < 500


def test_strict_fails_on_a_warning_but_not_on_info(check):
    assert not check([live("a")], strict=True)["ok"]
    assert check([live("a", form="choice")], strict=True)["ok"]


def test_a_dangling_link_suggests_the_nearest_id(check):
    document = {"decisions": [rule("a", mitigates="risk.t/lss")], "risks": [{"id": RISK}]}
    assert RISK in check(document)["findings"][0]["hint"]


def test_records_are_checked_as_files():
    write("adr/0001-a.md", record("A", number=2))
    write("adr/0002-b.md", record("B", "Superseded"))
    write("adr/0003-c.md", record("C", "Superseded by [Gone](0009-gone.md)"))
    write("adr/0004-d.md", "# D\n\n## Context\n\nText.\n\n## Decision\n\nText.\n")
    write("adr/0005-e.md", record("E", "Superseded by ADR 1"))
    write("adr/0006-f.md", record("F").replace("2025-01-15", "01/02/2025"))
    report = KnowledgeBase.from_files("adr").check()
    assert report["ok"]
    assert broken(report, "record-number-matches-title") == ["0001-a"]
    assert "0002-b" in broken(report, "decision-terminal-requires-reason")
    assert "0005-e" not in broken(report, "decision-terminal-requires-reason")
    assert broken(report, "record-link-resolves") == ["0003-c"]
    assert broken(report, "record-status-known") == ["0004-d"]
    assert broken(report, "record-date-ambiguous") == ["0006-f"]


TEAM = """
[queries]
personal = "decisions where data/personal"

[[invariants]]
name = "personal-needs-law"
forbid = "@personal | where not mandated_by authority.t/law"
message = "Name the law."
"""


def test_a_teams_invariant_is_checked(check):
    write("decisis.toml", TEAM)
    personal = [
        rule("a", aspects="data/personal"),
        rule("b", aspects="data/personal", mandated_by=LAW),
    ]
    report = check({"decisions": personal, "authorities": [{"id": LAW}]})
    assert [(f["entity"], f["severity"], f["message"]) for f in report["findings"]] == [
        (A, "error", "Name the law.")
    ]


def test_a_teams_invariant_that_names_nothing_cannot_pass(check):
    write("decisis.toml", TEAM)
    (finding,) = check([rule("a")])["findings"]
    assert (finding["invariant"], finding["severity"]) == ("invariant-checkable", "warning")
    assert finding["origin"] == {"path": "decisis.toml", "line": 4}
    (finding,) = check({"authorities": [{"id": LAW}]})["findings"]
    assert "Nothing has the aspect data/personal" in finding["message"]


def test_severities_can_be_raised_lowered_and_turned_off(check):
    write(
        "decisis.toml",
        """
        [severity]
        decision-active-has-realization = "error"
        decision-outcomes-closed = "info"
        choice-names-alternatives = "off"
        """,
    )
    report = check([live("a", form="choice", outcomes=[]), rule("b", outcomes=[])])
    assert [(f["invariant"], f["severity"]) for f in report["findings"]] == [
        ("decision-active-has-realization", "error"),
        ("decision-outcomes-closed", "info"),
    ]


def waive(target='entity = "a"', expires="2026-03-01"):
    terms = f'reason = "Known."\nowner = "platform"\nexpires = {expires}\n{target}'
    write("decisis.toml", f'[[waivers]]\ninvariant = "decision-outcomes-closed"\n{terms}\n')


@pytest.mark.parametrize(
    "target", ['entity = "a"', f'entity = "{A}"', 'entity = "decision.t/*"', 'path = "*.json"', ""]
)
def test_a_waiver_holds_through_its_last_day(check, target):
    waive(target)
    report = check([rule("a", outcomes=[])], strict=True)
    assert (report["ok"], report["findings"]) == (True, [])
    assert [(w["entity"], w["owner"]) for w in report["waived"]] == [(A, "platform")]


@pytest.mark.parametrize(
    ("terms", "name"),
    [({"expires": "2026-02-28"}, "waiver-expired"), ({"target": 'entity = "b"'}, "waiver-unused")],
)
def test_a_stale_waiver_waives_nothing_and_is_a_finding(check, terms, name):
    waive(**terms)
    error, stale = check([rule("a", outcomes=[]), rule("b")])["findings"]
    assert error["entity"] == A
    assert (stale["invariant"], stale["origin"]) == (name, {"path": "decisis.toml", "line": 1})


@pytest.mark.parametrize(
    ("text", "place", "said"),
    [
        ("paths = [", 1, "broken TOML"),
        ("\nwavers = []", 2, "Did you mean waivers"),
        ('[[waivers]]\ninvariant = "risk-unmitigated"\nreason = "x"', 1, "no owner and no expires"),
        ('[severity]\nrisk-unmitigated = "fatal"', 1, "not allowed"),
        ('[severity]\nrisk-unmitigate = "off"', 2, "Did you mean risk-unmitigated"),
        (
            '[[invariants]]\nname = "x"\nforbid = "risks"\n\n[[invariants]]\nnme = "y"',
            6,
            "mean name",
        ),
        ('[[invariants]]\nname = "x"\nforbid = "risks where"', 1, "ends too early"),
        ('[[invariants]]\nname = "x"\nforbid = "risks | count"', 1, "entities, not rows"),
        ('[[invariants]]\nname = "risk-unmitigated"\nforbid = "risks"', 1, "already is"),
        ("collections = 3", 1, "must be a table"),
    ],
)
def test_bad_settings_name_their_line(check, text, place, said):
    write("decisis.toml", "#" * text.startswith("\n") + text)
    with pytest.raises(InputError) as caught:
        check([rule("a")])
    assert caught.value.message.startswith(f"decisis.toml:{place}:")
    assert said in f"{caught.value.message} {caught.value.hint}"


def test_an_annotation_with_a_misspelt_target_is_one_finding_with_a_guess(base):
    note = {"target": "decision.t/refund-rout", "mandated_by": LAW}
    entities = {"decisions": [rule("refund-route")], "authorities": [{"id": LAW}]}
    base.add(entities | {"annotations": [note]})
    (finding,) = base.check(only="decision-refs-resolve")["findings"]
    assert finding["hint"].startswith("Did you mean decision.t/refund-route?")


def test_the_help_shows_settings_that_work(cli):
    shown = cli("invariants", "--help").out
    write("decisis.toml", shown[shown.index("    [[invariants]]") : shown.index("Options:")])
    write("adr/0007-a.md", record("A"))
    write("adr/0008-b.md", record("B"))
    report = cli("check", "--json").json
    assert (broken(report, "reviews-are-planned"), len(report["waived"])) == (["0008-b"], 1)
    mine = cli("invariants", "--json").json["items"][-1]
    assert mine["holds_when"] == "`decisions where in force and not has review_by` finds nothing."
