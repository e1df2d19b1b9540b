"""The parser of cell tests. Importing it loads lark."""

import json
import re
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from ..errors import quote
from ..values import read_text
from .scalars import parse_day, parse_number
from .unary import NULL, Interval, Test, compared, either, equal_to, opposite, within

_CONSTANTS = {"true": equal_to("boolean", True), "false": equal_to("boolean", False), "null": NULL}


def _unquote(token: str) -> str:
    text = re.sub(r"\\.", lambda escape: "'" if escape[0] == r"\'" else escape[0], token)
    try:
        return read_text(json.loads(text, strict=False))
    except json.JSONDecodeError:
        raise ValueError("it has an unknown escape") from None


def _value(literal: Test) -> Any:
    return literal.spans[0].low if literal.spans else None


@v_args(inline=True)
class _Builder(Transformer[Token, Test]):
    """Builds a test from the parse tree. A literal becomes the test of being equal to it."""

    def positive(self, test: Test) -> Test:
        return test

    equal = positive

    def negative(self, test: Test) -> Test:
        return opposite(test)

    def tests(self, *tests: Test) -> Test:
        return either(tests)

    def comparison(self, operator: Token, literal: Test) -> Test:
        if operator in ("=", "!="):
            return literal if operator == "=" else opposite(literal)
        return compared(operator, literal.type, _value(literal))._replace(bare=literal.bare)

    def between(self, low_open: bool, low: Test, high: Test, high_open: bool) -> Test:
        ends = either([low, high])
        span = Interval(_value(low), _value(high), low_open, high_open)
        test = within(None if ends.names_null else ends.type, span)
        if span.low > span.high:
            raise ValueError("the range ends before it starts")
        return test._replace(bare=ends.bare)

    def opening(self, bracket: Token) -> bool:
        return bracket != "["

    def closing(self, bracket: Token) -> bool:
        return bracket != "]"

    def number(self, token: Token) -> Test:
        return equal_to("number", parse_number(str(token)))

    def string(self, token: Token) -> Test:
        return equal_to("text", _unquote(token))

    def day(self, token: Token) -> Test:
        return equal_to("date", parse_day(_unquote(token)))

    def bare_day(self, token: Token) -> Test:
        return equal_to("date", parse_day(str(token)))._replace(bare=True)

    def word(self, token: Token) -> Test:
        return _CONSTANTS.get(token) or equal_to("text", str(token))._replace(bare=True)


_PARSER = Lark.open("cells.lark", rel_to=__file__, parser="lalr", transformer=_Builder())


def parse(text: str) -> Test:
    try:
        test: Any = _PARSER.parse(text)
    except UnexpectedInput as error:
        if getattr(getattr(error, "token", None), "type", None) == "$END":
            raise ValueError("it ends too early") from None
        raise ValueError(f"{quote(text[error.pos_in_stream or 0 :])} is unexpected") from None
    return test
