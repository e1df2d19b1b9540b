"""Changes a record's number: in its file name, in its own text, and where others refer to it."""

import re
from collections.abc import Iterator

from ... import front_matter
from ...markup import RESTRUCTURED, SUFFIXES
from ..names import FileName
from ..parsing.parsed import ParsedRecord
from .source import EditedText
from .templates import ORDER_KEY

_ENDINGS = "|".join(re.escape(suffix[1:]) for suffix in (*SUFFIXES, ".html"))
_ADDRESS = re.compile(r"\w://\S*$")


class Renumbering:
    """One record's move from its number to another."""

    def __init__(self, name: FileName, number: int, is_folder: bool) -> None:
        """`is_folder` says that the record's own folder bears the name."""
        assert name.number is not None
        self._name, self._number = name, number
        self.stem = f"{name.prefix}{self._as_wide(name.digits)}{name.subject}"
        digits = rf"(?P<digits>0*{name.number})(?!\d|[.-]\d)"
        self._digits = re.compile(rf"(?<![\d.])(?<!\d-){digits}")
        series = rf"|{re.escape(name.prefix.rstrip('-_ '))}" if name.prefix else ""
        self._mention = re.compile(rf"(?<![\w/-])(?:adr{series})[-_ ]?#?{digits}(?![a-z])", re.I)
        # A picture or a folder of assets may share the stem, and is not renamed.
        other = rf"\.(?!(?:{_ENDINGS})\b)\w" if is_folder else rf"\.(?!(?:{_ENDINGS})\b)\w|/\w"
        stem = re.escape(name.stem).replace(r"\ ", r"(?: |%20)")
        self._stem = re.compile(rf"(?<![\w.-]){stem}(?![\w-]|{other})", re.I)
        link = rf"[^\n]{{0,300}}?{stem}"
        self._link_texts = re.compile(
            rf"\[([^\]\n]*)\]\((?=[^)\n]*{stem})|`([^`<\n]*)<(?=[^>\n]*{stem})"
            rf"|{stem}[\w.#-]*\[([^\]\n]*)\]|^\|([^|\[\n]{{1,20}})\|(?={link})",
            re.I,
        )

    def own_text(self, text: str, parsed: ParsedRecord) -> str:
        """Returns the record with the new number in its title, its front matter and its label."""
        source = EditedText(text, parsed)
        for title in parsed.titles:
            if title.number == self._name.number:
                self._replace_in(source, title.line)
        if source.markup == RESTRUCTURED and parsed.layout.title:
            for number in range(1, parsed.layout.title.line):
                if source.line(number).startswith(".. _"):
                    self._replace_in(source, number)
        front, body = front_matter.split(source.text())
        lines = front.split("\n")
        keys = front_matter.read(front, parsed.path)
        for key, value in keys.values.items():
            role = parsed.layout.vocabulary.role(key)
            is_title = role == "title" and parsed.titles[0].number == self._name.number
            is_order = ORDER_KEY.search(key) and value == self._name.number
            if (
                is_title
                or is_order
                or role == "number"
                or (key == "id" and not parsed.front_fields.id)
            ):
                at = keys.lines[key] - 1
                lines[at] = self._digits.sub(self._renumbered, lines[at], count=1)
        return "\n".join(lines) + body

    def references(self, text: str, by_number: bool) -> str:
        """Changes each reference by file name, and with `by_number` each `ADR 7`."""
        return "\n".join(self._line(line, by_number) for line in text.split("\n"))

    def left_over(self, text: str) -> Iterator[int]:
        """Yields the lines that may still mean the record, by its old number or a URL."""
        for number, line in enumerate(text.split("\n"), 1):
            if self._stem.search(line) or self._mention.search(_without_links(line)):
                yield number

    def _line(self, line: str, by_number: bool) -> str:
        def stem(found: re.Match[str]) -> str:
            # A web address may be of another repository, or of an old commit.
            if _ADDRESS.search(found.string, max(0, found.start() - 500), found.start()):
                return found[0]
            start = len(self._name.prefix)
            end = start + len(self._name.digits)
            return found[0][:start] + self._as_wide(self._name.digits) + found[0][end:]

        if self._stem.sub(stem, line) != line:
            line = self._stem.sub(stem, self._link_texts.sub(self._link_text, line))
        if by_number:
            masked = _without_links(line)
            for found in reversed(list(self._mention.finditer(masked))):
                start, end = found.span("digits")
                line = line[:start] + self._as_wide(found["digits"]) + line[end:]
        return line

    def _link_text(self, found: re.Match[str]) -> str:
        group = found.lastindex or 0
        text, start = found[group], found.start(group) - found.start()
        # Further on in a link's text, a number belongs to the title.
        number = self._digits.search(text)
        if number is None or self._stem.search(text) or len(text[: number.start()].split()) > 1:
            return found[0]
        lead = text[: number.start()].strip(" #-_")
        if lead and "adr" not in lead.lower() and lead.lower() not in self._name.prefix.lower():
            return found[0]
        text = self._digits.sub(self._renumbered, text, count=1)
        return found[0][:start] + text + found[0][found.end(group) - found.start() :]

    def _replace_in(self, source: EditedText, number: int) -> None:
        if found := self._digits.search(source.line(number)):
            digits = self._as_wide(found[0])
            source.replace(number, *found.span(), digits)
            if (last := source.heading_end(number)) != number:
                rule = source.line(last)
                growth = rule[0] * (len(digits) - len(found[0]))
                source.replace(last, 0, 0, growth)
                if source.line(number - 1) == rule:
                    source.replace(number - 1, 0, 0, growth)

    def _renumbered(self, found: re.Match[str]) -> str:
        return self._as_wide(found["digits"])

    def _as_wide(self, digits: str) -> str:
        is_padded = digits.startswith("0") or digits == self._name.digits
        return f"{self._number:0{len(digits) if is_padded else 1}}"


def _without_links(line: str) -> str:
    """Blanks the links in a line, since each says which file it means. Its length stays."""
    return re.sub(r"\[[^\[\]]*\]\([^()]*\)|\w+://\S+", lambda found: " " * len(found[0]), line)
