"""Query text to a typed tree. Fields, links and values are checked against the vocabulary."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from lark import Token

from ...ontology.errors import InputError, did_you_mean, nearest, quote
from ...ontology.limits import NESTING, QUERY_CHARACTERS, query_too_deep
from ...ontology.text import words
from ...ontology.values import read_integer, read_text, spelling_key
from ...ontology.vocabulary import LINKS, TYPES
from ..aspects import parse_aspect
from . import tree
from .dates import read_period
from .fields import FIELD_NAMES, date_literal, field_name, kind_of, literal
from .syntax import error_in, parse_text

STARTS = {entity_type.plural: name for name, entity_type in TYPES.items()} | {"entities": None}


def parse(
    text: str,
    parameters: Mapping[str, Any] | None = None,
    saved: Mapping[str, str] | None = None,
    *,
    today: str,
) -> tree.Query:
    """Parses a query. `today` is the ISO day that the word `today` stands for."""
    return _Builder(text, today, parameters or {}, saved or {}, (), [len(text)]).build(0)


class _Builder:
    def __init__(
        self,
        text: str,
        today: str,
        parameters: Mapping[str, Any],
        saved: Mapping[str, str],
        expanding: tuple[str, ...],
        length: list[int],
    ) -> None:
        """`length` counts the characters of the whole query, with each use of a saved one."""
        self._text = text
        self._today = today
        self._parameters = parameters
        self._saved = saved
        self._expanding = expanding
        self._length = length

    def build(self, depth: int) -> tree.Query:
        return self._query(parse_text(self._text), depth)

    def _query(self, node: Any, depth: int) -> tree.Query:
        source, *steps = node.children
        query = self._source(source, depth)
        for step in steps:
            query.steps.append(self._step(step, query.steps, depth))
        return query

    def _source(self, node: Any, depth: int) -> tree.Query:
        if node.data == "saved":
            return self._expand(node.children[0], depth)
        token, condition = node.children
        steps: list[tree.Step] = []
        if condition is not None:
            steps.append(tree.Where(self._condition(condition, depth)))
        if token.type == "WORD" and token.lower() in STARTS:
            return tree.Query(tree.Every(STARTS[token.lower()]), steps)
        if token.type == "WORD" and steps:
            raise self._unknown(token, "type", STARTS)
        return tree.Query(tree.One(self._value(token)), steps)

    def _expand(self, token: Token, depth: int) -> tree.Query:
        name = token[1:]
        if name not in self._saved:
            otherwise = "Save it under [queries] in decisis.toml."
            hint = did_you_mean(name, self._saved, otherwise)
            raise self._error(token, "unknown-query", f"There is no saved query {token}", hint)
        if name in self._expanding:
            cycle = " > ".join(f"@{step}" for step in (*self._expanding, name))
            raise self._error(token, "bad-query", f"{cycle} never ends", "Break the cycle.")
        text, expanding = self._saved[name], (*self._expanding, name)
        self._length[0] += len(text)
        if self._length[0] > QUERY_CHARACTERS:
            limit = f"the limit of {QUERY_CHARACTERS:,} characters"
            message = f"With its saved queries written out, the query is longer than {limit}."
            raise InputError("too-large", message, f"Use @{expanding[0]} less, or shorten it.")
        builder = _Builder(
            text, self._today, self._parameters, self._saved, expanding, self._length
        )
        return builder.build(self._deeper(depth))

    def _step(self, node: Any, earlier: list[tree.Step], depth: int) -> tree.Step:
        # A bare `count` has no children.
        first, *rest = node.children or [node]
        counted = next((step for step in earlier if isinstance(step, tree.Count)), None)
        if counted and (not counted.fields or node.data not in ("sort", "limit")):
            hint = "Only `sort` and `limit` can follow `count by`."
            raise InputError("bad-query", "A step follows `count`, which ends a query.", hint)
        match node.data:
            case "follow":
                if any(isinstance(step, tree.Select) for step in earlier):
                    message = "A link cannot follow `select`"
                    raise self._error(first, "bad-query", message, "Put `select` last.")
                return tree.Follow(*self._link(first, rest[0]))
            case "where":
                return tree.Where(self._condition(first, depth))
            case "sort":
                return tree.Sort([self._order(key, counted) for key in node.children])
            case "limit":
                return tree.LimitStage(self._read(first, read_integer))
            case "select":
                return tree.Select([self._field(token) for token in node.children])
            case _:
                return tree.Count(list(dict.fromkeys(map(self._field, node.children))))

    def _order(self, node: Any, counted: tree.Count | None) -> tuple[str, bool]:
        token, direction = node.children
        descending = direction is not None and direction.type == "DESC"
        if counted and isinstance(token, Token) and token.lower() == "count":
            return "count", descending
        field = self._field(token)
        if counted and field not in counted.fields:
            name = token if isinstance(token, Token) else token.children[0].update(value=field)
            raise self._unknown(name, "column", ["count", *counted.fields])
        return field, descending

    def _condition(self, node: Any, depth: int) -> tree.Condition:
        match node.data:
            case "condition":
                return tree.Or([self._condition(child, depth) for child in node.children])
            case "conjunction":
                return tree.And([self._condition(child, depth) for child in node.children])
            case "negate":
                return tree.Not(self._condition(node.children[0], self._deeper(depth)))
            case "group":
                return self._condition(node.children[0], self._deeper(depth))
            case "linked":
                link, plus, target = node.children
                return tree.Linked(*self._link(link, plus), self._target(target, depth))
            case "contains":
                name, word, phrase = node.children
                return self._contains(name, word, phrase, depth)
            case _:
                return self._test(node.data, *node.children)

    def _test(self, kind: str, first: Any, *rest: Any) -> tree.Condition:
        match kind:
            case "aspect":
                wildcard = first.type == "KEYWORD"
                return tree.Aspect(self._read(first, lambda text: parse_aspect(text, wildcard)))
            case "has":
                return tree.Has(self._field(first))
            case "matches":
                if not words(text := self._value(first)):
                    message = f"{quote(text)} has no word to look for"
                    raise self._error(first, "bad-value", message, "Give one or more words.")
                return tree.Matches(text)
            case "in_force":
                return tree.InForce(
                    first and self._read(first, partial(read_period, today=self._today))
                )
            case "among":
                return self._compare(first, "=", [token for token in rest if token is not None])
            case _:
                operator, value = rest
                if operator in ("=", "==", "!="):
                    equal = self._compare(first, "=", [value])
                    return tree.Not(equal) if operator == "!=" else equal
                return self._compare(first, str(operator), [value])

    def _contains(
        self, name: Token, word: Token, phrase: Token | None, depth: int
    ) -> tree.Condition:
        if phrase is None and spelling_key(name.removesuffix("+")) in LINKS:
            # An entity may be called `contains`.
            return tree.Linked(*self._link(name, None), self._target(word, depth))
        field = self._field(name)
        if phrase is None or not self._value(phrase).strip():
            hint = f'Write {field} contains "a phrase".'
            raise self._error(phrase or word, "bad-value", "There is no phrase to look for", hint)
        return tree.Contains(field, self._value(phrase))

    def _compare(self, name: Any, operator: str, tokens: list[Token]) -> tree.Compare:
        field = self._field(name)
        literals = []
        for token in tokens:
            given, read = self._given(token), partial(literal, field, operator, self._today)
            # With a space in it, it can only be a date, even beside a field such as `extra.due`.
            if (
                token.type == "MOVED_DATE"
                and len(token.split()) > 1
                and kind_of(field) in ("", "text")
            ):
                read = partial(date_literal, operator, self._today)
            for value in given if isinstance(given, list | tuple) else [given]:
                literals.append(self._read(token, read, value))
        return tree.Compare(field, operator, literals)

    def _target(self, target: Any, depth: int) -> tree.Query:
        if isinstance(target, Token):
            return tree.Query(tree.One(self._value(target)), [])
        query = self._query(target, self._deeper(depth))
        if query.gives_rows:
            message = "A query in parentheses must give entities, not rows."
            raise InputError("bad-query", message, "Take `select` or `count` out of it.")
        return query

    def _link(self, token: Token, plus: Token | None) -> tuple[str, bool]:
        name = spelling_key(token.removesuffix("+"))
        if name not in LINKS:
            if field_name(name):
                message = f"{quote(name)} is a field, not a link"
                raise self._error(token, "unknown-link", message, f"Compare it: {name} = ...")
            raise self._unknown(token, "link", LINKS)
        return name, plus is not None or token.endswith("+")

    def _field(self, written: Any) -> str:
        if not isinstance(written, Token):
            return self._call(*written.children)
        if name := field_name(written):
            return name
        path, dot, last = written.rpartition(".")
        if dot and kind_of(field_name(path) or "") == "link":
            start = (written.start_pos or 0) + len(path) + 1
            raise self._unknown(Token("WORD", last, start), "field", FIELD_NAMES)
        raise self._unknown(written, "field", FIELD_NAMES)

    def _call(self, opening: Token, argument: Token, plus: Token | None) -> str:
        function = opening[:-1].strip().lower()
        if function == "count" and (plus or argument.endswith("+")):
            return f"count({self._link(argument, plus)[0]}+)"
        field = self._field(argument)
        if function != "count" and (plus or kind_of(field) not in ("date", "text", "")):
            hint = f"Give it a date, as in {function}(date)."
            raise self._error(argument, "bad-query", f"{quote(field)} is not a date", hint)
        return f"{function}({field})"

    def _given(self, token: Token) -> Any:
        if token.type == "STRING":
            return re.sub(r"""\\(["'\\])""", r"\1", token[1:-1])
        if token.type != "PARAMETER":
            return str(token)
        if token[1:] not in self._parameters:
            hint = f"Give it one, as in --param {token[1:]}=VALUE."
            raise self._error(token, "missing-parameter", f"{token} has no value", hint)
        return self._parameters[token[1:]]

    def _value(self, token: Token) -> str:
        return self._read(token, str)

    def _read(self, token: Token, read: Any, value: Any = None) -> Any:
        try:
            return read(read_text(self._given(token) if value is None else value))
        except ValueError as error:
            raise self._error(token, "bad-value", str(error), "Correct the value.") from None
        except InputError as error:
            if error.code != "bad-keyword":
                raise
            raise self._error(token, error.code, error.message[:-1], error.hint) from None

    def _deeper(self, depth: int) -> int:
        if depth >= NESTING:
            raise query_too_deep()
        return depth + 1

    def _unknown(self, token: Token, what: str, known: Iterable[str]) -> InputError:
        hint = did_you_mean(spelling_key(token), known)
        return self._error(token, f"unknown-{what}", f"Unknown {what} {quote(str(token))}", hint)

    def _error(self, token: Token, code: str, message: str, hint: str) -> InputError:
        if self._expanding:
            message = f"In @{self._expanding[-1]}: {message}"
        error = error_in(self._text, token.start_pos or 0, code, message, hint)
        error.word = str(token)
        return error


def nearest_type_name(name: str) -> str | None:
    """The type that a word which names no entity was probably meant to be."""
    return next(iter(nearest(name.lower(), STARTS)), None)
