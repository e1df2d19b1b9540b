"""What a record says about the records it refers to: that it replaces, amends or mentions them.

Supersession takes a decision out of force, so it is read only from a sentence that plainly says
so of this record. Negated and hypothetical sentences, and those about others, are mentions.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from ...markup.outline import ITEM, Block
from ..layout import Layout, Section
from ..phrases import DATE_MASK, PUNCTUATION, REFERENCE_MASK, Term, key_of, mask, words_of
from ..vocabulary import LINK_LABELS, RELATIONS, Vocabulary
from .dates import find_dates
from .references import (
    FOREIGN,
    NUMBER,
    RecordReference,
    find_references,
    may_refer,
    number_in,
    rest_of_range,
    with_unmarked,
)
from .status import Status

MENTION = "relates_to"
_INVERSE = dict(
    zip(RELATIONS, ("superseded_by", "supersedes", "amended_by", "amends"), strict=True)
)
_PARTIAL = {"supersedes": "amends", "superseded_by": "amended_by"}
_IDLE = PUNCTUATION | {"filler", "self", "partly", "date", "number", "agent_before", "or", "and"}
_DOUBT = frozenset({"not", "maybe"})
_NEW_LINE_OF_THOUGHT = re.compile(r"\n(?=[A-Z])")
_WINDOW = 60
"""How many terms before a verb can belong to its subject."""
_LONGEST_GAP = 8
_LONGEST_SENTENCE = 400
_PART_LETTER = re.compile(r"[A-H]\d?(?![\w#+-])")
_PART_AFTER_DASH = re.compile(r"[-–—] [a-z]\w* (?:\w+ )?[A-H]\d?(?![\w#+-])")
"""As in `ADR 7 — shell variant B`. A title there would start with a capital."""
_VERDICT = re.compile(r"[:.(—–-] ?(\w+)")


class Stated(NamedTuple):
    relation: str
    reference: RecordReference
    written: str
    line: int
    declared: bool
    """It stands in the header or the status, not in running text."""


def read_relations(layout: Layout, status: Status, series: str) -> Iterator[Stated]:
    """Yields the references in a record's labelled fields, its status, and its running text."""
    yield from declared_relations(layout, status, series)
    vocabulary = layout.vocabulary
    for block in layout.preamble:
        if may_refer(block, series):
            yield from _Passage(block, series, vocabulary, False).stated(True)
    if layout.title:
        yield from mentions(layout.title, series, vocabulary)
    for section in layout.sections:
        states_nothing = section.weighs_options or _is_example_or_rejected(section, vocabulary)
        for block in (section.heading, *section.blocks):
            if not may_refer(block, series):
                continue
            if states_nothing or (
                block is section.heading and not _is_a_statement(section, vocabulary)
            ):
                yield from mentions(block, series, vocabulary)
            else:
                yield from _Passage(block, series, vocabulary, False).stated(False, status.partly)


def declared_relations(layout: Layout, status: Status, series: str) -> Iterator[Stated]:
    """Yields the references in a record's labelled fields and its status."""
    vocabulary = layout.vocabulary
    for relation in LINK_LABELS:
        for value in layout.values(relation):
            yield from listed(relation, value, series, vocabulary)
    for value in status.successor_lines:
        relation = "amended_by" if status.partly else "superseded_by"
        yield from listed(relation, value, series, vocabulary)
    for block in layout.values("status"):
        if block.links or not block.text.isalpha():
            yield from _Passage(block, series, vocabulary, True).stated(True)


def _is_a_statement(section: Section, vocabulary: Vocabulary) -> bool:
    """Whether a heading states a relation, as `Supersedes ADR 1`. Most name a topic."""
    return not section.parent and vocabulary.links.starts(section.heading.text, *RELATIONS)


def _is_example_or_rejected(section: Section, vocabulary: Vocabulary) -> bool:
    if section.role:
        return section.role == "example"
    openings = (section.heading, *section.blocks[:1])
    return any(vocabulary.statuses.starts(block.text, "rejected") for block in openings)


