"""Predicates: conditions on inputs, nested with all, any and not."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain, product
from typing import Any, NamedTuple

from ..errors import quote
from ..values import one_of, read_label
from .cells import literal_test
from .domains import Domain, refuse_unknown_keys
from .scalars import typed
from .unary import NULL, Interval, Test, compared, either, opposite

OPERATOR = one_of(
    *("equals", "not-equals", "<", "<=", ">", ">=", "in", "present"),
    aliases={"=": "equals", "==": "equals", "!=": "not-equals", "not=": "not-equals"},
)
KEYS = ("key", "op", "value", "all", "any", "not")
Conjunction = tuple[tuple[str, Test], ...]
_MAX_ROWS = 2_000


class Condition(NamedTuple):
    key: str
    test: Test


class Junction(NamedTuple):
    """An `all` or `any` of predicates. Negation has been pushed down to the conditions."""

    needs_all: bool
    parts: Sequence["Predicate"]


Predicate = Condition | Junction


def read_predicate(
    written: Any, domains: dict[str, Domain], key_of: Callable[[str], str]
) -> Predicate:
    """Reads a predicate, and adds to `domains` what its conditions say about each input."""
    if not isinstance(written, Mapping):
        raise ValueError(f"a condition is a mapping of key, op and value, not {quote(written)}")
    refuse_unknown_keys(written, KEYS)
    joiner = next((key for key in ("all", "any", "not") if key in written), None)
    if joiner is None:
        return _read_condition(written, domains, key_of)
    if len(written) > 1:
        raise ValueError(f"`{joiner}` stands alone, but has {', '.join(written)} together")
    inner = written[joiner]
    if joiner == "not":
        return negate(read_predicate(inner, domains, key_of))
    if not (isinstance(inner, list) and inner):
        raise ValueError(f"`{joiner}` must list at least one condition")
    return Junction(joiner == "all", [read_predicate(part, domains, key_of) for part in inner])


def holds(predicate: Predicate, values: Mapping[str, Any]) -> bool:
    if isinstance(predicate, Condition):
        return predicate.test.passes(values[predicate.key])
    return (all if predicate.needs_all else any)(holds(part, values) for part in predicate.parts)


def negate(predicate: Predicate) -> Predicate:
    if isinstance(predicate, Junction):
        return Junction(not predicate.needs_all, [negate(part) for part in predicate.parts])
    key, test = predicate
    if all(span.is_point for span in test.spans):
        return Condition(key, opposite(test))
    low, high, low_open, high_open = test.spans[0]
    rest = (
        Interval(high, None, not high_open)
        if low is None
        else Interval(None, low, False, not low_open)
    )
    return Condition(key, test._replace(spans=(rest,), passes_null=not test.passes_null))


def conjunctions(predicate: Predicate) -> list[Conjunction] | None:
    """Returns a predicate in disjunctive normal form, or None if that needs too many rows."""
    if isinstance(predicate, Condition):
        return [(predicate,)]
    parts, count = [], 1
    for part in map(conjunctions, predicate.parts):
        if part is None or (predicate.needs_all and (count := count * len(part)) > _MAX_ROWS):
            return None
        parts.append(part)
    if predicate.needs_all:
        return [tuple(chain.from_iterable(rows)) for rows in product(*parts)]
    return list(chain.from_iterable(parts))


def _read_condition(
    written: Mapping[str, Any], domains: dict[str, Domain], key_of: Callable[[str], str]
) -> Condition:
    if not (written.get("key") and written.get("op")):
        raise ValueError("a condition needs `key` and `op`, or one of all, any and not")
    key = key_of(read_label(written["key"]))
    domain = domains.get(key, Domain())
    try:
        operator = OPERATOR.read(written["op"])
        test = _test(operator, written, domain.type)
        domain = domain.with_test(test)
    except ValueError as error:
        raise ValueError(f"the condition on {key}: {error}") from None
    domains[key] = domain._replace(optional=True) if operator == "present" else domain
    return Condition(key, test)


def _test(operator: str, written: Mapping[str, Any], type: str | None) -> Test:
    value = written.get("value")
    if operator == "present":
        return NULL if value is False else opposite(NULL)
    if "value" not in written:
        raise ValueError(f"{operator} needs a `value`")
    if operator == "in":
        if not (isinstance(value, list) and value):
            raise ValueError("`in` needs a list of at least one value")
        return either([literal_test(item, type) for item in value])
    if operator in ("equals", "not-equals"):
        test = literal_test(value, type)
        return test if operator == "equals" else opposite(test)
    return compared(operator, *typed(value))
