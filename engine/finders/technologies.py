"""The `wording` finder: the technologies that a decision chooses or turns down."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ...ontology.documents import Document, Fields
from ...ontology.found_link import FoundLink
from ...ontology.values import LABEL, LABELS
from ..core.settings import Settings
from .options import name_table
from .prose import Lines, sentence_around
from .spellings import Occurrence, Spellings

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
    r"\s*(?:ではなく|は(?:使わ|採用し|使用し|導入し)ない|を(?:使わ|採用し|使用し|導入し)ない)"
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
# "Yarn manages our packages" is about the product, and "Spring releases are late" is not.
_PREDICATE = re.compile(r" (?:is|[a-z]+s) (?:the|our|all|each|every|an?)\b")
_VERSUS = re.compile(r"\b(?:vs\.?|versus|or|oder|eller)\s", re.IGNORECASE)
# "No Terraform provider" says nothing against Terraform, and "no Terraform here" does.
_ENDS_PHRASE = re.compile(
    r"(?: v?[\d.]+)?(?:\s*(?:[^\w\s-]|\Z)| ?[\u3040-\u9fff]|\s+(?:-|(?:or|nor|and|as|for|in|to|with"
    r"|by|at|on|but|because|since|here|anymore|any|yet|from|is|was|will|cluster|instead|eller|och|för"
    r"|oder|und|für|mit|als|zu|ou|et|pour)\b))",
    re.IGNORECASE,
)
_BECAUSE = re.compile(r"\b(?:because|weil|eftersom|parce que|porque)\b")
_FULL_STOP = re.compile(r"(?<=\w\w|\w\))[.!?](?= )|。")
_OPTION_LABEL = re.compile(
    r"\A(?:(?:option|alt\w*)\.? ?)?\w?\d?[.:)—–-]?\s+(?:[—–-] )?|\b(?:use|using|adopt|keep|an?)\b",
    re.IGNORECASE,
)
_CODE_WITH_MORE = re.compile(r"`([^`\s]*[\s/][^`]*)`")
_STATEMENT_LINES, _OPTION_LINES = 40, 400


class TechnologyMention(NamedTuple):
    """A technology in a text."""

    key: str
    is_rejected: bool
    written: str


class Technologies:
    """The shipped table of technologies, with those of decisis.toml."""

    def __init__(self, settings: Settings) -> None:
        self._table = name_table(settings, "technologies", _KEYS)
        self._spellings = Spellings(self._table)

    def role_of(self, key: str) -> str | None:
        """Returns what a technology is for. Two that share a role are alternatives."""
        return self._table.get(key, {}).get("role")

    def name_of(self, key: str) -> str:
        """Returns a technology's name as people write it."""
        entry = self._table.get(key, {})
        names = [*entry.get("spellings", ()), *entry.get("ordinary", ())]
        return next((name for name in names if name.lower() == key), names[0] if names else key)

    def with_role(self, role: str) -> list[str]:
        """Returns the keys of the technologies that are alternatives for a role."""
        return [key for key, entry in self._table.items() if entry.get("role") == role]

    def spellings_of(self, key: str) -> list[str]:
        entry = self._table.get(key, {})
        return [*entry.get("spellings", ()), *entry.get("ordinary", ())]

    def in_text(self, text: str) -> list[TechnologyMention]:
        """Returns each technology that a text names, and whether the text turns it down."""
        found: list[TechnologyMention] = []
        previous: Occurrence | None = None
        for each in self._spellings.find(text):
            is_listed = bool(previous and _LIST_GAP.fullmatch(text, previous.end, each.start))
            before, after = sentence_around(text, each.start, each.end)
            if each.spelling.is_ordinary and not (is_listed or _is_product(before, after)):
                continue
            written = text[each.start : each.end]
            # In lower case, golang-migrate and terraform/network are the names of other things.
            if written.islower() and {before[-1:], after[:1]} & {"-", "/"} and not is_listed:
                continue
            is_rejected = _is_turned_down(before, after, bool(found))
            if is_rejected and not _ENDS_PHRASE.match(after):
                continue
            # "Not Kafka or Pulsar" turns down both, and "not Kafka, Pulsar instead" only one.
            if previous and is_listed and text[previous.end : each.start].strip() != ",":
                is_rejected = is_rejected or found[-1].is_rejected
            found.append(TechnologyMention(each.spelling.key, is_rejected, written))
            previous = each
        return found


