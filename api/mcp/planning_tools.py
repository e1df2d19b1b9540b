"""Tools that work on the project's planning files. They name paths, so only stdio offers them.

None takes a person's name or answer: a question that needs a person stays open for one.
"""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from ...engine import InputError, KnowledgeBase
from ...ontology.errors import quote

Folder = Annotated[str, Field(description="A folder, from the project's root.")]
Session = Annotated[str, Field(description="A name for your session, the same in every call.")]


def _project_path(base: KnowledgeBase, name: str) -> Path:
    path = (base.root / name.replace("\0", "")).resolve()
    if not path.is_relative_to(base.root.resolve()):
        message = f"{quote(name)} lies outside the project."
        raise InputError("bad-value", message, "Give a path from the project's root.")
    return path


def map_frontier(base: KnowledgeBase, map: Folder) -> dict[str, Any]:
    """A decision map's state, the tickets that can be claimed, and its fog, from its files."""
    return dict(base.map(_project_path(base, map)).frontier())


def map_add(
    base: KnowledgeBase,
    map: Folder,
    title: str,
    question: str,
    type: Literal["discussion", "research", "prototype", "unblock"],
    interaction: Literal["hitl", "afk"],
    blocked_by: list[int] | None = None,
    from_fog: Annotated[str | None, Field(description="The patch of fog that it replaces.")] = None,
) -> dict[str, Any]:
    """Add a sharp question to a map. `hitl` needs a person's judgment; `afk` does not."""
    ticket: dict[str, Any] = {"question": question, "type": type, "interaction": interaction}
    decision_map = base.map(_project_path(base, map))
    return dict(decision_map.add(title, **ticket, blocked_by=blocked_by or (), from_fog=from_fog))


def map_fog(base: KnowledgeBase, map: Folder, patches: list[str]) -> dict[str, Any]:
    """Note on a map what is unclear but cannot be put as a question yet."""
    return dict(base.map(_project_path(base, map)).fog(*patches))


def map_claim(base: KnowledgeBase, map: Folder, number: int, session: Session) -> dict[str, Any]:
    """Claim a ticket before working on it. If another session holds it, pick another."""
    return dict(base.map(_project_path(base, map)).claim(number, session))


def map_release(base: KnowledgeBase, map: Folder, number: int, session: Session) -> dict[str, Any]:
    """Give up your claim on a ticket that you cannot finish, so that another session can."""
    return dict(base.map(_project_path(base, map)).release(number, session))


def map_close(
    base: KnowledgeBase,
    map: Folder,
    number: int,
    session: Session,
    answer: str,
    closure: Literal["resolved", "out-of-scope", "invalidated"] = "resolved",
) -> dict[str, Any]:
    """Close one `afk` ticket that you hold, with its answer or the reason that it has none."""
    return dict(
        base.map(_project_path(base, map)).close(number, answer, closure=closure, session=session)
    )


def bundle_add(base: KnowledgeBase, bundle: Folder, items: list[dict[str, Any]]) -> dict[str, Any]:
    """Add questions to a bundle. Each has `question`, and may have `proposed_default`, `why_now`,
    `risk_if_wrong` (low, medium, high, critical) and `category`.
    """
    return dict(base.bundle(_project_path(base, bundle)).add(*items))


def bundle_packet(base: KnowledgeBase, bundle: Folder) -> dict[str, Any]:
    """The one packet of questions to put to a person, or null. New questions cost an interrupt."""
    return {"packet": base.bundle(_project_path(base, bundle)).packet()}


def dossier_new(base: KnowledgeBase, question: str, origin: str) -> dict[str, Any]:
    """Start a DECISION.md to fill in.

    `origin` is the file and section that raise it: spec.md§Storage.
    """
    _project_path(base, origin.partition("§")[0])
    return dict(base.dossiers().new(question, origin=origin))


def dossier_lint(base: KnowledgeBase, paths: list[str] | None = None) -> dict[str, Any]:
    """Check dossiers against their checklist, by default those in `decisions`."""
    report = base.lint_dossiers(*(_project_path(base, path) for path in paths or ()))
    return {"ok": report["ok"], "findings": report["findings"]}


READS = (map_frontier, dossier_lint)
WRITES = (
    map_add,
    map_fog,
    map_claim,
    map_release,
    map_close,
    bundle_add,
    bundle_packet,
    dossier_new,
)
