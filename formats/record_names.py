"""How output for people names a record: by a short form that commands take as its id."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..ontology.keywords import name_of, namespace_of


def is_record_id(id: str) -> bool:
    return id.startswith("adr.")


def shown_names(ids: Iterable[str]) -> dict[str, str]:
    """Names records after their files, and after their collection too if there are several.

    >>> [*shown_names(["adr.shop.api/7-x", "adr.shop.web/7-x", "risk.shop/y"]).values()]
    ['api/7-x', 'web/7-x', 'risk.shop/y']
    """
    names = {id: id for id in ids}
    records = [*filter(is_record_id, names)]
    prefixes = _prefixes(records, is_alone=True)
    return names | {id: prefixes[namespace_of(id)] + name_of(id) for id in records}


def shortest_names(entities: Sequence[Mapping[str, Any]]) -> list[str]:
    """Names records by their numbers. Among other entities, a number says which collection."""
    records = [entity["id"] for entity in entities if is_record_id(entity["id"])]
    prefixes = _prefixes(records, is_alone=len(records) == len(entities))
    numbers = Counter((namespace_of(e["id"]), e.get("number")) for e in entities)

    def shortest(id: str, number: Any) -> str:
        namespace = namespace_of(id)
        if not is_record_id(id):
            return id
        if number is None or numbers[namespace, number] > 1:
            return name_of(id)
        return f"{prefixes[namespace]}{number}"

    return [shortest(entity["id"], entity.get("number")) for entity in entities]


def short_message(finding: Mapping[str, Any]) -> str:
    """Returns a finding's message, with file names for the records beside its own."""
    entity, message = finding["entity"] or "", finding["message"]
    return message.replace(f"{namespace_of(entity)}/", "") if is_record_id(entity) else message


def _prefixes(records: Iterable[str], is_alone: bool) -> dict[str, str]:
    """For each collection, the last of its dotted parts that no other has."""
    namespaces = set(map(namespace_of, records))
    if is_alone and len(namespaces) == 1:
        return dict.fromkeys(namespaces, "")
    uses = Counter(part for namespace in namespaces for part in set(namespace.split(".")))
    return {
        namespace: next((p for p in namespace.split(".")[::-1] if uses[p] == 1), namespace) + "/"
        for namespace in namespaces
    }
