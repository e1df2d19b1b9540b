"""The linker of maps, bundles and dossiers. It loads the rest only when there are some."""

from ...ontology.documents import Document
from ...ontology.errors import InputError
from ..sources.reader import Linking
from .detect import UNKNOWN_STATE, is_planning
from .places import Files


def link_planning(documents: list[Document], linking: Linking) -> list[Document]:
    if not any(map(is_planning, documents)):
        return documents
    from .links import PlanningLinks

    files, now = Files(linking.tree, linking.base), linking.context.clock()
    links = PlanningLinks(files, now, linking.is_wanted, linking.options.reports_malformed)

    def linked(document: Document) -> Document:
        if not document.origin or document.origin.path not in linking.files:
            return document
        try:
            document = links.linked(document)
        except InputError as error:
            note = (
                f"Some links of maps or dossiers are unknown until this is mended: {error.message}"
            )
            if not linking.lenient and note not in linking.notes:
                linking.notes.append(note)
        if document.type == "map" and "state" not in document.fields:
            return document._replace(fields=document.fields | {"state": UNKNOWN_STATE})
        return document

    return [linked(document) if is_planning(document) else document for document in documents]
