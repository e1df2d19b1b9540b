"""The `mentioned` and `required` finders for the entries of catalogues and registers.

A record is read before any catalogue is known, so `find_codes` notes everything that is written
like a code, such as AC-2(1) or R-12. `Entries` then looks each up among the authorities and risks.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...ontology.documents import Document
from ...ontology.keywords import code_key, name_of
from .headers import Header
from .prose import Lines, Prose
from .standards import link_at

_CODE = re.compile(
    r"[A-Z](?<![\w./-].)[A-Z]{0,7}(?:[-.][A-Z]{1,7}){0,2}[-.]?\d{1,5}"
    r"(?:[-.]\d{1,3}| ?\(\d\d?\)){0,4}(?![A-Za-z\d])"
)
_ID = re.compile(r"(?:authority|risk)[\w.-]{0,100}/[\w.+-]{0,200}\w")
_NOT_ENTRIES = ("ADR", "RFC", "ISO")
_MAX_CODES = 2_000


class Code(NamedTuple):
    """Something that may name an entry. It is stored as a list."""

    written: str
    line: int
    link: str
    """What the place where it stands makes of it: `cites`, `mandated_by` or `mitigates`."""


def find_codes(prose: Prose) -> Iterator[Code]:
    seen: set[tuple[str, str]] = set()
    for pattern in (_CODE, _ID):
        for match in pattern.finditer(prose.text):
            if match[0].startswith(_NOT_ENTRIES) or len(seen) >= _MAX_CODES:
                continue
            link = link_at(prose, *match.span())
            if (match[0], link) not in seen:
                line = prose.line_of(match.start(), match[0])
                if not prose.lines.is_ignored(line):
                    seen.add((match[0], link))
                    yield Code(match[0], line, link)


def find_codes_in(header: Header, link: str, lines: Lines) -> Iterator[Code]:
    """Yields the codes of a field such as `controls`, which may be written in lower case."""
    for text in header.values:
        for match in _CODE.finditer(text.upper()):
            line = lines.locate(text[match.start() : match.end()], header.line, len(header.values))
            if not lines.is_ignored(line):
                yield Code(match[0], line, link)


class Entries:
    """The stated authorities and risks, by the codes that records call them."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._by_code: dict[str, list[Document]] = defaultdict(list)
        for document in documents:
            codes = (name_of(document.id), document.fields.get("code", ""))
            for code in {document.id, *map(code_key, filter(None, codes))}:
                self._by_code[code].append(document)

    def resolve(self, code: Code) -> tuple[str, str] | None:
        """Returns the link and the target for a code that fits exactly one entry."""
        key = code.written if "/" in code.written else code_key(code.written)
        entries = self._by_code.get(key, ())
        # S3 or V2 is more often a product or a version, unless its place says otherwise.
        is_doubtful = code.link == "cites" and code.written.isalnum()
        if len(entries) != 1 or is_doubtful:
            return None
        if entries[0].type == "risk":
            return ("mitigates", entries[0].id) if code.link == "mitigates" else None
        return "mandated_by" if code.link == "mandated_by" else "cites", entries[0].id
