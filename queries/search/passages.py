"""Quoting: cuts an entity into passages, and finds the one that best holds some words."""

from __future__ import annotations

import math
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ...ontology import facts
from ...ontology.documents import Document, Fields, Origin, headline
from ...ontology.text import split_words, stems
from .terms import SearchTerm, positions_of, terms_in

if TYPE_CHECKING:
    from ..results import Passage

_LONGEST_QUOTE = 320
# A passage is about its heading too, but less surely so.
_FROM_HEADING = 0.6
# The title is shown anyway, so a passage should add the other terms.
_SAID_BY_TITLE = 0.4
_STATEMENT_BONUS, _CODE_PENALTY = 1.25, 0.6
_SHORT_PASSAGE, _SHORT_PENALTY = 40, 0.7

_HEADING = re.compile(r"(#{1,6}|={1,6}) +(.*)")
_UNDERLINE = re.compile(r"""([=\-~^"'*+#])\1{2,}""")
_ITEM = re.compile(r"(?:[-*+•]+|\d{1,3}[.)]) +|(?=\|)")
_COMMENT = re.compile(r"^ *<!--.*?(?:-->|\Z)", re.DOTALL | re.MULTILINE)
_NOT_PROSE = re.compile(
    r"```|~~~|image:|!\[|[|+] ?[-:=]{2}"
    r"|\.\. (?!(?:note|warning|important|caution|tip):: )"  # a directive, unless it has prose
    r"|\[[^\]]*\]: "  # a link's definition
    r"|[-*] \[[^\]]*\]\(#[^)]*\)$"  # an entry in a table of contents
)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_RST_MARKUP = re.compile(r" ?\[[#*\w]{1,20}\]_|:[\w:-]{1,30}:(?=`)|^\.\. \w+:: ")
_RST_LINK = re.compile(r"`([^`<]*?) ?(?:<[^`<>]*>)?`__?")
_SENTENCE_START = re.compile(r"(?<=[.!?])\s+|(?<=。)")
_REJECTING = re.compile(r"\b(rejected|discarded|declined|dismissed|not chosen)\b", re.IGNORECASE)


class Paragraph(NamedTuple):
    """A paragraph, list item or table row of a record, or one field of another entity."""

    text: str
    offset: int
    """How many lines of the body lie before it."""
    headings: tuple[str, ...] = ()
    """The headings that it lies under, without the title."""
    field: str = "body"
    is_code: bool = False


def paragraphs(document: Document) -> list[Paragraph]:
    fields = document.fields
    if "body" in fields and (found := list(_split(fields["body"]))):
        return found
    texts = facts.searched_parts(document.merged())
    found = [Paragraph(text, 0, field=name) for name, text in texts.items() if name != "body"]
    return [each for each in found if each.field != "title"] or found


def _split(body: str) -> Iterator[Paragraph]:
    body = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), body)
    outline = _Outline()
    lines: list[str] = []
    start, is_code = 0, False
    for offset, raw in enumerate([*body.split("\n"), ""]):
        line, was_code = raw.strip(), is_code
        if line.startswith("```"):
            is_code = not is_code
        if line[:1].isalpha() and not line.startswith("image:"):
            start = start if lines else offset
            lines.append(line)
            continue
        heading = None if is_code else _HEADING.match(line)
        is_rule = _UNDERLINE.fullmatch(line)
        if is_rule and len(lines) == 1 and not is_code and len(line) + 3 >= len(lines[0]):
            outline.underlined(line[0], lines.pop())
        is_text = line and not (heading or is_rule or _NOT_PROSE.match(line))
        if lines and (not is_text or _ITEM.match(line)):
            yield Paragraph("\n".join(lines), start, outline.headings, is_code=was_code)
            lines = []
        if heading:
            outline.open(len(heading[1]), heading[2])
        elif is_text:
            start = start if lines else offset
            lines.append(line)


class _Outline:
    """The headings above the line that is being read."""

    def __init__(self) -> None:
        self.headings: tuple[str, ...] = ()
        self._open: dict[int, str] = {}
        self._underlines: list[str] = []
        self._has_title = False

    def open(self, level: int, text: str) -> None:
        self._open = {outer: kept for outer, kept in self._open.items() if outer < level}
        if self._has_title or level > 1:
            self._open[level] = text
        self._has_title = True
        self.headings = tuple(self._open.values())

    def underlined(self, character: str, text: str) -> None:
        if character not in self._underlines:
            self._underlines.append(character)
        self.open(self._underlines.index(character) + 1, text)


