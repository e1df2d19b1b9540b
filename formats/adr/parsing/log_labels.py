"""Takes the heading of a log's entry apart, and names the entry for its id."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ....ontology.keywords import slug
from ...markup.outline import Block, single_spaced
from ..fields.dates import find_dates
from ..fields.status import is_status_remark
from ..names import FileName, mentions_template, series_of
from ..phrases import key_of
from ..vocabulary import Vocabulary, is_placeholder

_SECTION_NUMBER = re.compile(r"\d{1,3}(?:\.\d{1,3}){1,4}\.? +")
_GAP = r"(?:\]|\))?(?: ?[:：.|·—–-]+ ?| |$)"
_CODE = re.compile(
    r"[\[(]?(?P<prefix>(?:[^\W\d_]{1,14}[-_ ]?){0,3}?)#?(?P<digits>\d{1,5})(?P<part>[a-z])?"
    rf"(?![\w/]|[.-]\d){_GAP}"
)
_REMARK = re.compile(r"(?:[(\[]([^()\[\]]{3,80})[)\]]| [—–-] ([^—–]{3,80}))$")
_STAND_IN = re.compile(r"\b(?:X{3,}|N{3,}|YYYY)\b")
_SENTENCE_END = re.compile(r"[.!?](?: |$)|。")
_EDGES = " :：.,|·—–-"
_LONGEST_TITLE = 120


class Label(NamedTuple):
    """The heading or first words of an entry, taken apart."""

    title: str
    prefix: str = ""
    digits: str = ""
    part: str = ""
    date: str | None = None
    status: Block | None = None

    @property
    def is_coded(self) -> bool:
        return bool(self.prefix and self.digits) or self.digits[:1] == "0"


def read_label(heading: Block, vocabulary: Vocabulary) -> Label:
    """Takes apart a heading such as `D-7 (2025-03-01): Use queues [superseded]`."""
    text = single_spaced(heading.text[: 4 * _LONGEST_TITLE])
    if number := _SECTION_NUMBER.match(text):
        # It changes when entries are reordered, so it identifies nothing.
        text = text[number.end() :]
    status = None
    if (remark := _REMARK.search(text)) and is_status_remark(remark[1] or remark[2], vocabulary):
        status = heading._replace(text=remark[1] or remark[2], links=(), bold=())
        text = text[: remark.start()]
    prefix = digits = part = ""
    starts_with_date = any(date.start < 2 for date in find_dates(text, vocabulary))
    if not starts_with_date and (code := entry_code(text, vocabulary)):
        prefix, digits, part = code["prefix"], code["digits"], code["part"] or ""
        text = text[code.end() :]
    text, date = _without_date(text, vocabulary)
    if not digits and (code := entry_code(text, vocabulary)) and code["prefix"]:
        prefix, digits, text = code["prefix"], code["digits"], text[code.end() :]
    word, colon, rest = text.partition(": ")
    if colon and key_of(word) in vocabulary.record_names:
        text = rest
    title = text.strip(_EDGES) or f"{prefix}{digits}{part}" or date or ""
    return Label(title, prefix, digits, part, date, status)


def entry_code(text: str, vocabulary: Vocabulary) -> re.Match[str] | None:
    """Matches `ADR-7`, `D12`, `Decision 3` or `7.`, but not `Phase 2` or `HTTP 2 everywhere`."""
    if not (code := _CODE.match(text)):
        return None
    prefix, is_set_apart = code["prefix"], not code[0].removesuffix(" ")[-1].isalnum()
    is_whole = code.end() == len(text)
    if key_of(prefix) in vocabulary.record_names or code["digits"][0] == "0":
        return (
            code if " " not in prefix.strip() or key_of(prefix) in vocabulary.record_names else None
        )
    if not prefix:
        return code if is_set_apart or is_whole else None
    is_code = (
        prefix.isupper() and " " not in prefix and (is_set_apart or is_whole or len(prefix) < 3)
    )
    return code if is_code else None


def _without_date(text: str, vocabulary: Vocabulary) -> tuple[str, str | None]:
    """Takes a date off the start or the end of a title."""
    for date in find_dates(text, vocabulary):
        before, after = text[: date.start].rstrip("[( "), text[date.end :].lstrip("])日 ")
        if date.day and not (before.strip(_EDGES) and after.strip(_EDGES)):
            return (before + after).strip(_EDGES), date.day
    return text, None


def entry_names(log: str, labels: Sequence[Label]) -> list[FileName]:
    """Names each entry by its number, or else by its title, so that order does not matter."""
    series = [series_of(f"{label.prefix} {label.part}") for label in labels]

    def spellings(label: Label, series: str) -> list[str]:
        words = slug(label.title)[:60].rstrip("-")
        if label.digits:
            code = "-".join(filter(None, (series, str(int(label.digits)))))
            return [code, f"{code}-{words}"]
        return [words, f"{words}-{label.date}" if label.date else words]

    choices = [spellings(*pair) for pair in zip(labels, series, strict=True)]
    uses = Counter(short for short, _ in choices)
    seen: Counter[str] = Counter()
    names = []
    for label, own_series, (short, long) in zip(labels, series, choices, strict=True):
        stem = short if uses[short] == 1 else long
        seen[stem] += 1
        stem = stem if seen[stem] == 1 else f"{stem}-{seen[stem]}"
        number = int(label.digits) if label.digits else None
        names.append(FileName(f"{log}-{stem}", "", label.digits, number, label.date, own_series))
    return names


def first_sentence(text: str) -> str:
    text = single_spaced(text[: 4 * _LONGEST_TITLE])
    if end := _SENTENCE_END.search(text, 12):
        text = text[: end.start()]
    return text if len(text) <= _LONGEST_TITLE else text[: _LONGEST_TITLE - 1].rstrip() + "…"


def is_sample(label: Label, vocabulary: Vocabulary) -> bool:
    """Says whether an entry only shows how to write one."""
    title = label.title
    if is_placeholder(title) or vocabulary.role(title) == "title" or _STAND_IN.search(title):
        return True
    return not (label.digits or label.date) and mentions_template(title, vocabulary)
