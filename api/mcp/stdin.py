"""Standard input with a limit on each message. The MCP library would read a line of any length."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...engine import InputError
from ...ontology.limits import MB, MCP_MESSAGE_BYTES


class _BoundedLines(io.RawIOBase):
    """Ends the input at a line that is too long."""

    def __init__(self, descriptor: int) -> None:
        self.has_overflowed = False
        self._descriptor = descriptor
        self._line_length = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b"" if self.has_overflowed else os.read(self._descriptor, len(buffer))
        first, line_end, _ = data.partition(b"\n")
        self._line_length += len(first)
        if self._line_length > MCP_MESSAGE_BYTES:
            self.has_overflowed = True
            return 0
        if line_end:
            self._line_length = len(data.rpartition(b"\n")[2])
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def bounded_stdin() -> Iterator[None]:
    """Replaces `sys.stdin` for good, and raises afterwards if a message was too long."""
    lines = _BoundedLines(os.dup(0))
    # A child process, such as git, must not take messages from the client.
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    sys.stdin = io.TextIOWrapper(io.BufferedReader(lines), encoding="utf-8")
    yield
    if lines.has_overflowed:
        message = f"A message is larger than the limit of {MCP_MESSAGE_BYTES // MB} MB."
        raise InputError("too-large", message, "Send one JSON-RPC message on each line.")
