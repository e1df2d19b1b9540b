"""`decisis conflicts` and its subcommands."""

from typing import Any

import click

from ....engine import KnowledgeBase
from ..options import (
    Command,
    command,
    db_option,
    embedding_option,
    json_option,
    judge_options,
    open_base,
    paged,
    reads,
    writes,
)
from ..output import answer
from ..views import conflicts as views


@command("list", "conflicts list", "conflicts list --status open --severity high")
@click.option("--status", metavar="STATUS", help="open, resolved or dismissed.")
@click.option("--severity", metavar="LEVEL", help="low, medium or high.")
@click.option("--decision", metavar="ID", help="Only those that this decision is in.")
@paged()
@reads
def list_conflicts(base: KnowledgeBase, **options: Any) -> None:
    """List the stored conflicts, the best evidenced first."""
    answer(base.conflicts(**options), views.stored)


@command(
    "scan",
    "conflicts scan",
    "conflicts scan --decision docs/adr/0003-keep-orders-in-postgresql.md --from .",
)
@click.option("--decision", metavar="ID", help="Only what this one contradicts or repeats.")
@click.option(
    "--similar",
    type=click.IntRange(0),
    default=10,
    metavar="N",
    help="How many similar pairs to suggest. Default: 10.",
)
@click.option("--save", is_flag=True, help="Store what is found, so that it can be replied to.")
@embedding_option
@paged()
@reads
def scan(base: KnowledgeBase, **options: Any) -> None:
    """Find proved contradictions and similar pairs.

    To try a new record before it is imported, give its file to --decision, and add --from.
    """
    answer(base.scan_conflicts(**options), views.scanned)


@command("show", "conflicts show 3f2a9c1e", "conflicts show refund-route instant-refund")
@click.argument("id")
@click.argument("other", required=False)
@reads
def show(base: KnowledgeBase, id: str, other: str | None) -> None:
    """Show what is at stake in a conflict, or between two decisions."""
    answer(base.show_conflict(id, other), views.details)


@command(
    "reply",
    "conflicts reply 'proceed 3f2a9c1e Both hold until the move is done.' --by ops",
    "conflicts reply dismiss 3f2a9c1e",
    "conflicts reply dismiss --all-of refund-route --by ops",
)
@click.argument("words", metavar="REPLY", nargs=-1, required=True)
@click.option("--all-of", metavar="DECISION", help="Answer all its conflicts of scope alone.")
@click.option("--by", metavar="NAME", help="Who replies. Default: the actor.")
@writes
def reply(base: KnowledgeBase, words: tuple[str, ...], **options: Any) -> None:
    """Settle a conflict: proceed ID [note], hold ID or dismiss ID.

    With --all-of, leave out the ID.
    """
    view = views.answered if options["all_of"] is None else views.answered_all
    answer(base.reply(" ".join(words), **options), view)


@command(
    "judge",
    "conflicts judge --llm-url http://127.0.0.1:11434/v1 --llm-model deepseek-r1",
    "conflicts judge --embedding-model Xenova/all-MiniLM-L6-v2",
)
@judge_options
@click.option("--limit", type=click.IntRange(0), metavar="N", help="Judge at most this many.")
@db_option
@json_option
def judge(db: str | None, limit: int | None, models: dict[str, str]) -> int:
    """Have a model weigh the conflicts that wait for it.

    Exits 1 if a check failed. The next run tries it again.
    """
    result = open_base(db).judge_conflicts(limit=limit, **models)
    answer(result, views.judged)
    return int(result["failed"] > 0)


class _Group(Command, click.Group):
    pass


conflicts = _Group(
    "conflicts",
    commands=[list_conflicts, scan, show, reply, judge],
    help="List, scan for, explain, judge and settle conflicts.",
    examples=("conflicts scan", "conflicts list", "conflicts show refund-route instant-refund"),
)
