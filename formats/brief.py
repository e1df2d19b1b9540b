"""The decisions for some files, in as few characters as a coding agent can spare."""

from collections.abc import Mapping
from typing import Any

from ..ontology.documents import headline
from ..ontology.errors import InputError
from .display import counted, one_line

SMALLEST_BUDGET = 20
_SHORTEST_DETAIL = 30
_UNKNOWN = (
    "Cannot tell: no decision is tied to any file. This is no all-clear; search the decisions.\n",
    "Cannot tell: no decision is tied to any file.\n",
    "Cannot tell.\n",
)
_NONE_TIED = (
    "No decision is tied to these files. One may still bear on your change: ask about it.\n",
    "None is tied here.\n",
)


def brief(governing: Mapping[str, Any], budget: int) -> str:
    """Returns a result of `governs` in at most `budget` characters.

    Detail goes first, then decisions, and it says how many.
    """
    if budget < SMALLEST_BUDGET:
        message = f"A budget of {budget} characters holds no brief."
        raise InputError("bad-value", message, f"Give {SMALLEST_BUDGET} or more.")
    if not governing["known"]:
        return next(text for text in _UNKNOWN if len(text) <= budget)
    # What rules most of the files matters most.
    living = sorted(governing["items"], key=lambda d: -len({m["file"] for m in d["matched"]}))
    ranked = [*living, *governing["ended"], *governing["unsure"]]
    if not ranked:
        return next(text for text in _NONE_TIED if len(text) <= budget)
    header = f"{counted(len(living), 'decision')} in force"
    if others := len(ranked) - len(living):
        header += f", {others:,} not"
    header += ":\n"
    lines = [_line(decision) for decision in ranked]
    spare = budget - len(header) - sum(map(len, lines))
    if spare < 0:
        return _cut(header, lines, budget)
    details = [_detail(decision) for decision in ranked]
    # The short ones first, so that what they leave goes to the long ones.
    order = sorted((n for n, text in enumerate(details) if text), key=lambda n: len(details[n]))
    for waiting, n in zip(range(len(order), 0, -1), order, strict=True):
        room = spare // waiting - len("  \n")
        if room >= min(_SHORTEST_DETAIL, len(details[n])):
            detail = f"  {one_line(details[n], room)}\n"
            lines[n] += detail
            spare -= len(detail)
    return header + "".join(lines)


def standing(decision: Mapping[str, Any]) -> str:
    """Returns a decision's status in plain words."""
    if decision["status"] == "active":
        return "in force" if decision["in_force"] else "superseded"
    if "successors" in decision and decision["status"] in ("unknown", "proposed"):
        return "superseded"
    return "status unknown" if decision["status"] == "unknown" else decision["status"]


def _line(decision: Mapping[str, Any]) -> str:
    mark = "" if decision["in_force"] else f"{standing(decision).upper()}: "
    return f"- {mark}{_named(decision)}\n"


def _named(decision: Mapping[str, Any]) -> str:
    return f"{one_line(headline(decision) or '', 120)} [{decision['id']}]"


def _detail(decision: Mapping[str, Any]) -> str:
    if "successors" in decision:
        successors = ", ".join(map(_named, decision["successors"]))
        return successors and f"Follow instead: {successors}"
    said = decision.get("statement") if decision.get("statement") != headline(decision) else None
    if not said and "chosen" in decision:
        said = f"Chosen: {decision['chosen']}."
    elif not said and "outcomes" in decision and decision["form"] == "rule":
        said = f"Answers: {', '.join(decision['outcomes'])}."
    claims = "; ".join(f"{key} = {value}" for key, value in decision.get("claims", {}).items())
    parts = [
        said,
        claims and f"Fixes {claims}.",
        "mandated_by" in decision and f"Required by {', '.join(decision['mandated_by'])}.",
        "origin" in decision and f"({decision['origin']['path']})",
    ]
    return one_line(" ".join(filter(None, parts)))


def _cut(header: str, lines: list[str], budget: int) -> str:
    text = header
    for shown, line in enumerate(lines):
        footer = f"+{len(lines) - shown} more not shown\n"
        if len(text) + len(line) + len(footer) > budget:
            fits = len(text) + len(footer) <= budget
            return text + footer if fits else f"{len(lines)} not shown\n"
        text += line
    return text
