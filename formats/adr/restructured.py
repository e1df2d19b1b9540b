"""The outline of a reStructuredText document."""

import re

from .inline import Piece, read_inline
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
    one_line,
)

_ADORNMENT = re.compile(r"([=\-`:'\"~^_*+#<>.])\1{2,}+")
_BULLET = re.compile(r"(?:[-*+•]|\(?(?:\d{1,3}|#|[a-z])[.)]) +")
_FIELD = re.compile(r":([^:`\n]{1,60}):(?: +|$)")
_DIRECTIVE = re.compile(r"\.\. +([\w:-]{1,40}?)::(.*)")
_FOOTNOTE = re.compile(r"\.\. +\[[^\]]{1,40}\] +")
_TARGET = re.compile(r"^ *+\.\. _`?([^:`\n]{1,200})`?: *+(\S*+)", re.M)
_BORDER = re.compile(r"\+[-=+]++|=++(?: ++=++)++")
_COLUMN_GAP = re.compile(r"  +")
_INLINE = re.compile(
    r"\\(?P<escaped>.)"
    r"|``(?P<code>[^`]++)``"
    r"|(?::(?P<role>[\w-]{1,20}):)?`(?P<quoted>[^`]++)`(?P<link>_{0,2})"
    r"|\*\*(?P<bold>[^*\s][^*]*+)\*\*"
    r"|(?<!\w)\*(?P<italic>[^*\s][^*]*+)\*"
    r"|(?<![\w-])(?P<name>[^\W_]++(?:-[^\W_]++)*+)_(?!\w)"
)
_PROSE_DIRECTIVES = frozenset(
    {"note", "warning", "important", "attention", "caution", "tip", "admonition", "seealso", "meta"}
)


def parse(text: str, first_line: int) -> Outline:
    targets = {one_line(name).lower(): url for name, url in _TARGET.findall(text)}

    def read(match: re.Match[str]) -> Piece:
        return _piece(match, targets)

    blocks = [read_inline(raw, _INLINE, read) for raw in _Reader(text, first_line).read()]
    return Outline(blocks, [name for name, url in targets.items() if not url])


def _piece(match: re.Match[str], targets: dict[str, str]) -> Piece:
    if name := match["name"]:
        return Piece(name, targets[name.lower()]) if name.lower() in targets else Piece(match[0])
    if match["code"]:
        return Piece(f"`{match['code']}`")
    if not (quoted := match["quoted"]):
        return Piece(match[match.lastgroup or 0], bold=bool(match["bold"]))
    text, bracket, target = quoted.removesuffix(">").rpartition("<")
    text = text.strip() or target
    if match["role"] in ("ref", "doc", "any"):
        return Piece(text, BY_NAME + target)
    if match["link"]:
        return Piece(text, target if bracket else targets.get(one_line(target).lower(), ""))
    return Piece(f"`{quoted}`")


class _Reader:
    def __init__(self, text: str, first_line: int) -> None:
        self._lines = [line.rstrip() for line in text.expandtabs().split("\n")] + [""]
        self._first_line = first_line
        self._index = 0
        self._blocks: list[Block] = []
        self._styles: list[tuple[str, bool]] = []
        self._bullets: list[int] = []

    def read(self) -> list[Block]:
        while self._index < len(self._lines) - 1:
            line = self._lines[self._index]
            text = line.lstrip()
            indent = len(line) - len(text)
            if not text or _BORDER.fullmatch(text):
                self._index += 1
                if text.startswith("="):
                    self._simple_rows()
            elif text == ".." or text.startswith(".. "):
                self._explicit(text, indent)
            elif text.startswith("|") and text.endswith("|"):
                self._add(ROW, "\t".join(cell.strip() for cell in text[1:-1].split("|")))
                self._index += 1
            elif indent or not self._heading(text):
                self._paragraph(text, indent)
        return self._blocks

    def _add(self, kind: str, text: str, level: int = 0) -> None:
        self._blocks.append(Block(kind, text, self._first_line + self._index, level))

    def _heading(self, text: str) -> bool:
        overlined = bool(_ADORNMENT.fullmatch(text))
        title, underline, *_ = [*self._lines[self._index + overlined : self._index + 3], "", ""]
        if title and _ADORNMENT.fullmatch(underline):
            style = (underline[0], overlined)
            if style not in self._styles:
                self._styles.append(style)
            self._index += overlined
            self._add(HEADING, title.strip(), self._styles.index(style) + 1)
            self._index += 2
            return True
        if overlined:
            self._add(RULE, "")
            self._index += 1
        return overlined

    def _simple_rows(self) -> None:
        while (text := self._lines[self._index].strip()) and not _BORDER.fullmatch(text):
            self._add(ROW, _COLUMN_GAP.sub("\t", text))
            self._index += 1

    def _explicit(self, text: str, indent: int) -> None:
        """A directive, footnote, target or comment."""
        directive = _DIRECTIVE.match(text)
        name = directive[1].lower() if directive else ""
        if footnote := _FOOTNOTE.match(text):
            self._paragraph(text[footnote.end() :], indent)
        elif directive and name in _PROSE_DIRECTIVES:
            self._paragraph(directive[2].strip(), indent)
        else:
            self._index += 1
            start = self._index
            self._skip_deeper_than(indent)
            if name == "list-table":
                self._list_table(start)

    def _list_table(self, start: int) -> None:
        rows: list[tuple[int, list[str]]] = []
        for index in range(start, self._index):
            text = self._lines[index].strip()
            if text.startswith("* -"):
                rows.append((self._first_line + index, [text[3:].lstrip()]))
            elif rows and text:
                rows[-1][1].append("\t" + text[1:].lstrip() if text[0] == "-" else " " + text)
        self._blocks += [Block(ROW, "".join(pieces), line) for line, pieces in rows]

    def _skip_deeper_than(self, indent: int) -> None:
        while self._index < len(self._lines) - 1:
            line = self._lines[self._index]
            if line[: indent + 1].strip():
                return
            self._index += 1

    def _paragraph(self, text: str, indent: int) -> None:
        while self._bullets and self._bullets[-1] >= indent:
            self._bullets.pop()
        kind = PARAGRAPH
        if bullet := _BULLET.match(text):
            kind, text = ITEM, text[bullet.end() :]
            self._bullets.append(indent)
            indent += bullet.end()
        elif field := _FIELD.match(text):
            kind, text = ATTRIBUTE, f"{field[1]}: {text[field.end() :]}"
        lines, end = [text], self._index + 1
        while (more := self._lines[end].lstrip()) and not self._starts_block(more, end):
            lines.append(more)
            end += 1
        text = "\n".join(lines).strip()
        if prose := text.removesuffix(":") if text.endswith("::") else text:
            self._add(kind, prose, len(self._bullets))
        self._index = end
        if text.endswith("::"):
            self._skip_deeper_than(indent)

    def _starts_block(self, text: str, index: int) -> bool:
        underlined = _ADORNMENT.fullmatch(self._lines[index + 1])
        return bool(underlined or _BULLET.match(text) or _FIELD.match(text) or text[:3] == ".. ")
