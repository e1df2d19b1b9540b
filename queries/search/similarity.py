"""How alike two texts read: the TF-IDF cosines of their titles, openings and whole texts."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import accumulate, chain, combinations
from typing import NamedTuple

from ...ontology import facts
from ...ontology.deadline import check_deadline
from ...ontology.documents import Fields, headline
from ...ontology.text import STOP_WORDS, split_words, stem, stems

SIMILAR = 0.2
"""The score from which two decisions count as being about the same thing."""

_OPENING = 80
_MOST_TERMS = 100
# The shares of title, opening and whole text. A bare title is compared mostly with titles.
_SHARES, _SHARES_FOR_A_TITLE = (0.25, 0.25, 0.5), (0.5, 0.25, 0.25)
# A text meets this many others under each of its key terms; in a small corpus, more.
_LEAST_WINDOW, _WINDOW_BUDGET = 3, 20_000
_LARGEST_BUCKET = 200
_FEWEST_KEYS, _TERMS_PER_KEY = 4, 20
# What records share for their form: short headings, and lines such as `Status: accepted`.
_FORM_LINE = re.compile(
    r"^(?:[#=]{2,6} \w+(?: \w+)?|(?:[*-] |\*\*)?\w+\**:\** \S+|\w+) *$", re.MULTILINE
)
# A term that nearly all of at least so many texts have is boilerplate, and counts for this much.
_FEWEST_FOR_BOILERPLATE, _NEARLY_ALL, _BOILERPLATE = 4, 0.9, 0.2

Vector = dict[str, float]
"""The weight of each stem, scaled to a length of 1."""


class Stems(NamedTuple):
    """The stems of a decision, in order."""

    title: list[str]
    text: list[str]


class Profile(NamedTuple):
    title: Vector
    opening: Vector
    text: Vector


def text_of(fields: Fields) -> str:
    """All that a decision says, each part once."""
    body = fields.get("body", "")
    # The body of a table's row is one line, which adds only the columns' names to its fields.
    if "\n" in body or (body and "statement" not in fields):
        return _FORM_LINE.sub("", body) or body
    parts = facts.searched_parts(fields)
    texts = (text for name, text in parts.items() if name not in ("body", "deciders"))
    return "\n".join(dict.fromkeys(filter(None, texts)))


def wording_of(fields: Fields) -> Stems:
    check_deadline()
    title, text = headline(fields) or "", text_of(fields)
    in_title = stems(title)
    return Stems(in_title, in_title if text == title else stems(text))


class Weights:
    """How telling each stem is, given how many of `total` texts have it."""

    def __init__(self, frequencies: Mapping[str, int], total: int) -> None:
        self.frequencies = frequencies
        self._unknown = 1 + math.log((1 + total) / 2)
        by_count = {count: _weight(count, total) for count in set(frequencies.values())}
        self._weights = {term: by_count[count] for term, count in frequencies.items()}

    @classmethod
    def among(cls, wordings: list[Stems]) -> "Weights":
        distinct = [{*title, *text} for title, text in wordings]
        return cls(Counter(chain.from_iterable(distinct)), len(wordings))

    def profile(self, wording: Stems) -> Profile:
        title, text = wording
        whole = self._vector(text)
        opening = self._vector(text[:_OPENING]) if len(text) > _OPENING else whole
        return Profile(whole if title == text else self._vector(title), opening, whole)

    def score(self, profile: Profile, other: Stems) -> float:
        """The same as `score` with the other's profile, which two bare titles do not need."""
        if profile.title is not profile.text or other.title != other.text:
            return score(profile, self.profile(other))
        theirs = self._weigh(other.text)
        length = math.hypot(*theirs.values())
        shared = [w * (theirs[t] / length) for t, w in profile.text.items() if t in theirs]
        return round(math.fsum(shared), 6)

    def _vector(self, terms: list[str]) -> Vector:
        weights = self._weigh(terms)
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}

    def _weigh(self, terms: list[str]) -> dict[str, float]:
        known, unknown = self._weights, self._unknown
        weights = {term: known.get(term, unknown) for term in dict.fromkeys(terms)}
        if len(weights) < len(terms):
            for term, count in Counter(terms).items():
                if count > 1:
                    weights[term] *= 1 + math.log(count)
        if len(weights) > _MOST_TERMS:
            kept = sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_TERMS]
            weights = {term: weights[term] for term in kept}
        return weights


def _weight(count: int, total: int) -> float:
    if total >= _FEWEST_FOR_BOILERPLATE and count >= _NEARLY_ALL * total:
        return _BOILERPLATE
    return 1 + math.log((1 + total) / (1 + min(count, total)))


def needed_stems(profile: Profile, least: float) -> set[str]:
    """The stems of which a text must have one to score `least` against this profile.

    A cosine is at most the length of the part of a vector that the other shares.
    """
    heaviest = {t: max(vector.get(t, 0) for vector in profile) for t in chain(*profile)}
    stems = sorted(heaviest, key=heaviest.__getitem__)
    lengths = accumulate((heaviest[stem] for stem in stems), math.hypot)
    return {stem for stem, length in zip(stems, lengths, strict=True) if length >= least - 1e-6}


