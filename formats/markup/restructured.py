"""Parses reStructuredText into an outline, with docutils.

docutils reads no other file and passes no raw output. Roles are never looked up, so Sphinx's need
no registering, and a program that uses docutils beside decisis sees none of its state changed.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser, states

from .outline import (
    ATTRIBUTE,
    BY_NAME,
    HEADING,
    ITEM,
    PARAGRAPH,
    ROW,
    RULE,
    Block,
    Outline,
    Span,
    joined,
)

_SETTINGS = {
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "syntax_highlight": "none",
    "report_level": 5,
    "halt_level": 5,
    "line_length_limit": 2**31,
}
_REWRITES = (
    # Sphinx's `seealso` holds prose, as a note does.
    (re.compile(r"^( *\.\. +)seealso(?= ?::)", re.M), r"\1note"),
    # Without their directive, the fields of `meta` keep their lines.
    (re.compile(r"^ *\.\. +meta ?:: *$", re.M), ""),
    # These would register roles for the whole process, so they become comments.
    (re.compile(r"^( *\.\.) +(?:default-)?role ?::", re.M | re.I), r"\1 role"),
    # Python would also end a line at these, and the line numbers would drift.
    (re.compile("[\x1c-\x1e\x85\u2028\u2029]"), " "),
)
_TITLE = re.compile(
    r"^(?:(?P<over>[^\w\s])(?P=over){2,} *\n *)?(?P<text>\S.*)\n"
    r"(?P<under>[^\w\s])(?P=under){2,} *$",
    re.M,
)
_OPENING_LINES = 15
_INLINE_MARK = re.compile(r"[`*|\\]|_(?![^\W_])")
# docutils takes quadratic time over unmatched marks, so it gets a long paragraph in pieces.
_PIECE = re.compile(r".{1,2000}(?:\Z|\n)|.{1,2000}\s|.{1,2000}", re.S)
_CROSS_REFERENCES = ("ref", "doc", "any")
_SERIES_ROLES = {"pep": "PEP", "pep-reference": "PEP", "rfc": "RFC", "rfc-reference": "RFC"}
_NO_PROSE = (
    nodes.literal_block,
    nodes.doctest_block,
    nodes.math_block,
    nodes.Invisible,
    nodes.label,
    nodes.system_message,
)


def parse_document(text: str) -> nodes.document:
    """Returns the tree of a text, untransformed. Raises RecursionError if it nests too deeply."""
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    document = utils.new_document("", _settings())
    Parser(inliner=_Inliner()).parse(text, document)  # pyright: ignore[reportArgumentType]
    return document


def parse(text: str, first_line: int) -> Outline:
    document = parse_document(text)
    targets = {
        name: target.get("refuri", "")
        for target in document.findall(nodes.target)
        for name in (*target["names"], *target["dupnames"])
    }
    blocks = list(_Converter(targets, first_line).convert(document, 0, 0))
    return Outline(blocks, [name for name, url in targets.items() if not url])


def parse_openings(text: str, first_line: int, is_wanted: Callable[[int, str], bool]) -> Outline:
    """Parses only the headings, and the first paragraphs of some sections, which is much quicker.

    `is_wanted` is given each section's position and heading.
    """
    lines, titles = text.split("\n"), list(_TITLE.finditer(text))
    headings, styles = [], []
    index = position = 0
    spans: list[tuple[int, int]] = []  # of the lines to parse
    start: int | None = 0
    for count, title in enumerate(titles):
        index += text.count("\n", position, title.start())
        position = title.start()
        if start is not None:
            spans.append((start, index))
        style = (title["under"], bool(title["over"]))
        if style not in styles:
            styles.append(style)
        words, at = title["text"].strip().replace("``", "`"), index + style[1]
        headings.append(Block(HEADING, words, first_line + at, styles.index(style) + 1))
        start = at + 2 if is_wanted(count, words) else None
    if start is not None:
        spans.append((start, len(lines)))
    kept, numbers = [], []
    for start, end in spans:
        end = next((i for i in range(start + _OPENING_LINES, end) if not lines[i].strip()), end)
        # An empty comment ends whatever the last piece left open.
        kept += *lines[start:end], "", "..", ""
        numbers += range(first_line + start, first_line + end + 3)
    outline = parse("\n".join(kept), 0)
    blocks = [block._replace(line=numbers[block.line]) for block in outline.blocks]
    return outline._replace(blocks=sorted(headings + blocks, key=lambda block: block.line))


@cache
def _settings() -> Any:
    settings = frontend.get_default_settings(Parser())
    vars(settings).update(_SETTINGS)
    return settings


class _Inliner:
    """Wraps the inline parser of docutils, which cannot be subclassed."""

    def __init__(self) -> None:
        self._inliner: Any = states.Inliner()
        self._inliner.interpreted = _role

    def init_customizations(self, settings: Any) -> None:
        self._inliner.init_customizations(settings)
        self._inliner.implicit_dispatch = []  # a bare address stays text

    def parse(self, text: str, line: int, memo: Any, parent: Any) -> tuple[list[Any], list[Any]]:
        if not _INLINE_MARK.search(text):
            return [nodes.Text(text)], []
        parse = self._inliner.parse
        pieces = _PIECE.findall(text)
        return [node for piece in pieces for node in parse(piece, line, memo, parent)[0]], []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inliner, name)


def _role(source: str, text: str, role: str, line: int) -> tuple[list[nodes.Node], list[Any]]:
    """Stands in for every role: a cross-reference becomes a link, and the rest become code."""
    text, role = utils.unescape(text), role.lower()
    caption, _, target = text.removesuffix(">").rpartition("<")
    if role in _CROSS_REFERENCES:
        return [nodes.reference("", caption.strip() or target, refuri=BY_NAME + target)], []
    if role in _SERIES_ROLES:
        name = f"{_SERIES_ROLES[role]} {target.partition('#')[0]}"
        return [nodes.Text(f"{caption.strip()} ({name})" if caption else name)], []
    return [nodes.literal("", text)], []


class _Converter:
    """Turns the tree of a document into a flat list of blocks."""

    def __init__(self, targets: dict[str, str], first_line: int) -> None:
        self._targets = targets
        self._offset = first_line - 1
        self._line = first_line

    def convert(self, children: Any, rank: int, depth: int) -> Iterator[Block]:
        for node in children:
            if not isinstance(node, _NO_PROSE):
                yield from self._blocks(node, rank, depth)

    def _blocks(self, node: Any, rank: int, depth: int) -> Iterator[Block]:
        if isinstance(node, nodes.section):
            # A title's line is that of its underline.
            yield self._block(HEADING, node[0], rank + 1, (node[0].line or 1) - 1)
            yield from self.convert(node[1:], rank + 1, depth)
        elif isinstance(node, nodes.list_item):
            blocks = list(self.convert(node, rank, depth + 1))
            if blocks and blocks[0].kind == PARAGRAPH:
                blocks[0] = blocks[0]._replace(kind=ITEM)
            yield from blocks
        elif isinstance(node, nodes.field | nodes.definition_list_item):
            yield from self._labelled(node, rank, depth)
        elif isinstance(node, nodes.row):
            cells = [_cell(list(self.convert(cell, rank, 0))) for cell in node.children]
            if line := next((cell.line for cell in cells if cell.line), None):
                yield joined(cells, "\t")._replace(kind=ROW, line=line)
        elif isinstance(node, nodes.transition):
            yield Block(RULE, "", self._line_of(node.line))
        elif isinstance(node, nodes.TextElement):
            if (block := self._block(PARAGRAPH, node, depth, node.line)).text:
                yield block
        elif isinstance(node, nodes.Element):
            yield from self.convert(node, rank, depth)

    def _labelled(self, node: Any, rank: int, depth: int) -> Iterator[Block]:
        """Joins a field, or a term with its definition, to the first paragraph under it."""
        is_field = isinstance(node, nodes.field)
        label = self._block(ATTRIBUTE if is_field else PARAGRAPH, node[0], depth, node.line)
        below = list(self.convert(node[-1], rank, depth))
        if is_field:
            label = label._replace(text=f"{label.text}:")
        if below and below[0].kind == PARAGRAPH:
            label = joined([label, below.pop(0)], " " if is_field else "\n")
        yield label
        yield from below

    def _line_of(self, line: int | None) -> int:
        if line:
            self._line = line + self._offset
        return self._line

    def _block(self, kind: str, node: Any, level: int, line: int | None) -> Block:
        text, links, bold = "", [], []
        for child in node.children:
            if isinstance(child, nodes.target) and not child.children:
                continue
            start = len(text)
            words = child.astext()
            if isinstance(child, nodes.literal):
                words = f"`{words}`"
            elif isinstance(child, nodes.footnote_reference | nodes.citation_reference):
                words = f"[{words}]"
            elif isinstance(child, nodes.strong):
                bold.append(Span(start, start + len(words)))
            elif isinstance(child, nodes.reference):
                if target := child.get("refuri") or self._targets.get(child.get("refname")):
                    links.append(Span(start, start + len(words), target))
                elif child.rawsource == f"{words}_" and child.get("refname") not in self._targets:
                    words = child.rawsource
            text += words
        return Block(kind, text, self._line_of(line), level, links, bold)


def _cell(blocks: list[Block]) -> Block:
    """Joins what a table's cell holds into one line."""
    cell = joined(blocks, " ") if blocks else Block(ROW, "", 0)
    return cell._replace(text=cell.text.replace("\n", " "))
