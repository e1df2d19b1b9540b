"""The entity types on the road to a decision."""

from .declaring import Field, Look, declare, prose, status
from .values import BOOLEAN, INTEGER, LABEL, LABELS, TEXT

QUESTION = declare(
    "question",
    "questions",
    "Something still to be decided.",
    status("open", "resolved", "out-of-scope", "invalidated", "deferred"),
    prose("question", "What is asked."),
    Field("kind", LABEL, "A ticket's type.", indexed=True),
    Field("interaction", LABEL, "Whether it needs a person: hitl or afk.", indexed=True),
    Field("category", LABEL, "How urgently it needs an answer.", indexed=True),
    Field("owner", LABEL, "Who looks after it."),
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
MAP = declare(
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
