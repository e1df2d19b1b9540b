"""The ontology, declared once: entity types, their fields, and the links between them.

Validation, facts, query names, traversals, pictures and the JSON Schema all derive from these
tables.
"""

from .declaring import Field, Link, Look, declare, prose, status
from .evidence import FOUND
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
    MONTH,
    NUMBER,
    TEXT,
    one_of,
)

DECISION_KINDS = (
    "TECH_STACK_CHOICE",
    "DESIGN_PATTERN",
    "API_CONTRACT",
    "SCOPE_BOUNDARY",
    "REQUIREMENT_CHOICE",
)
LAYERS = ("architecture", "design", "planning")
RISK_STATUSES = ("open", "mitigated", "accepted", "transferred", "closed")
EXCEPTIONS = ("not-applicable", "inherited", "accepted")

_OWNER = Field("owner", LABEL, "Who looks after it.", indexed=True, annotatable=True)
_REVIEW_BY = Field("review_by", DATE, "When to look at it again.", indexed=True, annotatable=True)
_DOMAIN = Field("domain", LABEL, "The area it belongs to.", aspect="domain", annotatable=True)
_CODE = Field("code", LABEL, "Its id as people write it, such as AC-2(3) or R-12.", indexed=True)
_EXCEPTION = (
    Field(
        "excepted",
        one_of(*EXCEPTIONS),
        "On what ground it needs no decision.",
        indexed=True,
        annotatable=True,
    ),
    prose("exception_reason", "Why it is excepted.", annotatable=True),
    Field("exception_owner", LABEL, "Who answers for the exception.", annotatable=True),
    Field("exception_expires", DATE, "The exception's last day.", indexed=True, annotatable=True),
)

