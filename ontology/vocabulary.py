"""The ontology, declared once: entity types, their fields, and the links between them.

Validation, facts, query names and the JSON Schema all derive from these tables.
"""

from typing import Any, NamedTuple

from .logic import LOGIC
from .values import (
    BOOLEAN,
    CLAIMS,
    DATE,
    INTEGER,
    KEYWORD,
    KEYWORDS,
    LABEL,
    LABELS,
    LIST,
    MAPPING,
    NUMBER,
    TEXT,
    Kind,
    one_of,
)


class Field(NamedTuple):
    name: str
    kind: Kind
    description: str
    default: Any = None
    indexed: bool = False
    """Its values are facts, so a query or invariant reads them without opening documents."""
    searched: bool = False
    """Its words are in the full-text index."""
    aspect: str | None = None
    """The namespace in which each value is also an aspect."""
    annotatable: bool = False


class EntityType(NamedTuple):
    name: str
    plural: str
    description: str
    fields: dict[str, Field]


class Link(NamedTuple):
    """A link, read in one direction."""

    name: str
    inverse: str
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    description: str
    forward: bool = True


def _type(name: str, plural: str, description: str, *own: Field) -> EntityType:
    title = Field("title", TEXT, "A short name.", searched=True)
    common = (
        Field("status", LABEL, "Where it stands.", indexed=True),
        Field("aspects", KEYWORDS, "Keywords it answers to.", annotatable=True),
        Field("extra", MAPPING, "Free data, kept as it is."),
    )
    fields = {field.name: field for field in (title, *own)}
    fields |= {field.name: field for field in common if field.name not in fields}
    return EntityType(name, plural, description, fields)


def _status(*words: str, **aliases: str) -> Field:
    kind = one_of(*words, aliases=aliases)
    return Field("status", kind, "Its place in the lifecycle.", default=words[0], indexed=True)


def _prose(name: str, description: str, annotatable: bool = False) -> Field:
    return Field(name, TEXT, description, searched=True, annotatable=annotatable)


DECISION_KINDS = (
    "TECH_STACK_CHOICE",
    "DESIGN_PATTERN",
    "API_CONTRACT",
    "SCOPE_BOUNDARY",
    "REQUIREMENT_CHOICE",
)
LAYERS = ("architecture", "design", "planning")

_DECISION = _type(
    "decision",
    "decisions",
    "A question with a closed set of answers.",
    Field(
        "form",
        one_of("rule", "choice"),
        "A rule is answered again and again from inputs; a choice is answered once.",
        default="rule",
        indexed=True,
    ),
    _status(
        *("proposed", "active", "superseded", "retired", "rejected", "unknown"),
        accepted="active",
        deprecated="retired",
    ),
    _prose("question", "What is being decided.", annotatable=True),
    _prose("statement", "What was decided."),
    _prose("rationale", "Why."),
    Field("inputs", KEYWORDS, "What a rule needs to know.", indexed=True),
    Field("outcomes", KEYWORDS, "Its possible answers, in order.", indexed=True),
    Field("options", LABELS, "A record's options as it words them.", searched=True),
    Field("chosen", LABEL, "The outcome that a choice took.", indexed=True),
    Field("logic", LOGIC, "How a rule picks its outcome."),
    Field(
        "kind",
        one_of(*DECISION_KINDS, open=True),
        "What sort of decision it is.",
        indexed=True,
        annotatable=True,
    ),
    Field("domain", LABEL, "The area it belongs to.", aspect="domain", annotatable=True),
    Field("layer", one_of(*LAYERS, open=True), "Its level.", aspect="layer", annotatable=True),
    Field("services", LABELS, "The services it covers.", aspect="service", annotatable=True),
    Field("claims", CLAIMS, "Keys and the values it fixes for them.", annotatable=True),
    Field("governs", LABELS, "Globs of the files it rules.", indexed=True, annotatable=True),
    Field("deciders", LABELS, "Who decided.", searched=True),
    Field("date", DATE, "The day it took effect.", indexed=True),
    Field("ended", DATE, "The first day it no longer held.", indexed=True),
    Field("review_by", DATE, "When to look at it again.", indexed=True, annotatable=True),
    Field("reversal_cost", LABEL, "How hard it is to undo."),
    _prose("retirement_reason", "Why it was superseded, retired or rejected."),
    Field("pending_reason", TEXT, "Becomes retirement_reason when its successor takes effect."),
    Field("number", INTEGER, "A record's number.", indexed=True),
    Field("status_text", TEXT, "A record's status as it words it."),
    Field("former_ids", KEYWORDS, "Ids it had before a rename.", indexed=True),
    _prose("body", "A record's whole text."),
)
_AUTHORITY = _type(
    "authority",
    "authorities",
    "A policy, regulation, protocol or heuristic that requires decisions.",
    Field(
        "kind",
        one_of("policy", "regulation", "protocol", "heuristic"),
        "What sort of authority it is.",
        indexed=True,
    ),
    _status("active", "revoked"),
    _prose("statement", "What it requires."),
    _prose("source", "Where it is written."),
    _prose("revocation_reason", "Why it was revoked."),
)
_RISK = _type(
    "risk",
    "risks",
    "A way to fail that decisions guard against.",
    _prose("description", "What can go wrong."),
    Field("severity", LABEL, "How bad it is.", indexed=True),
)
_REALIZATION = _type(
    "realization",
    "realizations",
    "What carries a decision out: a service, function, transition, prompt or computation.",
    Field("kind", LABEL, "What sort of thing it is.", indexed=True),
    Field("consumes", KEYWORDS, "The data it reads.", indexed=True),
    Field("produces", KEYWORDS, "The data it writes.", indexed=True),
    Field("paths", LABELS, "Globs of its source files.", indexed=True),
    Field("logic", LOGIC, "How a computation gets its value."),
)
_OUTCOME = _type(
    "outcome",
    "outcomes",
    "An answer that decisions share. It exists once a decision uses it.",
    _prose("description", "What it means."),
)
_QUESTION = _type(
    "question",
    "questions",
    "Something still to be decided.",
    _status("open", "resolved", "out-of-scope", "invalidated", "deferred"),
    _prose("question", "What is asked."),
    Field("kind", LABEL, "A ticket's type.", indexed=True),
    Field("interaction", LABEL, "Whether it needs a person: hitl or afk.", indexed=True),
    Field("category", LABEL, "How urgently it needs an answer.", indexed=True),
    Field("owner", LABEL, "Who looks after it."),
    _prose("resolution", "How it ended."),
)
_MAP = _type(
    "map",
    "maps",
    "The open questions on the way to a destination.",
    _prose("destination", "Where the effort is going."),
    Field("fog", LABELS, "What cannot be put as a question yet.", searched=True),
    Field("state", LABEL, "Whether work can go on."),
)
_CONFLICT = _type(
    "conflict",
    "conflicts",
    "Two decisions that may be at odds.",
    _status("open", "resolved", "dismissed"),
    Field("a", KEYWORD, "The newer decision.", indexed=True),
    Field("b", KEYWORD, "The decision that was there.", indexed=True),
    Field("confidence", NUMBER, "How far their scopes coincide, from 0 to 1."),
    Field("severity", one_of("LOW", "MEDIUM", "HIGH"), "How much it matters.", indexed=True),
    Field("blocking", BOOLEAN, "Whether it holds a decision back.", indexed=True),
    Field("evidence", LIST, "What points to the conflict."),
    Field("resolved_by", LABEL, "Who closed it."),
    Field("resolved_at", LABEL, "When it was closed."),
    _prose("resolution_note", "What they said."),
)

