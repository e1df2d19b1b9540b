"""The domain of an input: the values that `domains` declares, narrowed by the input's tests."""

import datetime
import json
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..errors import did_you_mean, quote
from ..values import one_of
from .cells import literal_test, read_test
from .scalars import EXPRESSION, as_number, parse_day
from .unary import Interval, Test, either, within, write_test

TYPE_NAMES = {
    **dict.fromkeys(("number", "decimal", "real", "double", "float"), "number"),
    **dict.fromkeys(("integer", "int", "long"), "integer"),
    **dict.fromkeys(("text", "string"), "text"),
    **dict.fromkeys(("boolean", "bool"), "boolean"),
    "date": "date",
}
_TYPE = one_of(*dict.fromkeys(TYPE_NAMES.values()), aliases=TYPE_NAMES)
_KEYS = ("type", "values", "range", "min", "max", "optional")
_DESCRIPTIONS = {"number": "a number", "boolean": "true or false", "date": "a date (YYYY-MM-DD)"}


class Domain(NamedTuple):
    type: str | None = None
    """None if the type is unknown, in which case any value is accepted."""
    whole: bool = False
    limits: tuple[Test, ...] = ()
    nullable: bool = False
    optional: bool = False
    """It may be left out, which is the same as null."""
    listed: frozenset[Any] | None = None
    """The last limit as a set, where it is a list of values."""

    def with_test(self, test: Test) -> "Domain":
        if test.type and self.type and test.type != self.type:
            written = write_test(test)
            raise ValueError(f"{written} is a {test.type} test, but the input is {self.kind}")
        if (self.type or not test.type) and (self.nullable or not test.names_null):
            return self
        return self._replace(type=self.type or test.type, nullable=self.nullable or test.names_null)

    @property
    def kind(self) -> str:
        return "a whole number" if self.whole else _DESCRIPTIONS.get(self.type or "", "text")

    def admits(self, value: Any) -> bool:
        """Whether a value of the right type, in comparable form, lies inside."""
        if value is None:
            return self.nullable
        if self.whole and not isinstance(value, int):
            return False
        if self.listed is None:
            return all(limit.passes(value) for limit in self.limits)
        return value in self.listed and all(limit.passes(value) for limit in self.limits[:-1])

    def read(self, given: Any) -> Any:
        """Checks an input's JSON value and returns it in comparable form."""
        value = None if given is None else self._of_type(given)
        if value is None:
            if given is not None or not self.nullable:
                kind = self.kind if self.type else "a value"
                raise ValueError(f"must be {kind}, but is {_shown(given)}")
        elif (self.whole or self.limits) and not self.admits(value):
            limits = textwrap.shorten(" and ".join(map(write_test, self.limits)), 200)
            joint = "among" if self.listed else "within"
            wanted = f"{self.kind} {joint} {limits}" if limits else self.kind
            raise ValueError(f"must be {wanted}, but is {_shown(given)}")
        return value

    def _of_type(self, given: Any) -> Any:
        if self.type == "number":
            return given if type(given) is int else as_number(given)
        if self.type == "date":
            is_day = type(given) in (str, datetime.date)
            return parse_day(str(given)) if is_day else None
        if self.type is None:
            return True
        return given if isinstance(given, str if self.type == "text" else bool) else None


def read_domain(written: Any) -> Domain:
    """Reads a domain from a type's name, a list of values, a test, or a mapping of these."""
    declared = spelled_out(written)
    refuse_unknown_keys(declared, (*_KEYS, EXPRESSION, "language"))
    type = _TYPE.read(declared["type"]) if "type" in declared else None
    optional = declared.get("optional") is True
    whole = type == "integer"
    domain = Domain("number" if whole else type, whole, (), optional, optional)
    limits = []
    if "min" in declared or "max" in declared:
        low, high = (literal_test(declared.get(key)) for key in ("min", "max"))
        least, most = (next(iter(end.points()), None) for end in (low, high))
        limits.append(within(either([low, high]).type, Interval(least, most)))
    if "range" in declared:
        limits.append(_read_range(declared["range"]))
    if "values" in declared:
        if not (isinstance(values := declared["values"], list) and values):
            raise ValueError("`values` must list at least one value")
        limits.append(either([literal_test(value, domain.type) for value in values]))
    for limit in limits:
        domain = domain.with_test(limit)
    listed = frozenset(limits[-1].points()) if "values" in declared else None
    return domain._replace(limits=tuple(limits), listed=listed)


def spelled_out(written: Any) -> Mapping[str, Any]:
    if isinstance(written, Mapping):
        return written
    if isinstance(written, str) and written.isalpha():
        return {"type": written}
    is_range = isinstance(written, list) and len(written) == 1 and ".." in str(written[0])
    return {"values" if isinstance(written, list) and not is_range else "range": written}


def refuse_unknown_keys(mapping: Mapping[str, Any], known: Iterable[str]) -> None:
    known = list(known)
    for key in mapping:
        if key not in known:
            listed = [name for name in known if not name.startswith("$")]
            raise ValueError(f"unknown key {quote(key)}. {did_you_mean(key, listed)}")


def _read_range(written: Any) -> Test:
    if isinstance(written, list) and len(written) == 2:
        low, high = written
        return read_test(f"[{low}..{high}]")
    return read_test(written)


def _shown(given: Any) -> str:
    return json.dumps(given) if given is None or isinstance(given, bool) else quote(given)
