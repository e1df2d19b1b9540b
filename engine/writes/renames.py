"""A renamed record stays the same entity: links and annotations follow it to its new id."""

from collections.abc import Collection, Iterable, Mapping

from pyroaring import BitMap

from ...ontology.documents import Addition, Document, Fields, merge
from ...ontology.vocabulary import LINKS
from ...queries.graph import Graph, entities, targets, union
from .draft import Draft, with_additions


def current_ids(graph: Graph, documents: Iterable[Document]) -> dict[str, str]:
    """Returns the present id of each former one.

    An id in use again, or in `documents`, is no former.
    """
    former = set(graph.counts("former_ids"))
    if former:
        former -= {document.id for document in documents if document.type}
        present = entities(graph)
        former -= {id for id, node in graph.numbers(former).items() if node in present}
    holders = {id: graph.postings("former_ids", id).max() for id in former}
    ids = graph.ids(BitMap(holders.values()))
    return {id: ids[node] for id, node in holders.items()}


def redirect(document: Document, renamed: Mapping[str, str]) -> Document:
    if not renamed:
        return document
    additions = (Addition(_redirect(f, renamed), origin) for f, origin in document.additions)
    return document._replace(fields=_redirect(document.fields, renamed), additions=tuple(additions))


def follow_renames(draft: Draft, renamed: Mapping[str, str]) -> None:
    """Points everything that names a former id at the present one."""
    if not renamed:
        return
    graph = draft.graph
    former = BitMap(graph.numbers(renamed).values())
    naming = union(targets(graph.inbound(link, former)) for link in LINKS)
    for id in [*graph.ids(naming).values(), *draft.change]:
        if document := draft.get(id):
            draft.put(redirect(document, renamed))
    for old, new in renamed.items():
        left, successor = draft.get(old), draft.get(new)
        if left and successor and not left.type:
            draft.put(with_additions(successor, _joined([*successor.additions, *left.additions])))
            draft.put(left._replace(additions=()))


def hand_over(draft: Draft, renamed: Mapping[str, str], in_use: Collection[str]) -> None:
    """Moves what the store says of records whose ids pass to other records, as in a renumbering.

    All move at once, since two may swap. What files say of an id is theirs, and stays with it.
    """
    graph = draft.graph
    taken = (id for id in renamed.values() if id not in renamed)
    displaced = {id: f"{id}-removed" for id in taken if (was := draft.before(id)) and was.type}
    if not displaced and not any(old in in_use for old in renamed):
        return
    moves = {**renamed, **displaced}
    draft.renamed |= moves
    nodes = BitMap(graph.numbers(moves).values())
    naming = union(targets(graph.inbound(link, nodes)) for link in LINKS)
    for id in graph.ids(naming).values():
        if document := draft.get(id):
            draft.put(_redirect_own(document, moves))
    carried = {}
    for old, new in moves.items():
        document = draft.get(old) or Document(old, None, {})
        carried[new] = [addition for addition in document.additions if addition.origin is None]
        draft.put(with_additions(document, [a for a in document.additions if a.origin]))
    for new, additions in carried.items():
        document = draft.get(new) or Document(new, None, {})
        draft.put(with_additions(document, _joined([*document.additions, *additions])))
    for old, new in displaced.items():
        if carried[new]:
            draft.note(f"Another record has taken the id {old}. The old one's tags wait at {new}.")


def _redirect_own(document: Document, renamed: Mapping[str, str]) -> Document:
    """Redirects only the links that the store states."""
    own, *additions = (
        Addition(fields if origin else _redirect(fields, renamed), origin)
        for fields, origin in document.statements()
    )
    return document._replace(fields=own.fields, additions=tuple(additions))


def _redirect(fields: Fields, renamed: Mapping[str, str]) -> Fields:
    return {
        key: list(dict.fromkeys(renamed.get(id, id) for id in value)) if key in LINKS else value
        for key, value in fields.items()
    }


def _joined(additions: Iterable[Addition]) -> Iterable[Addition]:
    """Returns one annotation for each file, and one for the store."""
    by_owner: dict[str | None, Addition] = {}
    for addition in additions:
        owner = addition.origin.path if addition.origin else None
        first = by_owner.get(owner, addition)
        by_owner[owner] = first._replace(fields=merge(first.fields, addition.fields))
    return by_owner.values()
