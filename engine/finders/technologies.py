"""The `wording` finder: the technologies that a decision chooses or turns down."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...ontology.documents import Document
from ...ontology.evidence import FoundLink
from ...ontology.values import LABEL, LABELS
from ..core.settings import Settings
from .options import name_table
from .prose import Lines, sentence_around
from .spellings import Occurrence, Spelling, Spellings

CHOSEN, REJECTED = "tech", "rejected"
"""The namespaces of the aspects."""

_KEYS = {"spellings": LABELS, "ordinary": LABELS, "role": LABEL}
_FILLER = (
    r"(?:(?:an?|the|any|our|to|be|use|using|adopt|adopting|need|for|on|with|of|existing|current"
    r"|old|legacy|longer|more|introduce|choose|run|add|separate|managed|amazon|aws|apache"
    r"|den|das|die|der|von)\s+){0,4}"
)
_TURNED_DOWN = re.compile(
    r"(?:\b(?:not|no|never|nor|neither|without|instead of|rather than|in place of|over|away from"
    r"|avoid|replac(?:e|es|ing)|dropp?(?:s|ing)?|remov(?:e|es|ing|al)|deprecat(?:e|es|ing)"
    r"|retir(?:e|es|ing)|stop|abandon|reject|decommission|sunset"
    r"|(?:an)?statt|anstelle|nicht|keine?n?|ohne|inte|ingen|utan|istället för|i stället för|över"
    r"|au lieu de|plutôt que|sans|en lugar de|en vez de|em vez de)|n[’']t)\s+"
    + _FILLER
    + r"[`(]?\Z",
    re.IGNORECASE,
)
_LEFT_FOR_ANOTHER = re.compile(
    r"\b(?:mov|migrat|switch|chang|transition|port)\w*\b.{0,60}\bfrom\s+" + _FILLER + r"\Z",
    re.IGNORECASE | re.DOTALL,
)
_TURNED_DOWN_AFTER = re.compile(
    r"\s*(?:ではなく|は(?:使わ|採用し|使用し|導入し)ない|を(?:使わ|採用し|使用し|導入し)ない|→|->)"
    r"|\s+(?:is|was|are|will be|has been) (?:rejected|removed|dropped|replaced|deprecated|retired)"
    r"|\s+(?:is|are|will) not (?:be )?(?:used|adopted|needed)"
)
# "Communicate over gRPC" chooses it, and "choose REST over gRPC" does not.
_PREFERENCE = re.compile(r"\b(?:cho[os]+e|prefer|favou?r|select|pick|opt|adopt|väljer)", re.I)
_OVER = re.compile(r"\b(?:over|över)\s+" + _FILLER + r"\Z", re.IGNORECASE)
_LIST_GAP = re.compile(r"\s*(?:,?\s*(?:or|nor|and|eller|oder)|/|,)\s*")
_CHOOSING = re.compile(
    r"\b(?:us(?:e|es|ing)|adopt(?:s|ing)?|cho[os]+e|with|in|on|via|over|of|not|to|from|vs\.?"
    r"|mit|med)\s+\Z",
    re.IGNORECASE,
)
_PRODUCT_WORD = re.compile(
    r" v?\d|\s+(?:as|for|framework|library|language|cluster|charts?|server|apps?|modules?)\b", re.I
)
_VERSUS = re.compile(r"\b(?:vs\.?|versus|or|oder|eller)\s", re.IGNORECASE)
_STATEMENT_LINES = 40


class Wording(NamedTuple):
    """A technology in a text."""

    key: str
    is_rejected: bool
    written: str


class Technologies:
    """The shipped table of technologies, with those of decisis.toml."""

    def __init__(self, settings: Settings) -> None:
        self._table = name_table(settings, "technologies", _KEYS)
        self._spellings = Spellings(
            Spelling(text, key, field == "ordinary")
            for key, entry in self._table.items()
            for field in ("spellings", "ordinary")
            for text in entry.get(field, ())
        )

    def role_of(self, key: str) -> str | None:
        """Returns what a technology is for. Two that share a role are alternatives."""
        return self._table.get(key, {}).get("role")

    def in_text(self, text: str) -> list[Wording]:
        """Returns each technology that a text names, and whether the text turns it down."""
        found: list[Wording] = []
        previous: Occurrence | None = None
        for each in self._spellings.find(text):
            is_listed = bool(previous and _LIST_GAP.fullmatch(text, previous.end, each.start))
            before, after = sentence_around(text, each.start, each.end)
            if each.spelling.is_ordinary and not (is_listed or _is_product(before, after)):
                continue
            is_rejected = _is_turned_down(before, after, bool(found))
            # "Not Kafka or Pulsar" turns down both, and "not Kafka, Pulsar instead" only one.
            if previous and is_listed and text[previous.end : each.start].strip() != ",":
                is_rejected = is_rejected or found[-1].is_rejected
            found.append(Wording(each.spelling.key, is_rejected, text[each.start : each.end]))
            previous = each
        return found


def _is_product(before: str, after: str) -> bool:
    """Whether an everyday word such as Go or Vault names the product here."""
    if after[:1] == "-" or re.match(r" (?:to|with|live|ahead|back|through)\b", after, re.I):
        return bool(_CHOOSING.search(before)) and after[:1] != "-"
    if not after.strip(" .") and not re.search(r"[^\W\d]{2} \Z", before):
        return True
    if _PRODUCT_WORD.match(after):
        return True
    # Beside other capitals it is part of a longer name, or of a title in title case.
    if re.match(r" [A-Z]", after) or re.search(r"\w [A-Z]\w* \Z", before):
        return False
    return bool(_CHOOSING.search(before) or re.search(r"\b[a-z]+,? \Z", before))


def _is_turned_down(before: str, after: str, follows_another: bool) -> bool:
    if _OVER.search(before):
        return follows_another or bool(_PREFERENCE.search(before))
    if _LEFT_FOR_ANOTHER.search(before):
        return True
    return bool(_TURNED_DOWN.search(before[-120:]) or _TURNED_DOWN_AFTER.match(after))


def find_technologies(record: Document, lines: Lines, table: Technologies) -> Iterator[FoundLink]:
    """Yields one aspect for each technology in the title, the choice or an option."""
    fields, verdicts = record.fields, {}
    options = fields.get("options", [])
    outcomes, chosen = fields.get("outcomes", []), fields.get("chosen", "")
    if chosen in outcomes and len(options) == len(outcomes):
        chosen = options[outcomes.index(chosen)]

    def read(field: str, text: str, is_turned_down: bool = False) -> None:
        assert record.origin
        start = record.origin.lines.get(field, record.origin.line)
        reach = 10 * _STATEMENT_LINES if field == "options" else _STATEMENT_LINES
        if field == "options":
            start = lines.locate(text[:40], start, reach)
        for key, is_rejected, written in table.in_text(text):
            line = lines.locate(written, start, reach)
            if key in verdicts or lines.is_ignored(line) or (is_turned_down and is_rejected):
                continue
            aspect = f"{REJECTED if is_rejected or is_turned_down else CHOSEN}/{key}"
            verdicts[key] = lines.evidence("aspects", aspect, "wording", line, written)

    # The most telling place comes first, since the first verdict on a technology stands.
    read("chosen", chosen)
    title = fields.get("title", "")
    is_open_title = len(table.in_text(title)) > 1 and bool(_VERSUS.search(title))
    if not is_open_title:
        read("title", title)
    read("statement", fields.get("statement", ""))
    # Where it is unknown which option won, the winner must not be taken for a loser.
    if chosen in options or any(each["target"].startswith(CHOSEN) for each in verdicts.values()):
        for option in options:
            if option != chosen:
                read("options", option, is_turned_down=True)
    yield from verdicts.values()
