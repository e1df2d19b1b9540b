"""AsciiDoc's blocks to HTML. An `include::` becomes a link, so no other file is read."""

import csv
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape

from .alerts import ALERTS, alert
from .asciidoc_inline import Inline, parse_attributes

_HEADING = re.compile(r"(={1,6}|#{1,6}) +(\S.*)")
_SECTION = re.compile(r"={2,6} +\S.*")
_DEFINITION = re.compile(r":(!?[\w-]{1,60}!?):(?: +(.*))?")
_CONDITION = re.compile(r"(ifdef|ifndef|ifeval|endif)::([\w,+-]*)\[(.*)\]")
_ANCHOR = re.compile(r"\[\[([^\],]+)(?:,.*)?\]\]")
_OPTIONS = re.compile(r"\[([\w.#%,\"{][^\]]*|)\]")
_TITLE = re.compile(r"\.([^\s.].*)")
_DELIMITER = re.compile(r"([-.=*_+/])\1{3,}|--|[|,]={3,}|```.*")
_MACRO = re.compile(r"(\w{1,20})::([^\s\[][^\[]*|)\[(.*)\]")
_ITEM = re.compile(r"\s*(\*{1,5}|-|\.{1,5}|\d{1,3}\.|<\d{1,2}>|<\.>) +(\S.*)")
_TERM = re.compile(r"\s*(\S.{0,200}?)(:{2,4}|;;)(?: +(.*))?")
_ADMONITION = re.compile(r"(NOTE|TIP|IMPORTANT|WARNING|CAUTION): +(.*)", re.DOTALL)
_TASK = re.compile(r"\[([ x*])\] ")
_CELL = re.compile(
    r"(?:(?<!\S)(?:(\d{1,2})?(?:\.(\d{1,2}))?\+)?(?:\.?[<^>]){0,2}[adehlms]?)?(?<!\\)\|"
)
_VERBATIM_STYLES = ("source", "listing", "literal", "mermaid", "plantuml", "stem")


@dataclass
class _Metadata:
    """What the lines above a block say about it."""

    options: dict[int | str, str] = field(default_factory=dict)
    title: str = ""
    ids: list[str] = field(default_factory=list)

    @property
    def style(self) -> str:
        return re.split(r"[#.%]", self.options.get(0, ""))[0].lower()

    def has(self, option: str) -> bool:
        listed = f"{self.options.get('options', '')},{self.options.get('opts', '')}"
        return f"%{option}" in self.options.get(0, "") or option in re.findall(r"\w+", listed)


def to_html(text: str) -> str:
    inline = Inline()
    html = _Parser(list(_conditionals(text.split("\n"))), inline).blocks()
    for number, note in enumerate(inline.footnotes, 1):
        html += f'<div class="footnote-definition" id="footnote-{number}">'
        html += f"<sup>{number}</sup><p>{note}</p></div>"
    return html


def _conditionals(lines: list[str]) -> Iterator[str]:
    """Yields the lines that `ifdef` and `ifndef` leave in."""
    defined: set[str] = set()
    conditions: list[bool] = []
    for line in map(str.rstrip, lines):
        if condition := _CONDITION.fullmatch(line):
            kind, names, content = condition.groups()
            is_defined = not defined.isdisjoint(re.split("[,+]", names))
            holds = kind == "ifeval" or is_defined == (kind == "ifdef")
            if kind == "endif":
                conditions = conditions[:-1]
            elif kind == "ifeval" or not content:
                conditions.append(holds and all(conditions[-1:]))
            elif holds and all(conditions[-1:]):
                yield content
        elif all(conditions[-1:]):
            if definition := _DEFINITION.fullmatch(line):
                defined.add(definition[1])
            yield line


def _marker(line: str) -> str | None:
    """Returns the marker of a list item, spelled alike for all items of one list."""
    if item := _ITEM.fullmatch(line):
        return "<1>" if item[1][0] == "<" else re.sub(r"\d+", "1", item[1])
    term = _TERM.fullmatch(line)
    return term[2] if term and not line.startswith("//") else None


