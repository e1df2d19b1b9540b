"""What the words after a record's number make of it: a range, or another repository's record."""

import re

from .phrases import key_of
from .vocabulary import Vocabulary

_RANGE = re.compile(
    r"(?:[-–~～〜]|\.\.|\s(?P<word>(?:[^\W\d]|/){1,9}(?: en met)?)\s)"
    r"(?P<prefix>[A-Za-z-]{0,12}?adr[-_ ]?#?)?(?P<last>\d{1,7}+)(?![\w-]|\.\d)(?P<more> +\w+)?",
    re.I,
)
_MORE_NUMBERS = re.compile(r"(?:[^\d.;:\n]{1,9}?(?<=[ ,–-])\d{1,7}\b){0,9}+")
_LONGEST_RANGE = 100
_LONGEST_PLACE = 60
_MOST_QUALIFIERS = 4


def rest_of_range(text: str, end: int, first: int, vocabulary: Vocabulary) -> tuple[range, int]:
    """18, 19 and 20 for `ADR 17 through 20`, and where it ends. `end` is the 17's end."""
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
