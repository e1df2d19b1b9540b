"""Limits on input. They lie well above real use, and a refusal names the one it hit."""

MB = 1024 * 1024

RECORD_BYTES = 5 * MB
FILE_BYTES = 256 * MB
HTTP_BODY_BYTES = 16 * MB
NESTING = 64
QUERY_CHARACTERS = 20_000
KEYWORD_CHARACTERS = 600
# Characters that YAML aliases may add to one file, beyond ten times its size.
ALIAS_EXPANSION = 1_000_000
