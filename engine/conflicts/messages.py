"""Conflicts in words, for findings, terminals and Slack alike."""

from collections.abc import Mapping
from typing import Any

from ...formats.display import one_line, to_json

USAGE = "Reply with one of: proceed ID [note], hold ID, dismiss ID."

_SHORT_ID = 8
_SCOPES = {
    1.0: "same domain, layer and services",
    0.9: "same domain and layer, both platform-wide",
    0.8: "same domain and layer, one platform-wide",
    0.7: "same domain and layer, some services shared",
    0.4: "same domain, different layers",
    0.3: "same domain and layer, no service shared",
}


def short_id(id: str) -> str:
    """Enough of a conflict's id to reply with."""
    name = id.rpartition("/")[2]
    return name[:_SHORT_ID] if name.count("-") == 4 and len(name) == 36 else name


def summary(conflict: Mapping[str, Any]) -> str:
    """A reported conflict by its id, its other side and its strongest evidence."""
    reasons = "".join(f": {explain(evidence)}" for evidence in conflict["evidence"][:1])
    return f"{short_id(conflict['id'])}, with {conflict['b']}{reasons}"


def explain(evidence: Mapping[str, Any]) -> str:
    """One piece of evidence on one line, with the value of `a` before that of `b`."""
    match evidence:
        case {"kind": "claim", "key": key, "a": a, "b": b}:
            text = f"{key} is {a} against {b}"
            if "more" in evidence:
                text += ", and more keys differ"
        case {"kind": "answer", "a": a, "b": b}:
            text = f"they answer one question with {a} against {b}"
        case {"witness": witness}:
            text = f"they give different outcomes for {to_json(witness)}"
        case {"kind": "declared"}:
            text = "one says that it conflicts with the other"
        case {"kind": "semantic", "model": model, "conflicts": conflicts, "rationale": rationale}:
            text = f"{model} sees {'a' if conflicts else 'no'} conflict: {rationale}"
        case {"kind": "rival", "role": role, "a": a, "b": b}:
            text = f'each chooses another {role}: "{_short(a)}" against "{_short(b)}"'
        case {"kind": "reverses", "a": a, "b": b}:
            text = f'one chooses what the other turned down: "{_short(a)}" against "{_short(b)}"'
        case {"kind": "similar", "score": score, "terms": list(terms)} if terms:
            text = f"both speak of {', '.join(map(str, terms))} ({score})"
        case {"kind": "similar", "score": score}:
            text = f"they seem to be about the same thing ({score})"
        case {"kind": "scope", "confidence": float(confidence)} if confidence in _SCOPES:
            text = f"{_SCOPES[confidence]} ({confidence})"
        case _:
            text = to_json({key: value for key, value in evidence.items() if key != "kind"})
    return one_line(text, 300)


def _short(quotation: object) -> str:
    return one_line(str(quotation), 110)
