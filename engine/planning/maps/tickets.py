"""Reads and edits a ticket's file, in the present layout and the older one."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ....formats import front_matter
from ....formats.display import one_line
from ....ontology.errors import InputError, error_at, quote
from ....ontology.values import spelling_key
from ..escaping import inline, paragraphs, quoted
from ..markdown import MarkdownPage, says_nothing, text_of
from .model import CLOSURES, INTERACTIONS, LABEL_PREFIX, TYPES, Ticket

_FIELD = re.compile(r"( {0,3}(?:[-*] +)?\**([A-Za-z][\w -]{0,30}?)(?::\*\*|\**\s*:))(.*)")
_OLDER_TYPES = {"grilling": "discussion", "task": "unblock"}
_STATUSES = ("open", "claimed", "closed", *CLOSURES)
_KEYS = ("type", "interaction", "status", "owner", "blocked_by")
_LINK = re.compile(r"\[[^\[\]]*\]\((?:\./)?(?:issues/|tickets/)?(\d{1,9})[^()]*\)")
_NUMBERS = re.compile(r"(?:#?\d{1,9}\b\s*)+")
_NAMED_NUMBER = re.compile(r"#?(\d{1,9})(?:-[^\W\d]\S*| +[—–-] .*)")
_ANSWER_TITLES = ("answer", "resolution", "decision", "findings", "evidence")
_ANSWERED_BY = re.compile(r"Answered by: *(.+)")


class TicketField(NamedTuple):
    key: str
    """As it is written."""
    value: str
    line: int
    in_front_matter: bool = False


class TicketHeader:
    """The fields between the title and the first section. Look-alikes further down are text."""

    def __init__(self, page: MarkdownPage, path: str) -> None:
        self._path = path
        self.line = page.title.line if page.title else 1
        self.entries: dict[str, list[TicketField]] = {}
        matter = front_matter.read(page.front, path)
        for key, value in matter.values.items():
            self._add(key, TicketField(key, _joined(value), matter.lines[key], True))
        for block in page.blocks:
            if block.level and block.last != self.line and "\n" not in block.source:
                break
            if block.kind not in ("Paragraph", "Item", "Heading"):
                continue
            lines = enumerate(page.lines[block.first - 1 : block.last], block.first)
            fields = [(n, found) for n, line in lines if (found := _FIELD.fullmatch(line))]
            if fields and fields[0][0] != block.first and self.entries.keys() & _KEYS:
                break
            for number, found in fields:
                self._add(found[2], TicketField(found[1], found[3].strip(), number))
            if not fields and self.entries.keys() >= {"type", "status"}:
                break

    def get(self, name: str) -> TicketField | None:
        found = self.entries.get(name, [])
        if len(found) > 1:
            raise self.error(found[1], f"`{_label(name)}:` is given twice.", "Keep one of the two.")
        return found[0] if found else None

    def one_of(self, name: str, allowed: Sequence[str], shown: Sequence[str]) -> str:
        entry, hint = self.get(name), f"Write `{_label(name)}:` with one of {', '.join(shown)}."
        if entry is None or not entry.value:
            raise self.error(entry, f"the ticket has no {name}.", hint)
        written = re.sub(r"\([^()]*\)|[`*]|decision-map:|wayfinder:", "", entry.value.lower())
        word = spelling_key(written).replace("_", "-")
        if word not in allowed:
            several = len(set(re.findall(r"\w+", written)) & set(allowed)) > 1
            problem = f"more than one {name}" if several else f"an unknown {name}"
            raise self.error(entry, f"the ticket has {problem}: {quote(entry.value)}.", hint)
        return word

    def error(self, entry: TicketField | None, message: str, hint: str) -> InputError:
        return error_at(self._path, entry.line if entry else self.line, "bad-ticket", message, hint)

    def _add(self, key: str, entry: TicketField) -> None:
        self.entries.setdefault(spelling_key(key), []).append(entry)


def read_ticket(text: str, path: str, number: int, link: str) -> Ticket:
    page = MarkdownPage(text)
    header = TicketHeader(page, path)
    written_type = header.get("type")
    older = written_type is not None and LABEL_PREFIX not in written_type.value.lower()
    kind = header.one_of("type", [*TYPES, *_OLDER_TYPES], _labels(TYPES))
    interaction = "hitl"
    if not older or header.get("interaction"):
        interaction = header.one_of("interaction", INTERACTIONS, _labels(INTERACTIONS))
    status = header.one_of("status", _STATUSES, ["OPEN", *map(status_word, CLOSURES)])
    title, owner, blocked = header.get("title"), header.get("owner"), header.get("blocked_by")
    if not page.title and not title:
        raise header.error(None, "the ticket has no title.", "Start it with `# Its title`.")
    blockers, others = read_blockers(blocked.value if blocked else "")
    resolution, answered_by = read_answer(page)
    return Ticket(
        number=number,
        title=page.title.title if page.title else title.value if title else "",
        type=_OLDER_TYPES.get(kind, kind),
        interaction=interaction,
        status="open" if status == "claimed" else status,
        blockers=blockers,
        other_blockers=others,
        question=read_question(page),
        owner=text_of(owner.value) if owner and not says_nothing(owner.value) else None,
        resolution="" if status in ("open", "claimed") else resolution,
        answered_by=answered_by,
        marked_claimed=status == "claimed",
        older=older,
        link=link,
        path=path,
        lines={"title": header.line}
        | {key: header.entries[key][0].line for key in _KEYS if key in header.entries},
    )


def read_question(page: MarkdownPage) -> str:
    section = page.named("Question")
    return section.text if section else ""


def read_answer(page: MarkdownPage) -> tuple[str, str | None]:
    """What the best-named section says, and who is named as having said it."""
    sections = [section for section in page.sections if section.level > 1]
    fitting = (s for title in _ANSWER_TITLES for s in sections if s.title.lower().startswith(title))
    section = next((section for section in fitting if section.entries), None)
    if section is None:
        return "", None
    signed = [b for b in section.blocks if _ANSWERED_BY.fullmatch(b.source)]
    left_out = set(signed)
    said = section._replace(blocks=[b for b in section.blocks if b not in left_out])
    return said.text, signed[-1].text.partition(":")[2].strip() if signed else None


def read_blockers(written: str) -> tuple[list[int], list[str]]:
    """The numbers, and whatever else is named."""
    numbers: list[int] = []
    others = []
    plain = re.sub(r"\([^()]*\)", "", _LINK.sub(r"#\1", written))
    for part in (part.strip(" []`*.") for part in re.split(r"[,;&]| and ", plain)):
        if _NUMBERS.fullmatch(part):
            numbers += map(int, re.findall(r"\d+", part))
        elif named := _NAMED_NUMBER.fullmatch(part):
            numbers.append(int(named[1]))
        elif not says_nothing(re.split(" [—–-] ", part)[0]):
            others.append(part)
    return list(dict.fromkeys(numbers)), others


def draft_ticket(ticket: Ticket) -> str:
    if ticket.older:
        kinds = {new: old for old, new in _OLDER_TYPES.items()}
        fields = [f"Type: {kinds.get(ticket.type, ticket.type)}"]
        if ticket.interaction == "afk":
            fields.append("Interaction: afk")
    else:
        labels = _labels([ticket.type, ticket.interaction])
        fields = [f"Type: {labels[0]}", f"Interaction: {labels[1]}"]
    fields.append(f"Status: {status_word('open', ticket.older)}")
    if ticket.owner:
        fields.append(f"Owner: {inline(ticket.owner)}")
    fields.append(f"Blocked by: {numbers_text(ticket.blockers, ticket.older)}".rstrip())
    header = "\n".join(fields)
    return f"# {inline(ticket.title)}\n\n{header}\n\n{question_section(ticket.question)}"


def question_section(question: str) -> str:
    return f"## Question\n\n{paragraphs(question)}\n"


def answer_text(answer: str, by: str | None) -> str:
    return quoted(answer) + (f"\n\nAnswered by: {inline(by)}" if by else "")


def status_word(status: str, older: bool = False) -> str:
    return status if older else status.upper().replace("-", "_")


def numbers_text(numbers: Sequence[int], older: bool = False) -> str:
    return ", ".join(f"{number:02}" if older else f"#{number}" for number in numbers)


def with_field(text: str, name: str, value: str) -> str:
    """With one field of the header set. `Blocked by:` stays its last."""
    page = MarkdownPage(text)
    header = TicketHeader(page, "the ticket")
    entry = header.get(name)
    neighbour = entry or header.get("blocked_by") or header.get("owner") or header.get("status")
    if neighbour and neighbour.in_front_matter:
        return front_matter.with_keys(text, {entry.key if entry else name: value})
    if entry:
        return page.splice(entry.line, entry.line, [f"{entry.key} {_written(name, value)}"])
    line = f"{_label(name)}: {_written(name, value)}"
    if neighbour is None:
        return f"{line}\n\n{text}"
    place = neighbour.line + (header.get("blocked_by") is None)
    return page.splice(place, place - 1, [line])


def _written(name: str, value: str) -> str:
    return inline(value) if name == "owner" else one_line(value)


def with_blockers(text: str, numbers: Sequence[int], older: bool = False) -> str:
    """With more blockers. Those that are there stay as they are written."""
    entry = TicketHeader(MarkdownPage(text), "the ticket").get("blocked_by")
    kept = [entry.value] if entry and any(read_blockers(entry.value)) else []
    return with_field(text, "blocked_by", ", ".join([*kept, numbers_text(numbers, older)]))


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _labels(words: Sequence[str]) -> list[str]:
    return [LABEL_PREFIX + word for word in words]


def _joined(value: Any) -> str:
    values = value if isinstance(value, list) else [value]
    return ", ".join(str(item) for item in values if item is not None)
