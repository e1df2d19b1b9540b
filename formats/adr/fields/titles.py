"""Reads a record's title, without the number or `ADR 7:` in front of it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...markup.outline import ITEM, Block, single_spaced
from ..layout import FRONT_MATTER, Layout
from ..names import FileName, series_of
from ..phrases import key_of
from ..vocabulary import Vocabulary, is_placeholder

_SEPARATOR = r"(?: ?[:：|] ?|[.)] | [-–—]+ |[–—]|、)"
_NUMBERED = re.compile(
    r"[^\w\[{<]{0,4}\[?(?P<words>(?:[^\W\d]+(?![^\W\d])[-:]? ?){0,5}?)[-_ #№]{0,3}"
    r"(?:(?P<date>\d{4}-\d\d-\d\d|\d{8})|(?P<digits>\d{1,7})(?:[a-z]|\.\d\d?(?=:))?"
    r"|(?P<blank>[Xx]{1,4}|N{3,4}|NUMBER|[{<\[]{1,2}\w{1,12}[}>\]]{1,2}))"
    rf"(?P<separator>\]{_SEPARATOR}? ?|{_SEPARATOR}|[-_.](?=[^\W\d])| |\.?$)"
)
_LONGEST_PREFIX = 120
_LABELLED = re.compile(r"\[?([^:：\]]{1,40}?)(?:\]:? | ?[:：] ?| [-–—] )")
_PROJECT = re.compile(r"[^:]{1,40}? [-–—] (?=\S*ADR\S*\d [-–—] )")


class Title(NamedTuple):
    text: str
    line: int
    number: int | None = None
    prefix: str = ""
    """What was taken off the front, as written."""

    @property
    def marked(self) -> bool:
        """Whether it calls the page a record, as `ADR 7:` does."""
        return any(word in self.prefix.lower() for word in ("adr", "decision"))


def read_titles(layout: Layout, name: FileName) -> list[Title]:
    """Returns each title that the record states, the one to use first. A text may be empty."""
    return [split_title(block, name, layout.vocabulary) for block in _stated(layout)]


def _stated(layout: Layout) -> Iterator[Block]:
    entries = [entry for entry in layout.entries.get("title", ()) if entry.values]
    yield from (entry.values[0] for entry in entries if entry.place == FRONT_MATTER)
    if layout.title:
        yield layout.title
    yield from (next(e.values[0].lines(), e.values[0]) for e in entries if e.place != FRONT_MATTER)
    if layout.title and layout.sections and not layout.preamble:
        subtitle = layout.sections[0]
        if subtitle.role is None and not subtitle.heading.text[:1].isdigit():
            yield subtitle.heading
    elif not layout.title and layout.preamble:
        first = next(layout.preamble[0].lines(), layout.preamble[0])
        is_field = layout.field(first) or (first.kind == ITEM and ": " in first.text)
        if len(first.text) < 120 and first.text[-1:] not in ".:" and not is_field:
            yield first


def split_title(block: Block, name: FileName, vocabulary: Vocabulary) -> Title:
    text = single_spaced(block.text)
    project = _PROJECT.match(text, 0, _LONGEST_PREFIX)
    numbered = _NUMBERED.match(text, project.end() if project else 0, _LONGEST_PREFIX)
    number, end = None, 0
    if numbered and _is_identifier(numbered, name, vocabulary):
        end = numbered.end()
        number = int(numbered["digits"]) if numbered["digits"] else None
    elif (label := _LABELLED.match(text)) and key_of(label[1]) in vocabulary.record_names | {
        "title"
    }:
        end = label.end()
    elif key_of(text[:50].removesuffix("(ADR)")) in vocabulary.record_names:
        end = len(text)
    return Title(text[end:].strip(), block.line, number, text[:end])


def _is_identifier(numbered: re.Match[str], name: FileName, vocabulary: Vocabulary) -> bool:
    """Tells `7. Title` and `ADR 7 Title` from `7 rules for logs` and `Java 17: a plan`."""
    words, digits, separator = numbered["words"], numbered["digits"] or "", numbered["separator"]
    key = key_of(words)
    if numbered["blank"] and key != "adr" and (words[-1:].isalpha() or not separator):
        return False
    coded = "adr" in key.split() and " " not in words.strip()
    if coded or key in vocabulary.record_names or (key and series_of(words) == name.series):
        return True
    if key:
        return False
    if digits[:1] == "0" or numbered["date"]:
        return True
    if separator in (" ", "-", "_", "."):
        capital = numbered.string[numbered.end() :][:1].isupper()
        return bool(digits) and int(digits) == name.number and capital
    return len(digits) < 4 or int(digits) == name.number


def is_real(title: Title, vocabulary: Vocabulary) -> bool:
    return not is_placeholder(title.text) and vocabulary.role(title.text) != "title"


def title_from_name(name: FileName) -> str:
    words = single_spaced(re.sub(r"[-_]+", " ", name.subject).strip(" ."))
    return words[0].upper() + words[1:] if words else name.stem