def _is_product(before: str, after: str) -> bool:
    """Whether an everyday word such as Go or Vault names the product here."""
    if after[:1] == "-" or re.match(r" (?:to|with|live|ahead|back|through)\b", after, re.I):
        return bool(_CHOOSING.search(before)) and after[:1] != "-"
    if not after.strip(" .") and not re.search(r"[^\W\d]{2} \Z", before):
        return True
    if _PRODUCT_WORD.match(after) or (not before.strip() and _PREDICATE.match(after)):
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
    """Yields one aspect for each technology in the choice, the title, the statement or an option.

    The most telling place comes first, since the first verdict on a technology stands.
    """
    assert record.origin
    seen: set[str] = set()
    for field, text, (key, is_rejected, written) in _wordings(record.fields, table):
        start = record.origin.lines.get(field, record.origin.line)
        if field == "options":
            start = lines.locate(text[:40], start, _OPTION_LINES)
        line = lines.locate(written, start, _STATEMENT_LINES)
        if written.split()[0] not in lines.text(line):
            continue
        is_code = any(written in code for code in _CODE_WITH_MORE.findall(lines.text(line)))
        if key not in seen and not lines.is_ignored(line) and not (is_code and written.islower()):
            seen.add(key)
            aspect = f"{REJECTED if is_rejected else CHOSEN}/{key}"
            yield lines.evidence("aspects", aspect, "wording", line, written)


def _wordings(fields: Fields, table: Technologies) -> Iterator[tuple[str, str, TechnologyMention]]:
    """Yields each technology with the field and the text that name it."""
    options, outcomes = fields.get("options", []), fields.get("outcomes", [])
    chosen = fields.get("chosen", "")
    if chosen in outcomes and len(options) == len(outcomes):
        chosen = options[outcomes.index(chosen)]
    texts = {"chosen": chosen, "title": fields.get("title", ""), "statement": _gist(fields)}
    found = {field: table.in_text(text) for field, text in texts.items()}
    if len(found["title"]) > 1 and _VERSUS.search(texts["title"]):
        found["title"] = []
    yield from ((field, texts[field], each) for field in found for each in found[field])

    used = {each.key for field in found for each in found[field] if not each.is_rejected}
    roles = {table.role_of(key) for key in used} - {None}
    others = {option: table.in_text(option) for option in options if option != chosen}
    times_named = Counter(key for named in others.values() for key in {w.key for w in named})
    for option, named in others.items():
        for key, is_negated, written in named:
            words_before = _OPTION_LABEL.sub("", option.partition(written)[0]).split()
            is_alone = bool(_ENDS_PHRASE.match(option.partition(written)[2]))
            is_subject = len(words_before) <= 1 and is_alone and times_named[key] == 1
            # Where it is unknown which option won, the winner must not be taken for a loser.
            has_lost = chosen in options or (bool(used) and len(option.split()) <= 5)
            if not is_negated and (table.role_of(key) in roles or (is_subject and has_lost)):
                yield "options", option, TechnologyMention(key, True, written)


def _gist(fields: Fields) -> str:
    """Returns the start of the statement. What follows is reasons and details."""
    statement = _BECAUSE.split(fields.get("statement", ""), maxsplit=1)[0]
    ends = [match.end() for match in _FULL_STOP.finditer(statement)]
    return statement[: ends[1]] if len(ends) > 1 else statement
