"""Invariants on the files around the records: their index, and edits that did not finish."""

from ..invariants.records import noted_by_reader
from .linker import EDIT_FINISHED, INDEX_AGREES, LIST_AGREES

index_agrees = noted_by_reader(
    INDEX_AGREES, "warning", "An index that is kept by hand lists the records and their statuses."
)
list_agrees = noted_by_reader(
    LIST_AGREES, "info", "No outdated list is left beside the table of `decisis index`."
)
edit_finished = noted_by_reader(
    EDIT_FINISHED, "error", "No edit of several files was left half made."
)._replace(refuses_writes=False)
