"""Adding and removing entities, links and aspects."""

from collections.abc import Sequence

from pyroaring import BitMap

from ...ontology.declaring import Link
from ...ontology.documents import Document, Fields
from ...ontology.errors import InputError, NotFoundError, did_you_mean, quote
from ...ontology.keywords import parse_keyword
from ...ontology.normalise import is_structural
from ...ontology.values import spelling_key
from ...ontology.vocabulary import LINKS
from ...queries.aspects import parse_aspect
from ...queries.graph import edges
from .draft import Draft, with_additions
from .lifecycle import default_reason, supersede
from .renames import current_ids, redirect


def add(draft: Draft, documents: Sequence[Document]) -> None:
    """Adds entities, or replaces those that the store owns. Annotations accumulate."""
    renamed = current_ids(draft.graph, documents)
    draft.fetch(document.id for document in documents)
    for given in (redirect(document, renamed) for document in documents):
        id = given.id if given.type else renamed.get(given.id, given.id)
        draft.named[id] = None
        origin = next((origin for _, origin in given.statements() if origin), None)
        if origin and origin.line:
            draft.sources[id] = origin
        present = draft.get(id) or Document(id, None, {})
        if given.type and (given.type, given.fields) != (present.type, present.fields):
            draft.require_ownership(id, present.origin, _first_difference(present, given))
            draft.put(Document(id, given.type, given.fields, None, present.additions))
        elif given.type and present.implied:
            draft.put(present._replace(implied=False))
        for addition in given.additions:
            target = draft.get(id) or present
            _refuse_contradiction(draft, target, addition.fields)
            draft.annotate(target, addition.fields)


def remove(draft: Draft, name: str) -> None:
    """Removes an entity with the store's annotations of it. Links to it stay, as warnings."""
    document = draft.get(parse_keyword(name) or "") or draft.find(name)
    from_files = [addition for addition in document.additions if addition.origin]
    if not document.stated and len(from_files) == len(document.additions):
        if from_files:
            draft.require_ownership(document.id, from_files[0].origin)
        message = f"{document.id} exists only because decisions use it."
        if document.is_found:
            hint = f"`decisis show {document.id}` lists them, and each shows its evidence."
            raise InputError("found-link", message, hint)
        raise InputError("implied-outcome", message, "Take it out of their `outcomes`.")
    draft.require_ownership(document.id, document.origin)
    draft.named[document.id] = None
    draft.put(with_additions(Document(document.id, None, {}), from_files))


def link(draft: Draft, source: str, name: str, target: str) -> None:
    """Links two entities. The target may be an id that is yet to come."""
    relation, start, end = _link(name), draft.find(source), _end(draft, target)
    draft.named[start.id] = None
    fitting = (pair for pair in relation.joins if start.type in pair[0])
    sources, targets = next(fitting, relation.joins[0])
    for document, types in ((start, sources), (end, targets)):
        if document.type and document.type not in types:
            message = (
                f"{document.id} is of type {document.type}, which does not fit `{relation.name}`."
            )
            ways = (f"from {' or '.join(a)} to {' or '.join(b)}" for a, b in relation.joins)
            hint = f"It goes {', or '.join(ways)}."
            raise InputError("wrong-type", message, hint)
    # With --edit, a link that only the store has, or that was only found, is still to be written.
    if not draft.edits_files and _are_linked(draft, start.id, relation, end.id):
        return
    name = relation.name
    if end.type and not relation.forward:
        start, name, end = end, relation.inverse, start
    if draft.edits_files and name == "supersedes" and end.type:
        draft.named.clear()
        supersede(draft, end.id, start.id, default_reason(start.id), None)
    else:
        draft.extend(start, {name: [end.id]})
        _note_file(draft, start)


