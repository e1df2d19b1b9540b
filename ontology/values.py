"""The kinds of value a field holds. Each reads what people write into one stored form.

A reader raises ValueError with a message fit to show.
"""

import datetime
import math
import re
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from .errors import did_you_mean, quote
from .keywords import parse_keyword
from .limits import KEYWORD_CHARACTERS, NESTING

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_MONTH = "[0-9]{4}-(0[1-9]|1[0-2])"
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]\d\d?:\d\d.*)?", re.ASCII)


class WrittenNumber(float):
    """A number that remembers its spelling, so that version `3.10` read as text stays `3.10`."""

    text: str

    def __new__(cls, text: str) -> "WrittenNumber":
        number = super().__new__(cls, text)
        number.text = text
        return number


class Kind(NamedTuple):
    """A kind of value, with its reader and its schema."""

    name: str
    read: Callable[[Any], Any]
    schema: dict[str, Any]
    """JSON Schema of the stored form."""
    many: bool = False
    words: Mapping[str, str] = MappingProxyType({})
    """For a word from a fixed list, the word that each `word_key` stands for."""


def _describe(value: object) -> str:
    if isinstance(value, Mapping):
        return "a mapping"
    return "a list" if isinstance(value, list) else quote(value)


def read_text(value: Any) -> str:
    if isinstance(value, str):
        if bad := _UNSTORABLE.search(value):
            raise ValueError(f"text may not hold the character U+{ord(bad[0]):04X}")
        return value
    if isinstance(value, WrittenNumber):
        return value.text
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float | datetime.date):
        return str(value)
    raise ValueError(f"expected text, found {_describe(value)}")


def read_label(value: Any) -> str:
    return read_text(value).strip()


def read_keyword(value: Any) -> str:
    keyword = parse_keyword(value) if isinstance(value, str) else None
    if keyword is None and isinstance(value, str) and len(value) > KEYWORD_CHARACTERS:
        limit = f"the limit of {KEYWORD_CHARACTERS} characters"
        raise ValueError(f"{quote(value)} is not a keyword: it is longer than {limit}")
    if keyword is None:
        raise ValueError(
            f"{_describe(value)} is not a keyword, which is namespace/name without spaces, "
            "such as domain/payments"
        )
    return keyword


def read_date(value: Any) -> str:
    match = _YEAR_FIRST.fullmatch(read_label(value))
    try:
        if match:
            return datetime.date(*map(int, match.groups())).isoformat()
    except ValueError:
        raise ValueError(f"{quote(value)} is not a day of the calendar") from None
    raise ValueError(f"{quote(value)} is not a date written as YYYY-MM-DD")


def read_month(value: Any) -> str:
    text = read_label(value)
    if not re.fullmatch(_MONTH, text):
        raise ValueError(f"{quote(value)} is not a month written as YYYY-MM")
    return text


def read_integer(value: Any) -> int:
    text = read_label(value)
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise ValueError(f"{quote(value)} is not a whole number")
    return int(text)


def read_number(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e300:
        raise ValueError(f"{_describe(value)} is not a number")
    return float(value)


def read_boolean(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"{_describe(value)} is not true or false")
    return value


def read_data(value: Any, depth: int = 0) -> Any:
    """Reads any JSON value into plain lists and dicts."""
    if depth > NESTING:
        raise ValueError(f"nested deeper than the limit of {NESTING} levels")
    if isinstance(value, Mapping):
        return {read_text(key): read_data(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [read_data(item, depth + 1) for item in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else read_text(value)
    return value if value is None or isinstance(value, int) else read_text(value)


def read_mapping(value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise ValueError(f"expected a mapping of keys to values, found {_describe(value)}")
    # Counted from where a native file puts it, so that whatever is stored can be exported.
    return read_data(value, depth=4)


def read_claims(value: Any) -> dict[str, str]:
    if not isinstance(value, Mapping):
        raise ValueError(f"expected a mapping of keys to values, found {_describe(value)}")
    return {read_label(key): read_label(claimed) for key, claimed in value.items()}


def spelling_key(text: str) -> str:
    """Normalises a key or fixed word, so that case, `-`, `_` and spaces make no difference."""
    return text.strip().lower().replace("-", "_").replace(" ", "_")


def word_key(text: str) -> str:
    return spelling_key(text.removeprefix(":"))


def one_of(*words: str, aliases: Mapping[str, str] | None = None, open: bool = False) -> Kind:
    """Returns the kind for a word from a fixed list. An `open` list takes other text as well."""
    known = {spelling_key(word): word for word in words} | dict(aliases or {})

    def read(value: Any) -> str:
        text = read_label(value)
        word = known.get(word_key(text))
        if word is None and not open:
            raise ValueError(f"{quote(value)} is not allowed here. {did_you_mean(text, words)}")
        return word or text

    schema = {"type": "string", "examples" if open else "enum": list(words)}
    return Kind("word", read, schema, words=known)


def list_of(kind: Kind) -> Kind:
    """Returns the kind for an ordered list without repeats. One value stands for a list of one."""

    def read(value: Any) -> list[Any]:
        items = value if isinstance(value, list | tuple) else [value]
        return [item for item in dict.fromkeys(map(kind.read, items)) if item != ""]

    return Kind(kind.name, read, {"type": "array", "items": kind.schema}, many=True)


TEXT = Kind("text", read_text, {"type": "string"})
LABEL = Kind("text", read_label, {"type": "string"})
KEYWORD = Kind("keyword", read_keyword, {"type": "string", "pattern": r"^\S+(/|--)\S+$"})
DATE = Kind("date", read_date, {"type": "string", "format": "date"})
MONTH = Kind("text", read_month, {"type": "string", "pattern": f"^{_MONTH}$"})
INTEGER = Kind("number", read_integer, {"type": "integer", "minimum": 0})
NUMBER = Kind("number", read_number, {"type": "number"})
BOOLEAN = Kind("boolean", read_boolean, {"type": "boolean"})
MAPPING = Kind("mapping", read_mapping, {"type": "object"})
CLAIMS = Kind("mapping", read_claims, {"type": "object"})
LIST = Kind("data", lambda v: read_data(v if isinstance(v, list) else [v], 4), {"type": "array"})
LABELS = list_of(LABEL)
KEYWORDS = list_of(KEYWORD)
