"""Changes the text of an existing record: its status, links and tags.

An edit is offered in several ways, the most natural first. The caller reads each back, and keeps
the first that says what was meant. Nothing here reads or writes a file.
"""

from .editor import RecordEditor, annotation_advice
from .status import StatusEdit

__all__ = ["RecordEditor", "StatusEdit", "annotation_advice"]
