"""Finds the places in a text that may refer to a record: links, `ADR 7`, a file name."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from ...markup import SUFFIXES
from ...markup.outline import BY_NAME, Block, Span
from ..names import file_name, parse_stem, series_of, stem_of
from ..phrases import DATE_MASK, REFERENCE_MASK, key_of, mask
from ..vocabulary import RELATIONS, Vocabulary
from .dates import find_dates
from .series import USUAL_PREFIX

PATH, NAME, URL, NUMBER, DATE = "path", "name", "url", "number", "date"
FOREIGN = "foreign"
"""A number that counts another repository's records, and so leads to none here."""

_SCHEME = re.compile(r"[A-Za-z][\w+.-]{1,20}:|//")
_UNMARKED = re.compile(
    r"(?<![\w#.:-])(?:(?P<file>[\w./-]{1,200}\.(?:md|rst|adoc)|\d{3,8}-[^\W\d][\w-]{0,200})\b"
    r"|(?P<number>0\d{1,6}(?![\w-])|\d{1,5}(?=$|[,;)&]|\.(?!\d)| (?:and|through|\(|-|&))))"
)
_HINT = re.compile(r"(?:[EI]P|RF[CD])s?\W{0,3}\d")
_NEXT_IN_LIST = re.compile(
    r"(?:,? (?P<word>[^\W\d]{1,6}) |, ?| ?[&/+] ?)(?P<number>\d{1,7})(?![\w-]|[.,]\d{3}|\.\d)"
)
_ENTRY_CODE = re.compile(r"(?:[A-Za-z]{1,12}[-_ ]?){1,2}?#?(\d{1,5})(?!\d)")
_RANGE = re.compile(
    r"(?:[-–~～〜]|\.\.|\s(?P<word>(?:[^\W\d]|/){1,9}(?: en met)?)\s)"
    r"(?P<prefix>[A-Za-z-]{0,12}?adr[-_ ]?#?)?(?P<last>\d{1,7})(?![\w-]|\.\d)(?P<more> +\w+)?",
    re.I,
)
_MORE_NUMBERS = re.compile(r"(?:[^\d.;:\n]{1,9}?(?<=[ ,–-])\d{1,7}\b){0,9}")
_LONGEST_RANGE = 100
_LONGEST_PLACE = 60
_MOST_QUALIFIERS = 4
_LONGEST_TARGET = 1000


class RecordReference(NamedTuple):
    start: int
    end: int
    form: str
    target: str
    """A path, a name or a date; for a number, `series/7`."""
    unmarked: bool = False
    """Nothing but its place says that it is a reference, as in `Supersedes 12`."""


@lru_cache(maxsize=64)
def _mention_pattern(series: str) -> re.Pattern[str]:
    """Matches `ADR 7`, a proposal such as `PEP 8`, and a number of the record's own series."""
    own = ""
    if len(series) > 1 and series[0].isalpha():
        own = f"|{re.escape(series)}s?"
    elif series.isalpha():
        own = f"|(?-i:{series.upper()})(?! )"
    return re.compile(
        r"(?<![A-Za-z0-9/_-])(?P<prefix>(?:[a-z]{1,12}-){0,2}?adrs?(?:-[a-z]{1,12}(?=-))?"
        rf"{own}|(?-i:(?:{USUAL_PREFIX})s?))[-_ \n\xa0‑]?#? ?"
        r"(?:(?P<date>\d{4}-\d\d-\d\d)|(?P<number>\d{1,7}))(?![A-Za-z\d]|\.\d)",
        re.I | re.A,
    )


def may_refer(block: Block, series: str) -> bool:
    """Whether a block may hold a reference. This quick look spares most blocks the search."""
    if block.links:
        return True
    text = block.text
    lowered = text.lower()
    if "adr" in lowered:
        return True
    if ("EP" in text or "IP" in text or "RF" in text) and _HINT.search(text):
        return True
    return bool(series and series in lowered and _own_hint(series).search(lowered))


@lru_cache(maxsize=64)
def _own_hint(series: str) -> re.Pattern[str]:
    return re.compile(rf"{re.escape(series)}s?[\W_]{{0,3}}\d")


def find_references(block: Block, series: str, vocabulary: Vocabulary) -> list[RecordReference]:
    """Returns the links that may lead to a record and the mentions by number, in order."""
    if not may_refer(block, series):
        return []
    # A link within the page leads nowhere by itself, but its text may name an entry.
    links = [link for link in block.links if not link.target.startswith("#")]
    found = [
        RecordReference(_after_phrase(block.text, link, vocabulary), link.end, *target)
        for link in links
        if (target := _with_entry(link, block.text))
    ]
    # The text of a link to another site names that site's record.
    text = mask(block.text, links, REFERENCE_MASK)
    for mention in _mention_pattern(series).finditer(text):
        if mention["date"]:
            found.append(RecordReference(*mention.span(), DATE, mention["date"]))
            continue
        form = FOREIGN if is_elsewhere(text, mention.end(), vocabulary) else NUMBER
        target = _numbered(mention, series)
        found.append(RecordReference(*mention.span(), form, target))
        for more in _rest_of_list(text, mention, series, vocabulary):
            number = int(more["number"])
            found.append(
                RecordReference(*more.span("number"), form, f"{target.rpartition('/')[0]}/{number}")
            )
    return sorted(found)


