"""Writes a new status into a record, in every place that states one."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from ....ontology.documents import Document
from ...display import one_line
from ...markup.outline import ITEM, Block
from ...markup_text import markdown_text
from ..fields.dates import bare_date, labelled_date
from ..layout import FIELD, FRONT_MATTER, SECTION, Entry
from ..parsing.parsed import ParsedRecord
from .index_pages import mark_of
from .source import EditedText
from .wording import FolderWording, Phrase, capitalised, in_case_of, status_term

_ENDINGS = ("superseded", "retired")
_BOX = re.compile(r"\[([ xX])\]")
_WORD, _HISTORY, _VALUE = "word", "history", "value"
"""How a status that says more than one word is changed: its word is replaced, the new one is
added behind it as in a history, or all of it is replaced."""


class StatusEdit(NamedTuple):
    status: str
    reason: str = ""
    day: str = ""
    """When it took effect or ended, if that is to be written."""
    successor: Document | None = None


class _Way(NamedTuple):
    manner: str
    phrase: int
    """Which of the `phrases`."""
    joint: str
    """What stands between the status and a reason on its line."""


def with_status(
    text: str, parsed: ParsedRecord, change: StatusEdit, wording: FolderWording
) -> Iterator[str]:
    """Ways to write the change."""
    # A date or a remark beside "Accepted" is about the acceptance, and stays with it.
    manners = (_HISTORY, _WORD, _VALUE) if change.status in _ENDINGS else (_WORD, _HISTORY, _VALUE)
    reason = one_line(change.reason)
    quoted = f'"{markdown_text(reason)}"'
    reasons = (
        [(": ", reason), (". ", reason), (": ", quoted), (". ", quoted)] if reason else [("", "")]
    )
    choices = range(len(list(phrases(change, wording))))
    for manner, choice, (joint, written) in product(manners, choices, reasons):
        source = EditedText(text, parsed, wording.headers)
        _Writer(
            source, change._replace(reason=written), _Way(manner, choice, joint), wording
        ).write()
        yield source.text()


def has_fixed_keys(parsed: ParsedRecord) -> bool:
    """Whether it is a proposal such as a PEP or KEP, whose tools accept only their own keys."""
    return bool(parsed.body_path or (parsed.series and parsed.series.key))


def phrases(change: StatusEdit, wording: FolderWording) -> Iterator[Phrase]:
    successor = change.successor
    if successor and successor.origin and successor.is_record:
        for reference in wording.references(successor):
            yield from wording.superseded(reference)
    elif successor:
        phrase = wording.status(change.status)
        yield phrase._replace(rest=f" (`{successor.id}`)")
    else:
        yield wording.status(change.status)


class _Writer:
    def __init__(
        self, source: EditedText, change: StatusEdit, way: _Way, wording: FolderWording
    ) -> None:
        self._source, self._parsed = source, source.parsed
        self._change, self._way = change, way
        self._wording = wording
        self._vocabulary = source.parsed.layout.vocabulary
        self._phrase = self._phrase_like("")

    def write(self) -> None:
        source, change = self._source, self._change
        places = self._places()
        key = source.header.key("status")
        if change.status == "active" and change.day and self._replace_date():
            self._change = change = change._replace(day="")
        if has_fixed_keys(self._parsed):
            self._write_fixed_keys(source.header.key_for("status"))
        elif key or (source.header.text and not places):
            self._write_front_matter(key or "status", is_only_place=not places)
        elif self._parsed.is_row and not places:
            self._write_cell(self._parsed.first_line, change.reason)
        elif not places:
            field = f"{self._wording.label('status')}: {self._sentence('Status', change.reason)}"
            source.add_field(field)
        for entry in places:
            self._write_entry(entry, change.reason if entry is places[-1] else "")
        for row in set(source.summary_rows()) - {entry.line for entry in places}:
            self._write_cell(row, "")

    def _phrase_like(self, old: str) -> Phrase:
        """Returns the chosen phrase, in the language of the status that it replaces."""
        found = list(phrases(self._change, self._wording.in_language_of(old)))
        return found[min(self._way.phrase, len(found) - 1)]

    def _places(self) -> list[Entry]:
        """Returns the entries that state a status; if none does, the first that is meant to."""
        entries, status = self._source.entries("status"), self._parsed.status
        if status.text and "status" not in self._parsed.layout.entries:
            banners = (line for block in self._parsed.layout.preamble for line in block.lines())
            entries = [Entry([b], b.line, FIELD) for b in banners if b.line == status.line]
        # AsciiDoc's `{status}` repeats an attribute, and holds no word of its own.
        entries = [e for e in entries if "{status}" not in self._source.line(e.line)]
        stating = [entry for entry in entries if self._claim(entry)]
        return stating or entries[:1]

    def _claim(self, entry: Entry) -> Block | None:
        """Returns the line of an entry that holds the status word."""
        lines = [line for value in entry.values for line in value.lines()]
        lines.sort(key=lambda line: line.line != self._parsed.status.line)
        return next((line for line in lines if status_term(line.text, self._vocabulary)), None)

    def _write_cell(self, row: int, reason: str) -> None:
        source, span = self._source, self._source.cell(row, "status")
        if span or self._parsed.is_row:
            old = source.line(row)[slice(*span)].strip("*_") if span else ""
            sentence = self._sentence(old or "Status", reason)
            source.set_cell(row, "status", self._wording.label("status"), sentence)

    def _write_fixed_keys(self, key: str) -> None:
        """Writes the status into a header whose keys are fixed.

        The status is one word, the successor has its own key, and a reason goes elsewhere.
        """
        source, change, header = self._source, self._change, self._source.header
        word, _ = self._header_word()
        header.set(key, word)
        successor = change.successor
        if successor and successor.origin and successor.is_record:
            names = self._wording.names(successor)
            name = names[min(self._way.phrase, len(names) - 1)]
            header.extend(header.key_for("superseded_by"), [name])
        if change.reason or change.day:
            self._phrase = Phrase("", word)
            sentence = self._sentence("Status", change.reason)
            if self._parsed.body_path:
                header.add_comment(key, sentence)
            else:
                source.add_paragraph(source.title_end(), sentence)

    def _header_word(self) -> tuple[str, Phrase]:
        """Returns the new status, in the language and case of the header's."""
        stated = (
            e for e in self._parsed.layout.entries.get("status", ()) if e.place == FRONT_MATTER
        )
        old = next((value.text for entry in stated for value in entry.values), "")
        term, phrase = status_term(old, self._vocabulary), self._phrase_like(old)
        return in_case_of(old[term.start : term.end] if term else "status", phrase.word), phrase

    def _write_front_matter(self, key: str, is_only_place: bool) -> None:
        source, change = self._source, self._change
        word, phrase = self._header_word()
        written = word + phrase.rest if is_only_place else word
        if source.header.is_list(key):
            source.header.add_step(key, written, change.day)
        else:
            source.header.set(key, written)
            if change.day and is_only_place:
                source.header.set("date" if change.status == "active" else "ended", change.day)
        if change.reason and is_only_place:
            source.header.set("retirement_reason", change.reason)

    def _write_entry(self, entry: Entry, reason: str) -> None:
        source, claim = self._source, self._claim(entry)
        self._phrase = self._phrase_like(claim.text if claim else "")
        if (
            entry.line == self._parsed.first_line
            and self._parsed.entry_lines
            and claim
            and not self._parsed.is_row
        ):
            self._write_remark(claim, reason)
            return
        has_room = entry.place == SECTION and bool(entry.values)
        inline = "" if has_room else reason
        if claim is None or self._parsed.status.ambiguous or self._way.manner == _VALUE:
            source.set_value(entry, self._sentence("Status", inline))
        elif not self._tick(entry, inline):
            self._change_claim(entry, claim, inline)
        if has_room and reason:
            source.add_paragraph(self._last_line(entry), reason)

    def _write_remark(self, claim: Block, reason: str) -> None:
        """Changes the status behind the title of a log's entry, which has room for one word."""
        source, line = self._source, self._source.line(claim.line)
        term = status_term(claim.text, self._vocabulary)
        if not term or (start := line.rfind(claim.text)) < 0:
            return
        word = in_case_of(claim.text[term.start : term.end], self._phrase.word)
        source.replace(claim.line, start + term.start, start + term.end, word)
        if self._rest(reason) and len(self._places()) == 1:
            source.add_field(f"{self._wording.label('status')}: {self._sentence('Status', reason)}")

    def _change_claim(self, entry: Entry, claim: Block, reason: str) -> None:
        source, phrase = self._source, self._phrase
        term = status_term(claim.text, self._vocabulary, self._parsed.status.value)
        term = term or status_term(claim.text, self._vocabulary)
        assert term
        old = claim.text[term.start : term.end]
        is_bare = not any(map(str.isalnum, claim.text[: term.start] + claim.text[term.end :]))
        if self._is_history(entry) or (self._way.manner == _HISTORY and not is_bare):
            self._add_to_history(entry, claim, self._sentence(capitalised(old), reason))
            return
        if not (span := source.span(claim, term.start, term.end)):
            return
        line = source.line(claim.line)
        end = source.value_end(claim) if not is_bare else source.past_markup(claim.line, span[1])
        end = len(line[:end].rstrip(".。"))
        source.replace(claim.line, end, end, self._rest(reason))
        source.replace(claim.line, *span, in_case_of(old, phrase.word))
        if phrase.mark and not mark_of(claim.text) and is_bare:
            start = len(line[: span[0]].rstrip("*_"))
            source.replace(claim.line, start, start, f"{phrase.mark} ")
        elif mark := mark_of(claim.text):
            line = source.line(claim.line)
            if found := re.search(f"{re.escape(mark)} ?", line):
                new = found[0].replace(mark, phrase.mark) if phrase.mark else ""
                source.replace(claim.line, *found.span(), new)

    def _is_history(self, entry: Entry) -> bool:
        """Whether it lists several states, none of which is to be rewritten."""
        items = [value.text for value in entry.values if value.kind == ITEM]
        stating = sum(status_term(text, self._vocabulary) is not None for text in items)
        return stating > 1 and self._way.manner != _VALUE

    def _add_to_history(self, entry: Entry, claim: Block, sentence: str) -> None:
        source = self._source
        bullet = re.match(r"\s*[-*+] ", source.line(claim.line))
        if claim.kind == ITEM and claim.line != entry.line and bullet:
            last = [value for value in entry.values if value.kind == ITEM][-1]
            source.add_line(last.line + last.text.count("\n"), bullet[0] + sentence)
        elif entry.place == SECTION:
            source.add_paragraph(source.paragraph_end(claim.line), sentence)
        else:
            end = source.value_end(claim)
            stop = "" if claim.text.endswith((".", "。")) else "."
            source.replace(claim.line, end, end, f"{stop} {sentence}")

    def _tick(self, entry: Entry, reason: str) -> bool:
        """Moves the tick in a list of boxes. False if it is no such list, or lacks the box."""
        source, boxes = self._source, []
        for number in range(entry.line, self._last_line(entry) + 1):
            line = source.line(number)
            for box in _BOX.finditer(line):
                term = status_term(line[box.end() :], self._vocabulary)
                if term:
                    boxes.append((number, box, term))
        if not any(term.meaning == self._change.status for _, _, term in boxes):
            return False
        for number, box, term in reversed(boxes):
            if term.meaning == self._change.status:
                end = box.end() + term.end
                source.replace(number, end, end, self._rest(reason))
            source.replace(
                number,
                box.start(1),
                box.end(1),
                "x" if term.meaning == self._change.status else " ",
            )
        return True

    def _replace_date(self) -> bool:
        """Replaces the record's date where it stands. False if it states none."""
        source, layout, day = self._source, self._parsed.layout, self._change.day
        if key := source.header.key("date"):
            source.header.set(key, day)
        is_history = any(map(self._is_history, source.entries("status")))
        began = None if is_history else self._parsed.status.began
        dated = labelled_date(layout, "date") or began or bare_date(layout)
        if dated is None:
            return key is not None
        old = dated.block.text[dated.written.start : dated.written.end]
        numbers = {dated.block.line, *(entry.line for entry in source.entries("date"))}
        for number in numbers:
            if (start := source.line(number).find(old)) >= 0:
                source.replace(number, start, start + len(old), day)
        return True

    def _sentence(self, model: str, reason: str) -> str:
        phrase = self._phrase
        return f"{phrase.mark} {in_case_of(model, phrase.word)}{self._rest(reason)}".lstrip()

    def _rest(self, reason: str) -> str:
        """Returns what follows the status word."""
        rest = self._phrase.rest
        if self._change.day:
            rest += f" ({self._change.day})"
        return rest + self._way.joint + reason if reason else rest

    def _last_line(self, entry: Entry) -> int:
        last = entry.values[-1]
        return self._source.paragraph_end(last.line + last.text.count("\n"))
