"""The templates and their filters. Every value is escaped unless it is Markup."""

import os
import re
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, pass_context
from jinja2.runtime import Context
from markupsafe import Markup, escape

from ...formats.display import counted, printable, to_json, value_text
from ...ontology.keywords import name_of, namespace_of
from ...ontology.text import STOP_WORDS, fold, stem, words
from ...ontology.vocabulary import TYPES
from . import wording

STATIC = Path(__file__).with_name("static")
_RECORD_ID = re.compile(r"\badr\.[\w.+-]+/[\w.+-]*[\w+]")
_MARKS = re.compile(r"^[-*>#| ]+|\*\*|`|!?\[([^\]]{0,200})\]\([^)]{0,500}\)?")
_UNDATED = (
    "decisions where status = unknown or (status in [active, superseded, retired] and not has date"
    " and not has first_committed) or (status in [superseded, retired] and not has ended"
    " and not superseded_by (decisions where has date))"
)


def address(path: str, id: str = "", **query: Any) -> str:
    """Returns a URL on this server. Empty parameters are left out."""
    given = urlencode({key: value for key, value in query.items() if value}, doseq=True)
    return path + quote(id) + (f"?{given}" if given else "")


@lru_cache(maxsize=256)
def with_code(text: str) -> Markup:
    """Returns a message, with what it has in backticks set as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(printable(text)))))


@pass_context
def with_titles(context: Context, message: str) -> Markup:
    """Returns a message in which the long id of each record has become its number and title."""
    site = context["site"]

    def titled(match: re.Match[str]) -> str:
        record = site.browser.entity(match[0])
        if not record:
            return match[0]
        number = f"{record['number']}. " if "number" in record else ""
        return f"<cite>{escape(number + wording.label(record))}</cite>"

    return Markup(_RECORD_ID.sub(titled, with_code(message)))


def unmarked(line: str) -> str:
    """Returns a line of a record without the commonest marks of Markdown."""
    return _MARKS.sub(lambda mark: mark[1] or "", line)


def marked(text: str, question: str) -> Markup:
    """Returns a passage in which the words of the question stand out."""
    wanted = {stem(word) for word in words(question or "") if word not in STOP_WORDS}
    pieces = re.split(r"([^\W_]+)", printable(text))
    return Markup().join(
        Markup("<mark>{}</mark>").format(piece) if stem(fold(piece)) in wanted else piece
        for piece in pieces
    )


def _explained(evidence: Any) -> str:
    from ...engine.conflicts.messages import explain

    return explain(evidence)


def _short_id(id: str) -> str:
    from ...engine.conflicts.messages import short_id

    return short_id(id)


def _visible(value: Any) -> Any:
    return printable(value) if type(value) is str and not value.isprintable() else value


class _Templates(Environment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        # Jinja tries the attribute first, and raising for each key was a third of a page's time.
        if type(obj) is dict and not hasattr(dict, attribute):
            return obj[attribute] if attribute in obj else self.undefined(obj=obj, name=attribute)
        return super().getattr(obj, attribute)


def _bytecode_cache() -> FileSystemBytecodeCache | None:
    """Keeps compiled templates as byte code is kept: beside it, where that can be written."""
    folder = Path(__file__).with_name("__pycache__")
    return (
        FileSystemBytecodeCache(str(folder), "%s.template") if os.access(folder, os.W_OK) else None
    )


TEMPLATES = _Templates(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    finalize=_visible,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    bytecode_cache=_bytecode_cache(),
)
TEMPLATES.globals |= {"address": address, "counted": counted, "SECTIONS": wording.SECTIONS}
TEMPLATES.globals |= {"TYPES": TYPES, "UNDATED": _UNDATED}
TEMPLATES.filters |= {
    "label": wording.label,
    "in_words": wording.in_words,
    "day": wording.day_in_words,
    "gist": wording.gist,
    "collection": lambda id: namespace_of(id).removeprefix("adr."),
    "marked": marked,
    "with_titles": with_titles,
    "unmarked": unmarked,
    "plain": value_text,
    "with_code": with_code,
    "name": name_of,
    "short_id": _short_id,
    "quoted": to_json,
    "explained": _explained,
}
