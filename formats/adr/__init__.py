"""Reads architecture decision records, links them, and drafts the next one.

`formats.markup` parses a text into an `Outline`. `Layout` finds its sections and labelled entries
by the `Vocabulary`. The extractors (titles, status, dates, choices, relations) know only those.
Nothing here reads a record from disk.
"""

from typing import TYPE_CHECKING, Any

from ..markup import SUFFIXES
from .conventions import repeating_logs
from .detect import UNSPLIT_LOG, NotARecord, is_log, record_signs
from .header_files import is_header_file, may_be_header_file, parse_header_file, text_beside
from .linking import link_records
from .names import is_decision_folder_name, is_numbered_or_dated, is_template_name, record_folder
from .reader import document_of, read_record, read_records
from .vocabulary import Vocabulary

if TYPE_CHECKING:
    from .drafting import draft_record

__all__ = [
    "SUFFIXES",
    "UNSPLIT_LOG",
    "NotARecord",
    "Vocabulary",
    "document_of",
    "draft_record",
    "is_decision_folder_name",
    "is_header_file",
    "is_log",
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
    "text_beside",
]


def __getattr__(name: str) -> Any:
    # Only one command drafts, so a check does not pay for loading it.
    if name != "draft_record":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .drafting import draft_record

    return draft_record
