"""A dossier's parts. Reading is lenient, so that `lint` can name everything that is wrong."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from ....formats import front_matter
from ....formats.display import one_line
from ....ontology.errors import InputError
from ....ontology.keywords import slug
from ....ontology.text import stems
from ....ontology.values import read_date, read_text
from ..detect import DOSSIER_FILE, DOSSIER_FOLDER
from ..markdown import MarkdownBlock, MarkdownPage, MarkdownSection

STATUSES = ("proposed", "accepted", "superseded", "awaiting-user", "abandoned")
DRAFT = "draft"
"""The status of a skeleton. Each of STATUSES would say that more has happened."""
KINDS = ("adr", "resolution")
COSTS = ("low", "medium", "high")
SOURCES = {
    "web": "Web",
    "codebase": "Codebase",
    "runtime": "Runtime",
    "prior-decisions": "Prior Decisions",
    "user": "User",
}
SECTIONS = (
    *("Question", "Context", "Options Considered", "Evidence Gathered", "Decision", "Rationale"),
    *("Implications", "Reversal Cost", "Open Questions"),
)
QUESTION, CONTEXT, OPTIONS, EVIDENCE, DECISION, RATIONALE, IMPLICATIONS, REVERSAL, OPEN = range(
    1, 10
)
TODO = "TODO"
NO_IMPLICATIONS = "No artifact updates required"
NO_OPEN_QUESTIONS = "All questions resolved within this decision."

REFERENCE = re.compile(r"\bD-(\d{1,9})\b")
SUPERSEDES = re.compile(r"\bsupersedes\W+(?:decisions/)?((?:D-\d{1,9}(?:,? and |, )?)+)", re.I)
_MARKS_SUPERSEDED = re.compile(r"\bD-(\d{1,9})\b.{0,300}?status: *superseded", re.S)
_SECTION_NUMBER = re.compile(r"^§? ?\d\.? *")
_OPTION = re.compile(r"option +([A-Z]|\d{1,2})\b[\s:.—–-]*(.*)", re.I)
_DECIDED = re.compile(r"decision\W+option +([A-Z]|\d{1,2})\b", re.I)
_DECIDED_NAME = re.compile(
    r"decision\W+option +\w{1,2} *[:—–-] *([^\n,;(]{1,200}?)(?:[\n,;(]|\. |\.?$)", re.I
)
_LETTER = re.compile(
    r"(?:option +([A-Z]|\d{1,2})\b|([A-Z]|\d{1,2})(?=[.)]?$|[.):,]| [—–-] ))", re.I
)
_QUOTE = re.compile(r"From +(?! )`?(.{1,600}?)`? {0,20}:\s+(.*)", re.S)
_SOURCE_FILE = re.compile(r"Source artifact:\s*`([^`]+)`")
_SECOND_BLOCK = re.compile(r"^---[ \t]*\n\n?[a-z_][\w-]*:.*\n(?:(?!---|#+ ).*\n)*---[ \t]*$", re.M)


class Option(NamedTuple):
    letter: str
    name: str
    section: MarkdownSection

    @property
    def label(self) -> str:
        return f"Option {self.letter} — {self.name}"


class Quote(NamedTuple):
    origin: str
    text: str
    line: int
    is_quoted: bool


class Dossier:
    def __init__(self, text: str, path: str, folder: str) -> None:
        """`folder` is the name of the one that holds it. Raises InputError for broken YAML."""
        self.path = path
        self.page = MarkdownPage(text)
        self.front, self._lines = front_matter.read(self.page.front, path)
        file = path.rpartition("/")[2]
        self.has_own_folder = file.lower() == DOSSIER_FILE.lower()
        self.name = folder if self.has_own_folder else file.rpartition(".")[0]
        named = DOSSIER_FOLDER.fullmatch(self.name)
        self.number = int(named[1]) if named else None
        self.slug = (named[2] or "") if named else ""
        self.status = self.text("status")

    @property
    def id(self) -> str:
        return self.name if self.number is None else label_of(self.number)

    @property
    def title(self) -> str:
        heading = self.page.title.title if self.page.title else ""
        return re.sub(r"^(?:DECISION +)?D-\d+\W*", "", heading) or self.text("title") or self.name

    def line(self, key: str) -> int:
        return self._lines.get(key, 1)

    def text(self, key: str) -> str:
        """A front matter value; empty if it is absent or no text."""
        return _as_text(self.front.get(key))

    def texts(self, key: str) -> list[str]:
        value = self.front.get(key)
        return list(filter(None, map(_as_text, value if isinstance(value, list) else [value])))

    def day(self, key: str) -> str | None:
        try:
            return read_date(self.text(key))
        except ValueError:
            return None

    def section(self, number: int) -> MarkdownSection | None:
        name = SECTIONS[number - 1].lower()
        return next(iter(self.page.find(lambda t: _SECTION_NUMBER.sub("", t) == name)), None)

    def says(self, number: int) -> str:
        return section.text if (section := self.section(number)) else ""

    def entries(self, number: int) -> list[MarkdownBlock]:
        return section.entries if (section := self.section(number)) else []

    @property
    def is_hand_answered(self) -> bool:
        """A person has set the status and the response, and nothing else."""
        if self.status != "accepted" or not self.text("user_response"):
            return False
        return self.front.get("awaiting_user") is True or self.decided is None

    @property
    def second_block(self) -> int | None:
        found = _SECOND_BLOCK.search(self.page.own_words)
        return found and self.page.own_words.count("\n", 0, found.start()) + 1

    @cached_property
    def quotes(self) -> list[Quote]:
        quotes = []
        for block in self.entries(QUESTION):
            if found := _QUOTE.match(block.text):
                said = found[2].strip()
                is_quoted = len(said) > 2 and said[0] in '"“' and said[-1] in '"”'
                said = said[1:-1] if is_quoted else said
                quotes.append(Quote(found[1], said, block.first, is_quoted or ">" in block.source))
        return quotes

    @property
    def question(self) -> str:
        return "\n".join(quote.text for quote in self.quotes) or self.says(QUESTION)

    @property
    def source_file(self) -> str | None:
        stated = (_SOURCE_FILE.search(b.text) for b in self.page.blocks if b.kind == "BlockQuote")
        return next((found[1] for found in stated if found), None)

    @cached_property
    def options(self) -> list[Option]:
        section = self.section(OPTIONS)
        found = (
            (_OPTION.fullmatch(s.title), s) for s in (section.subsections() if section else ())
        )
        return [Option(m[1].upper(), m[2] or m[0], s) for m, s in found if m]

    @cached_property
    def evidence(self) -> dict[str, MarkdownSection]:
        section = self.section(EVIDENCE)
        return {slug(s.title): s for s in section.subsections()} if section else {}

    @cached_property
    def decided(self) -> str | None:
        """The letter that § 5 names."""
        return found[1].upper() if (found := _DECIDED.search(self.says(DECISION))) else None

    @property
    def decided_name(self) -> str:
        """The name that § 5 gives beside the letter. Empty if it gives none."""
        found = _DECIDED_NAME.search(self.says(DECISION))
        return found[1].strip() if found else ""

    def misnamed(self, option: Option, name: str) -> bool:
        """Whether a name that is given for an option belongs to another, or to none."""
        given = set(stems(name))
        shared = {each.letter: len(given.intersection(stems(each.name))) for each in self.options}
        if not given or name.casefold() == option.name.casefold():
            return False
        if max(shared.values()) > shared[option.letter] or self.option_named(name):
            return True
        is_abbreviated = _abbreviates(name, option.name) or _abbreviates(option.name, name)
        return not (
            is_abbreviated or given.intersection(stems(f"{option.name} {option.section.text}"))
        )

    def option_named(self, name: str) -> Option | None:
        return next((o for o in self.options if o.name.casefold() == name.casefold()), None)

    def contradicts_itself(self, response: str) -> bool:
        """Whether a response gives one option's letter and another's name."""
        named = self.option_named(re.split(r"[—–:]| - ", response, maxsplit=1)[-1].strip(" ."))
        return named is not None and self.option_meant(response) not in (None, named)

    @property
    def chosen(self) -> Option | None:
        if self.status == "awaiting-user":
            return None
        if self.is_hand_answered and self.decided is None:
            return self.option_meant(self.text("user_response"))
        stated = next((option for option in self.options if option.letter == self.decided), None)
        return self.option_meant(self.text("user_response")) or stated

    def option_meant(self, response: str) -> Option | None:
        """By the name, letter or position that a response starts with."""
        said = one_line(response)
        named = [o for o in self.options if said.casefold() == o.name.casefold()]
        if not named and (found := _LETTER.match(said)):
            key = (found[1] or found[2]).upper()
            named = [o for n, o in enumerate(self.options, 1) if key in (o.letter, str(n))]
        head = re.split(r" [—–-] |[,;:.] | because ", said)[0].casefold()
        named = named or [option for option in self.options if option.name.casefold() == head]
        return named[0] if named else None

    def superseded(self) -> dict[int, MarkdownBlock]:
        """The numbers that § 7 says it supersedes."""
        found = {}
        for block in self.entries(IMPLICATIONS):
            numbers = [
                n for said in SUPERSEDES.findall(block.text) for n in REFERENCE.findall(said)
            ]
            for number in map(int, numbers or _MARKS_SUPERSEDED.findall(block.text)):
                found[number] = block
        found.pop(self.number or 0, None)
        return found

    def successor(self) -> tuple[int, int] | None:
        """The number in `superseded-by`, and its line."""
        for key in ("superseded-by", "superseded_by"):
            if found := REFERENCE.search(self.text(key)):
                return int(found[1]), self.line(key)
        return None

    def priors(self) -> Iterator[tuple[int, int]]:
        """The number and line of each entry under Prior Decisions."""
        section = self.evidence.get("prior-decisions")
        for block in section.entries if section else ():
            if found := REFERENCE.search(block.text.partition(":")[0]):
                yield int(found[1]), block.first

    def require_single_block(self) -> None:
        if self.second_block or not self.front:
            problem = "a second front matter block" if self.front else "no front matter"
            message = f"{self.path}:{self.second_block or 1}: the dossier has {problem}."
            raise InputError("bad-dossier", message, "Give it exactly one, at the top.")


def label_of(number: int) -> str:
    return f"D-{number:03}"


def labelled(section: MarkdownSection | None, label: str) -> list[str]:
    """What follows each `Label:` in a section, up to the next label."""
    values: list[str] = []
    is_wanted = False
    for block in section.blocks if section else ():
        start = re.match(rf"{label}(?: \(\w+\))?:(.*)", block.text, re.I | re.S)
        if start:
            values.append(start[1].strip())
        elif is_wanted and block.kind in ("CodeBlock", "BlockQuote"):
            values[-1] = f"{values[-1]}\n{block.text}".strip()
        is_wanted = bool(start)
    return values


def origin_key(origin: str) -> str:
    """What two spellings of one `ARTIFACT§section` share."""
    artifact, _, section = origin.casefold().partition("§")
    return f"{artifact.strip().removeprefix('./').removesuffix('.md')}§{section.strip(' .')}"


def _abbreviates(short: str, long: str) -> bool:
    return short.casefold() == "".join(word[0] for word in long.split()).casefold()


def _as_text(value: Any) -> str:
    try:
        return read_text(value).strip()
    except ValueError:
        return ""
