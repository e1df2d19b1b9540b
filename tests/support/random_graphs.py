"""Seeded random knowledge bases, dense enough that every kind of link and flaw turns up."""

import json

from support import write

DECISIONS = [f"decision.r/d{n}" for n in range(14)]
AUTHORITIES = [f"authority.r/a{n}" for n in range(4)]
RISKS = [f"risk.r/k{n}" for n in range(4)]
SERVICES = [f"service.r/s{n}" for n in range(4)]
ASPECTS = ["domain/pay", "domain/ship", "data/personal", "tier/1", "tier/2", "größe/klein"]
OUTCOMES = ["outcome/yes", "outcome/no", "outcome/ask", "verdict/late"]
WORDS = ["Refund", "ledger", "Café", "queue", "token", "請求の保存先"]
DATES = ["2023-01-01", "2024-02-29", "2024-06-01", "2025-03-01"]
STATUSES = ["active"] * 4 + ["proposed", "superseded", "retired", "rejected", "unknown"]


def some(rng, pool, most=2):
    return rng.sample(pool, rng.randint(0, most))


def sparse(rng, fields):
    return {key: value for key, value in fields.items() if rng.random() < 0.6}


def decision(rng, id):
    optional = {
        "title": " ".join(some(rng, WORDS, 3)),
        "form": rng.choice(["rule", "choice"]),
        "aspects": some(rng, ASPECTS, 3),
        "outcomes": some(rng, OUTCOMES, 3),
        "domain": rng.choice(["pay", "Ship", "care"]),
        "kind": rng.choice(["API_CONTRACT", "design-pattern"]),
        "number": rng.randint(1, 12),
        "date": rng.choice(DATES),
        "ended": rng.choice([*DATES, None, None, None]),
        "deciders": some(rng, ["Board", "platform"]),
        "retirement_reason": "It aged.",
        "mandated_by": some(rng, AUTHORITIES),
        "mitigates": some(rng, RISKS),
        "realized_by": some(rng, SERVICES),
        "depends_on": some(rng, DECISIONS),
        "supersedes": some(rng, DECISIONS, 1),
        "amended_by": some(rng, DECISIONS, 1),
        "relates_to": some(rng, DECISIONS + RISKS, 1),
    }
    return {"id": id, "status": rng.choice(STATUSES), **sparse(rng, optional)}


def knowledge(rng):
    """A native document. Some ids are left out, so some links dangle."""

    def present(pool):
        return [pool[0], *(id for id in rng.sample(pool[1:], len(pool) - 1) if rng.random() < 0.85)]

    def authority(id):
        optional = {
            "kind": rng.choice(["policy", "regulation"]),
            "status": rng.choice(["active", "revoked"]),
            "mandates": some(rng, DECISIONS),
        }
        return {"id": id, **sparse(rng, optional)}

    return {
        "decisions": [decision(rng, id) for id in present(DECISIONS)],
        "authorities": [authority(id) for id in present(AUTHORITIES)],
        "risks": [{"id": id, "aspects": some(rng, ASPECTS)} for id in present(RISKS)],
        "realizations": [{"id": id, "realizes": some(rng, DECISIONS)} for id in present(SERVICES)],
        "outcomes": [{"id": id, "title": "Declared"} for id in some(rng, OUTCOMES)],
        "annotations": [
            {"target": id, "aspects": some(rng, ASPECTS), "mitigates": some(rng, RISKS)}
            for id in some(rng, DECISIONS, 3)
        ],
    }


def evolve(rng, document):
    """The next version of a document: mostly the same, with a few entries redrawn or dropped."""
    fresh = knowledge(rng)
    for section, entries in document.items():
        key = "target" if section == "annotations" else "id"
        kept = {entry[key]: entry for entry in entries if rng.random() < 0.9}
        redrawn = {entry[key]: entry for entry in fresh[section] if rng.random() < 0.25}
        fresh[section] = list((kept | redrawn).values())
    return fresh


def save(document, path="knowledge.json"):
    return write(path, json.dumps(document, indent=1))
