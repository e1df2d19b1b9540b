"""Reads a record's number, series or date from the name of its file or folder."""

import datetime
import posixpath
import re
from functools import lru_cache
from typing import NamedTuple

from ..markup import SUFFIXES
from .phrases import key_of, words_of
from .vocabulary import Vocabulary

HEADER_SUFFIXES = (".yaml", ".yml")
"""The endings of a header that is a file of its own."""

UNREAD_SUFFIXES = (".txt", ".mediawiki", ".wiki", ".org", ".html", ".tex", ".typ", ".docx", ".pdf")
"""The endings of documents in a format that is not read."""

_DATED = re.compile(
    r"(?:[A-Za-z]{1,12}[-_ ]?)?((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)(?:\d{4}|\d{6})?(?!\d)", re.A
)
_NUMBERED = re.compile(
    r"[\[_]?(?P<prefix>(?:[A-Za-z]{1,20}(?![A-Za-z])[-_ .]{0,3}){0,4}?(?:20\d\d[-_](?=0\d\d))?)"
    r"(?P<digits>\d{1,7})(?P<part>[a-z]|\.\d\d?)?(?![A-Za-z\d])",
    re.A,
)
_BARE_CODE = re.compile(r"[a-z]{2,4}[-_]\d{3,5}|[a-z]{1,5}[ei]p[-_]?\d{1,5}")
_SERIES_FOLDER = re.compile(r"(?!tip|zip)([a-z][ei]p|rf[cd])s?")
_YEAR_AND_MONTH = re.compile(r"20\d\d[-_.](?:0[1-9]|1[0-2])(?!\d)")
_LANGUAGE = re.compile(r"\.(de|en|es|fr|it|ja|ko|nl|pl|pt|ru|sv|zh)(?:[-_][A-Za-z]{2,4})?$")
_MARKERS = frozenset({"adr", "madr", "dr", "ad", "decision", "dec", "rfc"})
_OWN_FOLDER_STEMS = frozenset({"readme", "index", "_index", "adr", "decision"})
_STAND_IN = re.compile(r"(?:adr)?(?:0+|x{3,}|n{3,}|y{4}(?:mmdd)?)|mm|dd")
_TEMPLATE_KINDS = frozenset({"record", "short", "long", "full", "bare", "minimal", "new", "nygard"})
# Discovery, reading and linking each ask the same of every path.
_remembered = lru_cache(maxsize=16_384)


class FileName(NamedTuple):
    stem: str
    prefix: str = ""
    """As written, up to the number or date."""
    digits: str = ""
    """The number or date as written."""
    number: int | None = None
    date: str | None = None
    series: str = ""

    @property
    def subject(self) -> str:
        """What follows the number or date."""
        return self.stem[len(self.prefix) + len(self.digits) :]

    @property
    def identified(self) -> bool:
        return bool(self.digits)

    @property
    def marked(self) -> bool:
        """Whether it is numbered as only records are: `0007-`, `adr-7`."""
        is_bare_code = self.prefix.islower() and not self.subject and self.digits[:1] != "0"
        padded = self.number is not None and len(self.digits) >= 3 and not is_bare_code
        return padded or (self.identified and "adr" in self.prefix.lower())


def stem_of(name: str) -> str:
    stem, dot, suffix = name.rpartition(".")
    return stem if dot + suffix.lower() in (*SUFFIXES, *HEADER_SUFFIXES) else name


def series_of(prefix: str) -> str:
    return "-".join(word for word in words_of(prefix) if word != "adr")


@_remembered
def parse_stem(stem: str) -> FileName:
    if dated := _DATED.match(stem):
        try:
            date = datetime.date(int(dated[1]), int(dated[3]), int(dated[4])).isoformat()
        except ValueError:
            return FileName(stem)
        prefix = stem[: dated.start(1)]
        return FileName(stem, prefix, dated[0][len(prefix) :], None, date, series_of(prefix))
    numbered = _NUMBERED.match(stem)
    if not numbered or _YEAR_AND_MONTH.match(stem) or not _counts(numbered):
        return FileName(stem)
    prefix, digits = stem[: numbered.start("digits")], numbered["digits"]
    # 0007a is a record beside 0007, not a second one with its number.
    # So is a translation, 0007-cache.ja.md.
    language = _LANGUAGE.search(stem)
    series = series_of(f"{prefix} {numbered['part'] or ''} {language[1] if language else ''}")
    return FileName(stem, prefix, digits, int(digits), None, series)


