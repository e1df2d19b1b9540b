"""The user's cache folder. Whatever goes wrong in it only means that something is not remembered.

An entry is one file of JSON lines after a checksum. It is replaced in one step, so several
processes may read and write it at once.
"""

import os
import re
import sys
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

MOST_BYTES = 200_000_000
MOST_ENTRIES = 200
_MOST_BYTES_OF_ONE = 50_000_000
# The user may have named a folder that holds other things too.
_OWN_NAME = re.compile(r"[0-9a-f]{32}\.decisis(?:\.[0-9a-f]+)?")


def find_cache_folder() -> Path | None:
    """Returns None if the cache is switched off, or the user has no home."""
    if os.environ.get("DECISIS_NO_CACHE", "") not in ("", "0"):
        return None
    try:
        return Path(os.environ.get("DECISIS_CACHE_DIR") or _users_caches() / "decisis").resolve()
    except (RuntimeError, OSError):
        return None


def _users_caches() -> Path:
    named = Path(os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME", ""))
    if named.is_absolute():
        return named
    return Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")


def read_entry(folder: Path, key: str) -> list[str]:
    """Returns the lines of an entry, or none if it is absent, damaged or another user's."""
    file = folder / f"{key}.decisis"
    with suppress(OSError, ValueError), file.open("rb") as stream:
        if os.name != "nt" and os.fstat(stream.fileno()).st_uid != os.geteuid():
            return []
        checksum, content = stream.readline(20), stream.read(_MOST_BYTES_OF_ONE)
        if checksum == _checksum(content):
            with suppress(OSError):
                os.utime(file)  # marks it as used
            return content.decode(errors="surrogatepass").split("\n")
    return []


def write_entry(folder: Path, key: str, lines: Sequence[str]) -> None:
    content = "\n".join(lines).encode(errors="surrogatepass")
    if len(content) > _MOST_BYTES_OF_ONE:
        return
    file = folder / f"{key}.decisis"
    unfinished = folder / f"{file.name}.{os.urandom(8).hex()}"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        unfinished.touch(mode=0o600, exist_ok=False)
        unfinished.write_bytes(_checksum(content) + content)
        unfinished.replace(file)
        _remove_least_used(folder)
    except OSError:
        with suppress(OSError):
            unfinished.unlink()


def _checksum(content: bytes) -> bytes:
    return b"%08x\n" % zlib.crc32(content)


def _remove_least_used(folder: Path) -> None:
    entries = []
    for file in folder.iterdir():
        if _OWN_NAME.fullmatch(file.name):
            with suppress(FileNotFoundError):
                status = file.stat()
                entries.append((status.st_mtime_ns, status.st_size, file))
    total = 0
    for count, (_, size, file) in enumerate(sorted(entries, reverse=True), 1):
        total += size
        if total > MOST_BYTES or count > MOST_ENTRIES:
            file.unlink(missing_ok=True)
