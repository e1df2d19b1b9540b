"""A file taken apart as far as is needed to tell whether it is a record."""

from typing import NamedTuple

from ...ontology.errors import InputError
from . import front_matter
from .choices import y_statement
from .layout import CORE_ROLES, Layout
from .markups import markup_of, parse_outline
from .names import (
    FileName,
    file_name,
    has_own_folder,
    is_decision_folder_name,
    mentions_template,
    reason_by_name,
)
from .native import Native
from .outline import ROW, Outline
from .phrases import key_of
from .status import Status, read_status
from .titles import Title, is_real, read_titles
from .vocabulary import Vocabulary

_LONGEST_STUB = 600
_MANY = 3


class NotARecord(NamedTuple):
    reason: str


class Page(NamedTuple):
    path: str
    name: FileName
    front: str
    body: str
    outline: Outline
    layout: Layout
    native: Native
    titles: list[Title]
    status: Status

    @property
    def parts(self) -> frozenset[str]:
        """Which of the parts that are typical of a record it has."""
        return CORE_ROLES & (self.layout.by_role.keys() | self.layout.entries.keys())

    @property
    def has_status(self) -> bool:
        return self.status.value != "unknown" or self.status.ambiguous

    @property
    def calls_itself_a_record(self) -> bool:
        extra = self.native.fields.get("extra", {})
        typed = key_of(str(extra.get("type", ""))[:40]) in self.layout.vocabulary.record_names
        return typed or any(title.marked and title.number is not None for title in self.titles)


def take_apart(front: str, body: str, path: str, vocabulary: Vocabulary) -> Page:
    name = file_name(path)
    keys = front_matter.read(front, path)
    outline = parse_outline(body, markup_of(path), front.count("\n") + 1)
    layout = Layout(outline.blocks, vocabulary)
    native = Native(keys, layout, name.series)
    titles, status = read_titles(layout, name), read_status(layout, name.series)
    return Page(path, name, front, body, outline, layout, native, titles, status)


def open_record(text: str, path: str, vocabulary: Vocabulary) -> Page | NotARecord:
    """Raises InputError for broken front matter, unless the file is a template."""
    if reason := reason_by_name(path, vocabulary):
        return NotARecord(reason)
    if not text.strip():
        return NotARecord("empty")
    front, body = front_matter.split(text)
    try:
        page = take_apart(front, body, path, vocabulary)
    except InputError:
        if _is_template(take_apart("", body, path, vocabulary)):
            return NotARecord("template")
        raise
    reason = _reason_by_structure(page)
    return NotARecord(reason) if reason else page


def _reason_by_structure(page: Page) -> str | None:
    if _is_template(page):
        return "template"
    if _is_stub(page):
        return "moved stub"
    if not page.name.number and (reason := _lists_many(page)):
        return reason
    if _has_the_makings(page):
        return None
    if has_own_folder(page.path):
        return "README"
    return "guide or other page: it has no status, decision or record number"


def _is_template(page: Page) -> bool:
    vocabulary = page.layout.vocabulary
    worded = [title for title in page.titles if title.text]
    unfilled = bool(worded) and not any(is_real(title, vocabulary) for title in worded)
    if page.name.number or page.name.date:
        unfilled = unfilled or page.status.ambiguous
        return unfilled and mentions_template(page.name.stem, vocabulary)
    if unfilled or page.status.value != "unknown":
        return unfilled
    names = [page.name.stem, *(title.text for title in worded[:1])]
    named = any(mentions_template(name[:200], vocabulary) for name in names)
    return named and (page.status.ambiguous or not page.name.identified)


def _is_stub(page: Page) -> bool:
    if len(page.body) > _LONGEST_STUB or page.parts or page.status.value != "unknown":
        return False
    choices = page.layout.vocabulary.choices
    return any(choices.find(block.text, "moved") for block in page.layout.blocks)


def _lists_many(page: Page) -> str | None:
    layout = page.layout
    if len(layout.by_role.get("status", ())) >= _MANY and not page.name.identified:
        return "log of many decisions"
    if page.parts or page.has_status:
        return None
    rows = [block for block in layout.blocks if block.kind == ROW]
    labels = {layout.vocabulary.role(cell) for row in rows[:1] for cell in row.text.split("\t")}
    if len(rows) > _MANY and labels & {"decision", "status", "number"}:
        return "table of many decisions"
    linked = sum(bool(block.links and block.level) for block in layout.blocks)
    return "index" if linked >= _MANY and 2 * linked > len(layout.blocks) else None


def _has_the_makings(page: Page) -> bool:
    """The lenient test, for a file in a folder that is known to hold records."""
    name, parts = page.name, page.parts
    if page.has_status or name.marked or page.native.id or page.calls_itself_a_record:
        return True
    if "decision" in parts or y_statement(page.layout):
        return True
    if name.identified or any(title.marked and title.text for title in page.titles):
        folders = page.path.split("/")[:-1]
        return bool(parts or page.status.text) or any(map(is_decision_folder_name, folders))
    return len(parts) > 1 or bool(parts and page.status.text)


def record_signs(text: str, path: str, vocabulary: Vocabulary) -> bool:
    """Whether a file is plainly a decision record, wherever it lies. Never raises."""
    try:
        page = open_record(text, path, vocabulary)
    except InputError:
        page = take_apart("", front_matter.split(text)[1], path, vocabulary)
    if isinstance(page, NotARecord):
        return False
    parts, name = page.parts, page.name
    if page.calls_itself_a_record or (name.identified and "adr" in name.prefix.lower()):
        return page.has_status or "decision" in parts or len(parts) > 1
    if "decision" in parts:
        return len(parts) - 1 + page.has_status + name.marked >= 2
    if page.has_status and name.marked and {"context", "consequences"} <= parts:
        return True
    return (page.has_status or name.marked) and y_statement(page.layout) is not None
