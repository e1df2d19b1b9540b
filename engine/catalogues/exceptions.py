"""Granting and withdrawing the exception of an authority or a risk."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...ontology.documents import Addition, Document, Fields
from ...ontology.errors import InputError
from ...ontology.values import read_date
from ...ontology.vocabulary import EXCEPTIONS
from ..core import arguments
from ..core.context import Context
from ..writes.draft import Draft, with_additions
from ..writes.transaction import Write, write

if TYPE_CHECKING:
    from ..core.results import Written

_FIELDS = ("excepted", "exception_reason", "exception_owner", "exception_expires")


def grant(
    context: Context,
    name: str,
    kind: str,
    reason: str,
    owner: str,
    expires: arguments.Day,
    message: str | None,
    dry_run: bool,
) -> Written:
    if not dry_run:
        context.caller.require("reviewer", "An exception")
    last_day = arguments.read_as(read_date, expires, "The expiry")
    if last_day < context.today:
        hint = "Give today or a later day."
        raise InputError("bad-value", f"The expiry {last_day} has passed.", hint)
    fields = {
        "excepted": arguments.choice(kind, EXCEPTIONS, "The kind of exception"),
        "exception_reason": arguments.required(reason, "The reason", "Say why, for the auditor."),
        "exception_owner": arguments.required(owner, "The owner", "Name who answers for it."),
        "exception_expires": last_day,
    }

    def operation(draft: Draft) -> None:
        entry = _entry(draft, name)
        # What a file states would win over the store's annotation, so it must already agree.
        for stated, origin in entry.statements():
            for field in (f for f in _FIELDS if stated.get(f, fields[f]) != fields[f]):
                if field != "exception_reason" or "exception_expires" in stated:
                    draft.require_ownership(entry.id, origin, field)
        if entry.origin or entry.implied:
            draft.annotate(entry, fields)
        else:
            draft.update(entry, **fields)

    return write(context, Write("except", operation, message), dry_run)


def withdraw(context: Context, name: str, message: str | None, dry_run: bool) -> Written:
    def operation(draft: Draft) -> None:
        entry = _entry(draft, name)
        stating = [origin for fields, origin in entry.statements() if "excepted" in fields]
        if not stating:
            draft.note(f"{entry.id} has no exception of its own. If its family has, name that.")
            return
        for origin in stating:
            draft.require_ownership(entry.id, origin, "excepted")
        own, *additions = (Addition(_without(fields), at) for fields, at in entry.statements())
        draft.put(with_additions(entry._replace(fields=own.fields), additions))

    return write(context, Write("unexcept", operation, message), dry_run)


def _entry(draft: Draft, name: str) -> Document:
    entry = draft.find(name)
    if entry.type not in ("authority", "risk"):
        message = f"{entry.id} is of type {entry.type}, so it cannot be excepted."
        raise InputError("wrong-type", message, "Name a control, another authority, or a risk.")
    draft.named[entry.id] = None
    return entry


def _without(fields: Fields) -> Fields:
    return {name: value for name, value in fields.items() if name not in _FIELDS}