def _rest_of_list(
    text: str, mention: re.Match[str], series: str, vocabulary: Vocabulary
) -> Iterator[re.Match[str]]:
    """Yields the 2 and 3 of `ADRs 1, 2 and 3`, or of `ADR 001, 002 and 003`."""
    is_plural = _singular(mention["prefix"], series) != mention["prefix"].lower()
    end = mention.end()
    while more := _NEXT_IN_LIST.match(text, end):
        is_padded = more["number"][0] == "0" and len(more["number"]) == len(mention["number"])
        joiner = vocabulary.links.meanings.get(key_of(more["word"])) if more["word"] else "and"
        if joiner not in ("and", "or") or not (is_plural or is_padded):
            return
        yield more
        end = more.end()


def _with_entry(link: Span, text: str) -> tuple[str, str] | None:
    """Keeps the number of the entry that a link into a log names: `DECISIONS.md#7`."""
    target = link_target(link.target)
    if not target or target[0] != PATH:
        return target
    name = file_name(target[1])
    if name.marked or (name.identified and not name.subject):
        return target
    for words in (text[link.start : link.end], link.target.partition("#")[2]):
        if code := _ENTRY_CODE.match(words):
            return PATH, f"{target[1]}#{int(code[1])}"
    return target


def with_unmarked(
    block: Block, found: list[RecordReference], vocabulary: Vocabulary
) -> list[RecordReference]:
    """Adds the bare numbers and file names, for the places where links are expected."""
    text = mask(mask(block.text, block.links, REFERENCE_MASK), found, REFERENCE_MASK)
    more = []
    for match in _UNMARKED.finditer(text):
        if match["file"]:
            more.append(RecordReference(*match.span(), NAME, match["file"], True))
    text = mask(text, more, REFERENCE_MASK)
    text = mask(text, find_dates(text, vocabulary), DATE_MASK)
    for match in _UNMARKED.finditer(text):
        if match["number"]:
            form = FOREIGN if is_elsewhere(block.text, match.end(), vocabulary) else NUMBER
            more.append(RecordReference(*match.span(), form, f"/{int(match['number'])}", True))
    return sorted(found + more)


def number_in(written: str, series: str = "") -> str | None:
    """Returns the `series/7` of a link whose text is only `ADR 7`."""
    mention = _mention_pattern(series).fullmatch(written)
    return _numbered(mention, series) if mention and mention["number"] else None


def _numbered(mention: re.Match[str], series: str) -> str:
    return f"{series_of(_singular(mention['prefix'], series))}/{int(mention['number'])}"


def _singular(prefix: str, series: str) -> str:
    prefix = prefix.lower()
    is_plural = prefix == f"{series}s" or prefix.endswith(("adrs", "eps", "ips", "rfcs", "rfds"))
    return prefix[:-1] if is_plural and prefix != series else prefix


def link_target(destination: str) -> tuple[str, str] | None:
    """Returns the form and target of a link's destination, unless it cannot be a record."""
    by_name = destination.startswith(BY_NAME)
    target = destination.removeprefix(BY_NAME).partition("#")[0].partition("?")[0]
    target = unquote(target).strip().replace("\\", "/")
    name = target.rstrip("/").rpartition("/")[2]
    if not name or len(target) > _LONGEST_TARGET or not target.isprintable():
        return None
    if by_name:
        return NAME, target
    is_page = name.lower().endswith(SUFFIXES)
    if _SCHEME.match(target):
        parsed = parse_stem(stem_of(name))
        is_record = "//" in target and parsed.identified and (is_page or parsed.subject)
        return (URL, target) if is_record else None
    if is_page or "." not in name.strip(".") or name.endswith(".html"):
        return PATH, target
    return None


def _after_phrase(text: str, link: Span, vocabulary: Vocabulary) -> int:
    """Finds the reference in a link that takes in its phrase: `[Amends ADR 7](...)`."""
    words = text[link.start : min(link.end, link.start + 60)]
    mention = _mention_pattern("").search(words) if " " in words else None
    if mention and vocabulary.links.meanings.get(key_of(words[: mention.start()])) in RELATIONS:
        return link.start + mention.start()
    return link.start


def rest_of_range(text: str, end: int, first: int, vocabulary: Vocabulary) -> tuple[range, int]:
    """Returns 18, 19 and 20 for `ADR 17 through 20`, and where it ends. `end` is the 17's end."""
    found = _RANGE.match(text, end)
    if not found or int(found["last"]) - first > _LONGEST_RANGE:
        return range(0), end
    joiner = vocabulary.range_words.get(key_of(found["word"])) if found["word"] else "to"
    # In `ADR 5 to 10 replicas` the second number counts something else.
    is_record = found["prefix"] or found["last"][0] == "0" or _is_no_noun(found["more"], vocabulary)
    if joiner == "through" or (joiner == "to" and is_record):
        return range(first + 1, int(found["last"]) + 1), found.end("last")
    return range(0), end


def _is_no_noun(word: str | None, vocabulary: Vocabulary) -> bool:
    key = key_of(word or "")
    return not key or key in vocabulary.links.meanings or key in vocabulary.choices.meanings


def is_elsewhere(text: str, end: int, vocabulary: Vocabulary) -> bool:
    """Whether words such as `of the billing repository` follow the number that ends at `end`."""
    numbers = _MORE_NUMBERS.match(text, end, end + _LONGEST_PLACE)
    start = numbers.end() if numbers and "adr" not in numbers[0].lower() else end
    after = text[start : start + _LONGEST_PLACE]
    if not (after[:1].isspace() and vocabulary.places.starts(after, "within")):
        return False
    meanings = [term.meaning for term in vocabulary.places.scan(after)][1 : _MOST_QUALIFIERS + 2]
    if "repository" not in meanings:
        return False
    qualifiers = set(meanings[: meanings.index("repository")])
    return "word" in qualifiers and qualifiers <= {"word", "filler", "or"}
