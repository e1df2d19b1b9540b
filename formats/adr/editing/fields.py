"""Adds a link or tags to a record, beside those that it has or else beside its status."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from ....ontology.documents import Document
from ...markup.outline import ATTRIBUTE, ITEM, ROW
from ..fields.relations import MENTION
from ..layout import SECTION, Entry
from ..parsing.parsed import ParsedRecord
from ..vocabulary import LINK_LABELS, RELATIONS, says_nothing
from .source import EditedText
from .templates import LABEL, LABEL_WORDS
from .wording import FolderWording

_BULLET = re.compile(r"\s*[-*+]+ ")


def with_link(
    text: str,
    parsed: ParsedRecord,
    link: str,
    target: Document,
    wording: FolderWording,
    reason: str = "",
) -> Iterator[str]:
    """Ways to state a link. Prose can link only to records; front matter can link to any id."""
    is_record = bool(target.origin and target.is_record)
    role = "links" if link == MENTION else link
    in_prose = is_record and link in (*LINK_LABELS, MENTION)

    def prose() -> Iterator[str]:
        for ending in dict.fromkeys([reason and f": {reason}", ""]):
            for reference in wording.references(target) if in_prose else ():
                yield from _in_prose(text, parsed, role, reference + ending, ", ", wording)

    def front() -> Iterator[str]:
        for name in wording.names(target) if is_record else [target.id]:
            yield from _in_header(text, parsed, link, [name], wording)

    return _in_order(EditedText(text, parsed, wording.headers), role, prose, front)


def with_aspects(
    text: str, parsed: ParsedRecord, aspects: Sequence[str], wording: FolderWording
) -> Iterator[str]:
    """Ways to add aspects. `tag/cache` is written `cache`, as tags are."""
    tags = [aspect.removeprefix("tag/") for aspect in aspects]

    def prose() -> Iterator[str]:
        is_hashed = any(value.text.startswith("#") for value in parsed.layout.values("tags"))
        words = [f"#{tag}" for tag in tags] if is_hashed else tags
        for separator in (" ", ", ") if is_hashed else (", ", " "):
            yield from _in_prose(text, parsed, "tags", separator.join(words), separator, wording)

    def front() -> Iterator[str]:
        if EditedText(text, parsed, wording.headers).header.key("aspects"):
            yield from _in_header(text, parsed, "aspects", aspects, wording)
        yield from _in_header(text, parsed, "tags", tags, wording)
        yield from _in_header(text, parsed, "aspects", aspects, wording)

    return _in_order(EditedText(text, parsed, wording.headers), "tags", prose, front)


def _in_order(
    source: EditedText,
    role: str,
    prose: Callable[[], Iterator[str]],
    front: Callable[[], Iterator[str]],
) -> Iterator[str]:
    """Orders the ways to write a field.

    Front matter comes first if that is where the record keeps such things.
    """
    if source.entries(role) or (role == "links" and not source.parsed.series):
        front_first = False
    else:
        front_first = source.header.key(role) or not source.entries("status")
    for ways in (front, prose) if source.header.text and front_first else (prose, front):
        yield from ways()


def _in_header(
    text: str, parsed: ParsedRecord, role: str, items: Sequence[str], wording: FolderWording
) -> Iterator[str]:
    source = EditedText(text, parsed, wording.headers)
    if source.may_have_header:
        with suppress(ValueError):
            source.header.extend(source.header.key_for(role), items)
            yield source.text()


def _write_in_row(source: EditedText, role: str, value: str, label: str) -> None:
    """Writes in the column for it. A link follows the status rather than add a column."""
    row = source.parsed.first_line
    span = source.cell(row, role)
    if not span and role in RELATIONS and source.parsed.status.text:
        span, value = source.cell(row, "status"), f"{label.lower()} {value}"
    if span and not says_nothing(source.line(row)[slice(*span)], source.parsed.layout.vocabulary):
        source.replace(row, span[1], span[1], f", {value}")
    else:
        source.set_cell(row, role, label, value)


def _in_prose(
    text: str, parsed: ParsedRecord, role: str, value: str, separator: str, wording: FolderWording
) -> Iterator[str]:
    source = EditedText(text, parsed, wording.headers)
    if parsed.is_row:
        _write_in_row(source, role, value, wording.label(role))
        yield source.text()
    if parsed.is_row or parsed.body_path:
        return
    if entries := source.entries(role):
        _extend_entry(source, entries[0], value, separator)
        yield source.text()
    source = EditedText(text, parsed, wording.headers)
    section = parsed.layout.section("links") if role == "links" else None
    if section and section.blocks:
        _add_below(source, Entry(section.blocks, section.heading.line, SECTION), value)
        yield source.text()
    label = wording.label(role)
    below_title = range(parsed.first_line + bool(parsed.entry_lines), parsed.last_line + 1)
    for entry in [each for each in source.entries("status") if each.line in below_title][-1:]:
        source = EditedText(text, parsed, wording.headers)
        if entry.place == SECTION:
            _add_below(
                source, entry, f"{label} {value}" if role in RELATIONS else f"{label}: {value}"
            )
        else:
            _add_field(source, entry, label, value)
        yield source.text()
    source = EditedText(text, parsed, wording.headers)
    source.add_field(f"{label}: {value}")
    yield source.text()


def _extend_entry(source: EditedText, entry: Entry, value: str, separator: str) -> None:
    vocabulary = source.parsed.layout.vocabulary
    if all(says_nothing(stated.text, vocabulary) for stated in entry.values):
        source.set_value(entry, value)
        return
    *_, last = entry.values[-1].lines()
    if last.kind == ITEM and last.line != entry.line:
        _add_below(source, entry, value)
    else:
        end = source.value_end(last)
        source.replace(last.line, end, end, separator + value)


def _add_below(source: EditedText, entry: Entry, text: str) -> None:
    """Adds an item to the list under a label, or else a paragraph."""
    if not entry.values:
        source.add_paragraph(source.heading_end(entry.line), text)
        return
    last = entry.values[-1]
    end = last.line + last.text.count("\n")
    bullet = _BULLET.match(source.line(last.line))
    # A list under Status is a history, in which nothing else belongs.
    if bullet and entry not in source.entries("status"):
        source.add_line(end, bullet[0] + text)
    else:
        source.add_paragraph(source.paragraph_end(end), text)


def _add_field(source: EditedText, model: Entry, label: str, value: str) -> None:
    """Adds a field below another, in the same shape."""
    number = max([model.line, *(stated.line for stated in model.values)])
    line = source.line(model.line)
    shape = LABEL.match(line)
    if shape is None or (number != model.line and model.values[0].kind == ROW):
        source.add_paragraph(source.paragraph_end(number), f"{label}: {value}")
        return
    if model.place == ATTRIBUTE and shape[0].islower():
        label = label.lower().replace(" ", "-")
    field = f"{LABEL_WORDS.sub(lambda _: label, shape[0], count=1)} {value}"
    if shape[0].endswith("|"):
        source.add_line(number, f"{field} |")
    elif _BULLET.match(line) or source.line(number + 1).strip() or model.place == ATTRIBUTE:
        hard_break = "  " if line.endswith("  ") else ""
        source.add_line(number, field + hard_break)
    else:
        source.add_paragraph(number, field)
