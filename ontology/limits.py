"""Limits on input. They lie well above real use, and a refusal names the one it hit."""

from .errors import InputError, error_at

MB = 1024 * 1024

RECORD_BYTES = 5 * MB
FILE_BYTES = 256 * MB
HTTP_BODY_BYTES = 16 * MB
HTTP_ANSWER_BYTES = 64 * MB
MCP_MESSAGE_BYTES = 16 * MB
NESTING = 64
QUERY_CHARACTERS = 20_000
KEYWORD_CHARACTERS = 600
# Characters that YAML aliases may add to one file, beyond ten times its size.
ALIAS_EXPANSION = 1_000_000


def too_large(path: str, limit: int) -> InputError:
    message = f"is larger than the limit of {limit // MB} MB for this kind of file."
    return error_at(path, None, "too-large", message, "Split it, or leave it out.")


def query_too_long(hint: str) -> InputError:
    message = f"The query is longer than the limit of {QUERY_CHARACTERS:,} characters."
    return InputError("too-large", message, hint)


def query_too_deep() -> InputError:
    message = f"The query is nested deeper than the limit of {NESTING} levels."
    return InputError("too-deep", message, "Flatten it.")


def too_deep(path: str, line: int | None) -> InputError:
    message = f"is nested deeper than the limit of {NESTING} levels."
    return error_at(path, line, "too-deep", message, "Flatten it.")
