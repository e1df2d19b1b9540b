"""Parses a file as far as is needed to tell whether it is a record, a template or a guide."""

from typing import NamedTuple

from ...ontology.errors import InputError
from ...ontology.limits import too_deep
from .. import front_matter
from ..markup import markup_of, parse_outline
from ..markup.outline import ROW, Outline
from .choices import y_statement
from .front_fields import FrontFields
from .layout import CORE_ROLES, Layout
from .names import (
    FileName,
    file_name,
    has_own_folder,
    is_decision_folder_name,
    mentions_template,
    reason_by_name,
)
from .phrases import key_of
from .status import Status, read_status
from .titles import Title, is_real, read_titles
from .vocabulary import Vocabulary

_LONGEST_STUB = 600
_MANY = 3


class NotARecord(NamedTuple):
    reason: str


class ParsedRecord(NamedTuple):
    path: str
    name: FileName
    front: str
    body: str
    outline: Outline
    layout: Layout
    front_fields: FrontFields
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
        extra = self.front_fields.fields.get("extra", {})
        typed = key_of(str(extra.get("type", ""))[:40]) in self.layout.vocabulary.record_names
        return typed or any(title.marked and title.number is not None for title in self.titles)


def parse_record(front: str, body: str, path: str, vocabulary: Vocabulary) -> ParsedRecord:
    name = file_name(path)
    keys = front_matter.read(front, path)
    try:
        outline = parse_outline(body, markup_of(path), front.count("\n") + 1)
    except RecursionError:
        raise too_deep(path, None) from None
    layout = Layout(outline.blocks, vocabulary)
    front_fields = FrontFields(keys, layout, name.series)
    titles, status = read_titles(layout, name), read_status(layout, name.series)
    return ParsedRecord(path, name, front, body, outline, layout, front_fields, titles, status)


def open_record(text: str, path: str, vocabulary: Vocabulary) -> ParsedRecord | NotARecord:
    """Raises InputError for broken front matter, unless the file is a template."""
    if reason := reason_by_name(path, vocabulary):
        return NotARecord(reason)
    if not text.strip():
        return NotARecord("empty")
    front, body = front_matter.split(text)
    try:
        parsed = parse_record(front, body, path, vocabulary)
    except InputError:
        if _is_template(parse_record("", body, path, vocabulary)):
            return NotARecord("template")
        raise
    reason = _reason_by_structure(parsed)
    return NotARecord(reason) if reason else parsed


def _reason_by_structure(parsed: ParsedRecord) -> str | None:
    if _is_template(parsed):
        return "template"
    if _is_stub(parsed):
        return "moved stub"
    if not parsed.name.number and (reason := _lists_many(parsed)):
        return reason
    if _looks_like_a_record(parsed):
        return None
    if has_own_folder(parsed.path):
        return "README"
    return "guide or other page: it has no status, decision or record number"


def _is_template(parsed: ParsedRecord) -> bool:
    vocabulary = parsed.layout.vocabulary
    worded = [title for title in parsed.titles if title.text]
    unfilled = bool(worded) and not any(is_real(title, vocabulary) for title in worded)
    if parsed.name.number or parsed.name.date:
        unfilled = unfilled or parsed.status.ambiguous
        return unfilled and mentions_template(parsed.name.stem, vocabulary)
    if unfilled or parsed.status.value != "unknown":
        return unfilled
    names = [parsed.name.stem, *(title.text for title in worded[:1])]
    named = any(mentions_template(name[:200], vocabulary) for name in names)
    return named and (parsed.status.ambiguous or not parsed.name.identified)


def _is_stub(parsed: ParsedRecord) -> bool:
    if len(parsed.body) > _LONGEST_STUB or parsed.parts or parsed.status.value != "unknown":
        return False
    choices = parsed.layout.vocabulary.choices
    return any(choices.find(block.text, "moved") for block in parsed.layout.blocks)


def _lists_many(parsed: ParsedRecord) -> str | None:
    layout = parsed.layout
    if len(layout.by_role.get("status", ())) >= _MANY and not parsed.name.identified:
        return "log of many decisions"
    if parsed.parts or parsed.has_status:
        return None
    rows = [block for block in layout.blocks if block.kind == ROW]
    labels = {layout.vocabulary.role(cell) for row in rows[:1] for cell in row.text.split("\t")}
    if len(rows) > _MANY and labels & {"decision", "status", "number"}:
        return "table of many decisions"
    linked = sum(bool(block.links and block.level) for block in layout.blocks)
    return "index" if linked >= _MANY and 2 * linked > len(layout.blocks) else None


def _looks_like_a_record(parsed: ParsedRecord) -> bool:
    """The lenient test, for a file in a folder that is known to hold records."""
    name, parts = parsed.name, parsed.parts
    if parsed.has_status or name.marked or parsed.front_fields.id or parsed.calls_itself_a_record:
        return True
    if "decision" in parts or y_statement(parsed.layout):
        return True
    if name.identified or any(title.marked and title.text for title in parsed.titles):
        folders = parsed.path.split("/")[:-1]
        return bool(parts or parsed.status.text) or any(map(is_decision_folder_name, folders))
    return len(parts) > 1 or bool(parts and parsed.status.text)


def record_signs(text: str, path: str, vocabulary: Vocabulary) -> bool:
    """Whether a file is plainly a decision record, wherever it lies. Never raises."""
    try:
        parsed = open_record(text, path, vocabulary)
    except InputError:
        try:
            parsed = parse_record("", front_matter.split(text)[1], path, vocabulary)
        except InputError:
            return False
    if isinstance(parsed, NotARecord):
        return False
    parts, name = parsed.parts, parsed.name
    if parsed.calls_itself_a_record or (name.identified and "adr" in name.prefix.lower()):
        return parsed.has_status or "decision" in parts or len(parts) > 1
    if "decision" in parts:
        return len(parts) - 1 + parsed.has_status + name.marked >= 2
    if parsed.has_status and name.marked and {"context", "consequences"} <= parts:
        return True
    return (parsed.has_status or name.marked) and y_statement(parsed.layout) is not None
