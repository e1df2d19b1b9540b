"""Copying a map from GitHub into the store. It has no files, so `import` cannot reach it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pyroaring import BitMap

from ....ontology.documents import Document, Fields, merge
from ....ontology.keywords import as_name
from ....ontology.normalise import without_empty
from ....ontology.vocabulary import TYPES
from ....queries.graph import Graph, in_order, neighbours, of_type, union
from ...core.context import Context
from ...writes.draft import Draft
from ...writes.transaction import Write, write
from ..detect import HAND_OFF, is_from_dossier
from .entities import map_documents
from .model import MapSnapshot


def import_map(context: Context, snapshot: MapSnapshot, message: str | None, dry_run: bool) -> Any:
    *_, owner, repository, _, number = snapshot.page.path.split("/")
    home = "/".join(map(as_name, (owner, repository, f"issue-{number}")))
    tickets = [
        replace(t, link=f"issue-{t.number}.md", lines={"title": 1}) for t in snapshot.tickets
    ]
    documents = map_documents(replace(snapshot, tickets=tickets), home)
    request = Write("import", lambda draft: _apply(draft, documents), message, enforced=False)
    return write(context, request, dry_run)


def _apply(draft: Draft, documents: dict[str, Document]) -> None:
    """`documents` are by their web address, the map first."""
    graph, ids = draft.graph, [document.id for document in documents.values()]
    members = neighbours(graph, "includes", BitMap(graph.numbers(ids[:1]).values()))
    for _, old in in_order(graph, members & of_type(graph, "question")):
        if old.id not in ids and not old.origin and "url" in old.fields.get("extra", {}):
            draft.put(Document(old.id, None, {}, None, old.additions))
    cited: dict[str, Fields] = defaultdict(dict)
    for url, link, id in _citations(graph):
        cited[url] = merge(cited[url], {link: [id]})
    draft.fetch(ids)
    for url, new in documents.items():
        old = draft.get(new.id) or Document(new.id, None, {})
        draft.require_ownership(old.id, old.origin)
        # What `tag` and `link` have added stays. An item's answer goes once it has a dossier.
        stated = TYPES[new.type or ""].fields.keys() - {"aspects"} | {"blocked_by", "part_of"}
        added = {key: value for key, value in old.fields.items() if key not in stated}
        for link in added.keys() & {"answered_by", "relates_to"}:
            added[link] = [id for id in added[link] if (end := draft.get(id)) and end.type]
        added = without_empty(added)
        fields = merge(merge(new.fields | {"extra": {"url": url}}, added), cited[url])
        draft.put(Document(new.id, new.type, dict(sorted(fields.items())), None, old.additions))
        draft.named[new.id] = None


def _citations(graph: Graph) -> Iterator[tuple[str, str, str]]:
    """Each address that an imported bundle item or dossier comes from, and its link to that."""
    items = union(graph.postings("category", c) for c in graph.counts("category"))
    for node, item in in_order(graph, items & of_type(graph, "question")):
        if item.origin and item.origin.memo:
            url = item.origin.memo["planning"]["ticket"]
            yield url, "relates_to", item.id
            answers = graph.ids(neighbours(graph, "answered_by", BitMap([node])))
            yield from ((url, "answered_by", id) for id in sorted(answers.values()))
    kinds = graph.postings("kind", "adr") | graph.postings("kind", "resolution")
    for node, decision in in_order(graph, kinds):
        given = decision.fields.get("extra", {}).get("question_origin", [])
        origins = (
            (given if isinstance(given, list) else [given]) if is_from_dossier(decision) else []
        )
        for url in (str(origin).partition("§")[0].strip() for origin in origins):
            yield url, "answered_by", decision.id
            asked = neighbours(graph, "answers", BitMap([node])) & graph.postings("kind", HAND_OFF)
            yield from ((url, "relates_to", id) for id in graph.ids(asked).values())