def likeness(a: Profile, b: Profile) -> float:
    """From 0 to 1."""
    if a.title is a.text and b.title is b.text:
        return cosine(a.text, b.text)
    shares = _SHARES_FOR_A_TITLE if a.title is a.text or b.title is b.text else _SHARES
    return sum(share * cosine(x, y) for share, x, y in zip(shares, a, b, strict=True))


def score(a: Profile, b: Profile) -> float:
    """The likeness, rounded so that equal texts tie."""
    return round(likeness(a, b), 6)


def cosine(a: Vector, b: Vector) -> float:
    return math.fsum([a[term] * b[term] for term in a if term in b])


def shared_terms(a: Profile, b: Profile, fields: Fields, limit: int = 5) -> list[str]:
    """The words that add most to the likeness, as the decision with these fields has them."""
    shares: dict[str, float] = defaultdict(float)
    for x, y in zip(a, b, strict=True):
        for term in x.keys() & y.keys():
            shares[term] += x[term] * y[term]
    best = sorted(shares, key=lambda term: (-shares[term], term))
    words = split_words(f"{headline(fields) or ''} {text_of(fields)}")
    forms = {stem(word): word for word in reversed(words) if word not in STOP_WORDS}
    telling = (forms[term] for term in best if term in forms and not term.isdigit())
    return [word for word in telling if len(word) > 1][:limit]


class Corpus:
    """Decisions that are compared with each other, with term weights taken from them alone."""

    def __init__(self, decisions: Mapping[int, Fields]) -> None:
        self._decisions = decisions
        wordings = {key: wording_of(fields) for key, fields in decisions.items()}
        self._weights = Weights.among(list(wordings.values()))
        self.profiles = {key: self._weights.profile(each) for key, each in wordings.items()}

    def score(self, a: int, b: int) -> float:
        return score(self.profiles[a], self.profiles[b])

    def shared_terms(self, a: int, b: int) -> list[str]:
        return shared_terms(self.profiles[a], self.profiles[b], self._decisions[a])

    def closest_pairs(
        self, count: int, least: float, wanted: Callable[[int, int], bool], only: int | None = None
    ) -> list[tuple[float, int, int]]:
        """The best wanted pairs that share telling terms, as (score, later, earlier).

        With `only`, that decision is compared with every other, and comes first in its pairs.
        """
        pairs = self.pairs() if only is None else ((only, b) for b in self.profiles if b != only)
        best: list[tuple[float, int, int]] = []
        profiles, floor = self.profiles, least
        for a, b in pairs if count else ():
            # Most pairs are far below the floor, and need no rounding to tell.
            if likeness(profiles[a], profiles[b]) < floor - 1e-6:
                continue
            entry = (self.score(a, b), a, b)
            if entry[0] >= least and (len(best) < count or entry > best[0]) and wanted(a, b):
                (heapq.heappush if len(best) < count else heapq.heapreplace)(best, entry)
                if len(best) == count:
                    floor = best[0][0]
        return sorted(best, reverse=True)

    def pairs(self) -> Iterator[tuple[int, int]]:
        """The pairs worth scoring. Each decision has a bounded number, so the work is linear."""
        window = max(_LEAST_WINDOW, _WINDOW_BUDGET // max(len(self.profiles), 1))
        earlier: dict[object, list[int]] = defaultdict(list)
        for key, profile in self.profiles.items():
            check_deadline()
            met = set()
            for bucket in self._buckets(profile):
                members = earlier[bucket]
                met.update(members[-window:])
                members.append(key)
            yield from ((key, other) for other in met)

    def likeliest(self, key: int, count: int) -> list[int]:
        """The others with which a decision shares most of its telling terms. None is scored."""
        shared: Counter[int] = Counter()
        for members in self._memberships[key]:
            shared.update(members[:_LARGEST_BUCKET])
        del shared[key]
        latest_first = sorted(shared, reverse=True)
        return sorted(latest_first, key=shared.__getitem__, reverse=True)[:count]

    @cached_property
    def _memberships(self) -> dict[int, list[list[int]]]:
        """For each decision, the members of each bucket that it is in."""
        members: dict[object, list[int]] = defaultdict(list)
        memberships = {}
        for key, profile in self.profiles.items():
            memberships[key] = [members[bucket] for bucket in self._buckets(profile)]
            for bucket in memberships[key]:
                bucket.append(key)
        return memberships

    def _buckets(self, profile: Profile) -> set[object]:
        def heaviest(vector: Vector, count: int) -> list[str]:
            shared = [term for term in vector if self._weights.frequencies[term] > 1]
            return sorted(shared, key=lambda term: (-vector[term], term))[:count]

        keys = heaviest(profile.text, _FEWEST_KEYS + len(profile.text) // _TERMS_PER_KEY)
        in_title = () if profile.title is profile.text else heaviest(profile.title, 2)
        return {*keys, *in_title, *combinations(sorted(keys[:3]), 2), frozenset(profile.title)}