TYPES = {
    entity_type.name: entity_type
    for entity_type in (
        _DECISION,
        _AUTHORITY,
        _RISK,
        _REALIZATION,
        _OUTCOME,
        _QUESTION,
        _MAP,
        _CONFLICT,
    )
}

_ANY = tuple(TYPES)
_DEPENDENTS = ("decision", "realization")
_FORWARD_LINKS = (
    Link("mandated_by", "mandates", ("decision",), ("authority",), "What requires it."),
    Link("mitigates", "mitigated_by", ("decision",), ("risk",), "What it guards against."),
    Link("realized_by", "realizes", ("decision",), ("realization",), "What carries it out."),
    Link("depends_on", "required_by", _DEPENDENTS, _DEPENDENTS, "What it rests on."),
    Link("supersedes", "superseded_by", ("decision",), ("decision",), "What it replaces."),
    Link("amends", "amended_by", ("decision",), ("decision",), "What it replaces in part."),
    Link("conflicts_with", "conflicts_with", _ANY, _ANY, "What it contradicts."),
    Link("relates_to", "relates_to", _ANY, _ANY, "What it mentions, or is mentioned by."),
    Link("blocked_by", "blocks", ("question",), ("question",), "What must be answered first."),
    Link("answers", "answered_by", ("decision",), ("question",), "The question it settles."),
    Link("part_of", "includes", ("question",), ("map",), "The map it is on."),
)


def _reversed(link: Link) -> Link:
    if link.inverse == link.name:
        return link
    description = f"`{link.name}`, read backwards."
    return Link(link.inverse, link.name, link.targets, link.sources, description, forward=False)


LINKS = {link.name: link for forward in _FORWARD_LINKS for link in (forward, _reversed(forward))}
"""Every link under both of its names."""

FIELDS = {
    name: field
    for entity_type in reversed(TYPES.values())
    for name, field in entity_type.fields.items()
}
"""Every field by name. Types that share a name agree on its flags."""

TYPE_ALIASES = {
    "atlas/decision": "type/decision",
    "atlas/decision-authority": "type/authority",
    "atlas/risk-failure-mode": "type/risk",
}

STRUCTURAL = ("type", "form", "status")
"""Aspect namespaces that say what an entity is, not what it is about."""


def _link_fields(links: list[Link]) -> dict[str, Field]:
    return {link.name: Field(link.name, KEYWORDS, link.description) for link in links}


KEYS = {
    name: entity_type.fields | _link_fields([k for k in LINKS.values() if name in k.sources])
    for name, entity_type in TYPES.items()
}
"""What an entity of each type may state, besides its id: fields, then links."""

ANNOTATION_KEYS = {
    name: field for name, field in _DECISION.fields.items() if field.annotatable
} | _link_fields(list(LINKS.values()))