class _Parser:
    def __init__(self, lines: list[str], inline: Inline) -> None:
        self._lines = lines
        self._inline = inline
        self._at = 0

    def blocks(self) -> str:
        pieces = []
        while self._at < len(self._lines):
            pieces.append(self._block([]))
        return "\n".join(pieces)

    def _peek(self) -> str:
        return self._lines[self._at] if self._at < len(self._lines) else ""

    def _next(self) -> str:
        line = self._peek()
        self._at += 1
        return line

    def _nested(self, lines: list[str]) -> str:
        return _Parser(lines, self._inline).blocks()

    def _block(self, open_lists: list[str]) -> str:
        metadata = self._metadata()
        if self._at >= len(self._lines):
            return ""
        anchors = "".join(f'<span id="{escape(id)}"></span>' for id in metadata.ids)
        html = self._content(metadata, open_lists)
        if metadata.has("collapsible"):
            summary = self._inline.html(metadata.title or "Details")
            html = f"<details><summary>{summary}</summary>{html}</details>"
        elif metadata.style in ALERTS:
            html = alert(metadata.style, html, metadata.title)
        elif metadata.title:
            html = f'<p class="block-title">{self._inline.html(metadata.title)}</p>{html}'
        return anchors + html

    def _metadata(self) -> _Metadata:
        metadata = _Metadata()
        while self._at < len(self._lines):
            line = self._peek()
            if definition := _DEFINITION.fullmatch(line):
                self._inline.define(definition[1], definition[2] or "")
            elif anchor := _ANCHOR.fullmatch(line):
                metadata.ids.append(anchor[1])
            elif options := _OPTIONS.fullmatch(line):
                metadata.options |= parse_attributes(options[1])
                metadata.ids += re.findall(r"^\w*#([\w:-]+)", options[1])
            elif title := _TITLE.fullmatch(line):
                metadata.title = title[1]
            elif line not in ("", "+", "<<<") and not _is_comment(line):
                break
            self._at += 1
        return metadata

    def _content(self, metadata: _Metadata, open_lists: list[str]) -> str:
        line = self._peek()
        if heading := _HEADING.fullmatch(line):
            return self._heading(len(heading[1]), heading[2])
        if _DELIMITER.fullmatch(line):
            return self._delimited(metadata)
        if line in ("'''", "---", "***", "* * *", "- - -"):
            self._at += 1
            return "<hr>"
        if macro := _MACRO.fullmatch(self._inline.expand(line)):
            self._at += 1
            return self._macro(*macro.groups())
        if marker := _marker(line):
            return self._list(marker, open_lists)
        lines = [self._next(), *self._continuation(bool(open_lists))]
        if line[0] in " \t" or metadata.style in _VERBATIM_STYLES:
            return self._listing(textwrap.dedent("\n".join(lines)), metadata)
        return self._paragraph(lines, metadata)

    def _heading(self, level: int, text: str) -> str:
        self._at += 1
        html = f"<h{level}>{self._inline.html(text.rstrip('= '))}</h{level}>"
        if level == 1 and (byline := self._continuation(in_list=True)[:2]):
            # The author and the revision, which attributes can quote.
            self._inline.define("author", byline[0].partition("<")[0].strip())
            self._inline.define("revdate", byline[-1].partition(",")[2].partition(":")[0].strip())
            html += f"<p><small>{escape(' · '.join(byline))}</small></p>"
        return html

    def _continuation(self, in_list: bool) -> list[str]:
        """Takes the lines up to the end of a paragraph."""
        lines = []
        while (line := self._peek()) and line != "+":
            starts_block = any(p.fullmatch(line) for p in (_DELIMITER, _OPTIONS, _ANCHOR, _SECTION))
            if starts_block or (in_list and (_marker(line) or _DEFINITION.fullmatch(line))):
                break
            if not _is_comment(self._next()):
                lines.append(line)
        return lines

    def _paragraph(self, lines: list[str], metadata: _Metadata) -> str:
        if lines[0].startswith(">"):
            return f"<blockquote>{self._nested([line[1:].strip() for line in lines])}</blockquote>"
        text = (" +\n" if metadata.has("hardbreaks") else "\n").join(lines)
        if admonition := _ADMONITION.fullmatch(text):
            return alert(admonition[1], f"<p>{self._inline.html(admonition[2])}</p>")
        html = f"<p>{self._inline.html(text)}</p>"
        return f"<blockquote>{html}</blockquote>" if metadata.style == "quote" else html

    def _macro(self, name: str, target: str, options: str) -> str:
        if name == "image":
            return f"<p>{self._inline.image(target, options)}</p>"
        if name == "include":
            return f'<p>Includes <a href="{escape(target)}"><code>{escape(target)}</code></a>.</p>'
        return ""

    def _listing(self, source: str, metadata: _Metadata, language: str = "") -> str:
        language = language or metadata.options.get(1, "")
        if metadata.style == "mermaid":
            language = "mermaid"
        return f'<pre><code class="language-{escape(language)}">{escape(source)}</code></pre>'

    def _delimited(self, metadata: _Metadata) -> str:
        opening = self._next()
        closing = "```" if opening.startswith("```") else opening
        lines = []
        while self._at < len(self._lines) and (line := self._next()) != closing:
            lines.append(line)
        kind = opening[0]
        if kind == "/" or metadata.style == "comment":
            return ""
        if kind in "|,":
            return self._table(lines, metadata, is_csv=kind == ",")
        if (kind in "-.`" and opening != "--") or metadata.style in _VERBATIM_STYLES:
            return self._listing("\n".join(lines), metadata, opening[3:] if kind == "`" else "")
        if kind == "+":
            return "\n".join(lines)
        html = self._nested(lines)
        is_framed = metadata.style in ALERTS or metadata.has("collapsible") or opening == "--"
        return html if is_framed else f"<blockquote>{html}</blockquote>"

    def _list(self, marker: str, open_lists: list[str]) -> str:
        items = []
        while self._upcoming_marker() == marker:
            self._skip_blanks()
            items.append(self._item(marker, [*open_lists, marker]))
        tag = "dl" if marker[0] in ":;" else "ul" if marker[0] in "*-" else "ol"
        return f"<{tag}>{''.join(items)}</{tag}>"

    def _item(self, marker: str, open_lists: list[str]) -> str:
        line = self._next()
        if item := _ITEM.fullmatch(line):
            opening, closing, text = "<li>", "</li>\n", item[2]
        else:
            term = _TERM.fullmatch(line)
            assert term
            opening, closing = f"<dt>{self._inline.html(term[1])}</dt><dd>", "</dd>\n"
            text = term[3] or ""
            if not text:
                self._skip_blanks()
        if task := _TASK.match(text):
            opening += f'<input type="checkbox"{"" if task[1] == " " else " checked"}> '
            text = text[task.end() :]
        html = self._inline.html("\n".join([text, *self._continuation(in_list=True)]))
        while True:
            if self._peek() == "+":
                html += self._block(open_lists)
            elif (inner := self._upcoming_marker()) and inner not in open_lists:
                html += self._list(inner, open_lists)
            else:
                return opening + html + closing

    def _skip_blanks(self) -> None:
        while self._at < len(self._lines) and not self._peek():
            self._at += 1

    def _upcoming_marker(self) -> str | None:
        start = self._at
        self._skip_blanks()
        marker, self._at = _marker(self._peek()), start
        return marker

    def _table(self, lines: list[str], metadata: _Metadata, is_csv: bool) -> str:
        has_header = metadata.has("header") or (len(lines) > 2 and lines[0] and not lines[1])
        lines = [line for line in lines if not _is_comment(line)]
        first = next(filter(None, lines), "")
        if is_csv or metadata.options.get("format") == "csv":
            cells = [(1, 1, text) for row in csv.reader(lines) for text in row]
            width = len(next(csv.reader([first]), ()))
        else:
            cells, width = _cells("\n".join(lines)), sum(cell[0] for cell in _cells(first))
        rows = _rows(cells, _column_count(metadata.options.get("cols", "")) or width or 1)
        html = []
        for number, row in enumerate(rows):
            tag = "th" if has_header and number == 0 else "td"
            html.append("<tr>")
            for columns, height, text in row:
                inner = self._nested(text.strip().replace("\\|", "|").split("\n"))
                html.append(f'<{tag} colspan="{columns}" rowspan="{height}">{inner}</{tag}>')
            html.append("</tr>")
        return f"<table>{''.join(html)}</table>"


_Cell = tuple[int, int, str]
"""How many columns and rows it spans, and its text."""


def _is_comment(line: str) -> bool:
    return line.startswith("//") and not line.startswith("////")


def _cells(text: str) -> list[_Cell]:
    parts = _CELL.split(text)[1:]
    return [
        (int(columns or 1) or 1, int(rows or 1) or 1, content)
        for columns, rows, content in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    ]


def _column_count(specification: str) -> int:
    if re.fullmatch(r"\d{1,2}", specification):
        return int(specification)
    repeats = (re.match(r" *(\d{1,2})\*", part) for part in re.split("[,;]", specification))
    return sum(int(repeat[1]) if repeat else 1 for repeat in repeats) if specification else 0


def _rows(cells: list[_Cell], width: int) -> Iterator[list[_Cell]]:
    row: list[_Cell] = []
    spanning: list[tuple[int, int]] = []
    for cell in cells:
        row.append(cell)
        spanning.append(cell[:2])
        if sum(columns for columns, _ in spanning) >= width:
            yield row
            row, spanning = [], [(columns, rows - 1) for columns, rows in spanning if rows > 1]
    if row:
        yield row
