"""Tells what a file holds: one record, a log of many, or a template, index or guide."""

from typing import NamedTuple

from ....ontology.errors import InputError
from ..fields.choices import y_statement
from ..fields.titles import is_real
from ..names import has_own_folder, is_decision_folder_name, mentions_template, reason_by_name
from ..vocabulary import Vocabulary, is_placeholder
from .logs import Sign, log_entries, sign_of_path
from .parsed import ParsedRecord, parse_record, split_front

UNSPLIT_LOG = "log whose entries have no number, date, status or Decision label"

_LONGEST_STUB = 600
_MANY = 3
_PARTS_OF_A_PROPOSAL = frozenset({"summary", "context", "proposal", "rationale", "options"})


class NotARecord(NamedTuple):
    reason: str


def parse_records(text: str, path: str, vocabulary: Vocabulary) -> list[ParsedRecord] | NotARecord:
    """Parses the record in a file, or each entry of a log, or says why there is none.

    Raises InputError for broken front matter, unless the file is a template.
    """
    reason = reason_by_name(path, vocabulary)
    may_be_a_log = reason in ("index", "README") and sign_of_path(path, vocabulary)
    if reason and not may_be_a_log:
        return NotARecord(reason)
    if not text.strip():
        return NotARecord(reason or "empty")
    front, body = split_front(text, path, vocabulary)
    try:
        parsed = parse_record(front, body, path, vocabulary)
    except InputError:
        if reason or _is_template(parse_record("", body, path, vocabulary)):
            return NotARecord(reason or "template")
        raise
    entries = log_entries(parsed)
    if entries is not None:
        return entries or NotARecord(reason or "index")
    reason = reason or _reason_by_structure(parsed)
    return NotARecord(reason) if reason else [parsed]


def open_record(text: str, path: str, vocabulary: Vocabulary) -> ParsedRecord | NotARecord:
    """Parses a file that holds one record."""
    records = parse_records(text, path, vocabulary)
    if isinstance(records, NotARecord):
        return records
    return NotARecord("log of many decisions") if records[0].entry_lines else records[0]


def record_signs(text: str, path: str, vocabulary: Vocabulary) -> bool:
    """Says whether a file is plainly a record or a log, wherever it lies. Never raises."""
    try:
        records = parse_records(text, path, vocabulary)
    except InputError:
        try:
            records = [parse_record("", split_front(text, path, vocabulary)[1], path, vocabulary)]
        except InputError:
            return False
    if isinstance(records, NotARecord):
        # It is then skipped by its reader, which says why.
        return records.reason == UNSPLIT_LOG
    return bool(records[0].entry_lines) or is_plainly_a_record(records[0])


def is_log(text: str, path: str, vocabulary: Vocabulary) -> bool:
    try:
        records = parse_records(text, path, vocabulary)
    except InputError:
        return False
    if isinstance(records, NotARecord):
        return records.reason == UNSPLIT_LOG
    return bool(records[0].entry_lines)


def is_plainly_a_record(parsed: ParsedRecord) -> bool:
    """Applies the strict test, which is for a file among other documents."""
    parts, name = parsed.parts, parsed.name
    if _is_a_proposal(parsed):
        return True
    if "decision" not in parts and _is_a_plan(parsed):
        return False
    if parsed.calls_itself_a_record or (name.identified and "adr" in name.prefix.lower()):
        return parsed.has_status or "decision" in parts or len(parts) > 1
    if "decision" in parts:
        return len(parts) - 1 + parsed.has_status + name.marked >= 2
    if parsed.has_status and name.marked and {"context", "consequences"} <= parts:
        return True
    return (parsed.has_status or name.marked) and y_statement(parsed.layout) is not None


def _is_a_plan(parsed: ParsedRecord) -> bool:
    """Tells "ADR 7 Implementation Plan" from the record that it carries out."""
    names = parsed.layout.vocabulary.plan_names
    return any(names.starts(title.text, "plan") for title in parsed.titles[:1])


def _is_a_proposal(parsed: ParsedRecord) -> bool:
    """Tells a proposal from a ticket.

    A numbered ticket has a status too, but no authors who argue a case.
    """
    if not parsed.series:
        return False
    has_status, has_authors = bool(parsed.status.text), "authors" in parsed.roles
    parts = len(parsed.roles & _PARTS_OF_A_PROPOSAL)
    if parsed.series.is_usual:
        return has_status or parts >= 2
    return has_status and has_authors and (parts >= 2 or bool(parsed.series.key))


def _looks_like_a_record(parsed: ParsedRecord) -> bool:
    """Applies the lenient test, which is for a file in a folder known to hold records."""
    name, parts = parsed.name, parsed.parts
    if has_own_folder(parsed.path) and not name.identified:
        # It may as well be the page that introduces a folder.
        return is_plainly_a_record(parsed) or (parsed.has_status and "decision" in parts)
    if parsed.has_status or name.marked or parsed.front_fields.id or parsed.calls_itself_a_record:
        return True
    if "decision" in parts or y_statement(parsed.layout) or _is_a_proposal(parsed):
        return True
    if name.identified or any(title.marked and title.text for title in parsed.titles):
        folders = parsed.path.split("/")[:-1]
        return bool(parts or parsed.status.text) or any(map(is_decision_folder_name, folders))
    return len(parts) > 1 or bool(parts and parsed.status.text)


def _reason_by_structure(parsed: ParsedRecord) -> str | None:
    if _is_template(parsed):
        return "template"
    if _is_stub(parsed):
        return "moved stub"
    if not parsed.name.number and _is_index(parsed):
        return "index"
    if not parsed.name.marked and (reason := _why_not_split(parsed)):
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
        # A real record may have kept its template's title, but then it decides something.
        decision = parsed.layout.section("decision")
        blocks = decision.blocks if decision else []
        if unfilled and blocks and all(is_placeholder(block.text) for block in blocks):
            return True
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


def _is_index(parsed: ParsedRecord) -> bool:
    if parsed.parts or parsed.has_status:
        return False
    blocks = parsed.layout.blocks
    linked = sum(bool(block.links and block.level) for block in blocks)
    return linked >= _MANY and 2 * linked > len(blocks)


def _why_not_split(parsed: ParsedRecord) -> str | None:
    """Says why a file of many decisions is left out, if it is.

    As one record, a file of many decisions would borrow the status of one of them.
    """
    layout = parsed.layout
    if len(layout.by_role.get("status", ())) >= _MANY and not parsed.name.identified:
        return "log of many statuses: put `decisions` in its name or title to read its entries"
    is_one_record = parsed.has_status or parsed.calls_itself_a_record or len(parsed.parts) > 1
    if sign_of_path(parsed.path, layout.vocabulary) == Sign.PLAIN and not is_one_record:
        return UNSPLIT_LOG
    return None
