"""Matches a name to an input or outcome, by its keyword or by an unambiguous name part."""

from collections.abc import Iterable
from functools import lru_cache

from ..errors import quote
from ..keywords import name_of, namespace_of, parse_keyword, slug

_DEFAULT_NAMESPACE = "input"
"""The namespace of inputs whose source gives them none."""


def input_keyword(name: str) -> str:
    return parse_keyword(name) or f"{_DEFAULT_NAMESPACE}/{slug(name)}"


@lru_cache(maxsize=4_096)
def _parts(name: str) -> tuple[str, str]:
    keyword = input_keyword(name)
    return namespace_of(keyword), slug(name_of(keyword))


def is_placed(name: str) -> bool:
    """Whether a name has a namespace of its own."""
    return _parts(name)[0] != _DEFAULT_NAMESPACE


def fitting(name: str, known: Iterable[str]) -> list[str]:
    """Returns the known keys that `name` may mean. Different namespaces never match."""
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
    """An index of keys by name part, which matches a name without comparing it with every key."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._by_part: dict[str, dict[str, None]] = {}
        for key in known:
            self.add(key)

    def add(self, key: str) -> None:
        self._by_part.setdefault(_parts(key)[1], {})[key] = None

    def match(self, name: str) -> str | None:
        alike = self._by_part.get(_parts(name)[1], {})
        return name if name in alike else match(name, alike)
