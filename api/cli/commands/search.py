"""The commands that rank by words: `ask`, `search` and `suggest-placement`."""

import os
from pathlib import Path
from typing import Any

import click

from ....engine import KnowledgeBase
from ..options import command, embedding_option, on_option, paged, reads, select_option
from ..output import answer
from ..views import query as query_views
from ..views import search as views


@command(
    "ask",
    'ask "who approves a large refund?"',
    'ask "can I retry a payment?" --file services/refunds/worker.py',
    'ask "why not MongoDB?" --from docs/adr',
)
@click.argument("words", nargs=-1, required=True, metavar="QUESTION...")
@click.option(
    "--file",
    "files",
    metavar="PATH",
    multiple=True,
    type=click.Path(readable=False),
    help="Favour the decisions that govern this file.",
)
@embedding_option
@paged(5)
@reads
def ask(base: KnowledgeBase, words: tuple[str, ...], **options: Any) -> None:
    """Find the decisions that answer a plain question, and quote them."""
    result = base.ask(" ".join(words), **options)
    # The rest are weaker answers, so their number is not worth a note.
    answer(result, views.answers, tell_of_more=False)


@command(
    "search", "search refund", "search orders --aspect status/active", "search --on 2025-03-01"
)
@click.argument("words", nargs=-1, metavar="[TEXT]...")
@click.option("--aspect", "aspects", metavar="ASPECT", multiple=True, help="Only what has it.")
@on_option
@paged()
@reads
def search(base: KnowledgeBase, words: tuple[str, ...], **options: Any) -> None:
    """Find entities by the starts of their words, by aspects, or by a date."""
    answer(base.search(" ".join(words), **options), views.matches)


@command(
    "suggest-placement",
    "suggest-placement --like refund-route",
    "suggest-placement domain/payments decision/routing outcome/refer",
)
@click.argument("aspects", nargs=-1, metavar="[ASPECT]...")
@click.option("--like", metavar="ID|FILE", help="A decision or a draft to compare, word by word.")
@click.option("--text", metavar="TEXT", help="A draft to compare, given here.")
@click.option("--limit", type=click.IntRange(0), default=10, metavar="N", help="Default: 10.")
@select_option
@reads
def suggest_placement(
    base: KnowledgeBase, aspects: tuple[str, ...], like: str | None, **options: Any
) -> None:
    """See whether a planned decision already exists.

    Give a draft with --like, or the aspects and outcomes that the decision is meant to have. By
    aspects alone, a live decision with 60% of them, and at least two, is a possible duplicate.
    """
    has_draft = like is not None or options["text"] is not None
    if not (aspects or has_draft):
        raise click.UsageError("Give some aspects, or a draft with --like.")
    draft = Path(like) if like and os.path.isfile(like) else like  # noqa: PTH113 (never raises)
    view = views.overlaps if has_draft else query_views.placement
    result = base.suggest_placement(*aspects, like=draft, **options)
    answer(result, query_views.rows if options["select"] else view)
