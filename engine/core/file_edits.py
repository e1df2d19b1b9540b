"""Edits users' files under a lock, each atomically, keeping its encoding and line ends."""

import os
import re
import shutil
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ...formats.decoding import decode, encode_like, read_file
from ...ontology.errors import InputError, RefusedError, error_at
from ...ontology.limits import RECORD_BYTES
from .filesystem import pending_name
from .project import relative

_NO_LINE_END = "\\ No newline at end of file"
_LOCK_FILE = ".decisis.lock"
_TEMPORARY = ".decisis-{}.tmp"


def shown(path: Path) -> str:
    """Returns a path as messages name it."""
    return relative(path, Path.cwd())


def read_text(file: Path) -> str:
    return decode(read_file(file, shown(file), RECORD_BYTES), shown(file))


def replace_file(file: Path, data: bytes) -> None:
    """Writes a generated file atomically. It needs no lock, since nothing in it can be lost."""
    target = file.resolve()
    # The name is fixed, so that the next run reuses what a killed one left.
    temporary = target.with_name(_TEMPORARY.format(zlib.crc32(os.fsencode(target.name))))
    try:
        temporary.unlink(missing_ok=True)
        with temporary.open("xb") as stream:
            stream.write(data)
        with suppress(FileNotFoundError):
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        with suppress(OSError):
            temporary.unlink()
        raise _unwritable(file, error) from None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Locks a folder against other threads and processes. The lock ends if this process dies."""
    from filelock import FileLock

    if not os.access(folder, os.W_OK):  # a read-only checkout can still be read
        yield
        return
    file = folder / _LOCK_FILE
    with FileLock(file):
        try:
            # Only the lock's holder stages files here, so these are from one that was killed.
            for leftover in folder.glob(_TEMPORARY.format("[0-9a-f]" * 32)):
                leftover.unlink(missing_ok=True)
            yield
        finally:
            # No file stays in the user's repository. A waiter sees that it is gone, and retries.
            with suppress(OSError):
                file.unlink()


class _Original(NamedTuple):
    data: bytes | None
    text: str | None


class Edits:
    """Changes to several files. None is touched before all are written to temporary files."""

    def __init__(self, locked_folder: Path | None = None, leaves_trace: bool = False) -> None:
        """With `leaves_trace`, a killed edit leaves a file beside each that it did not reach."""
        self._leaves_trace = leaves_trace
        self._renamed: dict[Path, Path] = {}
        self._folder = locked_folder and locked_folder.resolve()
        self._originals: dict[Path, _Original] = {}
        self._texts: dict[Path, str | None] = {}

    def read(self, file: Path) -> str | None:
        """Returns the text as it will be; None if there is no such file."""
        if file not in self._originals:
            data = read_file(file, shown(file), RECORD_BYTES) if file.exists() else None
            text = None if data is None else decode(data, shown(file))
            self._originals[file] = _Original(data, text)
        return self._texts.get(file, self._originals[file].text)

    def text(self, file: Path) -> str:
        if (text := self.read(file)) is None:
            raise error_at(shown(file), None, "no-such-path", "no such file.", "Check the path.")
        return text

    def write(self, file: Path, text: str | None) -> None:
        """Replaces the text of a file, or with None removes it."""
        self.read(file)
        self._texts[file] = text

    def create(self, file: Path, text: str) -> None:
        if self.read(file) is not None:
            raise error_at(shown(file), None, "file-exists", "already exists.", "Use that one.")
        self.write(file, text)

    def rename(self, old: Path, new: Path) -> None:
        """Renames a file or folder, once the texts are written under their old names."""
        if new.exists():
            raise error_at(shown(new), None, "file-exists", "already exists.", "Move it away.")
        self._renamed[old] = new

    def changed(self) -> dict[Path, str | None]:
        """Returns the new text of each file that differs, in the order of writing."""
        return {f: text for f, text in self._texts.items() if text != self._originals[f].text}

    def diff(self) -> str:
        """Returns the changes as a unified diff."""
        from difflib import unified_diff

        lines = []
        for file, text in self.changed().items():
            old = self._originals[file].text
            # An encoding that cannot hold the text must fail a dry run too.
            encode_like(text or "", self._originals[file].data or b"", shown(file))
            names = ("/dev/null" if old is None else f"a/{shown(file)}", f"b/{shown(file)}")
            for line in unified_diff(_lines(old), _lines(text), *names):
                lines.append(line if line.endswith("\n") else f"{line}\n{_NO_LINE_END}\n")
        lines += (f"rename {shown(old)} to {shown(new)}\n" for old, new in self._renamed.items())
        return "".join(lines)

    def commit(self) -> None:
        """Writes every file, or after a failure puts back those that it has written."""
        changed = self.changed()
        staged: dict[Path, Path] = {}
        installed: list[Path] = []
        file = None
        try:
            for file, text in changed.items():
                if text is not None:
                    staged[file] = self._temporary_for(file)
                    self._stage(file, text, staged[file])
            for file in changed:
                if (file.read_bytes() if file.exists() else None) != self._originals[file].data:
                    raise _changed_meanwhile(file)
            for file in changed:
                self._install(file, staged.get(file))
                installed.append(file)
            for file, new in self._renamed.items():
                file.rename(new)
            installed.clear()
        except OSError as error:
            raise _unwritable(file or Path(), error) from None
        finally:
            for written in installed:
                self._restore(written)
            for temporary in staged.values():
                with suppress(OSError):
                    temporary.unlink()

    def _restore(self, file: Path) -> None:
        if (data := self._originals[file].data) is None:
            file.unlink()
        else:
            replace_file(file, data)

    def _temporary_for(self, file: Path) -> Path:
        """Picks a name in the locked folder, where the next writer clears up after a crash."""
        if self._leaves_trace:
            return file.with_name(pending_name(file.name))
        folder = file.resolve().parent
        if self._folder and folder.is_relative_to(self._folder):
            folder = self._folder
        return folder / _TEMPORARY.format(uuid.uuid4().hex)

    def _stage(self, file: Path, text: str, temporary: Path) -> None:
        original = self._originals[file]
        data = encode_like(text, original.data or b"", shown(file))
        if len(data) > RECORD_BYTES:
            message = "would grow past the limit of 5 MB, and could not be read again."
            raise error_at(shown(file), None, "too-large", message, "Give less text.")
        file.resolve().parent.mkdir(parents=True, exist_ok=True)
        temporary.unlink(missing_ok=True)
        with temporary.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if original.data is not None:
            shutil.copymode(file, temporary)

    def _install(self, file: Path, temporary: Path | None) -> None:
        if temporary is None:
            file.unlink()
            return
        if self._originals[file].data is None:
            # Tools that know nothing of our lock create exclusively, and so must we.
            try:
                os.link(temporary, file)
                return
            except FileExistsError:
                raise _changed_meanwhile(file) from None
            except OSError:  # a file system without hard links
                file.touch(exist_ok=False)
        temporary.replace(file.resolve())


@contextmanager
def editing(folder: Path) -> Iterator[Edits]:
    """Locks a folder, and commits the edits if the block ends without an error."""
    with locked(folder):
        edits = Edits(folder)
        yield edits
        edits.commit()


def _lines(text: str | None) -> list[str]:
    return re.findall(r".*\n|.+", text or "")


def _unwritable(file: Path, error: OSError) -> InputError:
    message = f"cannot be written: {error.strerror}."
    return error_at(shown(file), None, "unwritable-file", message, "Check the folder and disk.")


def _changed_meanwhile(file: Path) -> RefusedError:
    message = f"{shown(file)} was changed by something else meanwhile."
    return RefusedError("file-changed", message, "Try again.")
