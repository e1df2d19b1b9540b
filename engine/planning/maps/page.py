"""Reads and edits a map's own page, whose five sections index the tickets."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from urllib.parse import quote as quote_url
from urllib.parse import unquote

from ....formats.display import one_line
from ....ontology.errors import InputError, combine, error_at, quote
from ..detect import TICKET_FOLDERS, TICKET_NAME
from ..escaping import inline, paragraphs
from ..markdown import MarkdownBlock, MarkdownPage, MarkdownSection, says_nothing
from .model import (
    DECIDED,
    DEFAULT_TTL,
    EXCLUDED,
    FOG,
    INDEX,
    SECTIONS,
    MapPage,
    Ticket,
    TicketPointer,
)

_TITLE = re.compile(r"(?:decision|wayfinder) map\s*[—–:-]+\s*", re.I)
_TTL_LINE = re.compile(r"^claim ttl\s*:(.*)", re.I | re.M)
_TTL = re.compile(r"(\d{1,6}(?:\.\d{1,6})?) ?(s|m|h|d)(?:ec(?:ond)?|in(?:ute)?|(?:ou)?r|ay)?s?")
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}
_CONTRADICTION = re.compile(r"^unresolved contradiction\s*:(.*)", re.I | re.M)
_STRUCK = re.compile(r"(?:[-*+]|\d+\.)?\s*(?:~~|\[[xX]\] )")
_POINTER = re.compile(
    r"(?:[-*+]|\d+\.)\s+\**\[(?:\\.|`[^`]*`|`(?![^`]*`)|[^\]\\`])*\]\(<?([^)>]+)>?\)"
)
_ISSUE = re.compile(r"(?:#|https?://\S+/issues/)(\d{1,9})(?:#.*)?")
_REASON = re.compile(
    r"[—–(]| -+ |[:;,.] \w|\b(?:because|since|as|until|by|so)\b|[^\x00-\u024f]", re.I
)
_CHILD = re.compile(r"[-*+] +(?:\[([ xX])\] +)?#(\d{1,9})\b")


def read_page(text: str, path: str, title: str | None = None) -> MapPage:
    """`title` is that of an issue, whose body has none."""
    page = MarkdownPage(text)
    sections = _five_sections(page, path)
    heading = title or (page.title.title if page.title else "")
    notes = sections["Notes"]
    stated = (one_line(found) for found in _CONTRADICTION.findall(notes.text))
    index = page.named(INDEX)
    return MapPage(
        title=_TITLE.sub("", heading, count=1) or heading,
        destination=sections["Destination"].text,
        ttl=_ttl(notes, path),
        contradictions=[s or "not described" for s in stated if not says_nothing(s, blank=False)],
        fog=[one_line(block.text) for block in _fog(page)],
        pointers=[pointer for pointer, _ in _pointers(page)],
        lists_decisions=bool(sections[DECIDED].entries),
        bare_exclusions=list(_bare_exclusions(sections[EXCLUDED])),
        index=index and {number: ticked for number, ticked, _ in _children(index)},
        older=not heading.lower().startswith("decision map") and "wayfinder" in text.lower(),
        path=path,
        lines={name: s.line for name, s in (sections | {INDEX: index}).items() if s},
    )


def read_ttl(text: str) -> timedelta:
    match = _TTL.fullmatch(text.lower().partition("(")[0].strip(" `."))
    if not match or not float(match[1]):
        raise ValueError(f"{quote(text.strip())} is not a length of time such as 90m, 24h or 7d")
    return timedelta(**{_UNITS[match[2]]: float(match[1])})


def map_title(name: str) -> str:
    return f"Decision Map — {name}"


def draft_body(
    destination: str, notes: Sequence[str], fog: Sequence[str], excluded: Sequence[str]
) -> str:
    bodies = [paragraphs(destination)]
    bodies += ("\n".join(f"- {inline(i)}" for i in items) for items in (notes, (), fog, excluded))
    parts = (f"## {name}\n\n{body}".rstrip() for name, body in zip(SECTIONS, bodies, strict=True))
    return "\n\n".join(parts) + "\n"


def with_fog(text: str, patch: str) -> str:
    return _with_item(text, FOG, f"- {inline(patch)}")


def with_exclusion(text: str, exclusion: str) -> str:
    page = MarkdownPage(text)
    if any(one_line(b.text) == exclusion for s in _matching(page, EXCLUDED) for b in s.entries):
        return text
    return _with_item(text, EXCLUDED, f"- {inline(exclusion)}")


def without_fog(text: str, patch: str) -> str:
    page = MarkdownPage(text)
    found = next((block for block in _fog(page) if one_line(block.text) == patch), None)
    return page.without(found) if found else text


def section_for(ticket: Ticket) -> str:
    return DECIDED if ticket.status in ("resolved", "closed") else EXCLUDED


def with_pointer(text: str, ticket: Ticket, gist: str) -> str:
    """With one pointer to a closed ticket, in place of any that was there."""
    gist = f"Invalidated: {gist}" if ticket.status == "invalidated" else gist
    pointer = f"- [{inline(ticket.title)}]({_target(ticket)})"
    if gist:
        pointer += f" — {inline(gist)}"
    return _with_item(without_pointers(text, ticket.number), section_for(ticket), pointer)


def without_pointers(text: str, number: int) -> str:
    while found := [b for p, b in _pointers(MarkdownPage(text)) if p.number == number]:
        text = MarkdownPage(text).without(found[0])
    return text


def with_pointer_mended(text: str, pointer: TicketPointer, ticket: Ticket, section: str) -> str:
    """With a pointer's own words kept, but leading to the ticket and standing in `section`."""
    page = MarkdownPage(text)
    for found, block in _pointers(page):
        if found[:3] == pointer[:3] and (link := _POINTER.match(block.source)):
            source = block.source[: link.start(1)] + _target(ticket) + block.source[link.end(1) :]
            if section == pointer.section:
                return page.splice(block.first, block.last, source.split("\n"))
            return _with_item(page.without(block), section, source)
    return text


