"""Commands that read the log."""

from typing import Any

import click

from ....engine import KnowledgeBase
from ..options import command, id_argument, paged, reads
from ..output import answer
from ..views import changes


@command("history", "history", "history refund-route")
@id_argument(required=False)
@paged()
@reads
def history(base: KnowledgeBase, id: str | None, **page: Any) -> None:
    """List who changed what and when, newest first."""
    answer(base.history(id, **page), changes.history)


@command("diff", "diff 0 1")
@click.argument("first", metavar="TX")
@click.argument("second", metavar="TX")
@paged()
@reads
def diff(base: KnowledgeBase, first: str, second: str, **page: Any) -> None:
    """Compare the store at two transactions or times."""
    answer(base.diff(first, second, **page), changes.difference)
