"""Rewrites a template, or the skeleton of a record, line by line as a new record."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ....ontology.values import spelling_key
from ....ontology.vocabulary import KEYS
from ...front_matter import KEY_LINE
from ...markup import ASCIIDOC, MARKDOWN, RESTRUCTURED, SUFFIXES, markup_of
from ...markup.outline import HEADING, ROW
from ..fields.dates import bare_date
from ..fields.references import PATH
from ..fields.relations import read_relations
from ..fields.series import read_header
from ..layout import DATE_ROLES, FIELD, FRONT_MATTER, SECTION, Entry
from ..parsing.parsed import ParsedRecord
from ..phrases import key_of
from ..vocabulary import RELATIONS, is_placeholder

LABEL = re.compile(r"\s*\|[^|]*\||\W*[^:：]{1,50}[:：]+[*_]*")
"""A line up to the end of its label: `- **Status:**`, `:status:` or `| Status |`."""
_ATTRIBUTE_USE = re.compile(r"\{(?:status|date|revdate)\}")
_TABLE_FRAME = re.compile(r"[-: ]*\|[-:| ]*|\|===+")
_IDENTIFIER = re.compile(
    r"\d{4}-\d\d-\d\d|\d+|\b(?:[Xx]{1,4}|N{3,4}|NUMBER)\b|[{<\[]{1,9}\w+[}>\]]+"
)
_DATE_STAND_IN = re.compile(r"yyyy-mm-dd", re.I)
LABEL_WORDS = re.compile(r"[^\W_]+(?: [^\W_]+)*")
_LIST_ITEM = re.compile(r"- +(.*)")
_PLAIN_LIST = re.compile(r"""\[ *(?:(?:[\w./-]+|"[^"{<]*"|'[^'{<]*') *(?:, *|(?=\])))+\]""")
_PLAIN_MAPPING = re.compile(r"\{ *[\w-]+ *[:=] ")
ORDER_KEY = re.compile("order|position|weight")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_BLANK_LINES = re.compile(r"\n{3,}")


class Filling(NamedTuple):
    """What the new record says."""

    title: str
    heading: str
    """The title as its markup needs it written."""
    prefix: str
    number: int | None
    today: str
    proposed: str
    status_label: str
    date_label: str


def renumber(text: str, number: int | None, today: str) -> str:
    """Puts the new number into `ADR-0007: ` or `ADR-NNNN: `, as wide as before."""

    def replace(old: re.Match[str]) -> str:
        if "-" in old[0] or number is None:
            return today if "-" in old[0] else today.replace("-", "")
        padded = old[0][0] in "0xX" or old[0].startswith("NN")
        return f"{number:0{len(old[0]) if padded else 1}}"

    return _IDENTIFIER.sub(replace, text, count=1)


class Rewriter:
    """From a template everything is kept but the samples; from a record only the frame."""

    def __init__(
        self, parsed: ParsedRecord, filling: Filling, others: Sequence[ParsedRecord] | None
    ) -> None:
        """`others` are the records beside `parsed`, or None if it is a template."""
        self._parsed, self._filling, self._others = parsed, filling, others
        self._markup = markup_of(parsed.path)
        self._first = parsed.front.count("\n") + 1
        # A <br> counts as a line end, so a line's number can lie past the end of the text.
        self._source = defaultdict(str, enumerate(parsed.body.split("\n"), self._first))
        self._lines = {
            number: text
            for number, text in self._source.items()
            if others is None or not text.strip()
        }
        self._filled: set[str] = set()

    def text(self) -> str:
        is_fenced = self._parsed.front.lstrip().startswith(("---", "+++"))
        front = list(self._front_matter() if is_fenced else self._rfc_822_header())
        if self._others is None:
            self._drop_sample_links()
        else:
            self._keep_frame(self._others)
        title_line = self._write_title()
        self._write("status", self._filling.proposed)
        self._write_date()
        missing = self._missing_fields()
        if front and self._parsed.front.lstrip().startswith("---"):
            front[-1:-1] = [f"{role}: {value.lower()}" for role, _, value in missing]
        elif missing:
            fields = "".join(f"\n\n{label}: {value}" for _, label, value in missing)
            self._lines[title_line] = self._lines.get(title_line, "") + fields + "\n"
        lines = front + [self._lines[number] for number in sorted(self._lines)]
        return _BLANK_LINES.sub("\n\n", "\n".join(lines)).strip("\n") + "\n"

    def _missing_fields(self) -> list[tuple[str, str, str]]:
        filling = self._filling
        fields = [
            ("status", filling.status_label, filling.proposed),
            ("date", filling.date_label, filling.today),
        ]
        return [field for field in fields if field[0] not in self._filled]

    def _rfc_822_header(self) -> Iterator[str]:
        """Yields a proposal's header, with the keys that every one of the others has."""
        filling, series = self._filling, self._parsed.series
        if not self._parsed.front:
            return
        common = [read_header(other.front).values for other in self._others or ()]
        for key, old in read_header(self._parsed.front).values.items():
            role = self._parsed.layout.vocabulary.role(key)
            if series and key == series.key:
                yield f"{key}: {filling.number}"
            elif role in ("title", "status"):
                self._filled.add(role)
                yield f"{key}: {filling.title if role == 'title' else 'Draft'}"
            elif role in ("date", "created"):
                self._filled.add("date")
                yield f"{key}: {_date_like(old, filling.today)}"
            elif role not in (*RELATIONS, *DATE_ROLES) and all(key in keys for keys in common):
                yield f"{key}:"
        yield ""

    def _front_matter(self) -> Iterator[str]:
        lines = self._parsed.front.strip().split("\n")
        if len(lines) < 2:
            return
        yield lines[0]
        is_toml, is_template = lines[0] == "+++", self._others is None
        for line, *below in _with_indented(lines[1:-1]):
            key = KEY_LINE.match(line)
            if key is None:
                yield from [line, *below] if is_template else ()
                continue
            old, comment = _split_comment(line[key.end() :])
            if (value := self._value_for(key[1], old)) is not None:
                value = json.dumps(value) if is_toml and value[:1].isalpha() else value
                yield f"{key[0]} {value}{comment if is_template else ''}"
            elif self._identifies(key[1], old):
                continue
            elif is_template:
                yield from self._template_key(key, [line, *below], is_toml)
            elif not below and self._belongs_to_the_folder(key[1], old, line):
                yield f"{key[0]} {old}"
        yield lines[-1]

    def _template_key(self, key: re.Match[str], lines: list[str], is_toml: bool) -> list[str]:
        """Writes a template's own key.

        What only describes or samples its value becomes a comment.
        """
        role = self._parsed.layout.vocabulary.role(key[1])
        old, _ = _split_comment(lines[0][key.end() :])
        if (role in RELATIONS and old) or _is_sample(old):
            empty = ' ""' if is_toml else ""
            return [f"{key[0]}{empty} # {lines[0][key.end() :].strip()}"]
        is_sample_list = role in (*RELATIONS, "deciders", "authors")
        kept = lines[:1]
        for line in lines[1:]:
            item = _LIST_ITEM.fullmatch(_split_comment(line)[0])
            is_sample = item and (is_sample_list or _is_sample(item[1]))
            kept.append(f"# {line}" if is_sample else line)
        return kept

    def _belongs_to_the_folder(self, key: str, old: str, line: str) -> bool:
        """Whether every record has this line, which is then the folder's and not one decision's."""
        role = self._parsed.layout.vocabulary.role(key)
        if role in RELATIONS or spelling_key(key) in KEYS["decision"] or is_placeholder(old):
            return False
        return bool(self._others) and all(line in other.front for other in self._others or ())

    def _identifies(self, key: str, old: str) -> bool:
        """Whether a key numbers the record, or puts it in order on a site."""
        role, name = self._parsed.layout.vocabulary.role(key), spelling_key(key)
        orders = old.isdigit() and bool(ORDER_KEY.search(name))
        return role == "number" or name == "id" or orders or old == str(self._parsed.name.number)

    def _value_for(self, key: str, old: str) -> str | None:
        """Returns the new record's own value for a key, if it has one."""
        filling = self._filling
        role = self._parsed.layout.vocabulary.role(key)
        if role == "title":
            self._filled.add("title")
            stated = self._parsed.titles[0].prefix if self._parsed.titles else ""
            title = filling.prefix + filling.title if stated else filling.title
            return json.dumps(title, ensure_ascii=False)
        if role == "status":
            self._filled.add("status")
            return _in_case_of(old.strip("\"'"), filling.proposed)
        if role in DATE_ROLES:
            self._filled.add("date")
            return filling.today
        counts = self._identifies(key, old) and "/" not in old and _IDENTIFIER.search(old)
        if counts and filling.number is not None:
            return renumber(old, filling.number, filling.today)
        return None

    def _drop_sample_links(self) -> None:
        parsed = self._parsed
        for stated in read_relations(parsed.layout, parsed.status, ""):
            if stated.reference.form != PATH or stated.reference.target.lower().endswith(SUFFIXES):
                self._lines.pop(stated.line, None)
        for entry in self._entries("deciders") + self._entries("authors"):
            if entry.place == FIELD and any(value.links for value in entry.values):
                self._set_value(entry.line, "")
        if self._markup == ASCIIDOC and parsed.layout.title:
            revision = parsed.layout.title.line + 2
            if revision in self._lines:
                self._lines[revision] = _DATE_STAND_IN.sub(
                    self._filling.today, self._lines[revision]
                )

    def _keep_frame(self, others: Sequence[ParsedRecord]) -> None:
        layout = self._parsed.layout
        usual = {key_of(s.heading.text) for other in others for s in other.layout.sections}
        for section in layout.sections:
            heading = section.heading
            known = section.role is not None and layout.vocabulary.role(heading.text) is not None
            nested = section.parent and section.parent.heading.line not in self._lines
            if (known or key_of(heading.text) in usual) and not (nested or section.in_an_option):
                self._keep_heading(heading.line)
        end = layout.sections[0].heading.line if layout.sections else self._first
        rows = {block.line for block in layout.preamble if block.kind == ROW}
        for number in range(self._first, end):
            if _TABLE_FRAME.fullmatch(self._source[number].strip()):
                self._lines[number] = self._source[number]
            elif number in rows:
                self._set_value(number, "")
        for role in ("deciders", "authors", "tags"):
            for entry in self._entries(role):
                if entry.place != SECTION:
                    self._set_value(entry.line, "")

    def _keep_heading(self, number: int, text: str | None = None) -> int:
        """Writes a heading with the lines over and under it. Returns its last line."""
        old = self._source[number]
        self._lines[number] = text = old if text is None else text
        underline = self._source.get(number + 1, "").strip()
        if old.lstrip()[:1] in "#=" or len(set(underline)) != 1 or underline[0].isalnum():
            return number
        # Wide characters take two columns, and an underline may not be shorter than its title.
        width = max(3, sum(1 + (character >= "\u2e80") for character in text))
        self._lines[number + 1] = underline[0] * width
        if self._markup == RESTRUCTURED and self._source.get(number - 1, "").strip() == underline:
            self._lines[number - 1] = underline[0] * width
        return number + 1

    def _write_title(self) -> int:
        filling, heading = self._filling, self._parsed.layout.title
        text = filling.prefix + filling.heading
        self._write("title", filling.heading)
        if heading is None:
            if "title" not in self._filled:
                self._lines[0] = markup_heading(text, self._markup) + "\n"
            return 0
        marks = re.match(r"\s*(?:[#=]+ *)?", self._source[heading.line])
        last = self._keep_heading(heading.line, (marks[0] if marks else "") + text)
        while self._markup == ASCIIDOC and self._source.get(last + 1, "").strip():
            last += 1
        return last

    def _entries(self, role: str) -> list[Entry]:
        entries = self._parsed.layout.entries.get(role, ())
        return [entry for entry in entries if entry.place != FRONT_MATTER]

    def _write(self, role: str, value: str, filled: str = "") -> None:
        for entry in self._entries(role):
            old = entry.values[0].text if entry.values else ""
            new = _in_case_of(old, value) if role == "status" else value
            if entry.values and entry.values[0].line != entry.line:
                self._write_below(entry, new)
            elif entry.place == SECTION and not entry.values:
                self._lines[self._keep_heading(entry.line)] += f"\n\n{new}\n"
            elif not self._set_value(entry.line, new):
                continue
            self._filled.add(filled or role)

    def _write_below(self, entry: Entry, value: str) -> None:
        for block in entry.values:
            for offset in range(block.text.count("\n") + 1):
                if block.kind != HEADING:
                    self._lines.pop(block.line + offset, None)
        self._keep_heading(entry.line)
        number = entry.values[0].line
        emphasis = re.match(r"[*_]{1,2}(?=\w)", self._source[number])
        marks = emphasis[0] if emphasis else ""
        self._lines[number] = f"{marks}{value}{marks}"

    def _set_value(self, number: int, value: str) -> bool:
        old = self._source[number]
        if not (label := LABEL.match(old)):
            return False
        if self._markup == ASCIIDOC and _ATTRIBUTE_USE.fullmatch(old[label.end() :].strip()):
            self._lines[number] = old
        elif label[0].endswith("|"):
            self._lines[number] = f"{label[0]} {value} |"
        else:
            hard_break = "  " if old.endswith("  ") else ""
            self._lines[number] = f"{label[0]} {value}".rstrip() + hard_break
        return True

    def _write_date(self) -> None:
        layout, today = self._parsed.layout, self._filling.today
        for role in DATE_ROLES:
            self._write(role, today, "date")
        if "date" in self._filled:
            return
        if dated := bare_date(layout):
            written, number = dated.written, dated.block.line
            old = dated.block.text[written.start : written.end]
            self._lines[number] = self._source[number].replace(old, today)
            self._filled.add("date")
        elif history := layout.section("history"):
            for block in history.blocks:
                self._lines.pop(block.line, None)
            entry = f"\n\n- {today}: {self._filling.proposed}\n"
            self._lines[self._keep_heading(history.heading.line)] += entry
            self._filled.add("date")
        else:
            self._write_date_beside_status()

    def _write_date_beside_status(self) -> None:
        """Writes a date field shaped like the status field, if the status is one."""
        for entry in self._entries("status"):
            label = LABEL.match(self._source[entry.line])
            if label and entry.place == FIELD and entry.line in self._lines:
                shaped = LABEL_WORDS.sub(lambda _: self._filling.date_label, label[0], count=1)
                is_row = shaped.endswith("|")
                gap = "\n" if is_row or shaped.lstrip()[:2] in ("- ", "* ") else "\n\n"
                end = " |" if is_row else ""
                self._lines[entry.line] += f"{gap}{shaped} {self._filling.today}{end}"
                self._filled.add("date")
                return


def _date_like(old: str, today: str) -> str:
    """Today's date as `28-Apr-2005` if the old one is written so, else as it is."""
    if not re.fullmatch(r"\d\d-[A-Z][a-z]{2}-\d{4}", old):
        return today
    year, month, day = today.split("-")
    return f"{day}-{_MONTHS[int(month) - 1]}-{year}"


def _with_indented(lines: list[str]) -> Iterator[list[str]]:
    """Yields each line of front matter, together with the lines that continue its value."""
    group: list[str] = []
    for line in lines:
        if group and line[:1] not in (" ", "\t", "-", "]"):
            yield group
            group = []
        group.append(line)
    if group:
        yield group


def _split_comment(text: str) -> tuple[str, str]:
    value, mark, comment = text.partition(" #")
    return value.strip(), mark + comment


def _is_sample(value: str) -> bool:
    """Whether a value only describes what to write.

    `{who decides}` describes a value. `[adr, storage]`, `{a: 1}` and `""` are values.
    """
    is_collection = _PLAIN_LIST.fullmatch(value) or _PLAIN_MAPPING.match(value)
    return any(map(str.isalnum, value)) and is_placeholder(value) and not is_collection


def markup_heading(text: str, markup: str, level: int = 1) -> str:
    if markup == RESTRUCTURED:
        return f"{text}\n{'=-'[level - 1] * max(3, len(text.encode()))}"
    return f"{('#' if markup == MARKDOWN else '=') * level} {text}"


def _in_case_of(old: str, word: str) -> str:
    first = "".join(filter(str.isalpha, old))[:4]
    return word.lower() if first.islower() else word
