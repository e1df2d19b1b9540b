"""Reads architecture decision records, links them, and drafts the next one.

A text takes these steps:

1. `parsed` cuts off the header, has `formats.markup` make an outline of the rest, and has `layout`
   find its sections and labelled entries by the `vocabulary`. `series` and `header_files` add
   what is particular to proposals.
2. `detect` says whether that is a record, and `logs` splits a file of many.
3. `reader` makes each a document from what `titles`, `status`, `dates`, `choices`, `front_fields`
   and `relations` extract. Those know only the layout, whatever the markup.
4. Once all files are read, `conventions` settles what only a folder can, and `linking` turns the
   references in each `memo` into links.

Nothing here reads a record from disk.
"""

from typing import TYPE_CHECKING, Any

from ..markup import SUFFIXES
from .conventions import repeating_logs
from .detect import UNSPLIT_LOG, NotARecord, is_log, record_signs
from .header_files import is_header_file, may_be_header_file, parse_header_file, text_beside
from .linking import link_records
from .names import (
    UNREAD_SUFFIXES,
    is_decision_folder_name,
    is_marked,
    is_numbered_or_dated,
    is_template_name,
    record_folder,
    series_of_folder,
)
from .reader import document_of, read_record, read_records
from .vocabulary import Vocabulary

if TYPE_CHECKING:
    from .drafting import draft_record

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
    from .drafting import draft_record

    return draft_record
