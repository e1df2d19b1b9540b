"""The `history` and `diff` commands."""

from typing import Any

import click

from ....engine import KnowledgeBase
from ..options import command, id_argument, paged, reads
from ..output import answer
from ..views import history as views


@command("history", "history", "history refund-route", "history ADR-0003 --from docs/adr")
@id_argument(required=False)
@paged()
@reads
def history(base: KnowledgeBase, id: str | None, **page: Any) -> None:
    """List who changed what and when, newest first.

    A store gives its own log. Files read with --from give their git commits.
    """
    answer(base.history(id, **page), views.history)


@command("diff", "diff 0 1")
@click.argument("before")
@click.argument("after")
@paged()
@reads
def diff(base: KnowledgeBase, before: str, after: str, **page: Any) -> None:
    """Compare the store at two transactions or times, such as 12 or 2025-03-01.

    With --from it compares those files at two git refs or dates, such as v1.0 and HEAD.
    """
    answer(base.diff(before, after, **page), views.difference)