def listed(relation: str, value: Block, series: str, vocabulary: Vocabulary) -> Iterator[Stated]:
    """Yields the references in the value of a label such as `Supersedes`."""
    passage = _Passage(value, series, vocabulary, True)
    objects, whole = passage.objects(0)
    before = passage.terms[: objects[0]] if objects else []
    if any(term.meaning == "partly" for term in before) or not (whole or relation.endswith("_by")):
        relation = _PARTIAL.get(relation, relation)
    return passage.state(passage.qualified(objects, relation), True)


def mentions(block: Block, series: str, vocabulary: Vocabulary) -> Iterator[Stated]:
    """Yields a block's references without reading what is said of them."""
    line, position = block.line, 0
    for found in find_references(block, series, vocabulary):
        line += block.text.count("\n", position, found.start)
        position = found.start
        yield Stated(MENTION, found, block.text[found.start : found.end], line, False)


def _is_quoted(before: str) -> bool:
    """Whether the end of a text lies inside quotation marks or inline code."""
    if before.count("`") % 2 or before.count('"') % 2:
        return True
    return any(
        before.rfind(opening) > before.rfind(closing) for opening, closing in ("“”", "«»", "「」")
    )


class _Passage:
    """One block as a row of terms, in which each reference is a single term."""

    def __init__(self, block: Block, series: str, vocabulary: Vocabulary, unmarked: bool) -> None:
        self._block = block
        self._vocabulary = vocabulary
        found = find_references(block, series, vocabulary)
        if unmarked:
            found = with_unmarked(block, found, vocabulary)
        self._references = {reference.start: reference for reference in found}
        self.terms: list[Term] = []
        if found:
            text = _NEW_LINE_OF_THOUGHT.sub(";", mask(block.text, found, REFERENCE_MASK))
            if unmarked:
                text = mask(text, find_dates(text, vocabulary), DATE_MASK)
            self.terms = vocabulary.links.scan(text)
        self._meanings = [term.meaning for term in self.terms]

    def stated(self, declared: bool, partly_superseded: bool = False) -> Iterator[Stated]:
        relations: dict[int, str] = {}
        start = 0
        for index, meaning in enumerate(self._meanings):
            if meaning == "stop":
                start = index + 1
            elif meaning in RELATIONS and self._is_asserted(index):
                subject = range(max(start, index - _WINDOW), index)
                found = self._verb_last(subject, index) or self._verb_first(
                    subject, index, declared or partly_superseded
                )
                if partly_superseded:
                    found = {
                        i: "amended_by" if r == "superseded_by" else r for i, r in found.items()
                    }
                relations |= found
                start = max([start, *(taken + 1 for taken in found)])
        return self.state(relations, declared)

    def _is_asserted(self, verb: int) -> bool:
        """Whether a link word is meant, and not asked, quoted, turned down or another word."""
        text, term = self._block.text, self.terms[verb]
        following = self.terms[verb + 1 : verb + _WINDOW]
        stop = next((t for t in following if t.meaning == "stop"), None)
        rest = text[term.end : stop.start if stop else term.end + _LONGEST_SENTENCE]
        if stop and text[stop.start] in "?？":
            return False
        if _is_quoted(text[max(0, term.start - _LONGEST_SENTENCE) : term.start]):
            return False
        if particle := self._vocabulary.separable.get(key_of(text[term.start : term.end])):
            return particle in words_of(rest)
        # As in the list item `Supersede ADR 1: rejected, since most of it holds.`
        verdicts = _VERDICT.finditer(text, term.end, term.end + len(rest) + 30)
        is_option = key_of(text[: min(term.start, 200)]) == "" and self._block.kind == ITEM
        rejected = (self._vocabulary.statuses.meanings.get(key_of(v[1])) for v in verdicts)
        return not (is_option and "rejected" in rejected)

    def state(self, relations: dict[int, str], declared: bool) -> Iterator[Stated]:
        text, line, position = self._block.text, self._block.line, 0
        for index, term in enumerate(self.terms):
            reference = self._references.get(term.start) if term.meaning == "reference" else None
            if reference and (index in relations or not reference.unmarked):
                line += text.count("\n", position, term.start)
                position = term.start
                written = text[reference.start : reference.end]
                first = Stated(relations.get(index, MENTION), reference, written, line, declared)
                yield first
                if first.relation != MENTION:
                    yield from self._rest_of_range(first)

    def _range_from(self, reference: RecordReference) -> tuple[str, range, int]:
        """Returns the series, further numbers and end of the range that a reference may start."""
        text, start, end = self._block.text, reference.start, reference.end
        target = reference.target if reference.form == NUMBER else number_in(text[start:end])
        if not target or reference.form == FOREIGN:
            return "", range(0), end
        series, _, first = target.rpartition("/")
        return series, *rest_of_range(text, end, int(first), self._vocabulary)

    def _rest_of_range(self, first: Stated) -> Iterator[Stated]:
        series, numbers, end = self._range_from(first.reference)
        written = self._block.text[first.reference.start : end]
        for number in numbers:
            # Numbering has gaps, so only a missing last one is a fault.
            is_last = number == numbers[-1]
            each = RecordReference(
                first.reference.start, end, NUMBER, f"{series}/{number}", not is_last
            )
            yield Stated(first.relation, each, written, first.line, first.declared and is_last)

    def objects(self, start: int) -> tuple[list[int], bool]:
        """Returns the references listed from `start`, and whether the list is of whole records."""
        found: list[int] = []
        whole, gap, depth = True, 0, 0
        for index in range(start, len(self._meanings)):
            meaning = self._meanings[index]
            if meaning in RELATIONS or meaning in ("stop", "see") or gap > _LONGEST_GAP:
                break
            if not found and (meaning in _DOUBT or (not whole and self._is_bare_number(index))):
                break
            depth = max(0, depth + (meaning == "open") - (meaning == "close")) if found else 0
            joined = self._meanings[index - 1] in ("comma", "and", "or", "reference")
            if meaning == "reference" and not depth and (joined or not found):
                found.append(index)
                gap = 0
            elif not depth:
                gap += 1
                whole = whole and bool(found or (meaning in _IDLE and meaning != "partly"))
        return found, whole

    def _is_bare_number(self, index: int) -> bool:
        """Whether a number stands with nothing to mark it as a record.

        After other words, as in `Supersedes version 2`, it counts something else.
        """
        reference = self._references.get(self.terms[index].start)
        if reference is None or not reference.unmarked or reference.form != NUMBER:
            return False
        return self._block.text[reference.start] != "0"

    def _verb_first(self, subject: range, verb: int, lenient: bool) -> dict[int, str]:
        """`This record supersedes X`, `Accepted, amended by X`."""
        before = self._meanings[subject.start : subject.stop]
        if "reference" in before or _DOUBT.intersection(before):
            return {}
        relation = self._meanings[verb]
        objects, whole = self.objects(verb + 1)
        breaks = [i for i, meaning in enumerate(before) if meaning in PUNCTUATION]
        clause = before[breaks[-1] + 1 :] if breaks else before
        joined = clause[-1:] == ["and"] and (lenient or clause[0] == "self")
        # In `the limit (updated by X)` the brackets speak of what stands before them.
        is_aside = bool(breaks) and before[breaks[-1]] == "open" and "word" in before[: breaks[-1]]
        is_idle = _IDLE.issuperset(clause) and (lenient or "self" in clause or not is_aside)
        own = is_idle or joined or self._follows_a_status(subject)
        if not objects or not (own or lenient):
            return {}
        text = self._block.text[self.terms[verb].start : self.terms[verb].end]
        partly = "partly" in before or self._vocabulary.statuses.find(text, "partly")
        passive = relation.endswith("_by")
        if partly or not own or not (whole or passive):
            relation = _PARTIAL.get(relation, relation)
        return self.qualified(objects, relation)

    def qualified(self, objects: list[int], relation: str) -> dict[int, str]:
        """Gives each object its relation: partial in `X (in part)`, `X §2` and `X's cache`."""
        relations = {}
        for index in objects:
            reference, end = self._references.get(self.terms[index].start), self.terms[index].end
            end = self._range_from(reference)[2] if reference else end
            following = bisect_left(self.terms, end, index + 1, key=lambda term: term.start)
            after = self._meanings[following : following + 2]
            partial = "partly" in after and after[0] not in ("stop", "and")
            owns = self._block.text[end : end + 2] in ("'s", "’s") and not relation.endswith("_by")
            limited = relation == "supersedes" and self._starts_a_limit(end)
            relations[index] = (
                _PARTIAL.get(relation, relation) if partial or owns or limited else relation
            )
        return relations

    def _starts_a_limit(self, position: int) -> bool:
        """Whether words such as `rule B` or `for mobile clients` follow, and not a title."""
        after = self._block.text[position : position + 40].lstrip(" ,(")
        first, _, rest = after.partition(" ")
        if (first.isalpha() and _PART_LETTER.match(rest)) or _PART_AFTER_DASH.match(after):
            return True
        is_numbered = rest[:1].isdigit()
        if is_numbered and key_of(first) in self._vocabulary.record_names - {"adr"}:
            return True
        return (first.islower() or is_numbered) and self._vocabulary.limits.starts(after, "limit")

    def _follows_a_status(self, subject: range) -> bool:
        """Whether the subject is only a status word, as in `Accepted superseding X`."""
        if not subject:
            return False
        text = self._block.text[self.terms[subject[0]].start : self.terms[subject[-1]].end]
        meanings = {term.meaning for term in self._vocabulary.statuses.scan(text)}
        return meanings - _IDLE <= {"active", "proposed", "retired"}

    def _verb_last(self, subject: range, verb: int) -> dict[int, str]:
        """Reads a relation whose verb comes last: `X is superseded`, `durch X ersetzt`."""
        meanings = self._meanings
        named = [index for index in subject if meanings[index] == "reference"]
        before, after = meanings[subject.start : subject.stop], meanings[verb + 1 : verb + 9]
        after = after[: after.index("stop")] if "stop" in after else after
        if not named or _DOUBT.intersection(meanings[named[0] : verb]):
            return {}
        found = self._by_particles(named, before, verb)
        if found and _DOUBT.intersection(after):
            return {}
        if not found and after[:1] == ["self"] and not _DOUBT.intersection(before):
            # `X supersedes this record`, but not `X supersedes this approach`.
            whole = _IDLE.issuperset(after[:2])
            found = {named[0]: _INVERSE[meanings[verb]]} if whole else {}
        if "partly" in before:
            return {index: _PARTIAL.get(relation, relation) for index, relation in found.items()}
        return found

    def _by_particles(self, named: list[int], before: list[str], verb: int) -> dict[int, str]:
        """Languages that put the verb last mark who does what with particles."""
        meanings, relation, last = self._meanings, self._meanings[verb], named[-1]
        if before[-2:] == ["self", "object"]:
            return {named[0]: _INVERSE[relation]}
        if "self" in before[-6:] and "subject" in before[-5:] and "self" in meanings[last:verb]:
            return {named[0]: relation}
        has_agent = meanings[last + 1] == "agent_after" or (
            last > 0 and meanings[last - 1] == "agent_before"
        )
        if has_agent and verb - last <= 4:
            return {last: _INVERSE[relation]} if len(named) == 1 else {}
        other_subject = any(meanings[index + 1] == "subject" for index in named)
        if before[-1] == "object" and not other_subject:
            # In `X の設定を置き換える` it is something of X's that is replaced.
            whole = verb - last == 2 or before[-2] == "close"
            if whole or "partly" in before:
                return {last: relation}
        return {}
