"""The reader of DMN files."""

from ...formats import dmn
from ...ontology.documents import Document
from ...ontology.limits import FILE_BYTES
from ..sources.reader import MAY_REPEAT, Reader, Skip, Source, Tools


def _is_dmn(text: str, source: Source, tools: Tools) -> bool:
    return source.file.suffix.lower() != ".xml" or dmn.might_be_dmn(text)


def _read(text: str, source: Source, tools: Tools) -> list[Document] | Skip:
    from ...formats.dmn.reading import read_dmn

    documents = [
        document.moved(lambda origin: origin._replace(memo={MAY_REPEAT: True}))
        if dmn.UNNAMED_ID.match(document.id)
        else document
        for document in read_dmn(text, source.path)
    ]
    return documents or Skip("a DMN model with no decision")


DMN = Reader("dmn", dmn.SUFFIXES, FILE_BYTES, _is_dmn, _read, "XML, but no DMN model")
