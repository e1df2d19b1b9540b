import pytest

from decisis.engine.conflicts import scoring
from support.gate import choice, entry, record

MATRIX = {
    "TECH_STACK_CHOICE": ("HIGH", "HIGH", "MEDIUM"),
    "DESIGN_PATTERN": ("HIGH", "MEDIUM", "LOW"),
    "API_CONTRACT": ("HIGH", "MEDIUM", "LOW"),
    "SCOPE_BOUNDARY": ("MEDIUM", "MEDIUM", "LOW"),
    "REQUIREMENT_CHOICE": ("MEDIUM", "LOW", "LOW"),
}
CELLS = [
    (kind, layer, cell)
    for kind, row in MATRIX.items()
    for layer, cell in zip(("architecture", "design", "planning"), row, strict=True)
]


@pytest.mark.parametrize(("kind", "layer", "cell"), CELLS)
def test_every_cell_with_its_floors_from_either_side(base, kind, layer, cell):
    mildest = {"type": "REQUIREMENT_CHOICE", "layer": "planning", "services": ["a"]}
    tested = {"type": kind, "layer": layer, "services": ["a"]}
    record(base, "Mild", domain="one", **mildest)
    record(base, "Tested", domain="two", **tested)

    def severity(domain, fields):
        (found,) = base.check_conflicts(**entry("New", domain=domain, **fields))["items"]
        return found["severity"]

    floored = "HIGH" if layer == "architecture" else cell
    assert severity("one", tested) == severity("two", mildest) == floored
    wide = "MEDIUM" if floored == "LOW" else floored
    assert severity("one", tested | {"services": []}) == wide
    assert severity("two", mildest | {"services": []}) == wide


@pytest.mark.parametrize(
    ("there", "new", "confidence"),
    [
        ({}, {"domain": "billing"}, None),
        ({"domain": None}, {}, None),
        ({"services": ["a"]}, {"services": "b"}, 0.3),
        ({"services": ["a"]}, {"services": "a", "layer": "design"}, 0.4),
        ({"layer": None}, {}, 0.4),
        ({"services": ["a", "b"]}, {"services": "b,c"}, 0.7),
        ({"services": ["a", "b"]}, {"services": "b"}, 0.7),
        ({"services": ["a"]}, {}, 0.8),
        ({}, {"services": "a"}, 0.8),
        ({}, {}, 0.9),
        ({"services": ["a", "B"]}, {"services": " b , A,", "domain": " ORDERS "}, 1.0),
    ],
)
def test_every_confidence(base, there, new, confidence):
    base.add(
        {"decisions": [choice("old", **{"domain": "orders", "layer": "architecture"} | there)]}
    )
    found = base.check_conflicts(**entry("New", **new))["items"]
    assert [conflict["confidence"] for conflict in found] == [confidence] * bool(confidence)


def test_missing_kinds_and_layers_are_low_and_alike():
    bare = scoring.scope_of({"domain": "d", "services": ["a"]})
    assert (scoring.confidence(bare, bare), scoring.severity(bare, bare)) == (1.0, "LOW")


@pytest.mark.parametrize(
    ("severity", "confidence", "shift", "result"),
    [
        ("MEDIUM", 0.8, -1, "LOW"),
        ("MEDIUM", 0.8, 1, "HIGH"),
        ("LOW", 1.0, -1, "LOW"),
        ("HIGH", 1.0, 1, "HIGH"),
        ("HIGH", 0.9, -1, "MEDIUM"),
        ("LOW", 0.3, 1, "MEDIUM"),
        ("MEDIUM", 0.3, 1, "MEDIUM"),
        ("HIGH", 0.3, 0, "HIGH"),
        ("LOW", 0.0, 1, "LOW"),
    ],
)
def test_a_shift_is_clamped_and_never_lifts_disjoint_services_to_high(
    severity, confidence, shift, result
):
    assert scoring.shifted(severity, confidence, shift) == result
