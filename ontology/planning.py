"""The entity types on the road to a decision."""

from .declaring import Field, declare, prose, status
from .values import LABEL, LABELS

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
)
MAP = declare(
    "map",
    "maps",
    "The open questions on the way to a destination.",
    prose("destination", "Where the effort is going."),
    Field("fog", LABELS, "What cannot be put as a question yet.", searched=True),
    Field("state", LABEL, "Whether work can go on."),
)
