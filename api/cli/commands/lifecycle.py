"""The commands that change a status: `activate`, `reject`, `retire`, `supersede`, `revoke`."""

from typing import Any

import click

from ....engine import KnowledgeBase
from ..options import command, edit_option, id_argument, writes
from ..output import answer
from ..views import writes as views

_reason = click.option("--reason", required=True, help="Why, for those who come later.")
_on = click.option("--on", metavar="DATE", help="The day it happens. Default: today.")


@command(
    "activate", "activate instant-refund --dry-run", "activate instant-refund --edit --dry-run"
)
@id_argument()
@_on
@edit_option
@writes
def activate(base: KnowledgeBase, id: str, **options: Any) -> int:
    """Put a proposed decision in force.

    Exits with 3 if a blocking conflict holds it back.
    """
    result = base.activate(id, **options)
    answer(result, views.written)
    return 3 if result.get("held") else 0


@command("reject", "reject instant-refund --reason 'It repeats refund-route.' --dry-run")
@id_argument()
@_reason
@edit_option
@writes
def reject(base: KnowledgeBase, id: str, reason: str, **options: Any) -> None:
    """Turn a proposed decision down."""
    answer(base.reject(id, reason, **options), views.written)


@command("retire", "retire free-delivery --reason 'The offer has ended.' --dry-run")
@id_argument()
@_reason
@_on
@edit_option
@writes
def retire(base: KnowledgeBase, id: str, reason: str, **options: Any) -> None:
    """End a decision that nothing replaces."""
    answer(base.retire(id, reason, **options), views.written)


@command("supersede", "supersede refund-route --by instant-refund --reason 'Quicker.' --dry-run")
@id_argument("old")
@click.option("--by", required=True, metavar="NEW", help="The decision that replaces it.")
@_reason
@_on
@edit_option
@writes
def supersede(base: KnowledgeBase, old: str, by: str, reason: str, **options: Any) -> None:
    """Replace a decision by another.

    The link is written at once. The old decision ends when the new one is active.
    """
    answer(base.supersede(old, by, reason, **options), views.written)


@command("revoke", "revoke authority.finance/refund-policy --dry-run")
@id_argument()
@click.option("--reason", help="Why. Only a dry run may leave it out.")
@writes
def revoke(base: KnowledgeBase, id: str, reason: str | None, **options: Any) -> None:
    """Revoke an authority, and see what rested on it."""
    if reason is None and not options["dry_run"]:
        raise click.UsageError("Missing option '--reason'.")
    answer(base.revoke(id, "What if?" if reason is None else reason, **options), views.revoked)
