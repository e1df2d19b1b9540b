"""Prints answers on standard output, and notes and the progress bar on standard error."""

import io
import os
import sys
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TextIO

import click

from ...formats.display import printable, to_json
from ...ontology.errors import InputError

JSON = "decisis.json"
"""The key in a click context's `meta` that says whether --json was given."""
UNWRITABLE = "unwritable-output"
_PROGRESS_KEY = "decisis.progress"
_PATIENCE_SECONDS = 0.6


def prepare_streams() -> bool:
    """Sets up the standard streams. Returns False if there is no output to answer on."""
    has_output = sys.stdout is not None
    # In this order each gets its own number back, which a store's file could otherwise take.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # What a program reads is UTF-8 on every platform; a terminal keeps its own encoding.
            # Line ends stay as written: Windows would turn the CRLF of a CSV into CR CR LF.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace", newline="\n")
    return has_output


def write(text: str) -> None:
    """Prints text as it is. A reader that has gone away, such as `head`, is no error."""
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        _discard(sys.stdout)
    except OSError as error:
        _discard(sys.stdout)
        message = f"Standard output cannot be written: {error.strerror}."
        hint = "Send it somewhere else. A write that got this far was made: see `decisis history`."
        raise InputError(UNWRITABLE, message, hint) from None


def _discard(stream: TextIO) -> None:
    """Sends the rest of a stream nowhere, so that the flush at exit does not fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def print_lines(lines: Iterable[str]) -> None:
    text = "".join(f"{line}\n" for line in lines)
    write(text if sys.stdout.isatty() else click.unstyle(text))


def print_json(value: Any) -> None:
    write(to_json(value, indent=2 if sys.stdout.isatty() else None) + "\n")


def styled(text: object, **style: Any) -> str:
    """Text made safe to print, then coloured unless NO_COLOR says not to."""
    safe = printable(str(text))
    return click.style(safe, **style) if style and not os.environ.get("NO_COLOR") else safe


def tell(text: str, label: str = "note", colour: str = "cyan") -> None:
    if text:
        echo_error(f"{styled(label + ':', fg=colour, bold=True)} {styled(text)}")


def echo_error(line: str) -> None:
    """Prints on standard error. If that fails, there is nowhere left to say so."""
    try:
        click.echo(line, err=True)
    except OSError:
        _discard(sys.stderr)


def wants_json() -> bool:
    return click.get_current_context().meta.get(JSON, False)


def answer(result: Any, view: Callable[[Any], None], tell_of_more: bool = True) -> None:
    """Prints a result as JSON or through `view`, then its notes."""
    end_progress()
    if wants_json():
        print_json(result)
    else:
        view(result)
        if tell_of_more and result.get("next_cursor"):
            shown = f"{len(result['items']):,} of {result['total']:,} shown."
            tell(f"{shown} For more, add --all or --cursor {result['next_cursor']}.")
    for note in result.get("notes", ()):
        tell(note)


class ProgressBar:
    """A progress bar that appears only once the work has taken a while."""

    def __init__(self) -> None:
        self._state: tuple[str, int, int | None] = ("", 0, None)
        self._ended = threading.Event()
        self._thread: threading.Thread | None = None

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        self._state = (stage, done, total)
        if self._thread is None:
            self._thread = threading.Thread(target=self._draw, daemon=True)
            self._thread.start()

    def end(self) -> None:
        self._ended.set()
        if self._thread:
            self._thread.join()

    def _draw(self) -> None:
        if self._ended.wait(_PATIENCE_SECONDS):
            return
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
            shown, task = "", bars.add_task("")
            while not self._ended.wait(0.1):
                stage, done, total = self._state
                if stage != shown:
                    bars.remove_task(task)
                    shown, task = stage, bars.add_task(stage, total=total)
                bars.update(task, completed=done)


def start_progress() -> Any:
    """What to pass to KnowledgeBase as `progress`; None if nobody is watching."""
    if not sys.stderr.isatty():
        return None
    context = click.get_current_context()
    if _PROGRESS_KEY not in context.meta:
        context.meta[_PROGRESS_KEY] = bar = ProgressBar()
        context.call_on_close(bar.end)
    return context.meta[_PROGRESS_KEY]


def end_progress() -> None:
    if bar := click.get_current_context().meta.get(_PROGRESS_KEY):
        bar.end()
