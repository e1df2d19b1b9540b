"""Reads a record's status from each place that states one. Disagreement is a fault."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from ....ontology.documents import Fault
from ....ontology.errors import quote
from ...markup.outline import Block, single_spaced
from ..layout import FIELD, SECTION, Entry, Layout
from ..phrases import DATE_MASK, PUNCTUATION, REFERENCE_MASK, Term, key_of, mask
from ..vocabulary import RELATIONS, Vocabulary
from .dates import DatedLine, find_dates, is_due
from .references import find_references, with_unmarked

_PROGRESS = {"proposed": 0, "active": 1, "rejected": 1, "retired": 2, "superseded": 3}
_DEAD = ("superseded", "retired")
_BREAKS = PUNCTUATION | {"and", "or"}
_IDLE = frozenset({"filler", "self", "partly", "date", "number", "agent_before"})
_UNTICKED = re.compile(r"(?:\[ ?\]|☐|⬜)[^\[☐☑☒⬜✅]*")
_TICK = re.compile(r"\[[xX✓]\]")
_BANNER_OPENERS = (*_PROGRESS, "partly", "self", "filler")
_LONGEST_BANNER = 40
_MOST_LINES = 40
_LONGEST_LINE = 600
_LONGEST_TEXT = 200
_LONGEST_REASON = 1000


class Status(NamedTuple):
    value: str = "unknown"
    text: str = ""
    line: int = 1
    reason: str = ""
    began: DatedLine | None = None
    ended: DatedLine | None = None
    partly: bool = False
    """It is superseded in part, and so still active."""
    successor_lines: Sequence[Block] = ()
    """What follows a bare `Superseded`, where a reference can only be the successor."""
    faults: tuple[Fault, ...] = ()
    ambiguous: bool = False


class _Claim(NamedTuple):
    """One status word that is said of the record."""

    value: str
    block: Block
    term: Term
    dated: DatedLine | None
    partly: bool
    alternative: bool
    """It follows an `or`, `|` or `/`."""


def read_status(layout: Layout, series: str) -> Status:
    banners = _banners(layout, series)
    status = _agreed(layout.entries.get("status") or banners, layout, series)
    if banners and "status" in layout.entries:
        # A banner added later does not outvote the status, but it does name the successor.
        banner = _agreed(banners, layout, series)
        if not banner.partly:
            lines = [*status.successor_lines, *banner.successor_lines]
            return status._replace(successor_lines=lines)
    return status


def is_status_remark(text: str, vocabulary: Vocabulary) -> bool:
    """Tells `(superseded by D-9)` and `[Accepted]` after a title from `(Open API)`."""
    meanings = [term.meaning for term in vocabulary.statuses.scan(text)]
    if meanings[:1] == ["partly"]:
        meanings.pop(0)
    if not meanings or meanings[0] not in _PROGRESS:
        return False
    return "word" not in meanings[1:2] and (meanings[0] == "superseded" or "word" not in meanings)


def _agreed(entries: list[Entry], layout: Layout, series: str) -> Status:
    stated = [status for entry in entries[:8] if (status := _read_entry(entry, layout, series))]
    clear = [status for status in stated if status.value != "unknown"]
    if not clear:
        return next((s for s in stated if s.ambiguous), stated[0]) if stated else Status()
    first = clear[0]
    if other := next((status for status in clear if status.value != first.value), None):
        message = f"The status is given as both {quote(first.text)} and {quote(other.text)}."
        hint = "Make them agree, or keep only one."
        fault = Fault("record-status-ambiguous", message, hint, other.line)
        return Status(text=first.text, line=first.line, faults=(fault,), ambiguous=True)
    if len(clear) == 1:
        return first
    return first._replace(
        reason=max((status.reason for status in clear), key=len),
        began=next((status.began for status in clear if status.began), None),
        ended=next((status.ended for status in clear if status.ended), None),
        partly=any(status.partly for status in clear),
        successor_lines=[line for status in clear for line in status.successor_lines],
    )


def _banners(layout: Layout, series: str) -> list[Entry]:
    """Finds the lines under the title that are a status and no more, such as `Superseded by X`."""
    for block in layout.preamble[:3]:
        line = next(block.lines(), block)
        if not layout.vocabulary.statuses.starts(line.text, *_BANNER_OPENERS):
            continue
        claim = next(_claims(line, False, layout, series), None)
        if claim and (claim.value in _DEAD or claim.partly or len(line.text) < _LONGEST_BANNER):
            return [Entry([line], line.line, FIELD)]
    return []


def _read_entry(entry: Entry, layout: Layout, series: str) -> Status | None:
    every_line = (line for value in entry.values for line in value.lines() if line.text)
    lines = list(islice(every_line, _MOST_LINES))
    if entry.place == SECTION:
        lines = [line for line in lines if not _is_other_field(line, layout)]
    if not lines:
        return None
    claims = [
        claim
        for index, line in enumerate(lines)
        for claim in _claims(line, index == 0, layout, series)
    ]
    claims = _marked_out(claims)
    text = single_spaced(lines[0].text[:_LONGEST_TEXT]).strip(" ·")
    if not claims:
        message = f"The status {quote(text)} is not one that is known."
        hint = "Use a word such as proposed or accepted, or add this one under [vocabulary.status]."
        fault = Fault("record-status-known", message, hint, lines[0].line)
        return Status(text=text, line=lines[0].line, faults=(fault,))
    if not (latest := _latest(claims)):
        words = dict.fromkeys(c.block.text[c.term.start : c.term.end] for c in claims)
        message = f"The status names several states: {', '.join(words)}."
        fault = Fault("record-status-ambiguous", message, "Keep the one that holds.", lines[0].line)
        return Status(text=text, line=lines[0].line, faults=(fault,), ambiguous=True)
    return _status_of(latest, claims, lines)


def _is_other_field(line: Block, layout: Layout) -> bool:
    field = layout.field(line) if ":" in line.text or "：" in line.text else None
    if field is None or field[0] in ("status", *RELATIONS):
        return False
    return not layout.vocabulary.statuses.starts(line.text, *_PROGRESS)


def _status_of(latest: _Claim, claims: list[_Claim], lines: list[Block]) -> Status:
    living = [claim for claim in claims if claim.value not in _DEAD and not claim.partly]
    dated = [claim for claim in living if claim.dated]
    began = max(dated, key=lambda claim: _PROGRESS[claim.value]).dated if dated else None
    return Status(
        value=latest.value,
        text=single_spaced(latest.block.text[:_LONGEST_TEXT]).strip(" ·"),
        line=latest.block.line,
        reason=_reason(latest, claims, lines) if latest.value in (*_DEAD, "rejected") else "",
        began=began,
        ended=latest.dated if latest.value in _DEAD else None,
        partly=latest.value == "active" and any(claim.partly for claim in claims),
        successor_lines=[
            _successor(claim, lines)
            for claim in claims
            if claim.value == "superseded" or (claim.partly and latest.value not in _DEAD)
        ],
    )


def _successor(claim: _Claim, lines: list[Block]) -> Block:
    rest = claim.block.part(claim.term.end)
    below = next((line for line in lines if line.line > claim.block.line), None)
    if below and len(rest.text) < 5 and not rest.links and below.links:
        return below if below.links[0].start == 0 else rest
    return rest


def _reason(latest: _Claim, claims: list[_Claim], lines: list[Block]) -> str:
    """Returns the status section without the lines that only name a state."""
    earlier = {claim.block.line for claim in claims} - {latest.block.line}
    rest = latest.block.text[: latest.term.start] + latest.block.text[latest.term.end :]
    bare = not any(map(str.isalpha, rest))
    kept = [
        line.text
        for line in lines
        if line.line not in earlier and not (bare and line is latest.block)
    ]
    return single_spaced(" ".join(kept))[:_LONGEST_REASON]


def _claims(line: Block, opening: bool, layout: Layout, series: str) -> Iterator[_Claim]:
    """Finds the statuses that a text claims.

    The opening words of a status are read freely; what follows must be plainly a status.
    """
    vocabulary = layout.vocabulary
    if (word := vocabulary.statuses.meanings.get(line.text.lower())) in _PROGRESS:
        if opening or line.level or line.text[0].isupper():
            yield _Claim(word, line, Term(word, 0, len(line.text)), None, False, False)
        return
    short = line.part(0, _LONGEST_LINE)
    text = mask(short.text, find_references(short, series, vocabulary), REFERENCE_MASK)
    dates = find_dates(text, vocabulary)
    text = mask(
        mask(text, dates, DATE_MASK),
        with_unmarked(short._replace(text=text), [], vocabulary),
        REFERENCE_MASK,
    )
    for box in (_UNTICKED, _TICK):
        text = box.sub(lambda match: " " * len(match[0]), text)
    terms = vocabulary.statuses.scan(text)
    found = []
    for start, end in _clauses(terms):
        index = next((i for i in range(start, end) if terms[i].meaning in _PROGRESS), None)
        opening = opening and not (start and terms[start - 1].meaning == "stop")
        if index is None or _names_a_predecessor(text, terms, index, layout):
            continue
        if _is_claim(text, terms, (start, index, end), opening):
            found.append((start, index, end))
        opening = False
    for position, (start, index, end) in enumerate(found):
        term = terms[index]
        first = terms[start].start if position else 0
        last = terms[found[position + 1][0]].start if position + 1 < len(found) else len(text)
        near = (
            d for d in dates if first <= d.start < last and not is_due(line.text, d, vocabulary)
        )
        dated = next((DatedLine(date, line) for date in near), None)
        partly = term.meaning in _DEAD and any(
            t.meaning == "partly" for t in terms[start : end + 2]
        )
        alternative = bool(position) and terms[start - 1].meaning == "or"
        yield _Claim("active" if partly else term.meaning, line, term, dated, partly, alternative)


def _clauses(terms: list[Term]) -> Iterator[tuple[int, int]]:
    start = 0
    for index, term in enumerate(terms):
        if term.meaning in _BREAKS:
            yield start, index
            start = index + 1
    yield start, len(terms)


def _names_a_predecessor(text: str, terms: list[Term], index: int, layout: Layout) -> bool:
    """Whether a phrase names a predecessor rather than a status.

    `Ersetzt X` and `Remplace X` say what this record replaces, in the word for `replaced`.
    """
    word = key_of(text[terms[index].start : terms[index].end])
    if layout.vocabulary.links.meanings.get(word) != "supersedes":
        return False
    following = layout.vocabulary.links.scan(text[terms[index].start :])
    meanings = [term.meaning for term in following if term.meaning not in ("filler", "colon")]
    before = [term.meaning for term in terms[max(0, index - 2) : index]]
    return meanings[:2] == ["supersedes", "reference"] or before[-1:] == ["object"]


def _is_claim(text: str, terms: list[Term], clause: tuple[int, int, int], opening: bool) -> bool:
    start, index, end = clause
    value = terms[index].meaning
    before = [term.meaning for term in terms[start:index]]
    after = [term.meaning for term in terms[index + 1 : end]]
    if "not" in before or "maybe" in before:
        return False
    if "agent_before" in before or "agent_after" in before:
        return "reference" in before and not {"not", "maybe"}.intersection(after)
    if any(term.meaning == "reference" for term in terms[max(0, start - 2) : index]):
        # `X is superseded` and `X (deprecated)` are about X.
        return opening and value not in _DEAD
    if opening:
        return len(before) <= 6
    if not _IDLE.issuperset(before) or _continues_past_brackets(terms, start):
        return False
    follows = [term.meaning for term in terms[end : end + 2]]
    if value in _DEAD and ("reference" in after or follows == ["colon", "reference"]):
        return True
    if start == 0 and text[terms[0].start].islower() and "date" not in before + after:
        return False
    if follows[:1] == ["colon"] and follows[1:] not in (["date"], []):
        return "date" in before or (start > 1 and terms[start - 2].meaning == "date")
    return not after or "date" in after[:3] or (value == "superseded" and after[0] == "filler")


def _continues_past_brackets(terms: list[Term], start: int) -> bool:
    """Whether a clause has its subject before an aside, as in `Old routes (v1) removed`."""
    meanings = [term.meaning for term in terms[:start]]
    if meanings[-1:] != ["close"] or "open" not in meanings:
        return False
    opened = len(meanings) - 1 - meanings[::-1].index("open")
    return meanings[:opened][-1:] == ["word"] and not any(m in _PROGRESS for m in meanings)


def _marked_out(claims: list[_Claim]) -> list[_Claim]:
    """Returns the one of several alternatives that alone is bold."""
    if not any(claim.alternative for claim in claims):
        return claims
    bold = [c for c in claims if any(s.start <= c.term.start < s.end for s in c.block.bold)]
    return bold if len(bold) == 1 else claims


def _is_legend(claims: list[_Claim]) -> bool:
    """Whether they only list what is possible, as `one of Proposed, Accepted, Retired` does."""
    if len(claims) < 3 or any(claim.block is not claims[0].block for claim in claims):
        return False
    text = claims[0].block.text
    return all(text[a.term.end : b.term.start].strip() in (",", "、") for a, b in pairwise(claims))


def _latest(claims: list[_Claim]) -> _Claim | None:
    """Returns the state that a history of states ends in. None if it is no history but a choice."""
    values = {claim.value for claim in claims}
    if len(values) == 1:
        return claims[0]
    furthest = max(claims, key=lambda claim: _PROGRESS[claim.value])
    days = [claim.dated.written.day or "" if claim.dated else "" for claim in claims]
    if all(days):
        decided = [(day, i) for i, day in enumerate(days) if claims[i].value != "proposed"]
        return claims[max(decided, key=lambda d: (d[0], _PROGRESS[claims[d[1]].value]))[1]]
    if {"active", "rejected"} <= values or len(values) > 3 or _is_legend(claims):
        return None
    if any(claim.alternative for claim in claims) and not values <= set(_DEAD):
        return None
    steps_back = claims[-1].value == "proposed" and not any(days)
    return None if steps_back and furthest.value not in _DEAD else furthest
