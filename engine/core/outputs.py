"""Files that a command generates. A command replaces only its own earlier output.

Each such file names its command in a comment near its start. That mark is all the proof needed,
so it survives a clone, and a user who deletes it takes the file over.
"""

import os
import re
from pathlib import Path

from ...ontology.errors import error_at
from .file_edits import replace_file, shown

_HEAD_BYTES = 2_000
_COMMENTS = {".css": "/* {} */", ".js": "/* {} */"}
# What must stay at the start of a file: a doctype, an XML declaration, or front matter.
_OPENING = re.compile(r"\s*<[!?](?:doctype|xml)[^>]*>\n?|---\n.{0,1000}?\n---\n", re.I | re.S)
# Reports of the first release have no mark.
_UNMARKED = {"report": re.compile(r"style-src 'sha256-[^']+'\">\s*<title>Review of ")}


def stamped(file: Path, text: str, command: str) -> str:
    """Returns the text with the mark of a command, as a comment that suits the kind of file."""
    comment = _COMMENTS.get(file.suffix.lower(), "<!-- {} -->").format(_mark(command))
    opening = _OPENING.match(text)
    start = opening.end() if opening else 0
    return f"{text[:start]}{comment}\n{text[start:]}"


def is_own_output(file: Path, command: str) -> bool:
    """Whether a regular file bears the mark of a command."""
    try:
        if not file.is_file():
            return False
        with file.open("rb") as stream:
            head = stream.read(_HEAD_BYTES).decode(errors="replace")
    except OSError:
        return False
    if re.search(rf"(?:<!--|/\*) {re.escape(_mark(command))} ", head):
        return True
    return command in _UNMARKED and bool(_UNMARKED[command].search(head))


def require_replaceable(file: Path, command: str) -> None:
    """Raises unless the name is free, or is of an empty file or of the command's own output."""
    if not os.path.lexists(file) or is_own_output(file, command):
        return
    if not (file.is_file() and file.stat().st_size == 0):
        message = f"exists, and was not written by `decisis {command}`. It is left as it is."
        hint = "Choose another name, or move that file away."
        raise error_at(shown(file), None, "not-own-output", message, hint)


def write_output(file: Path, text: str, command: str) -> None:
    """Writes a command's output atomically, with its mark, over nothing but its earlier output."""
    require_replaceable(file, command)
    replace_file(file, stamped(file, text, command).encode())


def _mark(command: str) -> str:
    return f"Written by `decisis {command}`, which replaces this file."
