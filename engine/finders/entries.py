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
from .headers import HeaderField
from .prose import Lines, Prose
from .standards import link_at

_CODE = re.compile(
    r"[A-Z](?<![\w./-].)[A-Z]{0,7}(?:[-.][A-Z]{1,7}){0,2}[-.]?\d{1,5}"
    r"(?:[-.]\d{1,3}| ?\(\d\d?\)){0,4}(?![A-Za-z\d])"
)
_ID = re.compile(r"(?:authority|risk)[\w.-]{0,100}/[\w.+-]{0,200}\w")
# OSCAL's own spelling, as in ac-2.3, and the ids of OWASP ASVS, as in v5.0.0-1.2.5.
_LOWER_CASE_CODE = re.compile(
    r"-(?<=(?<![\w./-])[a-z]{2}-)\d\d?(?:\.\d\d?|\(\d\d?\))?(?![\w-]|\.\w)"
)
_ASVS_CODE = re.compile(r"v(?<![\w.]v)\d\.\d(?:\.\d)?-\d\d?\.\d\d?\.\d\d?(?![\w-])")
# NIST SP 800-171 has only numbers, as in 03.01.01. Without the zeros they look like a version.
_PADDED_CODE = re.compile(r"0(?<![\w./-]0)\d\.\d\d\.\d\d(?![\w-]|\.\d)")
_MITIGATING = re.compile(
    r"\b(?:mitigat(?:es?|ing)|address(?:es)?|guards? against)\s(?:\S+\s){0,4}?\W?\Z", re.I
)
_ASVS_ID = re.compile(r"authority\.asvs-([\d.]+)/v([\d.]+)")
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
    for start, end in _spans(prose.text)[: 5 * _MAX_CODES]:
        written = prose.text[start:end]
        if written.startswith(_NOT_ENTRIES) or len(seen) >= _MAX_CODES:
            continue
        link = link_at(prose, start, end, _MITIGATING)
        if (written, link) not in seen:
            line = prose.line_of(start, written)
            if not prose.lines.is_ignored(line):
                seen.add((written, link))
                yield Code(written, line, link)


def _spans(text: str) -> list[tuple[int, int]]:
    patterns = [_CODE, _ASVS_CODE, _PADDED_CODE]
    if "authority" in text or "risk" in text:
        patterns.append(_ID)
    spans = [match.span() for pattern in patterns for match in pattern.finditer(text)]
    # That pattern starts at the hyphen, which `re` finds far quicker than a letter.
    return sorted(spans + [(m.start() - 2, m.end()) for m in _LOWER_CASE_CODE.finditer(text)])


def find_codes_in(header: HeaderField, link: str, lines: Lines) -> Iterator[Code]:
    """Yields the codes of a field such as `controls`, which may be written in lower case."""
    for text in header.values:
        spans = _spans(text)
        others = (match.span() for match in _CODE.finditer(text.upper()))
        spans += [span for span in others if not any(a < span[1] and span[0] < b for a, b in spans)]
        for written in (text[start:end] for start, end in sorted(spans)):
            line = lines.locate(written, header.line, len(header.values))
            if not lines.is_ignored(line):
                yield Code(written, line, link)


class Entries:
    """The stated authorities and risks, by the codes that records call them."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._by_code: dict[str, list[Document]] = defaultdict(list)
        for document in documents:
            codes = (name_of(document.id), document.fields.get("code", ""))
            if asvs := _ASVS_ID.fullmatch(document.id):
                codes += (f"v{asvs[1]}-{asvs[2]}",)
            for code in {document.id, *map(code_key, filter(None, codes))}:
                self._by_code[code].append(document)

    def resolve(self, code: Code) -> tuple[str, str] | None:
        """Returns the link and the target for a code that fits exactly one entry."""
        key = code.written if "/" in code.written else code_key(code.written)
        entries = self._by_code.get(key, ())
        # S3 or V2 is more often a product or a version, unless its place says otherwise.
        is_doubtful = code.link == "cites" and code.written.isalnum()
        is_doubtful = is_doubtful or (code.link == "cites" and code.written[0].isdigit())
        if len(entries) != 1 or is_doubtful:
            return None
        if entries[0].type == "risk":
            return "mitigates" if code.link == "mitigates" else "cites", entries[0].id
        return "mandated_by" if code.link == "mandated_by" else "cites", entries[0].id
