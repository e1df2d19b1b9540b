"""What makes a conflict the same conflict, and a decision the same decision said again."""

import json
import uuid
from hashlib import sha256

from ...ontology.documents import Document, Fields
from ...ontology.text import fold
from .scoring import domain_of, layer_of, services_of

_NAMESPACE = uuid.uuid5(uuid.NAMESPACE_URL, "urn:decisis:conflict")


def content(decision: Document) -> Fields:
    """A decision as it is compared: its id, and its fields with the annotations applied."""
    return decision.merged() | {"id": decision.id}


def conflict_id(a: str, b: str) -> str:
    return f"conflict/{uuid.uuid5(_NAMESPACE, ' '.join(sorted((a, b))))}"


def fingerprint(decision: Fields) -> str:
    """A digest of what a decision says. These are stored, so the recipe must not change."""
    texts = (decision.get(name, "") for name in ("title", "question", "statement"))
    summary = {" ".join(fold(text).split()) for text in texts if text}
    said = [
        fold(decision.get("kind", "")),
        domain_of(decision),
        layer_of(decision),
        sorted(services_of(decision)),
        {fold(key): fold(value) for key, value in decision.get("claims", {}).items()},
        fold(decision.get("chosen", "")),
        # Decisions that say nothing in words are not thereby the same.
        sorted(summary) or decision["id"],
        decision.get("logic"),
    ]
    return sha256(json.dumps(said, sort_keys=True).encode()).hexdigest()[:20]


def pair_fingerprint(a: Fields, b: Fields) -> str:
    return "-".join(sorted((fingerprint(a), fingerprint(b))))
