"""Query text to a lark tree, with errors that point at the place."""

from functools import cache, lru_cache
from pathlib import Path

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from ...ontology.errors import InputError, did_you_mean, quote
from ...ontology.limits import QUERY_CHARACTERS, query_too_long
from ...ontology.values import read_text

# How a message names each terminal that is not a word of the language.
TERMINAL_NAMES = {
    "KEYWORD": "a keyword such as domain/payments",
    "WORD": "a name",
    "STRING": "quoted text",
    "PARAMETER": "a $parameter",
    "MOVED_DATE": "a date such as today - 6 months",
    "FUNCTION": "count(…), year(…) or month(…)",
    "SAVED": "a @saved-query",
    "OPERATOR": "a comparison (= != < <= > >=)",
    "PLUS": "+",
    "_PIPE": "|",
    "_COMMA": ",",
    "_OPEN": "(",
    "_CLOSE": ")",
    "_OPEN_LIST": "[",
    "_CLOSE_LIST": "]",
    "$END": "the end",
}
_CONTEXT = 60


class QueryError(InputError):
    """An error at one place in the text of a query."""

    text = ""
    position = 0
    word = ""


@cache
def _parser() -> Lark:
    file = Path(__file__).with_name("grammar.lark")
    # The tables are kept as byte code is: beside it, and only where that can be written.
    tables = file.parent / "__pycache__" / "grammar.tables"
    cache = tables.parent.is_dir() and str(tables)
    grammar = file.read_text(encoding="utf-8")
    return Lark(grammar, start="query", parser="lalr", maybe_placeholders=True, cache=cache)


# The builder only reads the tree, so a query that comes again with new parameters shares it.
@lru_cache(maxsize=128)
def parse_text(text: str) -> Tree[Token]:
    if len(text) > QUERY_CHARACTERS:
        raise query_too_long("Split it, or pass a list as a parameter.")
    try:
        return _parser().parse(read_text(text))
    except UnexpectedInput as error:
        raise _syntax_error(text, error) from None
    except ValueError as error:
        raise InputError("query-syntax", f"In the query, {error}.", "Remove it.") from None


def read_start(text: str) -> tuple[list[Token], set[str]]:
    """The tokens of an unfinished query, and the terminals that can follow, if it is sound."""
    if len(text) > QUERY_CHARACTERS:
        return [], set()
    try:
        parser = _parser().parse_interactive(text)
        tokens = parser.exhaust_lexer()
    except UnexpectedInput:
        return [], set()
    is_in_comment = "#" in text[tokens[-1].end_pos if tokens else 0 :].rpartition("\n")[2]
    return tokens, set() if is_in_comment else parser.accepts()


def error_in(text: str, position: int, code: str, message: str, hint: str) -> QueryError:
    """An error that shows the line of the query, with a caret under `position`."""
    start = text.rfind("\n", 0, position) + 1
    before, after = text[start:position], text[position:].partition("\n")[0]
    place = f"line {text.count(chr(10), 0, position) + 1}, column {len(before) + 1}"
    before = before[-_CONTEXT:].replace("\t", " ")
    excerpt = f"  {before}{after[:_CONTEXT]}\n  {' ' * len(before)}^"
    error = QueryError(code, f"{message} ({place})\n{excerpt}", hint)
    error.text, error.position = text, position
    return error


def _syntax_error(text: str, error: UnexpectedInput) -> InputError:
    position, found, expected = len(text.rstrip()), "", set[str]()
    if isinstance(error, UnexpectedToken):
        expected = set(error.accepts or error.expected)
        if error.token.type != "$END":
            position, found = error.token.start_pos or 0, str(error.token)
    elif isinstance(error, UnexpectedCharacters):
        position, found, expected = error.pos_in_stream or 0, error.char, set(error.allowed)
    if found in ("'", '"'):
        return error_in(text, position, "query-syntax", "This quote is never closed", "Close it.")
    words = sorted(name.strip("_").lower() for name in expected if name not in TERMINAL_NAMES)
    choices = [f"`{word}`" for word in words] + [
        TERMINAL_NAMES[n] for n in TERMINAL_NAMES if n in expected
    ]
    hint = f"What could stand here: {', '.join(choices)}."
    if found and words:
        hint = f"{did_you_mean(found.lower(), words, ' ')} {hint}".strip()
    message = f"Unexpected {quote(found)}" if found else "The query ends too early"
    return error_in(text, position, "query-syntax", message, hint)
