"""An outcome exists for as long as a decision uses it, whether or not anyone declares it."""

from collections.abc import Iterable

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.documents import Document
from ...queries.graph import marked
from .draft import Draft


def update_implied_outcomes(draft: Draft) -> None:
    change = draft.change
    used = dict.fromkeys(outcome for new in change.values() for outcome in _shared(new))
    released = {outcome for id in change for outcome in _shared(draft.before(id))}
    undeclared = {id for id, new in change.items() if not (new and new.stated)}
    draft.fetch([*used, *released])
    rewritten = BitMap(draft.graph.numbers(change).values()) if released or undeclared else BitMap()
    for id in [*used, *sorted((released | undeclared) - used.keys())]:
        document = draft.get(id) or Document(id, None, {})
        if not (document.stated or document.is_found):
            in_use = id in used or _used_elsewhere(draft, id, rewritten)
            draft.put(document._replace(type="outcome" if in_use else None, implied=in_use))


def with_implied_outcomes(documents: Iterable[Document]) -> list[Document]:
    """Adds the implied outcomes to a whole set of documents at once."""
    by_id = {document.id: document for document in documents}
    for id in dict.fromkeys(outcome for doc in list(by_id.values()) for outcome in _shared(doc)):
        document = by_id.get(id) or Document(id, None, {})
        if not (document.stated or document.is_found):
            by_id[id] = document._replace(type="outcome", implied=True)
    return list(by_id.values())


def _shared(document: Document | None) -> list[str]:
    """Returns the outcomes that a document shares with others.

    The options in a record's prose are its own words, not shared vocabulary.
    """
    if document is None:
        return []
    outcomes = document.fields.get("outcomes", [])
    return [o for o in outcomes if not o.startswith("option/")] if document.is_record else outcomes


def _used_elsewhere(draft: Draft, outcome: str, rewritten: BitMap) -> bool:
    users = draft.graph.postings("outcomes", outcome) - rewritten
    if outcome.startswith("option/"):
        users = users - marked(draft.graph, facts.RECORD)
    return bool(users)
