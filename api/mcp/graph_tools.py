"""Tools that ask the graph, and the one that records a decision."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from ...engine import KnowledgeBase
from ...engine.logic.results import Evaluation
from ..enums import Kind, Layer
from . import results
from .registration import Tool
from .results import Listing, listing, only

Id = Annotated[str, Field(description="An id, its name part, a record's number or an exact title.")]
Limit = Annotated[int, Field(ge=0, le=200)]
Cursor = Annotated[str | None, Field(description="The next_cursor of the page before.")]
Day = Annotated[str | None, Field(description="Only the decisions in force on this date.")]
Aspects = Annotated[list[str], Field(description="Keywords such as domain/payments.")]
Claims = Annotated[dict[str, str] | None, Field(description='What it fixes: {"orders.db": "x"}.')]
Question = Annotated[str, Field(description="A question in plain words.")]
Files = Annotated[list[str] | None, Field(description="Favour the decisions for these files.")]
_MOST_CONFLICTS = 10


def ask(
    base: KnowledgeBase,
    text: Question,
    files: Files = None,
    limit: Limit = 5,
    cursor: Cursor = None,
) -> results.Answers:
    """What has been decided about something? Start here, before adding a tool or changing a design.

    Each decision comes with the passage that answers. If `confident` is false, probably nothing
    has been decided. Follow only what is `in_force`, and never a passage that is `turned_down`.
    """
    result = base.ask(text, files=files or (), within=base.root, limit=limit, cursor=cursor)
    keys = ("id", "title", "status", "in_force", "passage", "successor", "governs_file")
    return listing(result, lambda item: only(item, *keys), confident=result["confident"])


def search(
    base: KnowledgeBase,
    text: str = "",
    aspects: Aspects | None = None,
    on: Day = None,
    limit: Limit = 20,
    cursor: Cursor = None,
) -> Listing:
    """Find any entity by id, aspects or words that it must all have. For questions, use `ask`."""
    return listing(
        base.search(text, aspects or (), on=on, limit=limit, cursor=cursor), results.entity
    )


def query(
    base: KnowledgeBase,
    text: str,
    params: dict[str, Any] | None = None,
    limit: Limit = 20,
    cursor: Cursor = None,
) -> Listing:
    """Ask in the query language, which follows links. For example:

    decisions where domain/payments and in force and not has realized_by
    decisions where mandated_by (authorities where kind = regulation) | select id, date
    authority.eu/gdpr | mandates | realized_by
    decisions where matches $words | count by domain
    """
    result = base.query(text, params, limit=limit, cursor=cursor)
    return listing(result, results.entity if result["kind"] == "entities" else dict)


def show(base: KnowledgeBase, id: Id, body: bool = False) -> dict[str, Any]:
    """One entity with its links. `body` adds all its text and evidence, which may be long."""
    entity: dict[str, Any] = {**base.show(id)}
    if not body:
        entity.pop("body", None)
        entity |= results.evidence(entity.get("found", ()))
    return entity


def governs(
    base: KnowledgeBase, files: list[str], budget: int = 2_000, cursor: Cursor = None
) -> results.Governing:
    """The decisions in force for files, given from the project's root. Call it before editing them.

    `brief` says what they require, in at most `budget` characters. If `known` is false, nothing
    is tied to any file, and an empty answer is no all-clear.
    """
    result: Any = base.governs(*files, budget=budget, within=base.root, cursor=cursor)
    others = {
        key: list(map(results.tied, result[key])) for key in ("ended", "unsure") if result[key]
    }
    return listing(result, results.tied, brief=result["brief"], known=result["known"], **others)


def suggest_placement(
    base: KnowledgeBase,
    aspects: Aspects | None = None,
    text: Annotated[str | None, Field(description="A draft, with its title first.")] = None,
    like: Id | None = None,
) -> Listing:
    """Before writing a decision: which ones overlap a draft, a decision or some aspects?"""
    keys = ("id", "title", "status", "overlap", "terms", "missing", "possible_duplicate")
    found = base.suggest_placement(*aspects or (), like=like, text=text)
    return listing(found, lambda item: only(item, *keys))


def impact(base: KnowledgeBase, id: Id, limit: Limit = 50, cursor: Cursor = None) -> results.Impact:
    """What rests on an entity, and which risks would lose their last guard without it."""
    result = base.impact(id, limit=limit, cursor=cursor)
    keys = ("id", "type", "distance", "links")
    return listing(result, lambda item: only(item, *keys), unmitigated=result["unmitigated"])


def check(base: KnowledgeBase, limit: Limit = 20) -> results.Checked:
    """Check every invariant. Errors and warnings are listed; `info` is only counted."""
    report = base.check()
    serious = [dict(finding) for finding in report["findings"] if finding["severity"] != "info"]
    counts = dict(Counter[str](finding["severity"] for finding in report["findings"]))
    return {
        "ok": report["ok"],
        "checked": report["checked"],
        "counts": counts,
        "findings": serious[:limit],
    }


def conflicts(
    base: KnowledgeBase, decision: Id | None = None, limit: Limit = 20, cursor: Cursor = None
) -> Listing:
    """The open conflicts, of all decisions or of one. Only a person can settle them."""
    found = base.conflicts(status="open", decision=decision, limit=limit, cursor=cursor)
    return listing(found, results.conflict)


def check_conflicts(
    base: KnowledgeBase,
    summary: str,
    type: Kind | None = None,
    domain: str | None = None,
    layer: Layer | None = None,
    services: list[str] | None = None,
    claims: Claims = None,
    supersedes: Id | None = None,
    cursor: Cursor = None,
) -> Listing:
    """What a decision would conflict with. A summary is enough, and nothing is written.

    No services means all of them. An item that is `related` only reads alike.
    """
    scope: dict[str, Any] = {"type": type, "domain": domain, "layer": layer, "summary": summary}
    found = base.check_conflicts(
        **scope,
        services=services or (),
        claims=claims,
        supersedes=supersedes,
        limit=_MOST_CONFLICTS,
        cursor=cursor,
    )
    return listing(found, results.conflict)


def record(
    base: KnowledgeBase,
    type: Kind,
    domain: str,
    layer: Layer,
    summary: str,
    rationale: str,
    services: list[str] | None = None,
    claims: Claims = None,
    supersedes: Id | None = None,
) -> results.Recorded:
    """Record a decision. If it is `held`, a conflict waits for a person: do not act on it yet."""
    entry: dict[str, Any] = {"type": type, "domain": domain, "layer": layer, "summary": summary}
    entry |= {"services": services or (), "claims": claims, "supersedes": supersedes}
    result = base.record(**entry, rationale=rationale)
    return {
        "id": result["id"],
        "status": result["status"],
        "held": result["held"],
        "conflicts": [results.conflict(found) for found in result["conflicts"][:_MOST_CONFLICTS]],
        "conflicts_total": len(result["conflicts"]),
    }


def maps(base: KnowledgeBase, afk: bool = False, cursor: Cursor = None) -> Listing:
    """Each imported map's state and claimable tickets. `afk`: those that need no person."""
    keys = ("id", "title", "state", "reason", "frontier")
    return listing(base.maps(afk=afk, cursor=cursor), lambda item: only(item, *keys))


def pending(base: KnowledgeBase, limit: Limit = 20, cursor: Cursor = None) -> Listing:
    """The imported questions that wait for a person."""
    return listing(base.pending(limit=limit, cursor=cursor), results.entity)


def eval_tool(allow_code: Sequence[str]) -> Tool:
    def eval_(base: KnowledgeBase, id: Id, inputs: dict[str, Any]) -> Evaluation:
        """Answer a rule for these inputs, and say which rows fired. `show` lists its inputs."""
        return base.evaluate(id, inputs, allow_code=allow_code)

    return eval_


READS = (
    *(ask, governs, search, query, show, suggest_placement, impact, check),
    *(conflicts, check_conflicts, maps, pending),
)
WRITES = (record,)