def with_children(text: str, closed: Mapping[int, bool]) -> str:
    """With these numbers in the generated index, ticked if they are closed."""
    for number, ticked in closed.items():
        page, box = MarkdownPage(text), f"- [{'x' if ticked else ' '}] #{number}"
        index = page.named(INDEX)
        listed = [block for n, _, block in _children(index) if n == number] if index else []
        if listed:
            lines = _CHILD.sub(box, listed[0].source, count=1).split("\n")
            text = page.splice(listed[0].first, listed[0].last, lines)
        else:
            text = page.with_item(index, box) if index else page.with_paragraph(INDEX, box)
    return text


def _with_item(text: str, name: str, item: str) -> str:
    page = MarkdownPage(text)
    return page.with_item(_five_sections(page, "the map")[name], item)


def _target(ticket: Ticket) -> str:
    return re.sub(r"[\s()<>%\\]", lambda match: quote_url(match[0]), ticket.link)


def _matching(page: MarkdownPage, name: str) -> list[MarkdownSection]:
    return page.find(lambda title: title.partition("(")[0].strip(" :") == name.lower())


def _five_sections(page: MarkdownPage, path: str) -> dict[str, MarkdownSection]:
    sections: dict[str, MarkdownSection] = {}
    errors: list[InputError] = []
    line = page.title.line if page.title else 1
    for name in SECTIONS:
        found = _matching(page, name)
        if len(found) == 1:
            sections[name], line = found[0], found[0].last
        elif found:
            message = f"the map has the section `## {name}` twice."
            errors.append(error_at(path, found[1].line, "bad-map", message, "Join the two."))
        else:
            message = f"the map has no section `## {name}`."
            errors.append(error_at(path, line, "bad-map", message, "Add it; it may be empty."))
    if errors:
        raise combine(errors)
    return sections


def _ttl(notes: MarkdownSection, path: str) -> timedelta:
    for block in notes.blocks:
        if stated := _TTL_LINE.search(block.text):
            try:
                return read_ttl(stated[1])
            except ValueError as error:
                line = block.first + block.text.count("\n", 0, stated.start())
                raise error_at(path, line, "bad-map", f"{error}.", "Correct the TTL.") from None
    return DEFAULT_TTL


def _bare_exclusions(section: MarkdownSection) -> Iterator[tuple[str, int]]:
    """Entries that only name a thing. A pointer has its reason in its ticket."""
    for block in section.entries:
        text = one_line(block.text)
        is_bare = len(text.split()) < 10 and not _REASON.search(text)
        if block.kind == "Item" and is_bare and not _POINTER.match(block.source):
            yield text, block.first


def _fog(page: MarkdownPage) -> list[MarkdownBlock]:
    """Struck-through and ticked entries have graduated."""
    entries = (block for section in _matching(page, FOG) for block in section.entries)
    return [block for block in entries if not _STRUCK.match(block.source)]


def _pointers(page: MarkdownPage) -> Iterator[tuple[TicketPointer, MarkdownBlock]]:
    for name in (DECIDED, EXCLUDED):
        for block in (block for section in _matching(page, name) for block in section.blocks):
            link = _POINTER.match(block.source)
            target = unquote(link[1]).strip().removeprefix("./") if link else ""
            folder, _, file = target.partition("#")[0].rpartition("/")
            is_local = folder in ("", *TICKET_FOLDERS)
            if number := _ISSUE.fullmatch(target) or (is_local and TICKET_NAME.fullmatch(file)):
                yield TicketPointer(name, int(number[1]), target, block.first), block


def _children(index: MarkdownSection) -> Iterator[tuple[int, bool, MarkdownBlock]]:
    for block in index.blocks:
        if child := _CHILD.match(block.source):
            yield int(child[2]), child[1] in ("x", "X"), block
