"""Reads architecture decision records, links them, and edits them.

Take `0007-use-kafka.md`, whose status line says "Accepted, supersedes ADR 3". It goes through these
steps, and each step imports only those before it:

1. `phrases` and `vocabulary` know the words of every dialect and language: that "Accepted" is a
   status, and "supersedes" a link. `names` reads the number 7 from the file's name.
2. `layout` finds the sections and labelled entries in the outline that `formats.markup` makes of
   the text. From here on, it no longer matters which markup the record is written in.
3. `fields/` reads the title, status, dates, choice and references from that layout.
4. `parsing/` runs steps 2 and 3 on a file, and says whether it holds one record, many or none.
5. `reader` makes a document of each record. "ADR 3" cannot be resolved yet, so it waits in the
   document's `memo`.
6. `links/` runs once all files are read, and turns each waiting reference into a link.
7. `editing/` goes the other way: it drafts the next record, or changes the text of this one.

To follow a file, start at `read_records` in `reader`. To add a dialect, edit `vocabulary.toml`.
Nothing here reads a record from disk.
"""

from typing import TYPE_CHECKING, Any

from ..markup import SUFFIXES
from .links.conventions import repeating_logs
from .links.linking import link_records
from .names import (
    UNREAD_SUFFIXES,
    is_decision_folder_name,
    is_marked,
    is_numbered_or_dated,
    is_template_name,
    record_folder,
    series_of_folder,
)
from .parsing.detect import UNSPLIT_LOG, NotARecord, is_log, record_signs
from .parsing.header_files import is_header_file, may_be_header_file, parse_header_file, text_beside
from .reader import document_of, read_record, read_records
from .vocabulary import Vocabulary

if TYPE_CHECKING:
    from .editing.drafting import draft_record

__all__ = [
    "SUFFIXES",
    "UNREAD_SUFFIXES",
    "UNSPLIT_LOG",
    "NotARecord",
    "Vocabulary",
    "document_of",
    "draft_record",
    "is_decision_folder_name",
    "is_header_file",
    "is_log",
    "is_marked",
    "is_numbered_or_dated",
    "is_template_name",
    "link_records",
    "may_be_header_file",
    "parse_header_file",
    "read_record",
    "read_records",
    "record_folder",
    "record_signs",
    "repeating_logs",
    "series_of_folder",
    "text_beside",
]


def __getattr__(name: str) -> Any:
    # Only one command drafts, so a check does not pay for loading it.
    if name != "draft_record":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .editing.drafting import draft_record

    return draft_record