def best_passage(document: Document, terms: Sequence[SearchTerm]) -> Passage | None:
    """The passage with the most weight of these terms. Where none has any, what was decided."""
    by_form = positions_of(terms)

    found = paragraphs(document)
    if not found:
        return None
    statement = _statement_among(document, found)
    in_title = terms_in(headline(document.fields) or "", by_form)
    in_headings = {each: terms_in(" ".join(each), by_form) for each in {p.headings for p in found}}
    weights = [t.weight * (_SAID_BY_TITLE if p in in_title else 1) for p, t in enumerate(terms)]

    def weight(positions: set[int]) -> float:
        return math.fsum(weights[position] for position in positions)

    def score(paragraph: Paragraph) -> float:
        own, factor = terms_in(paragraph.text, by_form), 1.0
        if paragraph is statement:
            own, factor = own | in_title, _STATEMENT_BONUS
        elif paragraph.is_code:
            factor = _CODE_PENALTY
        elif len(paragraph.text) < _SHORT_PASSAGE and not _ITEM.match(paragraph.text):
            factor = _SHORT_PENALTY
        above = in_headings[paragraph.headings] - own
        return factor * (weight(own) + _FROM_HEADING * weight(above))

    best = max([statement, *found] if statement else found, key=score)
    passage = quote(document, best, {form: terms[p].weight for form, p in by_form.items()})
    if best is not statement and (option := _turned_down(document.fields, best)):
        passage["turned_down"] = option
    return passage


def quote(document: Document, paragraph: Paragraph, weights: Mapping[str, float]) -> Passage:
    """A paragraph on one line. A long one starts at the sentence with the weightiest words."""
    text, start = paragraph.text, 0
    if len(text) > _LONGEST_QUOTE:
        starts = [0, *(match.end() for match in _SENTENCE_START.finditer(text))]

        def weight(sentence: tuple[int, int]) -> float:
            words = split_words(text[sentence[0] : sentence[1]])
            return sum(weights[word] for word in sorted(weights.keys() & words))

        start, _ = max(zip(starts, [*starts[1:], len(text)], strict=True), key=weight)
    shown = _without_markup(text[start : start + 4 * _LONGEST_QUOTE])
    if len(shown) > _LONGEST_QUOTE:
        cut = shown[:_LONGEST_QUOTE]
        shown = f"{cut.rpartition(' ')[0] or cut}…"
    passage: Passage = {"text": shown, "line": None}
    if origin := document.origin:
        place = _place(origin, paragraph.field, paragraph.offset + text.count("\n", 0, start))
        passage["path"], passage["line"] = place
    return passage


def _without_markup(text: str) -> str:
    if item := _ITEM.match(text):
        text = text[item.end() :]
    text = _RST_LINK.sub(r"\1", _RST_MARKUP.sub("", text))
    # Twice, since an image may lie in a link.
    text = _LINK.sub(r"\1", _LINK.sub(r"\1", text))
    return " ".join(text.replace("**", "").replace("`", "").split())


def _place(origin: Origin, field: str, offset: int) -> tuple[str, int]:
    is_prose = origin.series is not None or origin.path.endswith(".md")
    if field != "body" or not is_prose:
        return origin.path, origin.place(field)["line"]
    # Some proposals keep their text in a file beside the one that states their status.
    memo = origin.memo if isinstance(origin.memo, dict) else {}
    beside = posixpath.basename(memo.get("body_path", origin.path))
    return posixpath.join(posixpath.dirname(origin.path), beside), origin.lines.get(
        "body", 1
    ) + offset


def _statement_among(document: Document, found: list[Paragraph]) -> Paragraph | None:
    """The paragraph in which the entity starts to say what was decided."""
    opening = split_words(document.fields.get("statement", "")[:80])[:5]
    if not opening:
        return None
    lines = document.origin.lines if document.origin else {}
    offset = lines.get("statement", 0) - lines.get("body", 1)
    at_line = (each for each in found if each.field == "statement" or each.offset == offset)
    by_words = (each for each in found if split_words(each.text[:80])[:5] == opening)
    return next(at_line, None) or next(by_words, None)


def _turned_down(fields: Fields, paragraph: Paragraph) -> str | None:
    """The option that a paragraph names or lies under, if the record shows that it lost."""
    labels = [_without_markup(text) for text in (*paragraph.headings, paragraph.text)]
    options = dict(zip(fields.get("outcomes", ()), fields.get("options", ()), strict=False))
    named = (_option_named(label, options) for label in labels)
    outcome = next(filter(None, named), None)
    if outcome and fields.get("chosen") in options:
        return None if outcome == fields["chosen"] else options[outcome]
    for depth, heading in enumerate(paragraph.headings):
        if _REJECTING.search(heading):
            return options[outcome] if outcome else labels[min(depth + 1, len(labels) - 2)]
    return None


def _option_named(label: str, options: Mapping[str, str]) -> str | None:
    """The outcome of the longest option that a heading or list item starts with."""
    words = stems(label[: 2 * _LONGEST_QUOTE])
    wordings = {outcome: stems(option) for outcome, option in options.items()}
    fitting = [o for o, wording in wordings.items() if wording and words[: len(wording)] == wording]
    return max(fitting, key=lambda outcome: len(wordings[outcome]), default=None)
