"""Learns from a folder's records how they word a status and a link to another record."""

import copy
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ....ontology.documents import Document, headline
from ...markup import ASCIIDOC, MARKDOWN, markup_of
from ...markup_text import markdown_text, page_link
from ..fields.references import NAME, NUMBER, PATH
from ..memo import Pointer
from ..names import file_name
from ..parsing.parsed import ParsedRecord
from ..phrases import Term, key_of
from ..vocabulary import RELATIONS, Vocabulary
from .drafting import languages_of, parse_again
from .index_pages import STATUSES, mark_of

# These claim more than that a decision is taken or turned down, so none is ever chosen.
_SAYS_MORE = (
    "implemented",
    "done",
    "complete",
    "completed",
    "amended",
    "withdrawn",
    "umgesetzt",
    "implemente",
)
_NUMBER_STYLE = re.compile(r"((?:[A-Za-z]+[-_ #]{0,2}){0,3})(\d{1,7})")
_SPHINX_ROLE = re.compile(r":(?:doc|ref):`")


class Phrase(NamedTuple):
    """A status as it is written: `⌛`, `Superseded` and ` by ADR-7`."""

    mark: str
    word: str
    rest: str = ""


class FolderWording:
    """The words for one record, taken from those beside it, else from its language."""

    def __init__(
        self, parsed: ParsedRecord, records: Sequence[Document], vocabulary: Vocabulary
    ) -> None:
        self._parsed = parsed
        self._records = records
        self._vocabulary = vocabulary
        self._markup = markup_of(parsed.path)
        models = [parsed]
        self.headers = [(r.origin.memo or {}).get("front_matter", "") for r in records if r.origin]
        if not parsed.status.text:
            stating = [record for record in records if "status_text" in record.fields]
            models += [parse_again(record, vocabulary) for record in stating[-3:]]
        self._headings, self._language = languages_of(models, vocabulary)

    def label(self, role: str) -> str:
        """Returns the label of a field, such as `Status`, `Tags` or `Supersedes`."""
        if role in RELATIONS:
            languages, table = [self._language], "links"
        else:
            languages, table = [self._headings], "headings" if role == "links" else "labels"
        languages.append(self._vocabulary.shipped[0])
        words = next(each[table][role] for each in languages if role in each.get(table, ()))
        return capitalised(words[0])

    def status(self, status: str) -> Phrase:
        """Returns the folder's usual word for a status, else the first of its language."""
        used = Counter[Phrase]()
        for text in self._status_texts(status):
            if term := status_term(text, self._vocabulary, status):
                used[Phrase(mark_of(text[: term.start]), text[term.start : term.end])] += 1
        known = self._language["status"][status]
        own = {key_of(word) for word in known}
        shipped = {key_of(w) for each in self._vocabulary.shipped for w in each["status"][status]}
        ranked = [phrase for phrase, _ in used.most_common()]
        if status != "active" or self._parsed.series:
            # "Withdrawn" and "Rejected" differ in meaning, and so do "Active" and "Accepted".
            ranked.sort(key=lambda phrase: key_of(phrase.word) != key_of(known[0]))
        for phrase in ranked:
            word = key_of(phrase.word)
            if word not in _SAYS_MORE and (word in own or word not in shipped):
                return phrase
        return Phrase("", known[0])

    def in_language_of(self, text: str) -> "FolderWording":
        """Returns the wording for a place that states its status in these words."""
        other = copy.copy(self)
        term = status_term(text, self._vocabulary)
        word = key_of(text[term.start : term.end]) if term else ""
        for language in (self._language, *self._vocabulary.shipped):
            if any(
                key_of(known) == word for words in language["status"].values() for known in words
            ):
                other._language = language
                break
        return other

    def superseded(self, reference: str) -> Iterator[Phrase]:
        """Ways to say that the record is superseded by another."""
        for record in reversed(self._records):
            if phrase := self._superseded_like(record, reference):
                yield phrase
                break
        mark, word, _ = self.status("superseded")
        links = self._language["links"]["superseded_by"]
        phrases = [phrase for phrase in links if phrase.startswith(f"{word.lower()} ")]
        first, _, rest = (phrases or links)[0].partition(" ")
        yield Phrase(mark, word if phrases else first, f" {rest} {reference}".replace("  ", " "))

    def references(self, target: Document) -> list[str]:
        """Ways to refer to another record: as the folder does, then by a plain link."""
        assert target.origin
        path = self.path_to(target)
        title = headline(target.fields) or target.id
        if (target.origin.memo or {}).get("log"):
            return self._references_to_entry(target, title, path)
        numbered = _title_prefix(target, self._vocabulary) + title
        texts = {"stem": file_name(path).stem, "title": title, "numbered": numbered}
        found = []
        for (kind, prefix, width), folder in self._link_styles()[:1]:
            number = target.fields.get("number")
            text = texts.get(kind) or (numbered if number is None else f"{prefix}{number:0{width}}")
            if folder is not None:
                found.append(self._link(text, path if "/" in path else folder + path))
            elif number is not None and "/" not in path:
                found.append(text)
        found += self._link(numbered, path), self._link(texts["stem"], path)
        return list(dict.fromkeys(found))

    def names(self, target: Document) -> list[str]:
        """Ways to name another record as the value of a key."""
        assert target.origin
        number, series = target.fields.get("number"), target.origin.series or ""
        found = []
        if number is not None and self._parsed.series and series == self._parsed.name.series:
            is_bare = not self._parsed.body_path and self._parsed.series.key
            found.append(str(number) if is_bare else f"{series.upper()}-{number}")
        if not (target.origin.memo or {}).get("log"):
            found.append(self.path_to(target))
        return [*found, target.id]

    def path_to(self, target: Document) -> str:
        return relative_path(target.text_path, posixpath.dirname(self._parsed.path))

    def _references_to_entry(self, entry: Document, title: str, path: str) -> list[str]:
        """Returns the ways to refer to a log's entry.

        An entry of a log is known by its code, such as `D-7`, or failing that by its title.
        """
        assert entry.origin
        number, series = entry.fields.get("number"), entry.origin.series or "adr"
        if number is None:
            return [f"[[{title}]]"]
        heading = entry.fields["body"].partition("\n")[0]
        written = re.findall(rf"\b(?:[A-Za-z]{{1,12}}[-_ ]?)?#?0*{number}\b", heading)[:1]
        codes = [*written, f"{series.upper()}-{number}", str(number)]
        if entry.origin.path == self._parsed.path:
            return list(dict.fromkeys(codes))
        return [self._link(code, path) for code in dict.fromkeys(codes)]

    def _status_texts(self, status: str) -> Iterator[str]:
        for record in self._records:
            if record.fields["status"] == status and "status_text" in record.fields:
                yield record.fields["status_text"]

    def _superseded_like(self, record: Document, reference: str) -> Phrase | None:
        """Borrows another superseded record's phrase, if that only names the successor."""
        text = record.fields.get("status_text", "")
        named = [p for p in _pointers(record) if p.relation == "superseded_by"]
        term = status_term(text, self._vocabulary, "superseded")
        if record.fields["status"] != "superseded" or len(named) != 1 or not term:
            return None
        between, found, after = text[term.end :].partition(named[0].written)
        terms = self._vocabulary.statuses.scan(between + after)
        is_specific = any(t.meaning in ("word", "number") for t in terms)
        word = text[term.start : term.end]
        is_foreign = key_of(word) not in map(key_of, self._language["status"]["superseded"])
        if not found or is_specific or is_foreign or any(map(str.isalnum, text[: term.start])):
            return None
        return Phrase(mark_of(text[: term.start]), word, between + reference + after)

    def _link_styles(self) -> list[tuple[tuple[str, str, int], str | None]]:
        """Returns the kinds of link text, each with the start of its paths, if it has any."""
        by_stem = {file_name(r.origin.path).stem: r for r in self._records if r.origin}
        successions, mentions = Counter(), Counter()
        for pointer in (pointer for record in self._records for pointer in _pointers(record)):
            target = by_stem.get(file_name(pointer.target).stem)
            is_succession = pointer.relation in RELATIONS and pointer.declared
            if pointer.form in (PATH, NAME) and target:
                folder = pointer.target[: pointer.target.rfind("/") + 1]
                folder = folder if folder == "./" or self._markup == ASCIIDOC else ""
            elif pointer.form == NUMBER and is_succession:
                folder = None
            else:
                continue
            if kind := _kind_of_text(pointer.written, target):
                (successions if is_succession else mentions)[kind, folder] += 1
        return [style for style, _ in (successions or mentions).most_common()]

    def _link(self, text: str, path: str) -> str:
        uses_sphinx = any(_SPHINX_ROLE.search(r.fields.get("body", "")) for r in self._records)
        if self._markup == MARKDOWN:
            text = markdown_text(text.replace("`", ""))
        else:
            text = re.sub(r"[`<>\[\]\\{}|]", "", text)
        return page_link(text, path, self._markup, uses_sphinx)


