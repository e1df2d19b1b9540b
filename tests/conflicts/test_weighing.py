"""A forecast weighs most decisions by their outlines, which a resident index keeps."""

import random

import pytest

from decisis.engine.store import resident

ASKED = {"type": "API_CONTRACT", "domain": "orders", "layer": "design"}


def decision(rng, number):
    subject = rng.choice(["orders", "invoices", "events"])
    return {
        "id": f"decision.t/d{number}",
        "title": f"Keep {subject} in {rng.choice(['files', 'tables', 'queues'])}",
        "status": "active",
        "outcomes": ["outcome/yes", "outcome/no"],
        "domain": "orders",
        "layer": rng.choice(["architecture", "design", "planning"]),
        "services": rng.sample("abc", rng.randint(0, 2)),
        "depends_on": ["decision.t/d0"] if number else [],
    }


@pytest.mark.parametrize("most_kept", [5, 1_000])
def test_a_resident_index_follows_changed_documents(base, open_base, monkeypatch, most_kept):
    monkeypatch.setattr(resident, "_MOST_DERIVED", most_kept)
    rng, server = random.Random(1), open_base(resident=True)
    base.add({"decisions": [decision(rng, number) for number in range(12)]})
    for number in range(1, 8):
        for ask in (
            lambda each: each.check_conflicts(**ASKED, summary="Keep orders in files"),
            lambda each: each.impact("d0"),
        ):
            assert ask(server) == ask(base)
        base.add({"decisions": [decision(rng, number)]})


def test_a_forecast_has_the_order_of_the_stored_conflicts(base):
    rng = random.Random(2)
    base.add({"decisions": [decision(rng, number) for number in range(30)]})
    entry = {**ASKED, "summary": "Keep orders in files", "services": ["a"]}
    forecast = base.check_conflicts(**entry)["items"]
    base.record(**entry, rationale="It is simple.")
    assert len(forecast) == 30
    assert [each["b"] for each in forecast] == [each["b"] for each in base.conflicts()["items"]]
