"""Standard output holds the answer and nothing else. Notes and progress go to standard error."""

import io
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any

import click

from ...formats.plain import printable, to_json

JSON = "decisis.json"
"""The key in a click context's `meta` that says whether --json was given."""


def prepare_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # What a program reads is UTF-8 on every platform; a terminal keeps its own encoding.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def write(text: str) -> None:
    """Prints text as it is. A reader that has gone away, such as `head`, is no error."""
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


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
        click.echo(f"{styled(label + ':', fg=colour, bold=True)} {styled(text)}", err=True)


def wants_json() -> bool:
    return click.get_current_context().meta.get(JSON, False)


def answer(result: Any, view: Callable[[Any], None]) -> None:
    """Prints a result as JSON or through `view`, then its notes."""
    from .progress import end_progress

    end_progress()
    if wants_json():
        print_json(result)
    else:
        view(result)
        if result.get("next_cursor"):
            shown = f"{len(result['items']):,} of {result['total']:,} shown."
            tell(f"{shown} For more, add --all or --cursor {result['next_cursor']}.")
    for note in result.get("notes", ()):
        tell(note)
