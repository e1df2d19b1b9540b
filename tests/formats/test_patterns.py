"""Python 3.11.2, which Debian 12 ships, matches possessive and atomic groups wrongly."""

import re
import tokenize

import pytest

from support import CHECKOUT

PACKAGES = ("api", "connectors", "engine", "formats", "ontology", "queries")


def is_possessive(pattern):
    without_escapes = re.sub(r"\\.", "e", pattern)
    without_classes = re.sub(r"\[\^?\]?[^\]]*\]", "c", without_escapes)
    return bool(re.search(r"(?:[*+?]|[\d,]\}{1,2})\+|\(\?>", without_classes))


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [("a*+", True), ("(?:a){1,3}+", True), ("(?>a)", True), (r"\++[*+]+", False), ("a+?", False)],
)
def test_a_possessive_pattern_is_noticed(pattern, expected):
    assert is_possessive(pattern) is expected


def test_no_pattern_in_the_source_is_possessive():
    found = []
    for file in (file for name in PACKAGES for file in (CHECKOUT / name).rglob("*.py")):
        if not re.search(r"[*+?}]\+|\(\?>", file.read_text(encoding="utf-8")):
            continue
        with tokenize.open(file) as source:
            for token in tokenize.generate_tokens(source.readline):
                is_raw = token.type == tokenize.STRING and re.match(r"[bf]?r", token.string)
                is_fragment = tokenize.tok_name[token.type] == "FSTRING_MIDDLE"
                if (is_raw or is_fragment) and is_possessive(token.string):
                    found.append(f"{file.relative_to(CHECKOUT)}:{token.start[0]}")
    assert found == []
