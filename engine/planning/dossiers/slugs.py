"""A dossier's slug: at most five words of its question, and never a counter."""

import re
from collections.abc import Collection, Container, Iterator, Sequence

from ....ontology.text import STOP_WORDS, plain

MOST_WORDS = 5
_LONGEST_WORD = 30
_SLUG = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+){0,4}")
# These stop words still tell one slug from another.
_SKIPPED = STOP_WORDS - {"all", "each", "every", "into", "no", "not", "only", "or", "using"}
# "Which key for the saga?" is about the saga's key.
_HEAD_FIRST = re.compile(r"(?:what|which) (.{1,60}?) (?:should|must|will|do|does|for) (.+)", re.I)
_ALTERNATIVES = re.compile(
    r"\b(?:[\w.+#-]+, )*[\w.+#-]+,? (?:or|vs\.?|versus) (?:an? |the )?[\w.+#-]+", re.I
)
_PLURAL = re.compile(r"\b(?:should|must|will|do) +(?:the +)?([a-z]{3,}[^\Wsuiea])s\b", re.I)


def is_slug(text: str) -> bool:
    return _SLUG.fullmatch(text) is not None


def is_counter(slug: str, others: Container[str]) -> bool:
    stem, _, last = slug.rpartition("-")
    return last.isdecimal() and stem in others


def free_slug(
    question: str, options: Sequence[str], further: Sequence[str], taken: Collection[str]
) -> str | None:
    """`further` are texts that can tell it from a namesake when the question cannot."""
    candidates = ("-".join(words) for words in _candidates(question, options, further))
    free = (slug for slug in candidates if slug and slug not in taken)
    # A slug may not turn an earlier one into what looks like its counter, either.
    return next(
        (
            s
            for s in free
            if not is_counter(s, taken) and not any(is_counter(t, [s]) for t in taken)
        ),
        None,
    )


def _candidates(
    question: str, options: Sequence[str], further: Sequence[str]
) -> Iterator[list[str]]:
    first, _, rest = " ".join(question.split()).partition("?")
    if (plural := _PLURAL.search(first)) and plural[1].islower():
        first = first[: plural.end(1)] + first[plural.end() :]
    rivals = _rivals(f"{first}?{rest}", options)
    if turned := _HEAD_FIRST.fullmatch(first):
        head = _words(turned[1])
        first = " ".join([*_words(turned[2])[: max(MOST_WORDS - 1 - len(head), 1)], *head])
    asked, later = _words(first), _words(rest)
    # Any option may lose, so a slug names all those of the question, or none.
    compared = [word for word in _words(question) if word in rivals or word == "vs"]
    if rivals and rivals <= set(asked) and len(asked) <= MOST_WORDS:
        yield asked
    topic = [word for word in asked if word not in compared]
    stem = topic[: MOST_WORDS - 1]
    yield stem
    if rivals and len(stem) + len(compared) <= MOST_WORDS:
        yield [*stem, *compared]
    yield from ([*stem, word] for word in [*topic[len(stem) :], *later] if word not in compared)
    for text in further:
        yield [*stem, "".join(_words(text))[-_LONGEST_WORD:]] if _words(text) else []
    yield [*stem, "revisited"]


def _rivals(question: str, options: Sequence[str]) -> set[str]:
    """The words by which a question names two or more answers."""
    asked = set(_words(question))
    named = [asked.intersection(_words(option)) - {"vs"} for option in options]
    own = [words - set.intersection(*named) for words in named]
    if sum(map(bool, own)) > 1:
        return set().union(*own)
    rivals = set()
    for found in _ALTERNATIVES.finditer(question[:1_000]):
        rivals.update(_words(found[0]))
    return rivals - {"vs"}


def _words(text: str) -> list[str]:
    found = re.findall(r"[a-z0-9]+", plain(text).replace("'s", ""))
    return [
        "vs" if word == "or" else word[:_LONGEST_WORD] for word in found if word not in _SKIPPED
    ]
