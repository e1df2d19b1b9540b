"""Reads and writes a ticket as a GitHub issue with its comments."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from ....ontology.errors import error_at
from ..markdown import MarkdownPage, text_of
from . import tickets
from .claims import COMMENT_MARK, read_comment
from .model import CLOSURES, INTERACTIONS, LABEL_PREFIX, TYPES, Ticket, TicketClaim

Issue = Mapping[str, Any]
MAP_LABEL = f"{LABEL_PREFIX}map"
LABELS = (MAP_LABEL, *(LABEL_PREFIX + word for word in (*TYPES, *INTERACTIONS)))

_CLOSURE_MARK = "decision-map closure: "
_BLOCKED_BY = re.compile(r"^Blocked by:(.*)", re.M)
_PARENT = re.compile(r"^Map: #(\d{1,9}) *$", re.M)
_INTERACTION = re.compile(r"^Interaction: *\W?(?:decision-map:)?(?:hitl|afk)\b", re.I | re.M)


def body_of(item: Issue) -> str:
    return (item.get("body") or "").replace("\r\n", "\n")


def labels_of(issue: Issue) -> set[str]:
    return {(k if isinstance(k, str) else k["name"]).lower() for k in issue.get("labels", ())}


def parent_of(issue: Issue) -> int | None:
    stated = _PARENT.search(MarkdownPage(body_of(issue)).own_words)
    return int(stated[1]) if stated else None


def read_issue(issue: Issue, comments: Sequence[Issue]) -> Ticket:
    """With the blockers that its body names, and no claim: which one holds depends on the map."""
    page = MarkdownPage(body_of(issue))
    blockers, others = tickets.read_blockers(", ".join(_BLOCKED_BY.findall(page.own_words)))
    status, resolution, by = (
        ("open", "", None) if is_open(issue) else _closure(issue, comments, page)
    )
    return Ticket(
        number=issue["number"],
        title=issue["title"],
        type=_label(issue, TYPES, "type"),
        interaction=_label(issue, INTERACTIONS, "interaction"),
        status=status,
        blockers=blockers,
        other_blockers=others,
        question=tickets.read_question(page) or text_of(_PARENT.sub("", _without_blockers(page))),
        owner=", ".join(assignees_of(issue)) or None,
        resolution=resolution,
        answered_by=by,
        restates_interaction=bool(_INTERACTION.search(page.own_words)),
        link=issue["html_url"],
        path=issue["html_url"],
    )


def claim_in(comment: Issue) -> TicketClaim | None:
    """The claim that a comment makes, dated no later than GitHub saw it written."""
    claim = read_comment(body_of(comment))
    if claim and (written := comment.get("updated_at")):
        return claim._replace(at=min(claim.at, datetime.fromisoformat(written)))
    return claim


def assignees_of(issue: Issue) -> list[str]:
    return [person["login"] for person in issue.get("assignees") or ()]


def is_open(issue: Issue) -> bool:
    return issue["state"].lower() == "open"


def draft_body(ticket: Ticket, parent: int) -> str:
    return f"Map: #{parent}\n\n{tickets.question_section(ticket.question)}"


def with_blockers(body: str, numbers: Sequence[int]) -> str:
    page, added = MarkdownPage(body), tickets.numbers_text(numbers)
    stated = _BLOCKED_BY.search(page.own_words)
    if not stated:
        return f"Blocked by: {added}\n\n{body}"
    line = page.own_words.count("\n", 0, stated.start()) + 1
    kept = page.lines[line - 1].rstrip() + "," if any(tickets.read_blockers(stated[1])) else ""
    return page.splice(line, line, [f"{kept or 'Blocked by:'} {added}"])


def closure_comment(ticket: Ticket) -> str:
    answer = tickets.answer_text(ticket.resolution, ticket.answered_by)
    return f"{_CLOSURE_MARK}{tickets.status_word(ticket.status)}\n\n## Answer\n\n{answer}\n"


def withdrawal(claim: TicketClaim) -> str:
    """What takes the place of a claim's comment. No reader takes it for a claim."""
    return f"Withdrawn: the {COMMENT_MARK} of `{claim.session}`."


def _without_blockers(page: MarkdownPage) -> str:
    return _BLOCKED_BY.sub("", page.text)


def _label(issue: Issue, words: Sequence[str], what: str) -> str:
    found = [word for word in words if LABEL_PREFIX + word in labels_of(issue)]
    if len(found) != 1:
        has = f"more than one {what} label: {', '.join(found)}" if found else f"no {what} label"
        hint = f"Give it exactly one of {', '.join(LABEL_PREFIX + word for word in words)}."
        raise error_at(issue["html_url"], None, "bad-ticket", f"the ticket has {has}.", hint)
    return found[0]


def _closure(
    issue: Issue, comments: Sequence[Issue], page: MarkdownPage
) -> tuple[str, str, str | None]:
    reasons = {"completed": "resolved", "not_planned": "out-of-scope", "duplicate": "invalidated"}
    status = reasons.get((issue.get("state_reason") or "").lower(), "closed")
    bodies = [body_of(comment) for comment in reversed(comments)]
    for body in bodies:
        if body.startswith(_CLOSURE_MARK):
            word = body.partition("\n")[0].removeprefix(_CLOSURE_MARK).strip()
            stated = {tickets.status_word(closure): closure for closure in CLOSURES[1:]}
            status = stated.get(word, status) if status == "out-of-scope" else status
            return status, *tickets.read_answer(MarkdownPage(body))
    said = (text_of(body) for body in bodies if COMMENT_MARK not in body.partition("\n")[0])
    return status, tickets.read_answer(page)[0] or next(said, ""), None
