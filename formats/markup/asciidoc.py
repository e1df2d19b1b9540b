"""Parses AsciiDoc into an outline."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .outline import ATTRIBUTE, BY_NAME, HEADING, ITEM, PARAGRAPH, ROW, RULE, Block, Outline, Span

_HEADING = re.compile(r"(={1,6}|#{1,6}) +(?=\S)")
_BULLET = re.compile(r"(\*{1,5}|-|\.{1,5}|\d{1,3}\.) +")
_ATTRIBUTE = re.compile(r":([\w-]{1,60}):(?: +|$)")
_TERM = re.compile(r"([^:]{1,60})::(?: +|$)")
_VERBATIM = re.compile(r"-{4,}|\.{4,}|/{4,}|\+{4,}|```")
_SILENT = re.compile(r"={4,}|\*{4,}|_{4,}|--|\+|\[[^\]]*\]\]?|//.*|\w{1,20}::\S.*")
_LITERAL_STYLE = re.compile(r"\[(?:source|listing|literal)\b")
_ANCHOR = re.compile(r"^\[(?:\[|#)([\w:.-]{1,200})", re.M)
_REVISION = re.compile(r"v?\d[\w.]{0,20}, *([^:]+)|(\d[^:]{5,30})")
_USE = re.compile(r"(?<!\\)\{([\w-]{1,60})\}")
_LONGEST_ATTRIBUTE = 300
_INLINE = re.compile(
    r"\\(?P<escaped>[^\w\s]|_)"
    r"|(?P<code>`[^`]+`)"
    r"|(?P<macro>link:|xref:|(?=https?://))(?P<target>[^\s\[]{1,500})\[(?P<text>[^\[\]]*)\]"
    r"|<<(?P<id>[^<>,]+)(?:,(?P<caption>[^<>]*))?>>"
    r"|(?P<hidden>\[\.?line-through\]#[^#]*#|<!--[^<>]*>)"
    r"|(?<!\w)\*\*?(?P<bold>[^*\s][^*]*)\*\*?"
    r"|(?<!\w)__?(?P<italic>[^_\s][^_]*)__?(?!\w)"
)


class Piece(NamedTuple):
    """What one stretch of inline markup reads as."""

    text: str
    target: str = ""
    bold: bool = False


def parse(text: str, first_line: int) -> Outline:
    blocks = [read_inline(raw, _INLINE, _piece) for raw in _Reader(text, first_line).read()]
    return Outline(blocks, [anchor.lower() for anchor in _ANCHOR.findall(text)])


def _piece(match: re.Match[str]) -> Piece:
    if target := match["target"]:
        prefix = BY_NAME if match["macro"] == "xref:" else ""
        return Piece(match["text"] or target, prefix + target)
    if match["id"]:
        return Piece((match["caption"] or match["id"]).strip(), BY_NAME + match["id"])
    return Piece("" if match["hidden"] else match[match.lastgroup or 0], bold=bool(match["bold"]))


def _without_literal_paragraphs(lines: list[str]) -> Iterator[str]:
    """Blanks each paragraph that is indented or marked as source, for it is an example."""
    is_literal, above = False, ""
    for line in lines:
        text = line.strip()
        if not text or _VERBATIM.fullmatch(text):
            is_literal = False
        elif not above:
            is_literal = line[0] in " \t" and not (_BULLET.match(text) or text[0] == "|")
        elif _LITERAL_STYLE.match(above):
            is_literal = True
        yield "" if is_literal else line
        above = text


class _Reader:
    def __init__(self, text: str, first_line: int) -> None:
        lines = _without_literal_paragraphs(text.split("\n"))
        self._lines = enumerate((line.strip() for line in lines), first_line)
        self._attributes: dict[str, str] = {}
        self._blocks: list[tuple[str, list[str], int, int]] = []
        self._continues = False
        self._title_line = -9

    def read(self) -> list[Block]:
        for number, line in self._lines:
            if fence := _VERBATIM.fullmatch(line[:3] if line.startswith("```") else line):
                self._until(fence[0])
            elif line.startswith("|==="):
                self._table(self._until(line))
            elif not line or _SILENT.fullmatch(line):
                self._continues = self._continues and line.startswith("//")
            elif not self._header(line, number):
                self._prose(self._expand(line).removesuffix(" +"), number)
        return [Block(kind, "\n".join(texts), n, level) for kind, texts, n, level in self._blocks]

    def _add(self, kind: str, text: str, number: int, level: int = 0) -> None:
        self._blocks.append((kind, [text], number, level))
        self._continues = kind in (PARAGRAPH, ITEM)

    def _until(self, fence: str) -> list[tuple[int, str]]:
        self._continues = False
        inside = []
        for number, line in self._lines:
            if line == fence:
                break
            inside.append((number, line))
        return inside

    def _expand(self, line: str) -> str:
        return _USE.sub(lambda use: self._attributes.get(use[1].lower(), use[0]), line, count=8)

    def _header(self, line: str, number: int) -> bool:
        """Takes an attribute, or the revision line that follows the title and the author."""
        if attribute := _ATTRIBUTE.match(line):
            value = self._expand(line[attribute.end() :])
            self._attributes[attribute[1].lower()] = value[:_LONGEST_ATTRIBUTE]
            self._add(ATTRIBUTE, f"{attribute[1]}: {value}", number)
            return True
        if number == self._title_line + 2 and self._continues and (rev := _REVISION.match(line)):
            self._attributes["revdate"] = (rev[1] or rev[2])[:_LONGEST_ATTRIBUTE]
            self._add(ATTRIBUTE, f"revdate: {self._attributes['revdate']}", number)
            return True
        return False

    def _prose(self, line: str, number: int) -> None:
        if heading := _HEADING.match(line):
            self._add(HEADING, line[heading.end() :], number, len(heading[1]))
            if len(heading[1]) == 1:
                self._title_line = number
        elif bullet := _BULLET.match(line):
            depth = len(bullet[1]) if line[0] in "*." else 1
            self._add(ITEM, line[bullet.end() :], number, depth)
        elif term := _TERM.match(line):
            self._add(PARAGRAPH, f"{term[1]}: {line[term.end() :]}", number)
        elif line in ("'''", "---"):
            self._add(RULE, "", number)
        elif self._continues:
            self._blocks[-1][1].append(line)
        else:
            self._add(PARAGRAPH, line, number)

    def _table(self, lines: list[tuple[int, str]]) -> None:
        """Cells fill rows as wide as the first: its line, or its lines up to a blank one."""
        cells: list[tuple[int, list[str]]] = []
        width = 0
        for number, line in lines:
            before, *texts = self._expand(line).split("|")
            if cells and before and not texts:
                cells[-1][1].append(before)
            cells += [(number, [text.strip()]) for text in texts]
            if not width and (len(texts) > 1 or not line):
                width = len(cells)
        width = width or 2
        for start in range(0, len(cells), width):
            row = cells[start : start + width]
            self._add(ROW, "\t".join(" ".join(texts).strip() for _, texts in row), row[0][0])


def read_inline(
    raw: Block, pattern: re.Pattern[str], read: Callable[[re.Match[str]], Piece], nested: int = 1
) -> Block:
    texts: list[str] = []
    links: list[Span] = []
    bold: list[Span] = []
    position = size = 0
    for match in pattern.finditer(raw.text):
        piece = read(match)
        text = piece.text
        size += match.start() - position
        if piece.bold and nested:
            inner = read_inline(raw._replace(text=text), pattern, read, nested - 1)
            links += [Span(size + s.start, size + s.end, s.target) for s in inner.links]
            text = inner.text
            bold.append(Span(size, size + len(text)))
        elif piece.target:
            links.append(Span(size, size + len(text), piece.target))
        texts += raw.text[position : match.start()], text
        size += len(text)
        position = match.end()
    if not position:
        return raw
    return raw._replace(text="".join(texts) + raw.text[position:], links=links, bold=bold)
