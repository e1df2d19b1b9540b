"""Reads stored logic, a predicate included, into a table of tests and answers."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from ..errors import quote
from ..keywords import parse_keyword
from ..values import one_of
from . import predicates
from .cells import cell_parts, read_test
from .domains import Domain, read_domain, refuse_unknown_keys, spelled_out
from .naming import Names, is_placed
from .predicates import Conjunction, Predicate
from .scalars import EXPRESSION, as_number, is_expression
from .unary import ANYTHING

SINGLE_HITS = ("unique", "any", "first", "priority")
AGGREGATES = ("collect sum", "collect min", "collect max", "collect count")
_HITS = (*SINGLE_HITS, "rule order", "output order", "collect", *AGGREGATES)
_LETTERS = ("u", "a", "f", "p", "r", "o", "c", "c+", "c<", "c>", "c#")
HIT = one_of(*_HITS, aliases=dict(zip(_LETTERS, _HITS, strict=True)))


class RowResult(NamedTuple):
    outcome: str | None
    """None for a computation."""
    value: Any
    declared: bool = True
    rank: tuple[int, ...] = ()
    """Lower wins under the priority and output order policies."""

    @property
    def identity(self) -> tuple[str | None, str]:
        return self.outcome, json.dumps(self.value, sort_keys=True)


class Row(NamedTuple):
    tests: Conjunction
    answer: RowResult


class Table(NamedTuple):
    hit: str
    rows: Sequence[Row]
    default: RowResult | None
    domains: Mapping[str, Domain]
    """Every input that it reads."""
    outcomes: Sequence[str]
    from_predicate: bool = False
    """Whether the rows are derived from a predicate, whose author never numbered them."""

    def in_rank_order(self, rows: Sequence[int]) -> list[int]:
        ranked = self.hit in ("priority", "output order")
        return sorted(rows, key=lambda row: self.rows[row].answer.rank) if ranked else list(rows)


class TwoWayRule(NamedTuple):
    """A predicate with its two answers."""

    predicate: Predicate
    then: RowResult
    otherwise: RowResult
    domains: Mapping[str, Domain]
    outcomes: Sequence[str]

    def as_table(self) -> Table:
        ways = (
            (self.predicate, self.then, self.otherwise),
            (predicates.negate(self.predicate), self.otherwise, self.then),
        )
        for predicate, answer, default in ways:
            if (found := predicates.conjunctions(predicate)) is not None:
                rows = [Row(tests, answer) for tests in found]
                return Table("first", rows, default, self.domains, self.outcomes, True)
        raise ValueError("its predicate has too many combinations to be laid out as a table")


def table_of(fields: Mapping[str, Any]) -> Table:
    """Returns an entity's table or predicate as a table. Raises if it has none that can run."""
    style = fields.get("logic", {}).get("style")
    if style == "predicate":
        return choice_of(fields).as_table()
    refuse_expressions(fields.get("logic", {}))
    if style != "table":
        raise ValueError(f"its logic is of style {style}" if style else "it has no logic")
    return LogicReader(fields).table()


def choice_of(fields: Mapping[str, Any]) -> TwoWayRule:
    reader = LogicReader(fields)
    predicate = reader.predicate()
    then, otherwise = reader.branches()
    return TwoWayRule(predicate, then, otherwise, reader.domains, reader.outcomes)


def refuse_expressions(logic: Mapping[str, Any]) -> None:
    if found := list(expressions_in(logic)):
        place, expression = found[0]
        language = f"{expression['language']} " if "language" in expression else ""
        more = f", and {len(found) - 1} more" if len(found) > 1 else ""
        text = quote(expression[EXPRESSION])
        raise ValueError(f"{place} is the unsupported {language}expression {text}{more}")


