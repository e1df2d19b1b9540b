"""The `field` finder: header keys such as `Components` or `Review`, read as native fields."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ...formats.adr.fields.dates import find_dates
from ...formats.adr.parsing.parsed import ParsedRecord
from ...formats.adr.vocabulary import Vocabulary, says_nothing
from ...formats.markup.outline import ITEM, Block
from ...ontology.documents import Document
from ...ontology.found_link import FoundLink
from ...ontology.keywords import as_name, parse_keyword
from ...ontology.normalise import is_structural
from ...ontology.values import one_of, spelling_key
from ..core.settings import Settings
from .options import read_value
from .prose import Lines

_TARGET = one_of("services", "aspects", "owner", "review_by", "domain", "layer", "governs", "off")
_SHIPPED = {
    "services": ("applies_to", "component", "components", "affected_components", "services"),
    "aspects": ("topic", "topics", "category", "categories"),
    "owner": ("owner", "owners", "decision_owner"),
    "review_by": ("review", "review_by", "review_date", "review_due", "next_review", "revisit"),
}
# The reader makes tags of categories, so their evidence is for those tags.
_NAMESPACES = {"topics": "topic", "category": "tag", "categories": "tag"}
_FIELD = re.compile(r"\s*([^\W\d][\w -]{1,30}?)\s*(?:[:：]\s*|\t)(.*)")
_BETWEEN_FIELDS = re.compile(r" [|·•] ")
_SEPARATOR = re.compile(r"[,;、]| and | & ")
_EVERYTHING = re.compile(r"(?:all|any|every\w*|\*)(?: |\Z)", re.IGNORECASE)
_MAX_WORDS, _MAX_LINES, _LONGEST_VALUE = 4, 120, 500


class HeaderField(NamedTuple):
    key: str
    values: list[str]
    line: int
    lines: Lines
    is_front_matter: bool


def field_targets(settings: Settings) -> Mapping[str, str]:
    """Returns the native field that each header key gives, with `[fields]` applied."""
    targets = {key: field for field, keys in _SHIPPED.items() for key in keys}
    for key, value in settings.fields.items():
        targets[spelling_key(key)] = read_value(settings, key, value, _TARGET)
    return {key: field for key, field in targets.items() if field != "off"}


def headers_of(parsed: ParsedRecord, record: Document, lines: Lines) -> Iterator[HeaderField]:
    """Yields the front matter keys that are no native field, then the fields above the text."""
    front = parsed.front.split("\n")
    front_lines = Lines.of_header_file(record, parsed.front) if parsed.body_path else lines
    for key, value in record.fields.get("extra", {}).items():
        starts = (n for n, text in enumerate(front, 1) if text.lstrip("\"'").startswith(key))
        if line := next(starts, None):
            yield HeaderField(key, _texts(value), line, front_lines, True)
    layout = parsed.layout
    blocks = list(layout.preamble)
    for section in layout.sections[:3]:
        if section.role in ("metadata", "status", "date"):
            blocks += section.blocks
    rows = [row for block in blocks for row in block.lines()][:_MAX_LINES]
    for index, row in enumerate(rows):
        for piece in _BETWEEN_FIELDS.split(row.text[:_LONGEST_VALUE]):
            if field := _FIELD.match(piece):
                values = [field[2]] if field[2].strip() else _items_below(row, rows[index + 1 :])
                yield HeaderField(field[1], values, lines.locate(field[1], row.line), lines, False)


def find_fields(
    header: HeaderField, targets: Mapping[str, str], vocabulary: Vocabulary
) -> Iterator[FoundLink]:
    key, lines = spelling_key(header.key), header.lines
    if key not in targets or lines.is_ignored(header.line):
        return
    for text in header.values:
        for field, value in _values(key, targets[key], text.replace("`", ""), vocabulary):
            yield lines.evidence(field, value, "field", header.line, header.key)


def _values(key: str, field: str, text: str, vocabulary: Vocabulary) -> Iterator[tuple[str, str]]:
    if field == "review_by":
        # Any other words, as in "done on 2024-05-01", may mean a review that has taken place.
        dates = find_dates(text, vocabulary)
        if (
            dates
            and (day := dates[0].day)
            and text[: dates[0].start].lower() in ("", "by ", "due ")
        ):
            yield field, day
        return
    is_single = field in ("owner", "domain", "layer")
    for item in [text] if is_single else _SEPARATOR.split(text):
        item = " ".join(item.split()).rstrip(".")
        is_prose = len(item.split()) > _MAX_WORDS * (2 if is_single else 1)
        if not item or is_prose or says_nothing(item, vocabulary):
            continue
        if field == "aspects":
            namespace = _NAMESPACES.get(key) or as_name(key.replace("_", "-"))
            aspect = parse_keyword(item) or f"{namespace}/{as_name(item)}"
            if not is_structural(aspect):
                yield field, aspect
        elif field != "services":
            yield field, item
        elif not _EVERYTHING.match(item):
            is_pattern = "*" in item or item.endswith("/")
            yield "governs" if is_pattern else field, item


def _texts(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [str(item)[:_LONGEST_VALUE] for item in items if isinstance(item, str | int | float)]


def _items_below(label: Block, rows: list[Block]) -> list[str]:
    items = []
    for row in rows:
        if row.kind != ITEM or (label.kind == ITEM and row.level <= label.level):
            break
        items.append(row.text[:_LONGEST_VALUE])
    return items
