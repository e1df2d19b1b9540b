"""Reads files as text, however an editor saved them, and encodes changed text the same way."""

import codecs
import os
import re
from pathlib import Path
from stat import S_ISREG
from typing import BinaryIO

from ..ontology.errors import InputError, error_at
from ..ontology.limits import MB, too_large

# What editors save. Among all that chardet knows, a short file fits too many by chance.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "euc_jis_2004", "cp949", "gb18030", "big5hkscs"),
)
_SAVE_AS_UTF8 = "Save the file as UTF-8."
_LINE_END = re.compile(r"\r\n|\r|\n")


def read_file(file: Path, path: str, limit: int) -> bytes:
    """Reads a file of at most `limit` bytes. `path` is its name in messages."""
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


def encoding_of(data: bytes) -> str:
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False
    )
    return found["encoding"] or "utf-8"


def decode(data: bytes, path: str) -> str:
    """Turns a file's bytes into text with `\\n` line ends. Raises InputError if it is no text."""
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        message = f"the byte 0x{data[error.start]:02X} is not valid {error.encoding} encoding."
        raise error_at(path, line, "bad-encoding", message, _SAVE_AS_UTF8) from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if (position := text.find("\0")) >= 0:
        line = text.count("\n", 0, position) + 1
        message = "holds a NUL character, so it is not text."
        raise error_at(path, line, "bad-encoding", message, _SAVE_AS_UTF8)
    return text


def encode_like(text: str, original: bytes, path: str) -> bytes:
    """Encodes a file's new text with the encoding, byte order mark and line ends that it had."""
    encoding = encoding_of(original)
    text = _with_line_ends(text, original.decode(encoding))
    if encoding == "ascii":
        encoding = "utf-8"
    elif original.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        # Python would write the mark of this machine's byte order.
        encoding, text = f"{encoding}-be", "\ufeff" + text
    try:
        return text.encode(encoding)
    except UnicodeEncodeError:
        message = f"{path}: its encoding cannot hold the new text."
        hint = "Save the file as UTF-8, and try again."
        raise InputError("bad-encoding", message, hint) from None


def _with_line_ends(text: str, original: str) -> str:
    """Restores the line ends of a file.

    Unchanged lines keep their own end, and new lines get the file's usual one.
    """
    ends = _LINE_END.findall(original)
    usual = max(("\n", "\r\n", "\r"), key=ends.count)
    if len(set(ends)) < 2:
        return text.replace("\n", usual)
    from difflib import SequenceMatcher

    *lines, rest = text.split("\n")
    chosen = [usual] * len(lines)
    matcher = SequenceMatcher(None, _LINE_END.split(original)[:-1], lines)
    for old, new, size in matcher.get_matching_blocks():
        chosen[new : new + size] = ends[old : old + size]
    return "".join(line + end for line, end in zip(lines, chosen, strict=True)) + rest