def expressions_in(logic: Mapping[str, Any]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Yields each expression that decisis does not run, with its place in the logic."""
    if logic.get("style") == "expression":
        language = {"language": logic["language"]} if "language" in logic else {}
        yield "its logic", {EXPRESSION: logic["text"], **language}
    places = [(f"the input {key}", domain) for key, domain in logic.get("domains", {}).items()]
    places += ((f"the output {output.get('name')}", output) for output in logic.get("outputs", ()))
    for number, row in enumerate(logic.get("rows", ()), 1):
        for key, cell in (row.get("when") or {}).items():
            if isinstance(cell, Mapping):
                places += ((f"row {number}, column {key}", part) for part in cell_parts(cell))
        places += ((f"the result of row {number}", part) for part in _columns(row["then"]))
    places += (("the default", part) for part in _columns(logic.get("default")))
    yield from ((place, value) for place, value in places if is_expression(value))


def _columns(result: Any) -> list[Any]:
    return [result, *result.values()] if isinstance(result, Mapping) else []


class LogicReader:
    """Reads one entity's logic. With the logic alone in `fields`, it checks its form."""

    def __init__(self, fields: Mapping[str, Any], lines: Sequence[int | None] = ()) -> None:
        self._logic = logic = fields["logic"]
        self._inputs = Names(fields.get("inputs") or fields.get("consumes") or ())
        self._unplaced = Names()
        self._lines = lines
        self._keys: dict[str, str] = {}
        self._values = {parse_keyword(k) or k: v for k, v in logic.get("values", {}).items()}
        self._outputs = [
            (output.get("name"), _domain(f"output {number}", output, "name"))
            for number, output in enumerate(logic.get("outputs", ()), 1)
        ]
        self.outcomes: Sequence[str] = fields.get("outcomes", ())
        self._positions = {outcome: at for at, outcome in enumerate(self.outcomes)}
        self.domains = {
            self.key_of(key): _domain(f"the domain of {key}", written)
            for key, written in logic.get("domains", {}).items()
        }

    def key_of(self, name: str) -> str:
        """Returns the declared input that a name means, or else the name's first spelling."""
        if name not in self._keys:
            declared = self._inputs.match(name)
            if not (declared and is_placed(declared)):
                declared = None if is_placed(name) else self._unplaced.match(name)
            self._keys[name] = key = declared or parse_keyword(name) or name.removeprefix(":")
            if not is_placed(key):
                self._unplaced.add(key)
        return self._keys[name]

    def table(self) -> Table:
        logic, rows = self._logic, []
        hit = logic.get("hit", "unique")
        for index, written in enumerate(logic["rows"]):
            line = self._lines[index] if self._lines else None
            place = f"row {index + 1}" + (f" (line {line})" if line else "")
            rows.append(self._row(written, place))
            _require_addable(hit, rows[-1].answer, place)
        default = self.answer(logic["default"]) if "default" in logic else None
        if default:
            _require_addable(hit, default, "the default")
        return Table(hit, rows, default, self.domains, self.outcomes)

    def predicate(self) -> Predicate:
        written = {key: self._logic[key] for key in predicates.KEYS if key in self._logic}
        return predicates.read_predicate(written, self.domains, self.key_of)

    def branches(self) -> tuple[RowResult, RowResult]:
        """Returns the answers for true and false. A null `then` forbids going by their order."""
        keys = ("then", "else")
        given = {k: self.answer(self._logic[k]) for k in keys if self._logic.get(k) is not None}
        taken = [answer.outcome for answer in given.values()]
        left = [outcome for outcome in self.outcomes if outcome not in taken]
        missing = [key for key in keys if key not in given]
        unordered = not given and "then" in self._logic
        if missing and (unordered or len(self.outcomes) != 2 or len(left) != len(missing)):
            raise ValueError("its predicate needs `then` and `else` to say which outcome is which")
        given |= {key: self.answer(outcome) for key, outcome in zip(missing, left, strict=False)}
        return given["then"], given["else"]

    def answer(self, written: Any) -> RowResult:
        outcome, value, rank = None, written, ()
        if self.outcomes or self._values:
            name = written if isinstance(written, str) else json.dumps(written)
            if name not in self._positions:
                name = self._outcome_names.match(name) or parse_keyword(name) or name
            outcome, value = name, self._values.get(name, name)
            rank = (self._positions.get(name, len(self.outcomes)),)
        declared = outcome is None or outcome in self._positions
        if not self._outputs:
            return RowResult(outcome, value, declared, rank)
        ranks = [self._rank(name, domain, value) for name, domain in self._outputs]
        declared = declared and None not in ranks
        return RowResult(outcome, value, declared, tuple(rank or 0 for rank in ranks))

    @cached_property
    def _outcome_names(self) -> Names:
        return Names(self.outcomes)

    @cached_property
    def _listed_ranks(self) -> dict[str | None, dict[Any, int]]:
        """The position of each output's listed values. One that is listed twice has its first."""
        return {
            name: {span.low: at for at, span in reversed([*enumerate(domain.limits[-1].spans)])}
            for name, domain in self._outputs
            if domain.listed
        }

    def _rank(self, name: str | None, domain: Domain, result: Any) -> int | None:
        """Returns a result's position among its column's declared values, or None if outside."""
        several = len(self._outputs) > 1 and isinstance(result, Mapping)
        part = result.get(name) if several else result
        if not domain.limits:
            return 0
        spans = domain.limits[-1].spans
        if part is None:
            return len(spans)
        try:
            value = domain.read(part)
        except ValueError:
            return None
        if domain.listed:
            return self._listed_ranks[name].get(value, 0)
        return next((at for at, span in enumerate(spans) if span.holds(value)), 0)

    def _row(self, written: Any, place: str) -> Row:
        when = written.get("when") or {} if isinstance(written, Mapping) else None
        try:
            if not isinstance(when, Mapping):
                raise ValueError("write it as {when: {input: test}, then: outcome}")
            refuse_unknown_keys(written, ("when", "then", "note"))
            if "then" not in written:
                raise ValueError("it has no `then`")
            answer = self.answer(written["then"])
        except ValueError as error:
            raise ValueError(f"{place}: {error}") from None
        tests = []
        for name, cell in when.items():
            try:
                key = self.key_of(name)
                domain = self.domains.get(key) or Domain()
                for part in cell_parts(cell):
                    if isinstance(part, str) or not is_expression(part):
                        tests.append((key, test := read_test(part)))
                        domain = domain.with_test(test)
                self.domains[key] = domain
            except ValueError as error:
                raise ValueError(f"{place}, column {name}: {error}") from None
        return Row(tuple(pair for pair in tests if pair[1] is not ANYTHING), answer)


def _domain(place: str, written: Any, *besides: str) -> Domain:
    try:
        return read_domain({k: v for k, v in spelled_out(written).items() if k not in besides})
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None


def _require_addable(hit: str, answer: RowResult, place: str) -> None:
    value = answer.value
    needs_number = hit in AGGREGATES and hit != "collect count"
    if needs_number and not (value is None or is_expression(value) or as_number(value) is not None):
        raise ValueError(f"{place}: {hit} needs a number, but the result is {quote(value)}")
