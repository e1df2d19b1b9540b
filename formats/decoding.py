"""Bytes to text, however an editor saved them."""

import codecs
import os
from pathlib import Path
from stat import S_ISREG
from typing import BinaryIO

from ..ontology.errors import error_at
from ..ontology.limits import MB, too_large

# UTF-32 comes first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_SAVE_AS_UTF8 = "Save the file as UTF-8."


def read_file(file: Path, path: str, limit: int) -> bytes:
    """A file's bytes. `path` is its name in messages."""
    try:
        with file.open("rb", buffering=0) as stream:
            status = os.fstat(stream.fileno())
            if status.st_size > limit:
                raise too_large(path, limit)
            return stream.readall() if S_ISREG(status.st_mode) else read_stream(stream, path, limit)
    except OSError as error:
        message = f"cannot be read: {error.strerror}."
        raise error_at(path, None, "unreadable-file", message, "Check the path.") from None


def read_stream(stream: BinaryIO, path: str, limit: int) -> bytes:
    data = bytearray()
    while chunk := stream.read(MB):
        data += chunk
        if len(data) > limit:
            raise too_large(path, limit)
    return bytes(data)


def decode(data: bytes, path: str) -> str:
    """Text with `\\n` line ends, from UTF-8, UTF-16, UTF-32 or Windows-1252."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    try:
        text = data.decode(encoding or _unmarked_encoding(data))
    except UnicodeDecodeError as error:
        if encoding or not _is_western(data):
            line = data.count(b"\n", 0, error.start) + 1
            message = f"the byte 0x{data[error.start]:02X} is not valid {error.encoding} encoding."
            raise error_at(path, line, "bad-encoding", message, _SAVE_AS_UTF8) from None
        text = data.decode("cp1252")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if (position := text.find("\0")) >= 0:
        line = text.count("\n", 0, position) + 1
        message = "holds a NUL character, so it is not text."
        raise error_at(path, line, "bad-encoding", message, _SAVE_AS_UTF8)
    return text


def _unmarked_encoding(data: bytes) -> str:
    """UTF-16 without a mark shows in the zero bytes beside its ASCII characters."""
    head = data[:200]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if len(data) % 2 or max(even, odd) < max(2, len(head) // 8):
        return "utf-8"
    return "utf-16-le" if odd > even else "utf-16-be"


def _is_western(data: bytes) -> bool:
    """Whether Windows-1252 is a safe reading. Other legacy encodings would come out as noise."""
    try:
        text = data.decode("cp1252")
    except UnicodeDecodeError:
        return False
    if not data.decode("utf-8", "ignore").isascii():
        return False
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return beyond_ascii <= max(4, len(text) // 8)
