"""The commands that follow links: `impact`, `why`, `path` and `trace`."""

from typing import Any

import click

from ....engine import KnowledgeBase
from ....ontology.evidence import is_path_id
from ..options import command, id_argument, paged, reads, select_option
from ..output import answer, wants_json
from ..views import traversal as views
from ..views.query import rows

_MOST_FOLDED = 10_000


@command("impact", "impact authority.eu/gdpr", "impact token-format")
@id_argument()
@select_option
@paged()
@reads
def impact(base: KnowledgeBase, id: str, **options: Any) -> None:
    """Show what rests on an entity.

    Follows mandates, cited_by, required_by, realized_by and mitigates, and names the risks that
    would lose their last guard.
    """
    page: Any = base.impact(id, **options)
    is_first_tree = not (wants_json() or options["select"] or options["cursor"])
    if is_first_tree and page["next_cursor"] and page["total"] <= _MOST_FOLDED:
        # Files fold into a few lines, so they do not count towards the limit.
        whole = base.impact(id, limit=None)
        if sum(not is_path_id(item["id"]) for item in whole["items"]) <= options["limit"]:
            page = whole
    answer(page, rows if options["select"] else views.impact)


@command("why", "why refund-route")
@id_argument()
@paged()
@reads
def why(base: KnowledgeBase, id: str, **page: Any) -> None:
    """Show the authorities, risks and decisions behind an entity."""
    answer(base.why(id, **page), views.background)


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
