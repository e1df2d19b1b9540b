"""KEY=VALUE arguments, as the command line and query strings give them."""

from collections.abc import Iterable

from ..ontology.errors import InputError, quote


def parse_pairs(pairs: Iterable[str]) -> dict[str, str | list[str]]:
    """A key that is given more than once gets a list."""
    values: dict[str, list[str]] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not (key and equals):
            raise InputError("usage", f"{quote(pair)} is not KEY=VALUE.", "Write it as since=2025.")
        values.setdefault(key.removeprefix("$"), []).append(value)
    return {key: given[0] if len(given) == 1 else given for key, given in values.items()}
