"""Which record is which, when files have been renamed, renumbered or moved.

A record is known by its text and title. Its number and name count for less, since another record
may have taken them.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from ...formats.record_names import is_record_id
from ...ontology import facts
from ...ontology.documents import Document
from ...ontology.keywords import name_of
from ...ontology.text import fold, split_words
from .readers import is_record_file

Trait = Callable[[Document], object]
Phrases = set[tuple[str, ...]]

# How many untouched records are looked at to learn the phrases of a folder's template.
_TEMPLATE_SAMPLE = 20


class Renames(NamedTuple):
    new_ids: dict[str, str]
    """By old id. Another record may have taken an old id, and two may have swapped."""
    doubts: dict[str, str]
    """By old id, a sentence about what could not be told for sure."""


def match_records(old: Iterable[Document], new: Iterable[Document]) -> Renames:
    """Pairs the records of two states, by the strongest evidence first."""
    matcher = _Matcher(old, new)
    if matcher.old and matcher.new and len(matcher.old.keys() | matcher.new.keys()) > 1:
        for trait in (_path, facts.slot_of, _name):
            matcher.pair_by(_with_title(trait))
        matcher.pair_by_text()
        for trait in (_folder, _number):
            matcher.pair_by(_with_title(trait))
        for trait in (_id, _path, _name):
            matcher.pair_by(trait)
        matcher.pair_by_number()
    return Renames({old: new for old, new in matcher.pairs.items() if old != new}, matcher.doubts)


class _Matcher:
    """Holds the records that are still unpaired, by id."""

    def __init__(self, old: Iterable[Document], new: Iterable[Document]) -> None:
        before, after = ({d.id: d for d in side if d.type} for side in (old, new))
        self._same = {
            id: document
            for id, document in before.items()
            if id in after and _is_same_entity(document, after[id])
        }
        self.old, self.new = (
            {id: d for id, d in side.items() if id not in self._same and is_record_file(d)}
            for side in (before, after)
        )
        self.pairs: dict[str, str] = {}
        self.doubts: dict[str, str] = {}
        self._old_phrases: dict[str, Phrases] = {}
        self._new_phrases: dict[str, Phrases] = {}

    def pair_by(self, trait: Trait) -> None:
        for old, new in self._sharing(trait):
            self._pair(old, new)

    def pair_by_text(self) -> None:
        """Pairs records that share at least half of the phrases that only they have."""
        if not (self.old and self.new):
            return
        sample = list(islice(self._same.values(), _TEMPLATE_SAMPLE))
        self._old_phrases = _own_phrases(self.old, sample)
        self._new_phrases = _own_phrases(self.new, sample)
        owner = {phrase: id for id, phrases in self._new_phrases.items() for phrase in phrases}
        for old, phrases in self._old_phrases.items():
            votes = Counter(owner[phrase] for phrase in phrases if phrase in owner)
            for new, shared in votes.most_common(1):
                if new in self.new and 2 * shared >= max(len(phrases), len(self._new_phrases[new])):
                    self._pair(old, new)

    def pair_by_number(self) -> None:
        """Pairs the records that kept their number.

        The number is all that is left, so it counts only if the texts do not speak against.
        """
        for old, new in self._sharing(facts.slot_of):
            before, after = self._old_phrases[old], self._new_phrases[new]
            if 4 * len(before & after) >= min(len(before), len(after)) > 0 or before == after:
                self._pair(old, new)
                self.doubts[old] = (
                    f"{new} is taken to be {old}, which had its number but another title. "
                    "Check the tags and links that it inherits."
                )
            else:
                self.doubts[old] = (
                    f"{new} has the number of {old}, but another title and text, "
                    "so the tags and links of the old one stay with the old id."
                )

    def _sharing(self, trait: Trait) -> list[tuple[str, str]]:
        """Returns the pairs that share a value of the trait with each other, and with no third."""
        sides: dict[object, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, records in enumerate((self.old, self.new)):
            for id, record in records.items():
                if value := trait(record):
                    sides[value][side].append(id)
        return [(old[0], new[0]) for old, new in sides.values() if len(old) == len(new) == 1]

    def _pair(self, old: str, new: str) -> None:
        self.pairs[old] = new
        del self.old[old], self.new[new]


def _is_same_entity(old: Document, new: Document) -> bool:
    """Whether two documents of one id are plainly the same. An id that was written down is."""
    if not (is_record_file(old) and is_record_file(new)) or _title(old) == _title(new):
        return True
    return not is_record_id(new.id)


def _own_phrases(records: dict[str, Document], others: list[Document]) -> dict[str, Phrases]:
    """Returns, for each record, the runs of three words that no other record has."""
    phrases = {id: _phrases(record) for id, record in records.items()}
    counts = Counter(p for each in (*phrases.values(), *map(_phrases, others)) for p in each)
    return {id: {p for p in own if counts[p] == 1} for id, own in phrases.items()}


def _phrases(record: Document) -> Phrases:
    phrases = set()
    for paragraph in record.fields.get("body", "").split("\n\n"):
        if not paragraph.lstrip().startswith(("#", "=")):
            found = [word for word in split_words(paragraph) if not word.isdigit()]
            phrases.update(zip(found, found[1:], found[2:], strict=False))
    return phrases


def _with_title(trait: Trait) -> Trait:
    return lambda record: trait(record) and _title(record) and (trait(record), _title(record))


def _title(record: Document) -> str:
    return fold(record.fields.get("title", ""))


def _id(record: Document) -> str:
    return record.id


def _name(record: Document) -> str:
    return name_of(record.id)


def _number(record: Document) -> object:
    return record.fields.get("number")


def _path(record: Document) -> str:
    """Returns a record's path.

    Empty for an entry of a log, which shares its file with unrelated entries.
    """
    memo = record.origin and record.origin.memo
    is_entry = isinstance(memo, dict) and memo.get("log")
    return record.origin.path if record.origin and not is_entry else ""


def _folder(record: Document) -> str:
    return record.id.partition("/")[0]