def unlink(draft: Draft, source: str, name: str, target: str) -> None:
    """Removes a link at whichever ends state it."""
    relation, start, end = _link(name), _end(draft, source), _end(draft, target)
    draft.named[start.id] = None
    here = draft.retract(start, relation.name, end.id)
    there = draft.retract(draft.get(end.id) or end, relation.inverse, start.id)
    if not (here or there):
        _refuse_found(start, relation.name, end.id)
        _refuse_found(end, relation.inverse, start.id)
        message = f"There is no link {start.id} {relation.name} {end.id}."
        raise NotFoundError("unknown-link", message, f"`decisis show {start.id}` lists its links.")


def _refuse_found(document: Document, link: str, target: str) -> None:
    """Raises if a link that nobody states was found, since only its line can take it away."""
    for found in document.found:
        if (found["link"], found["target"]) == (link, target):
            message = f"{target} was found for {document.id} at {found['path']}:{found['line']}."
            hint = "Change that line, or add `decisis: ignore` to it. Then run `decisis import`."
            raise InputError("found-link", message, hint)


def tag(draft: Draft, name: str, aspects: Sequence[str]) -> None:
    document = draft.find(name)
    draft.named[document.id] = None
    # An aspect that was only found can still be stated, and then outlasts its line.
    stating = [document.fields] if draft.edits_files else [s.fields for s in document.statements()]
    present = {aspect for fields in stating for aspect in fields.get("aspects", ())}
    if new := [aspect for aspect in _tags(aspects) if aspect not in present]:
        draft.extend(document, {"aspects": new})
        _note_file(draft, document)


def untag(draft: Draft, name: str, aspects: Sequence[str]) -> None:
    document = draft.find(name)
    draft.named[document.id] = None
    for aspect in _tags(aspects):
        if not draft.retract(draft.get(document.id) or document, "aspects", aspect):
            _refuse_found(document, "aspects", aspect)
            message = f"{document.id} does not list the aspect {aspect}."
            hint = f"`decisis show {document.id}` lists those it does."
            raise NotFoundError("unknown-aspect", message, hint)


def _note_file(draft: Draft, document: Document) -> None:
    if document.origin and document.stated and not draft.edits_files:
        draft.note(f"Only the store has this. --edit writes it in {document.origin.path}.")


def _tags(aspects: Sequence[str]) -> list[str]:
    tags = list(dict.fromkeys(parse_aspect(aspect, wildcard=False) for aspect in aspects))
    for aspect in filter(is_structural, tags):
        message = f"{aspect} is an entity's type, form or status, and no tag."
        raise InputError("bad-value", message, "Use `activate`, `retire` and the like, or `add`.")
    return tags


def _link(name: str) -> Link:
    if relation := LINKS.get(spelling_key(name)):
        return relation
    raise InputError("unknown-link", f"Unknown link {quote(name)}.", did_you_mean(name, LINKS))


def _end(draft: Draft, name: str) -> Document:
    """Returns the entity of that name, or a stand-in for an id that is absent."""
    keyword = parse_keyword(name)
    try:
        return draft.find(name, suggest=keyword is None)
    except NotFoundError:
        if keyword is None:
            raise
        return draft.get(keyword) or Document(keyword, None, {})


def _are_linked(draft: Draft, source: str, relation: Link, target: str) -> bool:
    numbers = draft.graph.numbers([source, target])
    linked = edges(draft.graph, relation.name, BitMap([numbers[source]]))
    return numbers.get(target) in linked.get(numbers[source], ())


def _first_difference(old: Document, new: Document) -> str | None:
    return next((key for key in old.fields if old.fields[key] != new.fields.get(key)), None)


def _refuse_contradiction(draft: Draft, document: Document, added: Fields) -> None:
    """Refuses an annotation that contradicts its entity.

    The owner's value would win, so an annotation that differs must not pass in silence.
    """
    for fields, origin in document.statements():
        if origin is None and fields is not document.fields:
            continue
        for key in added.keys() & fields.keys():
            stated, new = fields[key], added[key]
            if isinstance(new, dict):
                stated, new = stated | new, new | stated
            if stated != new and not isinstance(new, list):
                draft.require_ownership(document.id, origin, key)
                message = f"{document.id} already states {key}, and an annotation only adds."
                raise InputError("bad-value", message, "Add the whole entity again to change it.")
