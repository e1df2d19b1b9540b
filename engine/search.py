"""The reads that rank by words: `ask`, `search` and `suggest-placement --like`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from pyroaring import BitMap

from ..ontology import facts
from ..ontology.documents import Document, Origin
from ..ontology.errors import InputError, NotFoundError, combine, quote
from ..ontology.limits import MB
from ..queries.aspects import by_aspect, notes_on_unused, parse_aspect
from ..queries.graph import Graph, Nodes, of_type, with_status
from ..queries.in_force import in_force_on, notes_on_dates
from ..queries.names import resolve
from .core import arguments
from .core.context import Context, ReadOptions
from .core.paging import Window
from .core.project import relative

if TYPE_CHECKING:
    from ..queries.search.answers import Similarities
    from .core.results import Answers, Page, Placement, Row, SearchResult

_LARGEST_DRAFT = 5 * MB
_LONGEST_TITLE = 200


def ask(
    context: Context,
    question: str,
    governing: Sequence[str] | None,
    embedding_model: str | None,
    window: Window,
) -> Answers:
    """`governing` has the ids of the decisions for the caller's files, if it named any."""
    from ..queries.search.answers import Ranking

    hint = 'Ask in plain words, such as "can I add Redis here?".'
    question = arguments.required(question, "The question", hint)
    model = embedding_model or os.getenv("DECISIS_EMBEDDING_MODEL")
    with context.reading() as graph:
        favoured = BitMap(graph.numbers(governing or ()).values())
        ranking = Ranking(graph, question, favoured, _similarities(model) if model else None)
        notes = ranking.notes()
        if governing is not None and not governing:
            notes.append("No decision in force governs the files, so none is favoured.")
        page = window.page(ranking.hits, ranking.describe, notes)
        return {**page, "confident": ranking.confident}


@lru_cache(maxsize=2)
def _similarities(model: str) -> Similarities:
    """Keeps the model loaded, with the vectors that it has made, for the next question."""
    from ..connectors.local_models import Embedder

    return Embedder(model).similarities


def search(
    context: Context, text: str, aspects: Sequence[str], day: str | None, window: Window
) -> SearchResult:
    from ..queries.facets import facets
    from ..queries.search.matches import TextMatches

    wanted = [parse_aspect(aspect) for aspect in aspects]
    with context.reading() as graph:
        matches = TextMatches(graph, text, by_aspect(graph, wanted))
        found, notes = matches.nodes, notes_on_unused(graph, wanted)
        if not (found or notes):
            notes += matches.suggestions()
        if day:
            notes += notes_on_dates(graph, found)
            unknown = len(found & with_status(graph, "decision", "unknown"))
            found, undated = in_force_on(graph, found, day)
            wanting = {"a start or end date": len(undated), "a status": unknown}
            notes += [f"{n:,} left out for want of {what}." for what, n in wanting.items() if n]
        page = window.page(matches.best_first(found), matches.describe, notes)
        return {**page, "facets": facets(graph, found)}


def placement_like(
    context: Context,
    like: str | Path | None,
    text: str | None,
    aspects: Sequence[str],
    selected: Sequence[str],
    limit: int,
) -> Page[Placement] | Page[Row]:
    """The decisions that a draft overlaps. The draft is an id, a file, or the text itself."""
    from ..queries.placement import overlaps_with_draft
    from ..queries.search.overlap import OverlapFinder

    if like is not None and text is not None:
        raise InputError("usage", "Both `like` and a text are given.", "Give one draft.")
    more = [parse_aspect(aspect, wildcard=False) for aspect in aspects]
    window = Window(limit)
    with context.reading() as graph:
        draft, itself = _draft(context, graph, like, text)
        fields = draft.merged()
        fields["aspects"] = [*fields.get("aspects", ()), *more]
        best = OverlapFinder(graph).closest(fields, without=itself)[:limit]
        notes = notes_on_unused(graph, more)
        if selected:
            from ..queries.language.fields import known_fields, select

            nodes = [overlap.node for overlap in best]
            return window.page(nodes, partial(select, graph, known_fields(selected)), notes)
        draft = draft._replace(fields=fields)
        return window.page(best, partial(overlaps_with_draft, graph, draft), notes)


def _draft(
    context: Context, graph: Graph, like: str | Path | None, text: str | None
) -> tuple[Document, Nodes]:
    """The draft, and the decision of the graph that it is a version of, if there is one."""
    if like is None:
        return _from_text(arguments.required(text, "The draft"), None), BitMap()
    if isinstance(like, str):
        node = resolve(graph, like, context.locate)
        return graph.documents(BitMap([node]))[node], BitMap([node])
    itself = BitMap()
    with suppress(NotFoundError, InputError):
        stated = graph.postings(facts.FILE, context.locate(os.fspath(like)))
        itself = BitMap([resolve(graph, os.fspath(like), context.locate, suggest=False)]) & stated
    return _from_file(context, like), itself & of_type(graph, "decision")


def _from_file(context: Context, file: Path) -> Document:
    from ..formats import markup
    from ..formats.decoding import decode, read_file
    from .core.filesystem import Disk
    from .sources.loader import Loader

    file = file.absolute()
    name = relative(file, Path.cwd())
    if not file.is_file():
        hint = "Name a draft's file, or a decision by its id."
        raise NotFoundError("unknown-id", f"There is no file {quote(name)}.", hint)
    loaded = Loader(context, Disk(), Path.cwd(), ReadOptions()).load([file])
    decisions = [d for stated in loaded.files.values() for d in stated if d.type == "decision"]
    if len(decisions) == 1:
        return decisions[0]
    if not decisions and file.suffix.lower() in ("", ".txt", *markup.SUFFIXES):
        # An early draft may not look like a record yet.
        text = decode(read_file(file, name, _LARGEST_DRAFT), name)
        arguments.required(text, name, "Write the draft in it.")
        return _from_text(text, Origin(name, series=""))
    if loaded.errors:
        raise combine(loaded.errors)
    message = f"{name} states {len(decisions):,} decisions, and a draft is one."
    raise InputError("bad-value", message, "Name one decision by its id, or a file that has one.")


def _from_text(text: str, origin: Origin | None) -> Document:
    first_line = text.strip().partition("\n")[0]
    fields = {"title": first_line.lstrip("#= ")[:_LONGEST_TITLE], "body": text}
    return Document("draft/draft", "decision", fields, origin)
