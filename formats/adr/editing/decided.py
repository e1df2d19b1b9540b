"""Reduces a record to what it decides, so that two versions of it can be compared."""

import re

from ....ontology.documents import Document
from ... import front_matter
from ...markup import SUFFIXES, markup_of, parse_outline
from ..fields.status import is_status_remark
from ..layout import DATE_ROLES, Layout, Section
from ..vocabulary import LINK_LABELS, Vocabulary

_ABOUT_THE_RECORD = ("status", "links", "history", "metadata", "deciders", "authors", "tags")
_FIELDS = (*_ABOUT_THE_RECORD, "title", "ended", *DATE_ROLES, *LINK_LABELS)
_PAGE = "|".join(re.escape(suffix) for suffix in SUFFIXES)
# A link to a page goes whole, since its text follows the title and number of that page.
_REFERENCES = re.compile(
    rf"\[[^\[\]]*\]\([^()\s:]*(?:{_PAGE})(?:#[^()\s]*)?\)|:(?:doc|ref):`[^`]*`|xref:[^\s\[]*\[[^\]]*\]"
    rf"|\]\([^()\s]*\)|\w{{2,20}}://[^\s>\])]*|\b(?:ADR)[-_ #]*\d+|^ *\[[^\]\n]+\]: +\S+$"
    r"|<!--.{0,2000}?-->|^[ >]*(?:[-*+]+|\d+[.)]) |^[ >=+|:-]+$|^[>=]+",
    re.I | re.M | re.S,
)
_TOKEN = re.compile(r"[^\W_]+|[<>=≤≥≠%$€£+]|-(?=\d)")


def decided(record: Document, vocabulary: Vocabulary) -> list[str]:
    """Returns the words and signs of its decision; without such a section, those of all its prose.

    Its status and other fields, where links lead, markup and line breaks are left out.
    """
    body = front_matter.split(record.fields.get("body", ""))[1]
    memo = (record.origin and record.origin.memo) or {}
    if memo.get("log") and not body.endswith("\n"):  # a row, whose body is made of all its cells
        return _tokens(record.fields.get("statement") or record.fields["title"])
    markup = markup_of(record.text_path)
    layout = Layout(parse_outline(body, markup).blocks, vocabulary)
    lines = dict(enumerate(body.split("\n"), 1))
    starts = [section.heading.line for section in layout.sections]
    ends = dict(zip(starts, [*starts[1:], len(lines) + 1], strict=False))
    role = "decision" if "decision" in layout.by_role else "proposal"
    sections = [section for section in layout.sections if _lies_in(section, role)]
    kept = set()
    if not sections:
        sections = layout.sections
        kept.update(
            range(layout.title.line + 1 if layout.title else 1, [*starts, len(lines) + 1][0])
        )
    for section in sections:
        if not any(_lies_in(section, about) for about in _ABOUT_THE_RECORD):
            kept.update(range(section.heading.line + 1, ends[section.heading.line]))
    for entry in (entry for role in _FIELDS for entry in layout.entries.get(role, ())):
        kept -= {entry.line, *(value.line for value in entry.values)}
    kept -= {b.line for b in layout.preamble if is_status_remark(_opening(b.text), vocabulary)}
    return _tokens("\n".join(lines[number] for number in sorted(kept & lines.keys())))


def _opening(text: str) -> str:
    """Returns the words before a reason, in a line such as `Rejected: too slow`."""
    return re.split(r"[:.(]", text[:100])[0]


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(_REFERENCES.sub(" ", text).casefold().replace("<>", ""))


def _lies_in(section: Section | None, role: str) -> bool:
    while section and section.role != role:
        section = section.parent
    return section is not None
