"""What has been decided before, in the store and in the project's files as they are now."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.documents import Document, Fields
from ...ontology.errors import InputError
from ...ontology.text import same_question, words
from ...queries.entities import summarise
from ...queries.fulltext import with_word
from ...queries.graph import Graph, Nodes, documents_by_id, in_order, neighbours, of_type
from ...queries.in_force import in_force
from ...queries.memory import MemoryGraph, Overlay
from ...queries.search.overlap import similar_to_title
from ..core.context import Context, FileView, ReadOptions
from ..core.filesystem import Disk
from ..sources.loader import Loader
from ..sources.view import graph_of


class Precedents:
    def __init__(self, graph: Graph, notes: Sequence[str] = ()) -> None:
        self._graph = graph
        self.notes = list(notes)

    @classmethod
    @contextmanager
    def around(cls, context: Context, folder: Path) -> Iterator["Precedents"]:
        """A file that cannot be read is noted. It does not keep a question from being asked."""
        if isinstance(context.source, FileView):
            yield cls(context.source.graph)
            return
        project = context.project
        paths = [*(project.paths or [project.root]), folder]
        loader = Loader(context, Disk(), project.root, ReadOptions(), lenient=True)
        files, read = MemoryGraph.of([]), set[str]()
        try:
            loaded = loader.load(paths)
            errors = loaded.errors
            files, read = graph_of(loader, loaded), set(loaded.files)
        except InputError as error:
            errors = [error]
        notes = [f"Not searched for precedent: {error.message}" for error in errors[:3]]
        if not context.store("Precedent").exists():
            yield cls(files, notes)
            return
        stated = {doc.id: doc for _, doc in in_order(files, of_type(files, "decision"))}
        with context.reading() as graph:
            for id, stored in documents_by_id(graph, stated).items():
                stated[id] = stated[id]._replace(additions=stored.additions)
            # What a file no longer says is no precedent, though it has not been imported since.
            places = graph.values(facts.FILE, of_type(graph, "decision"))
            ids = graph.ids(BitMap(places))
            doubtful = BitMap(node for node in places if ids[node] not in stated)
            gone = {
                document.id: None
                for _, document in in_order(graph, doubtful)
                if (origin := document.origin)
                and (origin.path in read or not (project.root / origin.path).exists())
            }
            yield cls(Overlay(graph, gone | stated), notes)

    def answering(self, question: str, ids: Sequence[str]) -> list[dict[str, Any]]:
        """The choices in force that answer one of these questions, or one in the same words."""
        graph = self._graph
        alike = BitMap(
            node
            for node, document in in_order(graph, self._holding(question))
            if same_question(document.merged().get("question", ""), question)
        )
        asked = BitMap(graph.numbers(ids).values()) | (alike & of_type(graph, "question"))
        living = in_force(graph, alike | neighbours(graph, "answered_by", asked))
        found = (_described(document) for _, document in in_order(graph, living))
        return [decision for decision in found if decision["answer"]]

    def related(self, question: str, ids: Sequence[str]) -> list[dict[str, Any]]:
        """Those that answer it, then any decision whose words resemble it."""
        found: dict[str, Any] = {each["id"]: each for each in self.answering(question, ids)}
        for decision in similar_to_title(self._graph, question):
            found.setdefault(decision["id"], decision)
        return list(found.values())

    def _holding(self, text: str) -> Nodes:
        nodes = of_type(self._graph, "decision", "question") if words(text) else BitMap()
        for word in words(text):
            nodes = nodes & with_word(self._graph, word)
        return nodes


def _described(document: Document) -> dict[str, Any]:
    place = {"origin": document.origin.place()} if document.origin else {}
    return summarise(document) | {"answer": _answer(document.fields)} | place


def _answer(fields: Fields) -> str | None:
    worded = dict(zip(fields.get("outcomes", ()), fields.get("options", ()), strict=False))
    chosen = fields.get("chosen")
    return worded.get(chosen) or fields.get("statement") or chosen