def _counts(numbered: re.Match[str]) -> bool:
    """Tells a record's number from one in its subject, as in `use-http-2` or `3d-maps`."""
    prefix, digits = numbered["prefix"], numbered["digits"]
    words = words_of(prefix)
    if (digits[0] == "0" and len(digits) > 1) or (words and words[-1] in _MARKERS):
        return True
    if not words:
        return not numbered["part"]
    if _BARE_CODE.fullmatch(numbered.string):
        return True
    coded = prefix.isupper() or ("adr" in words and len(digits) >= 3)
    return coded and not prefix[-1].isalpha() and len(digits) <= 4


@_remembered
def has_own_folder(path: str) -> bool:
    """Says whether a record is named after its folder, as `0007-cache/README.md` is."""
    folder, name = posixpath.split(path)
    stem = stem_of(name).lower()
    if stem not in _OWN_FOLDER_STEMS and not name.lower().endswith(HEADER_SUFFIXES):
        return False
    above, parent = posixpath.split(folder)
    if parse_stem(parent).marked:
        return not parse_stem(stem_of(name)).identified
    # In `09-decisions/README.md` the number is a chapter's.
    if not parent.strip(".") or is_decision_folder_name(parent):
        return False
    if parse_stem(parent).identified:
        return not parse_stem(stem_of(name)).identified
    # Site generators keep each page as `name/index.md`.
    return stem == "index" or (
        stem == "readme" and is_decision_folder_name(posixpath.basename(above))
    )


@_remembered
def record_folder(path: str) -> str:
    """Returns the folder that a file counts in. For `0007-x/README.md`, it holds `0007-x`."""
    folder = posixpath.dirname(path)
    return posixpath.dirname(folder) if has_own_folder(path) else folder


@_remembered
def file_name(path: str) -> FileName:
    folder, name = posixpath.split(path)
    return parse_stem(posixpath.basename(folder) if has_own_folder(path) else stem_of(name))


def is_numbered_or_dated(path: str) -> bool:
    return file_name(path).identified


def series_of_folder(folder: str) -> str | None:
    """Returns the prefix that a folder such as `rfcs` or `rfcs/text` is named for."""
    named = _SERIES_FOLDER.fullmatch(folder.lower().removesuffix("/text").rpartition("/")[2])
    return named[1] if named else None


def is_marked(path: str) -> bool:
    return file_name(path).marked


def is_decision_folder_name(name: str) -> bool:
    """Whether a folder's name says that it holds decisions: `adr`, `09_design-decisions`."""
    words = [word for word in words_of(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)) if word.isalpha()]
    known = Vocabulary.load().folder_names
    return any(" ".join(words[start:]) in known for start in range(min(len(words), 3)))


@_remembered
def mentions_template(stem: str, vocabulary: Vocabulary) -> bool:
    return vocabulary.template_names.find(stem, "template") is not None


def is_template_name(name: str, vocabulary: Vocabulary | None = None) -> bool:
    """Whether the name alone makes a file a template. `0007-email-template.md` is none."""
    vocabulary = vocabulary or Vocabulary.load()
    stem = stem_of(posixpath.basename(name))
    if not (found := vocabulary.template_names.find(stem, "template")):
        words = [word for word in words_of(stem) if word != "adr"]
        if len(words) == 2 and _STAND_IN.fullmatch(words[1]) and words[1].isalpha():
            return len(words[1]) > 2  # pep-NNNN
        first = words[0] if words else ""
        return len(first) > 2 and first[-1] != "0" and bool(_STAND_IN.fullmatch(first))
    rest = words_of(f"{stem[: found.start]} {stem[found.end :]}")
    return all(
        _STAND_IN.fullmatch(word)
        or word in _TEMPLATE_KINDS
        or word in vocabulary.record_names
        or word in ("architecture", "architectural")
        or (len(word) <= 2 and word.isascii() and not word.isdigit())
        for word in rest
    ) or (parse_stem(stem).number == 0 and found.end == len(stem))


def reason_by_name(path: str, vocabulary: Vocabulary) -> str | None:
    """Returns why a file with this name is no record, whatever it holds."""
    folder, name = posixpath.split(path)
    stem = file_name(path).stem
    if is_template_name(stem, vocabulary):
        return "template"
    if not parse_stem(stem).identified and mentions_template(
        posixpath.basename(folder), vocabulary
    ):
        return "template"
    if has_own_folder(path):
        return None
    if name.lower().startswith("readme"):
        return "README"
    kind = vocabulary.names.get(key_of(stem).lstrip("0 "))
    return kind if kind in ("index", "licence", "guide") else None


def name_in(target: str) -> FileName:
    """Returns the record name in a link's target, such as a site's address or `module:page`."""
    path = target.rstrip("/").removesuffix(".html")
    name = file_name(path)
    return parse_stem(name.stem.rpartition(":")[2]) if ":" in name.stem else name
