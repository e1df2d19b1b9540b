"""How far two decisions share a scope, and how much a conflict between them would matter."""

from typing import NamedTuple

from ...ontology.documents import Fields
from ...ontology.vocabulary import LAYERS

SEVERITIES = ("LOW", "MEDIUM", "HIGH")
LOW, MEDIUM, HIGH = range(3)
DISJOINT = 0.3
CLOSE = 0.6
"""From this confidence up, a pair goes to a model."""

_MATRIX = {
    # architecture, design, planning
    "TECH_STACK_CHOICE": (HIGH, HIGH, MEDIUM),
    "DESIGN_PATTERN": (HIGH, MEDIUM, LOW),
    "API_CONTRACT": (HIGH, MEDIUM, LOW),
    "SCOPE_BOUNDARY": (MEDIUM, MEDIUM, LOW),
    "REQUIREMENT_CHOICE": (MEDIUM, LOW, LOW),
}
_CELLS = {
    (kind, layer): cell
    for kind, row in _MATRIX.items()
    for layer, cell in zip(LAYERS, row, strict=True)
}


class DecisionScope(NamedTuple):
    """Where a decision applies, and how much a conflict with it matters."""

    domain: str
    layer: str
    services: frozenset[str]
    level: int


def scope_of(decision: Fields) -> DecisionScope:
    return DecisionScope(
        domain_of(decision), layer_of(decision), services_of(decision), _level(decision)
    )


def domain_of(decision: Fields) -> str:
    return decision.get("domain", "").lower()


def layer_of(decision: Fields) -> str:
    return decision.get("layer", "").lower()


def services_of(decision: Fields) -> frozenset[str]:
    """Empty for a platform-wide decision."""
    return frozenset(service.lower() for service in decision.get("services", ()))


def are_apart(a: Fields, b: Fields) -> bool:
    """Whether both name services, and share none."""
    ours, theirs = services_of(a), services_of(b)
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def may_overlap(a: Fields, b: Fields) -> bool:
    """Whether nothing shows that their scopes differ: neither their domains nor their services."""
    return len({domain_of(a), domain_of(b)} - {""}) < 2 and not are_apart(a, b)


def confidence(a: DecisionScope, b: DecisionScope) -> float:
    if not a.domain or a.domain != b.domain:
        return 0.0
    if a.layer != b.layer:
        return 0.4
    ours, theirs = a.services, b.services
    if not (ours and theirs):
        return 0.8 if ours or theirs else 0.9
    if ours == theirs:
        return 1.0
    return 0.7 if ours & theirs else DISJOINT


def severity(a: DecisionScope, b: DecisionScope) -> str:
    """The higher of the two matrix cells, raised to the floors."""
    return SEVERITIES[max(a.level, b.level)]


def shifted(severity: str, confidence: float, shift: int) -> str:
    """A severity after a model's shift, which never lifts disjoint services to HIGH."""
    level = SEVERITIES.index(severity)
    if not confidence:
        return severity
    ceiling = max(level, MEDIUM) if confidence == DISJOINT else HIGH
    return SEVERITIES[min(max(level + shift, LOW), ceiling)]


def _level(decision: Fields) -> int:
    layer = layer_of(decision)
    return max(
        _CELLS.get((decision.get("kind", ""), layer), LOW),
        LOW if decision.get("services") else MEDIUM,
        HIGH if layer == "architecture" else LOW,
    )
