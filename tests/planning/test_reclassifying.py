"""Changing a bundle item's category, and what a bundle says about risks and gaps."""

import json
from pathlib import Path

import pytest

from decisis.engine import InputError, RefusedError


@pytest.fixture
def bundle(base):
    return base.new_bundle("login", folder="login")


def test_an_item_moves_between_the_categories(bundle, cli):
    bundle.add({"question": "Which cache?", "why_now": "It blocks the plan."})
    bundle.packet()

    def move(category, *more):
        ran = cli(
            "bundle",
            "reclassify",
            "login",
            "dec-001",
            category,
            "--reason",
            "Why.",
            *more,
            "--json",
        )
        (item,) = ran.json["decisions"]
        (entry,) = json.loads(Path("login/unknowns-ledger.json").read_text())["entries"]
        return item["status"], item["resolution"], entry["status"], entry["classification"]

    assert move("deferrable") == ("deferred", None, "open", "deferrable")
    assert not Path("login/decision-packet.json").exists()
    with pytest.raises(InputError, match="no default"):
        bundle.reclassify("DEC-001", "assumable", "It is cheap.")
    assert move("assumable", "--proposed-default", "LRU") == (
        "resolved",
        "LRU",
        "resolved",
        "assumable",
    )
    assert move("must-confirm") == ("pending", None, "open", "must_confirm")
    assert bundle.status()["waiting"] == ["DEC-001"]


def test_what_needs_or_has_a_person_stays(bundle):
    bundle.add({"question": "Erase?", "irreversible": True, "proposed_default": "No"})
    with pytest.raises(RefusedError, match="cannot be undone"):
        bundle.reclassify("DEC-001", "assumable", "No budget.")
    bundle.answer("No", by="legal")
    with pytest.raises(RefusedError, match="already answered"):
        bundle.reclassify("DEC-001", "must_confirm", "Again.")


def test_a_critical_assumption_is_not_silent(bundle, cli):
    item = {"question": "Keep keys in git?", "proposed_default": "Yes", "risk_if_wrong": "critical"}
    assert "risk is critical" in bundle.add(item | {"category": "assumable"})["notes"][0]
    assert "bundle-risk-confirmed" in cli("check", "login").out
    assert "notes" not in bundle.answer("DEC-001=No", by="security")


def test_a_packet_says_what_it_lacks_and_can_be_completed(bundle, cli):
    bundle.add({"question": "Which cache?"})
    packet = bundle.packet()
    assert packet["questions"][0]["missing"] == ["why_now", "default_action"]
    assert "--why-now and --proposed-default" in cli("bundle", "packet", "login").err
    bundle.add({"question": "Which cache?", "why_now": "It blocks the plan."})
    packet = bundle.packet()
    assert (packet["questions"][0]["missing"], packet["interrupt_number"]) == (
        ["default_action"],
        1,
    )