_DECISION = declare(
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
    status(
        *("proposed", "active", "superseded", "retired", "rejected", "unknown"),
        accepted="active",
        deprecated="retired",
    ),
    prose("question", "What is being decided.", annotatable=True),
    prose("statement", "What was decided."),
    prose("rationale", "Why."),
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
    _DOMAIN,
    Field("layer", one_of(*LAYERS, open=True), "Its level.", aspect="layer", annotatable=True),
    Field("services", LABELS, "The services it covers.", aspect="service", annotatable=True),
    Field("claims", CLAIMS, "Keys and the values it fixes for them.", annotatable=True),
    Field("governs", LABELS, "Globs of the files it rules.", indexed=True, annotatable=True),
    Field("deciders", LABELS, "Who decided.", searched=True),
    _OWNER,
    Field("date", DATE, "The day it took effect.", indexed=True),
    Field("ended", DATE, "The first day it no longer held.", indexed=True),
    Field("date_month", MONTH, "The month it took effect, if no day is stated.", indexed=True),
    Field("ended_month", MONTH, "The month it ended, if no day is stated.", indexed=True),
    _REVIEW_BY,
    Field("first_committed", DATE, "The day of its file's first commit.", indexed=True),
    Field("last_changed", DATE, "The day of its file's last commit.", indexed=True),
    Field("committers", LABELS, "The authors of its file's commits, earliest first."),
    Field("reversal_cost", LABEL, "How hard it is to undo."),
    prose("retirement_reason", "Why it was superseded, retired or rejected."),
    Field("pending_reason", TEXT, "Becomes retirement_reason when its successor takes effect."),
    Field("number", INTEGER, "A record's number.", indexed=True),
    Field("status_text", TEXT, "A record's status as it words it."),
    Field("former_ids", KEYWORDS, "Ids it had before a rename.", indexed=True),
    Field("found", FOUND, "The evidence for each link and value that decisis found by itself."),
    prose("body", "A record's whole text."),
    look=Look("decision", "#dbeafe"),
)
_AUTHORITY = declare(
    "authority",
    "authorities",
    "A policy, regulation, standard, control or the like that requires decisions.",
    Field(
        "kind",
        one_of(
            *("policy", "regulation", "protocol", "heuristic"),
            *("standard", "family", "control", "baseline"),
        ),
        "What sort of authority it is.",
        indexed=True,
    ),
    status("active", "revoked"),
    prose("statement", "What it requires."),
    prose("source", "Where it is written."),
    prose("revocation_reason", "Why it was revoked."),
    _CODE,
    _OWNER,
    *_EXCEPTION,
    look=Look("cause", "#fef3c7", "note"),
)
_RISK = declare(
    "risk",
    "risks",
    "A way to fail that decisions guard against.",
    prose("description", "What can go wrong."),
    Field("severity", LABEL, "How bad it is.", indexed=True),
    Field("likelihood", LABEL, "How likely it is.", indexed=True),
    Field("status", one_of(*RISK_STATUSES, open=True), "Where it stands.", indexed=True),
    prose("mitigation", "What is done about it, in words."),
    _CODE,
    _OWNER,
    _REVIEW_BY,
    *_EXCEPTION,
    look=Look("effect", "#fee2e2", "octagon"),
)
_REALIZATION = declare(
    "realization",
    "realizations",
    "What carries a decision out: a service, function, transition, prompt or computation.",
    Field("kind", LABEL, "What sort of thing it is.", indexed=True),
    Field("consumes", KEYWORDS, "The data it reads.", indexed=True),
    Field("produces", KEYWORDS, "The data it writes.", indexed=True),
    Field("paths", LABELS, "Globs of its source files.", indexed=True),
    Field("logic", LOGIC, "How a computation gets its value."),
    prose("description", "What it is."),
    _OWNER,
    _DOMAIN,
    look=Look("effect", "#dcfce7", "component"),
)
_OUTCOME = declare(
    "outcome",
    "outcomes",
    "An answer that decisions share. It exists once a decision uses it.",
    prose("description", "What it means."),
    look=Look("effect"),
)
_QUESTION = declare(
    "question",
    "questions",
    "Something still to be decided.",
    status("open", "resolved", "out-of-scope", "invalidated", "deferred"),
    prose("question", "What is asked."),
    Field("kind", LABEL, "A ticket's type.", indexed=True),
    Field("interaction", LABEL, "Whether it needs a person: hitl or afk.", indexed=True),
    Field("category", LABEL, "How urgently it needs an answer.", indexed=True),
    _OWNER,
    prose("resolution", "How it ended."),
    Field("resolved_by", LABEL, "Who answered it."),
    Field("options", LABELS, "The answers on offer.", searched=True),
    Field("risk_if_wrong", LABEL, "What a wrong answer would cost.", indexed=True),
    Field("brief", TEXT, "All that a person needs to answer it."),
    Field("ticket", INTEGER, "A ticket's number on its map.", indexed=True),
    Field("unknown_blockers", LABELS, "Blockers that are not on its map."),
    Field("claimed", BOOLEAN, "Whether a claim on it is recorded, fresh or stale.", indexed=True),
    Field("claimed_by", LABEL, "The session that claimed it."),
    Field("claimed_at", LABEL, "When it was claimed."),
    look=Look("cause"),
)
_MAP = declare(
    "map",
    "maps",
    "The open questions on the way to a destination.",
    prose("destination", "Where the effort is going."),
    Field("fog", LABELS, "What cannot be put as a question yet.", searched=True),
    Field("state", LABEL, "Whether work could go on when it was read."),
    Field("contradictions", LABELS, "Those of its notes that keep it from being complete."),
    Field("claim_ttl_seconds", INTEGER, "How long a claim on one of its tickets holds."),
    look=Look("cause"),
)
_CONFLICT = declare(
    "conflict",
    "conflicts",
    "Two decisions that may be at odds.",
    status("open", "resolved", "dismissed"),
    Field("a", KEYWORD, "The newer decision.", indexed=True),
    Field("b", KEYWORD, "The decision that was there.", indexed=True),
    Field("confidence", NUMBER, "How far their scopes coincide, from 0 to 1."),
    Field("severity", one_of("LOW", "MEDIUM", "HIGH"), "How much it matters.", indexed=True),
    Field("blocking", BOOLEAN, "Whether it holds a decision back.", indexed=True),
    Field("evidence", LIST, "What points to the conflict."),
    Field("resolved_by", LABEL, "Who closed it."),
    Field("resolved_at", LABEL, "When it was closed."),
    prose("resolution_note", "What they said."),
    Field("fingerprint", LABEL, "What the two said when a person closed it.", indexed=True),
    Field("lapsed", BOOLEAN, "It was closed by the end of one side, and not by a reply."),
    Field("judgement", one_of("pending", "failed", "done"), "The semantic check.", indexed=True),
    Field("judgement_error", TEXT, "Why the semantic check failed."),
    look=Look("decision"),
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
    Link(
        "mandated_by",
        "mandates",
        ("decision",),
        ("authority",),
        "What requires it.",
        impact="mandates",
        why="mandated_by",
    ),
    Link(
        "cites",
        "cited_by",
        ("decision",),
        ("authority", "risk"),
        "What it refers to without being required by it.",
        impact="cited_by",
        why="cites",
        rank=4,
        line="dashed",
    ),
    Link(
        "mitigates",
        "mitigated_by",
        ("decision",),
        ("risk",),
        "What it guards against.",
        impact="mitigates",
        why="mitigates",
    ),
    Link(
        "realized_by",
        "realizes",
        ("decision",),
        ("realization",),
        "What carries it out.",
        impact="realized_by",
        why="realizes",
        rank=2,
    ),
    Link(
        "depends_on",
        "required_by",
        _DEPENDENTS,
        _DEPENDENTS,
        "What it rests on.",
        impact="required_by",
        why="depends_on",
        rank=1,
        within=("authority",),
    ),
    Link(
        "supersedes",
        "superseded_by",
        ("decision",),
        ("decision",),
        "What it replaces.",
        why="supersedes",
        within=("authority",),
    ),
    Link(
        "amends",
        "amended_by",
        ("decision",),
        ("decision",),
        "What it replaces in part.",
        why="amends",
        line="dashed",
    ),
    Link("conflicts_with", "conflicts_with", _ANY, _ANY, "What it contradicts.", line="dashed"),
    Link(
        "relates_to",
        "relates_to",
        _ANY,
        _ANY,
        "What it mentions, or is mentioned by.",
        line="dotted",
    ),
    Link(
        "blocked_by",
        "blocks",
        ("question",),
        ("question",),
        "What must be answered first.",
        impact="blocks",
        why="blocked_by",
        rank=3,
    ),
    Link(
        "answers",
        "answered_by",
        ("decision",),
        ("question",),
        "The question it settles.",
        impact="answered_by",
        why="answers",
        rank=2,
    ),
    Link(
        "part_of",
        "includes",
        ("question",),
        ("map",),
        "The map, standard or system that it belongs to.",
        impact="includes",
        why="part_of",
        within=("authority", "realization"),
    ),
    Link(
        "implements",
        "implemented_by",
        ("realization",),
        ("authority",),
        "What it is said to meet, whether or not a decision says how.",
        impact="implemented_by",
        why="implements",
        rank=3,
    ),
)


