"""Seeds, from where the project keeps its examples: the demo, the manual and the tests."""

import ast
import re

from support import CHECKOUT

EXAMPLE = CHECKOUT / "data" / "larkspur"


def _texts(folder, pattern):
    return [file.read_text(encoding="utf-8") for file in sorted(folder.glob(pattern))]


def example(pattern):
    return _texts(EXAMPLE, pattern)


def in_manual(pattern):
    """What the pattern's one group finds."""
    pages = _texts(CHECKOUT / "docs", "*.md")
    return [found for page in pages for found in re.findall(pattern, page, re.S | re.M)]


def fenced(language):
    return in_manual(rf"^```{language}[^\n]*\n(.*?)^```$")


def in_tests(files, pattern):
    """The string literals of some tests in which a pattern is found."""
    nodes = (
        node for text in _texts(CHECKOUT / "tests", files) for node in ast.walk(ast.parse(text))
    )
    values = (node.value for node in nodes if isinstance(node, ast.Constant))
    texts = (value for value in values if isinstance(value, str) and re.search(pattern, value))
    return [text for text in dict.fromkeys(texts) if not re.search("[\0\ud800-\udfff]", text)]
