"""`decisis index`: keeps a table of each folder's records in the folder's README or index."""

from collections import Counter
from contextlib import nullcontext
from pathlib import Path

from ...formats import adr
from ...formats.adr.editing.index_pages import index_pages, markers
from ...formats.adr.editing.index_table import with_table
from ...formats.markup import ASCIIDOC, MARKDOWN, RESTRUCTURED, markup_of
from ...ontology.documents import Document
from ...ontology.errors import InputError
from ...queries.graph import Graph, edges, of_type, targets
from ...queries.in_force import took_effect
from ..core.context import Context, FileView
from ..core.file_edits import Edits, locked, shown
from ..core.project import absolute, relative
from ..planning.detect import is_planning
from ..sources.reader import Tools
from .linker import by_folder, kept_by_hand
from .reading_back import ReadBack
from .results import Indexed
from .write import current_files, require_present

_NEW_PAGES = {MARKDOWN: "README.md", RESTRUCTURED: "index.rst", ASCIIDOC: "README.adoc"}


def write_index(context: Context, only_check: bool, dry_run: bool) -> Indexed:
    writes = not (only_check or dry_run)
    if writes:
        require_present(context)
    with locked(context.project.root) if writes else nullcontext():
        files = current_files(context)
        edits, notes = Edits(context.project.root), []
        with files.reading() as graph:
            successors = _successors(graph)
            records = [r for r in ReadBack(files, graph).records if not is_planning(r)]
        vocabulary = Tools(context.project.settings).vocabulary
        pages = []
        for folder, listed in _folders(files, records, edits, notes).items():
            page, by_hand = _page(files, folder, listed, edits)
            if page.is_symlink():
                message = f"{shown(page)} is a link to another file, where the table would not fit."
                raise InputError("bad-index", message, "Replace the link by a page of its own.")
            path = relative(page, files.base)
            edits.write(page, with_table(edits.read(page), path, listed, successors, vocabulary))
            pages.append(shown(page))
            if by_hand:
                notes.append(f"{shown(page)}:{by_hand} starts a list that the table can replace.")
        if writes:
            edits.commit()
    changed = [shown(file) for file in edits.changed()]
    result: Indexed = {"files": changed, "pages": pages, "ok": not (only_check and changed)}
    if not writes:
        result["diff"] = edits.diff()
    if notes:
        result["notes"] = notes
    return result


def _folders(
    files: Context, records: list[Document], edits: Edits, notes: list[str]
) -> dict[Path, list[Document]]:
    """The records that each index lists. Those of a subfolder join the index above them."""
    assert isinstance(files.source, FileView)
    project = files.project
    meant = {absolute(project.root / each.path) for each in project.settings.collections}
    meant |= set(files.source.paths) - {project.root}
    found: dict[Path, list[Document]] = {}
    own = {absolute(files.base / name): listed for name, listed in by_folder(records).items()}
    for folder, listed in sorted(own.items()):
        is_marked = any(markers(edits.text(page)) for page in _pages_in(folder))
        above = next((parent for parent in folder.parents if parent in found), None)
        numbered = sum(adr.is_numbered_or_dated(r.origin.path) for r in listed if r.origin)
        if above and above != project.root and not is_marked:
            found[above] += listed
        elif (
            is_marked or folder in meant or numbered > 1 or adr.is_decision_folder_name(folder.name)
        ):
            found[folder] = listed
        else:
            notes.append(
                f"{shown(folder)} is no folder of records. For an index, name it in --from."
            )
    if not found:
        message = "There is no folder of decision records to index."
        raise InputError("nothing-found", message, "Name one with --from, or run `decisis new`.")
    return found


def _page(files: Context, folder: Path, records: list[Document], edits: Edits) -> tuple[Path, int]:
    """The page that is to hold the table, and the line of a list that is kept by hand there."""
    vocabulary = Tools(files.project.settings).vocabulary
    ranked = []
    for page in _pages_in(folder):
        text = edits.text(page)
        entries = kept_by_hand(text, relative(page, files.base), records, vocabulary)
        ranked.append((not markers(text), not entries, page, entries[0][0].line if entries else 0))
    if ranked:
        *_, page, line = min(ranked, key=lambda entry: entry[:2])
        return page, line
    markups = Counter(markup_of(record.origin.path) for record in records if record.origin)
    return folder / _NEW_PAGES[markups.most_common(1)[0][0]], 0


def _pages_in(folder: Path) -> list[Path]:
    names = [file.name for file in folder.iterdir() if file.is_file()]
    return [folder / name for name in index_pages(names)]


def _successors(graph: Graph) -> dict[str, list[Document]]:
    """For each decision, the records that have superseded it."""
    found = edges(graph, "superseded_by", of_type(graph, "decision"))
    documents = graph.documents(targets(found) & took_effect(graph))
    ids = graph.ids(of_type(graph, "decision"))
    records = {node: d for node, d in documents.items() if d.origin and d.is_record}
    return {
        ids[node]: sorted((records[end] for end in ends if end in records), key=lambda d: d.id)
        for node, ends in found.items()
    }