def _reversed(link: Link) -> Link:
    if link.inverse == link.name:
        return link
    return link._replace(
        name=link.inverse,
        inverse=link.name,
        sources=link.targets,
        targets=link.sources,
        description=f"`{link.name}`, read backwards.",
        forward=False,
    )


LINKS = {link.name: link for forward in _FORWARD_LINKS for link in (forward, _reversed(forward))}
"""Every link under both of its names."""

_RANKED = sorted(_FORWARD_LINKS, key=lambda link: link.rank)
IMPACT_LINKS = tuple(link.impact for link in _RANKED if link.impact)
"""The links that lead from an entity to what rests on it."""
WHY_LINKS = tuple(link.why for link in _RANKED if link.why)
"""The links that lead from an entity to what lies behind it."""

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

FROM_GIT = ("first_committed", "last_changed", "committers")
"""The fields that git gives a record. Nobody states them, so a change to them is no edit."""

STRUCTURAL = ("type", "form", "status")
"""The aspect namespaces that say what an entity is, not what it is about."""


def _link_fields(links: list[Link]) -> dict[str, Field]:
    return {link.name: Field(link.name, KEYWORDS, link.description) for link in links}


KEYS = {
    name: entity_type.fields
    | _link_fields([k for k in LINKS.values() if name in k.sources + k.within])
    for name, entity_type in TYPES.items()
}
"""What an entity of each type may state, besides its id: fields, then links."""

ANNOTATION_KEYS = {
    name: field
    for entity_type in (_DECISION, _RISK)
    for name, field in entity_type.fields.items()
    if field.annotatable
} | _link_fields(list(LINKS.values()))
