"""Asking for less: some fields of a list, some invariants of a check."""

import json

import pytest

from decisis.engine import InputError
from support import ids, write


def test_select_keeps_the_same_entities_with_only_those_fields(example):
    whole = example.by_aspect("domain/payments")["items"]
    assert len(whole) > 2
    assert example.by_aspect("domain/payments", select="id")["items"] == [
        {"id": entity["id"]} for entity in whole
    ]
    assert example.by_aspect("domain/payments", select=["status,ID", "question"])["items"] == [
        {key: entity.get(key) for key in ("status", "id", "question")} for entity in whole
    ]


def test_impact_with_select_keeps_its_order_and_its_risks(example, cli):
    whole = example.impact("refund-policy")
    rows = json.loads(cli("impact", "refund-policy", "--select", "id,type", "--json").out)
    assert rows["items"] == [{"id": item["id"], "type": item["type"]} for item in whole["items"]]
    assert rows["unmitigated"] == whole["unmitigated"] != []
    assert ids(whole)[0] in cli("impact", "refund-policy", "--select", "id").out


def test_placement_with_select_keeps_its_ranking(example, cli):
    probe = ("domain/payments", "decision/routing", "outcome/refer")
    rows = cli("suggest-placement", *probe, "--select", "id", "--json").json["items"]
    assert rows == [{"id": id} for id in ids(example.suggest_placement(*probe))] != []


def test_an_unknown_field_is_refused_even_if_nothing_is_found(example):
    with pytest.raises(InputError, match="titel") as raised:
        example.by_aspect("domain/nowhere", select="id,titel")
    assert "title" in raised.value.hint


def test_only_gives_what_the_whole_check_gives_for_those_invariants(example):
    whole = example.check()
    for entry in example.invariants()["items"]:
        expected = [f for f in whole["findings"] if f["invariant"] == entry["name"]]
        report = example.check(only=entry["name"])
        assert report["findings"] == expected
        assert report["ok"] == all(finding["severity"] != "error" for finding in expected)


def test_only_does_not_call_the_waivers_of_other_invariants_unused(cli):
    write("k.yaml", "decisions:\n  - {id: decision.a/b, status: active, outcomes: [outcome/x]}\n")
    write(
        "decisis.toml",
        'paths = ["k.yaml"]\n[[waivers]]\ninvariant = "decision-outcomes-closed"\n'
        'reason = "Soon."\nowner = "team"\nexpires = 2999-01-01\n',
    )
    for name in ("waiver-unused", "risk-unmitigated"):
        report = json.loads(cli("check", "--only", name, "--strict", "--json").out)
        assert (report["ok"], report["findings"], report["waived"]) == (True, [], [])
    assert cli("check", "--only", "decision-active-has-realization", "--strict").code == 1


def test_a_misspelt_invariant_never_passes(example, cli):
    ran = cli("check", "--only", "risk-unmitigatd")
    assert ran.code == 2
    assert "risk-unmitigated" in ran.err
