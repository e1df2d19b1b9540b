"""A session's claim on a ticket, as a lock file and as an issue comment."""

from datetime import datetime

from ....ontology.errors import InputError, error_at, quote
from .model import TicketClaim

COMMENT_MARK = "decision-map claim"
_FIELDS = ("session", "claimed-at")


def lock_text(claim: TicketClaim) -> str:
    return f"session: {claim.session}\nclaimed-at: {claim.at.isoformat(timespec='seconds')}\n"


def comment_text(claim: TicketClaim) -> str:
    return f"{COMMENT_MARK}\n{lock_text(claim)}"


def read_lock(text: str, path: str) -> TicketClaim:
    found: dict[str, tuple[str, int]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        key, _, value = (part.strip() for part in line.partition(":"))
        if line.strip() and (key not in _FIELDS or key in found or not value):
            raise _malformed(path, number, f"it has the line {quote(line)}")
        found[key] = value, number
    if missing := [key for key in _FIELDS if key not in found]:
        raise _malformed(path, 1, f"it has no `{missing[0]}:` line")
    written, line = found["claimed-at"]
    try:
        at = datetime.fromisoformat(written)
    except ValueError:
        at = None
    if at is None or at.tzinfo is None:
        raise _malformed(path, line, f"{quote(written)} is no ISO 8601 time with a zone")
    return TicketClaim(found["session"][0], at)


def read_comment(body: str) -> TicketClaim | None:
    """Anyone may comment, so a malformed claim is no claim and no error."""
    mark, *lines = body.strip().splitlines() or [""]
    fields = [line for line in lines if line.partition(":")[0].strip() in _FIELDS]
    try:
        return read_lock("\n".join(fields), "") if mark.strip() == COMMENT_MARK else None
    except InputError:
        return None


def _malformed(path: str, line: int, problem: str) -> InputError:
    hint = "It is kept as it is. Find out whose it is, then mend or delete it."
    return error_at(path, line, "bad-lock", f"the lock is malformed: {problem}.", hint)
