"""A progress bar on the terminal, which appears only once work has proved long."""

import sys
import threading
from typing import Any

import click

_KEY = "decisis.progress"
_PATIENCE_SECONDS = 0.6


class ProgressBar:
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
    if _KEY not in context.meta:
        context.meta[_KEY] = bar = ProgressBar()
        context.call_on_close(bar.end)
    return context.meta[_KEY]


def end_progress() -> None:
    if bar := click.get_current_context().meta.get(_KEY):
        bar.end()
