"""Adds to planning entities what other files say: blockers, claims, states and links.

It is worked out afresh from the folders at every import, since a file that has not changed is not
read again, and since a user may name one file of many.
"""

from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from datetime import datetime
from functools import cache
from pathlib import Path

from ...ontology.documents import Document, Fields, merge
from ...ontology.errors import InputError
from ...ontology.normalise import without_empty
from . import detect
from .detect import HAND_OFF, is_from_dossier
from .dossiers.entities import decision_id, dossier_documents
from .dossiers.index import DossierIndex, questions_cited, read_dossier
from .dossiers.model import Dossier, origin_key
from .maps.entities import map_documents, ticket_cited
from .maps.folder import read_map
from .places import Files, home_of, map_folder_of


class PlanningLinks:
    """Links planning entities, reading each map and each folder of dossiers once."""

    def __init__(
        self, files: Files, now: datetime, wanted: Callable[[Path], bool], reports_malformed: bool
    ) -> None:
        def snapshot(folder: Path) -> dict[str, Document]:
            with suppress(InputError) if reports_malformed else nullcontext():
                return map_documents(read_map(files, folder, now, wanted), home_of(folder))
            return {}

        self._files = files
        self._index = cache(lambda folder: DossierIndex(files, folder))
        self._by_path = cache(lambda folder: {d.path: d for d in self._index(folder).dossiers})
        self._snapshot = cache(snapshot)

    def linked(self, document: Document) -> Document:
        """Raises InputError if a file that it depends on is malformed."""
        assert document.origin
        file = self._files.at(document.origin.path)
        if file.name == detect.BUNDLE_FILE:
            return self._item(document, file)
        if document.type == "decision" or document.fields.get("kind") == HAND_OFF:
            return self._dossier(document, file)
        return _renewed(document, self._snapshot(map_folder_of(file)).get(document.origin.path))

    def _item(self, document: Document, file: Path) -> Document:
        assert document.origin
        memo = document.origin.memo["planning"]
        tickets = list(filter(None, [ticket_cited(self._files, memo["ticket"], file.parent)]))
        links = {"relates_to": tickets}
        if document.type == "decision":
            links = {"answers": [memo["question"], *tickets]}
        return document._replace(fields=without_empty(document.fields | links))

    def _dossier(self, document: Document, file: Path) -> Document:
        assert document.origin
        folder = file.parent.parent if file.name == detect.DOSSIER_FILE else file.parent
        index = self._index(folder)
        dossier = self._by_path(folder).get(document.origin.path) or read_dossier(self._files, file)
        asked = list(questions_cited(self._files, dossier.texts("question_origin"), folder))
        if not is_from_dossier(document):
            return document._replace(fields=without_empty(document.fields | {"relates_to": asked}))
        collection = (document.origin.series or "").partition(" ")[0]
        fresh = dossier_documents(dossier, collection)[0]
        assert fresh.origin
        links = without_empty({"answers": asked, **_links(index, dossier, collection)})
        origin = fresh.origin._replace(faults=(*fresh.origin.faults, *index.faults(dossier)))
        return _renewed(document, fresh._replace(fields=merge(fresh.fields, links), origin=origin))


def _links(index: DossierIndex, dossier: Dossier, collection: str) -> Fields:
    def ids(numbers: Sequence[int]) -> list[str]:
        found = (other for number in numbers for other in index.numbered(number))
        return [decision_id(other, collection) for other in found if other.name != dossier.name]

    def is_replaced(other: Dossier) -> bool:
        """Whether it is cited as history, and not as something to rest on."""
        asks_the_same = not origins.isdisjoint(map(origin_key, other.texts("question_origin")))
        return asks_the_same or other.status == "abandoned"

    origins = set(map(origin_key, dossier.texts("question_origin")))
    superseded, successor = list(dossier.superseded()), dossier.successor()
    priors = [number for number in dict(dossier.priors()) if number not in superseded]
    history = [number for number in priors if any(map(is_replaced, index.numbered(number)))]
    return {
        "supersedes": ids(superseded),
        "superseded_by": ids(successor[:1] if successor else ()),
        "depends_on": ids([number for number in priors if number not in history]),
        "relates_to": ids(history),
    }


def _renewed(document: Document, fresh: Document | None) -> Document:
    if fresh is None or fresh.id != document.id:
        return document
    assert document.origin and fresh.origin
    former = {key: value for key, value in document.fields.items() if key == "former_ids"}
    origin = fresh.origin._replace(repository=document.origin.repository)
    return document._replace(fields=fresh.fields | former, origin=origin)
