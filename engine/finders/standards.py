"""The `mentioned` and `required` finders: the outside standards that a record names."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from ...formats.adr.layout import Section
from ...ontology.documents import Document
from ...ontology.found_link import FoundLink
from ...ontology.keywords import as_name
from ...ontology.normalise import normalise
from ...ontology.values import LABEL, LABELS, one_of
from ...ontology.vocabulary import TYPES
from ..core.settings import Settings
from .options import name_table
from .prose import Prose, sentence_around
from .spellings import Spellings

NAMESPACE = "authority.std"

_KEYS = {
    "title": LABEL,
    "kind": TYPES["authority"].fields["kind"].kind,
    "spellings": LABELS,
    "ordinary": LABELS,
    "parts": one_of("article", "criterion"),
    "replaced_by": LABELS,
}
_MAX_MENTIONS = 5_000
_GAP = r"[-‑ \xa0\n]?"
# Each pattern starts with its literal, which `re` finds far quicker than a word boundary.
_NUMBERED = {
    "rfc": re.compile(rf"RFCs?{_GAP}([1-9]\d{{2,3}})(?![\d-]|\.\d)"),
    "iso": re.compile(rf"ISO(?:[/ ]?(?:IEC|IEEE|SAE|TS|TR)){{0,2}}{_GAP}([1-9]\d{{2,4}})(?!\d)"),
    "nist-800": re.compile(rf"(?:NIST|SP){_GAP}(?:Special Publication )?800[-‑–](\d{{1,3}})(?!\d)"),
    "fips": re.compile(rf"FIPS(?: PUB)?{_GAP}([12]\d\d)(?!\d)"),
}
_TITLES = {"rfc": "RFC ", "iso": "ISO ", "nist-800": "NIST SP 800-", "fips": "FIPS "}
_IETF_LINK = re.compile(r"(?:ietf\.org|rfc-editor\.org|httpwg\.org)/\S*?rfc0*(\d{1,4})\b")
# Lower numbers are more often a project's own, and these projects have thousands.
_LOWEST_RFC = 700
_OTHER_RFCS = re.compile(r"\b(?:rust|ember|react|nix|yarn|vue|php|cargo|our)(?:'s)?\s\Z", re.I)
_PCI_HARDWARE = re.compile(r"[ -](?:express|dev|bus|slot|pass|card|addr|id\b|root|vendor)", re.I)
_ARTICLE = r"\b(?:[Aa]rt(?:icle|ikel|ículo|icolo)?s?)\.?\s?(\d{1,3})"
_PART_AFTER = {
    "article": re.compile(rf"[ ,(]{{1,3}}{_ARTICLE}"),
    "criterion": re.compile(r"(?: 2\.\d)?(?: A{1,3})?[ ,(]{1,3}(?:SC |§ ?)?([1-4]\.\d\.\d\d?)\b"),
}
_ARTICLE_BEFORE = re.compile(rf"{_ARTICLE}(?:\(\w\))*(?: (?:of the|of|der|du))? \Z")
_PART_KEY = re.compile(r"(.+?)-(?:art-(\d+)|(\d\.\d\.\d+))")

_SECTION_LINKS = (
    ("mitigates", re.compile(r"[\W\d]*(?:mitigates|(?:risks? )?(?:mitigated|addressed))\W*", re.I)),
    (
        "mandated_by",
        re.compile(
            r"[\W\d]*(?:(?:security |regulatory )?(?:compliance|controls?)"
            r"(?: mappings?| requirements?| frameworks?)?|(?:mandated|required)[ _-]by"
            r"|regulatory requirements|conformité|cumplimiento|efterlevnad|準拠)\W*",
            re.IGNORECASE,
        ),
    ),
)
_LABEL = re.compile(r"([^:：\t\n]{1,40})[:：\t]")
_OBLIGED_BEFORE = re.compile(
    r"\b(?:(?:must|shall|have to|has to|needs? to|required to|obliged to)\s(?:\w+\s){0,2}"
    r"(?:comply|conform|adhere|meet|satisfy|follow|fulfill?|compliant|implement|use|be)\b"
    r"|(?:required|mandated|demanded) (?:by|under|for)|to (?:comply|conform) with"
    r"|to (?:meet|satisfy)|in (?:compliance|accordance) with|krav enligt|krävs (?:av|enligt)"
    r"|vorgeschrieben (?:durch|von)|exigé par|exigido por)"
    r"(?:[\s,]+[\w/.()§-]+){0,4}?[\s,(]*\Z",
    re.IGNORECASE,
)
_OBLIGED_AFTER = re.compile(
    r"(?:[\s(][\w().§]{1,12}){0,4}?\s(?:requires|mandates|obliges|demands|forbids|prohibits|kräver"
    r"|verlangt|fordert|erfordert|exige|is (?:required|mandatory))\b|\s?(?:に準拠|が要求)"
)
_DOUBT = re.compile(
    r"\b(?:not|no|never|if|whether|unless|may|might|could|would|inte|ej|om|nicht|kein\w*|falls"
    r"|n/a)\b|n[’']t\b",
    re.IGNORECASE,
)


class Mention(NamedTuple):
    start: int
    end: int
    key: str


class Standards:
    """The shipped table of standards, with those of decisis.toml."""

    def __init__(self, settings: Settings) -> None:
        self._table = name_table(settings, "standards", _KEYS)
        self._spellings = Spellings(self._table)

    def in_text(self, text: str) -> Iterator[Mention]:
        """Yields each standard that a text names, and the article or criterion beside it."""
        for start, end, spelling in self._spellings.find(text):
            if spelling.text == "PCI" and _PCI_HARDWARE.match(text, end):
                continue
            yield Mention(start, end, spelling.key)
            if part := self._part(spelling.key, text, start, end):
                yield Mention(start, end, part)
        for family, pattern in _NUMBERED.items():
            for match in pattern.finditer(text):
                before = text[max(match.start() - 12, 0) : match.start()]
                if before[-1:].isascii() and before[-1:].isalnum():
                    continue
                if family == "rfc" and (int(match[1]) < _LOWEST_RFC or _OTHER_RFCS.search(before)):
                    continue
                yield Mention(*match.span(), f"{family}-{match[1]}")

    def _part(self, key: str, text: str, start: int, end: int) -> str | None:
        parts = self._table[key].get("parts")
        match = _PART_AFTER[parts].match(text, end) if parts else None
        if parts == "article":
            match = match or _ARTICLE_BEFORE.search(text, max(start - 40, 0), start)
            return match and f"{key}-art-{match[1]}"
        return match and f"{key}-{match[1]}"

    def entity(self, key: str, cited: set[str]) -> Document:
        """Returns the authority for a key. `cited` holds the keys of all that enter the graph."""
        entry = self._table.get(key, {})
        fields: dict[str, Any] = {"title": self._title(key), "kind": entry.get("kind", "standard")}
        if not entry and (part := _PART_KEY.fullmatch(key)) and part[1] in self._table:
            whole, article, criterion = part.groups()
            fields["title"] = f"{self._title(whole)} {criterion or f'Article {article}'}"
            fields["kind"] = self._table[whole].get("kind", "standard")
            fields["part_of"] = [f"{NAMESPACE}/{whole}"] if whole in cited else []
        if successors := [as_name(each) for each in entry.get("replaced_by", ())]:
            fields["status"] = "revoked"
            fields["revocation_reason"] = f"Replaced by {', '.join(map(self._title, successors))}."
            fields["superseded_by"] = [f"{NAMESPACE}/{s}" for s in successors if s in cited]
        fields = normalise("authority", fields)
        return Document(f"{NAMESPACE}/{key}", "authority", fields, implied=True)

    def _title(self, key: str) -> str:
        entry, (family, _, number) = self._table.get(key, {}), key.rpartition("-")
        if family in _TITLES and number.isdigit():
            return entry.get("title") or _TITLES[family] + number
        return entry.get("title") or next(iter(entry.get("spellings", ())), key)


def find_standards(prose: Prose, table: Standards) -> Iterator[FoundLink]:
    """Yields the first line that names each standard, and the first that requires it."""
    mentions = list(islice(table.in_text(prose.text), _MAX_MENTIONS))
    for start, end, destination in islice(prose.links(), _MAX_MENTIONS):
        if rfc := _IETF_LINK.search(destination):
            mentions.append(Mention(start, end, f"rfc-{rfc[1]}"))
        elif "/rfcs/" in destination:
            mentions = [m for m in mentions if not (start <= m.start < end and "rfc-" in m.key)]
    seen = set()
    for start, end, key in sorted(mentions):
        if (key, "mandated_by") in seen:
            continue
        link = "mandated_by" if link_at(prose, start, end) == "mandated_by" else "cites"
        written = prose.text[start:end]
        if (key, link) in seen or prose.lines.is_ignored(line := prose.line_of(start, written)):
            continue
        seen.add((key, link))
        how = "mentioned" if link == "cites" else "required"
        yield prose.lines.evidence(link, f"{NAMESPACE}/{key}", how, line, written)


def link_at(prose: Prose, start: int, end: int, mitigating: re.Pattern[str] | None = None) -> str:
    """Returns the link that a name gets where it stands: `cites`, `mandated_by` or `mitigates`.

    `mitigating` matches the words before a risk that the decision guards against.
    """
    block, section = prose.block_at(start)
    before, after = sentence_around(prose.text, start, end)
    if (section and section.weighs_options) or _DOUBT.search(f"{before} {after[:60]}"):
        return "cites"
    label = _LABEL.match(before.rpartition("\n")[2]) or _LABEL.match(block.text)
    for heading in (label[1] if label else "", *_headings(section)):
        if link := link_under(heading):
            return link
    if mitigating and mitigating.search(before[-100:]):
        return "mitigates"
    is_obliged = _OBLIGED_BEFORE.search(before[-100:]) or _OBLIGED_AFTER.match(after)
    return "mandated_by" if is_obliged else "cites"


def link_under(heading: str) -> str | None:
    """Returns the link for what a field or section lists, if it is Compliance or the like."""
    return next((link for link, words in _SECTION_LINKS if words.fullmatch(heading[:60])), None)


def _headings(section: Section | None) -> Iterator[str]:
    while section:
        yield section.heading.text
        section = section.parent