def status_term(text: str, vocabulary: Vocabulary, *statuses: str) -> Term | None:
    """Returns the first word in a text for one of these statuses, or with none given, for any."""
    wanted = statuses or STATUSES
    return next((term for term in vocabulary.statuses.scan(text) if term.meaning in wanted), None)


def capitalised(word: str) -> str:
    return word[:1].upper() + word[1:]


def in_case_of(model: str, word: str) -> str:
    if model.isupper():
        return word.upper()
    return word.lower() if model.islower() else capitalised(word.lower())


def relative_path(path: str, folder: str) -> str:
    """Returns the way from a folder to a path. Both are relative to one place."""
    depth = "/".join("_" * (folder.count("..") + path.count("..") + 1))
    return posixpath.relpath(posixpath.join("/", depth, path), posixpath.join("/", depth, folder))


def _pointers(record: Document) -> list[Pointer]:
    memo = (record.origin and record.origin.memo) or {}
    return [Pointer._make(pointer) for pointer in memo.get("pointers", ())]


def _title_prefix(record: Document, vocabulary: Vocabulary) -> str:
    """Returns what stands before a record's title in its heading, such as `7. `."""
    titles = parse_again(record, vocabulary).titles[:2]
    return next((title.prefix for title in titles if title.prefix and title.text), "")


def _kind_of_text(written: str, target: Document | None) -> tuple[str, str, int] | None:
    """Returns what a link's text is made of. For a bare number, also its prefix and width."""
    if numbered := _NUMBER_STYLE.fullmatch(written):
        return "number", numbered[1], len(numbered[2]) if numbered[2][0] == "0" else 1
    if target is None or target.origin is None:
        return None
    title = key_of(target.fields.get("title", ""))
    if written == file_name(target.origin.path).stem:
        return "stem", "", 0
    if key_of(written) == title:
        return "title", "", 0
    return ("numbered", "", 0) if key_of(written).endswith(title) else None
