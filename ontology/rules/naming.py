"""Telling which input or outcome a name means: its keyword, or its name part if that is enough."""

from collections.abc import Iterable
from functools import lru_cache

from ..errors import quote
from ..keywords import name_of, namespace_of, parse_keyword, slug

_UNPLACED = "input"
"""The namespace of inputs whose source gives them none."""


def input_keyword(name: str) -> str:
    return parse_keyword(name) or f"{_UNPLACED}/{slug(name)}"


@lru_cache(maxsize=4_096)
def _parts(name: str) -> tuple[str, str]:
    keyword = input_keyword(name)
    return namespace_of(keyword), slug(name_of(keyword))


def is_placed(name: str) -> bool:
    return _parts(name)[0] != _UNPLACED


def fitting(name: str, known: Iterable[str]) -> list[str]:
    """Those that `name` may mean. Two keywords of different namespaces are never the same."""
    known = list(known)
    if (exact := parse_keyword(name) or name) in known:
        return [exact]
    placed, part = is_placed(name), _parts(name)[1]
    return [key for key in known if _parts(key)[1] == part and not (placed and is_placed(key))]


def match(name: str, known: Iterable[str]) -> str | None:
    found = fitting(name, known)
    if len(found) > 1:
        raise ValueError(f"{quote(name)} is ambiguous: it fits {' and '.join(found)}")
    return found[0] if found else None


class Names:
    """For matching many names among many, without comparing each with all."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._by_part: dict[str, dict[str, None]] = {}
        for key in known:
            self.add(key)

    def add(self, key: str) -> None:
        self._by_part.setdefault(_parts(key)[1], {})[key] = None

    def match(self, name: str) -> str | None:
        alike = self._by_part.get(_parts(name)[1], {})
        return name if name in alike else match(name, alike)
