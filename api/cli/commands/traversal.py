"""The commands that follow links: `impact`, `why`, `coverage`, `path` and `trace`."""

from typing import Any

import click

from ....engine import KnowledgeBase
from ..options import command, id_argument, on_option, paged, reads, select_option
from ..output import answer
from ..views import traversal as views
from ..views.query import rows


@command("impact", "impact authority.eu/gdpr", "impact token-format")
@id_argument()
@select_option
@paged()
@reads
def impact(base: KnowledgeBase, id: str, **options: Any) -> None:
    """Show what rests on an entity.

    Follows mandates, required_by, realized_by and mitigates, and names the risks that would
    lose their last guard.
    """
    answer(base.impact(id, **options), rows if options["select"] else views.impact)


@command("why", "why refund-route")
@id_argument()
@paged()
@reads
def why(base: KnowledgeBase, id: str, **page: Any) -> None:
    """Show the authorities, risks and decisions behind an entity."""
    answer(base.why(id, **page), views.background)


@command("coverage", "coverage", "coverage --on 2025-03-01")
@on_option
@paged()
@reads
def coverage(base: KnowledgeBase, **options: Any) -> None:
    """Show the decisions in force and realizations that answer each authority and risk."""
    answer(base.coverage(**options), views.coverage)


@command("path", "path authority.eu/psd2 free-delivery")
@id_argument("a")
@id_argument("b")
@reads
def path(base: KnowledgeBase, a: str, b: str) -> None:
    """Show the shortest chain of links between two entities."""
    answer(base.path(a, b), views.chain)


@command("trace", "trace refund/amount", "trace score")
@click.argument("key")
@paged()
@reads
def trace(base: KnowledgeBase, key: str, **page: Any) -> None:
    """Show who produces and who consumes an input."""
    answer(base.trace(key, **page), views.data_uses)
