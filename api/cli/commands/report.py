"""The `report` command."""

from pathlib import Path

import click

from ....engine import DecisisError, KnowledgeBase
from ....engine.core.outputs import write_output
from ....engine.doors import configured_paths, has_imported
from ....formats.plain import counted
from ..options import command, reads
from ..output import answer, print_lines, styled, write


@command("report", "report", "report --on 2025-01-01 january.html")
@click.argument("file", required=False, type=click.Path(dir_okay=False, allow_dash=True))
@click.option("--on", metavar="DATE", help="Count the decisions in force on this date.")
@reads
def report(base: KnowledgeBase, file: str | None, on: str | None) -> None:
    """Write the reviewer's view as one HTML file.

    FILE is decisis-report.html unless given; - prints it. It needs no server and loads nothing.
    It replaces an earlier report, and no other file.
    """
    from ...web.report import REPORT_FILE, render_report

    is_present = not click.get_current_context().params["as_of"]
    notes = _unimported(base) if is_present else []
    html, name = render_report(base, on, notes), file or REPORT_FILE
    if name == "-":
        answer({"html": html, "notes": notes}, lambda _: write(html))
        return
    write_output(Path(name), html, "report")
    written = {"path": name, "notes": notes}
    answer(written, lambda _: print_lines([styled(f"Wrote {name}", bold=True)]))


def _unimported(base: KnowledgeBase) -> list[str]:
    """`check` reads the files as they are now, so a report on a stale store would differ."""
    if not (configured_paths(base) and has_imported(base)):
        return []
    try:
        pending = base.import_files(dry_run=True)
    except DecisisError as error:
        return [f"This is the store as last imported. The files cannot be: {error.message}"]
    count = pending["added"] + pending["changed"] + pending["removed"]
    changes = f"This leaves out changes to {counted(count, 'entity', 'entities')} in the files."
    return [f"{changes} `decisis import` brings them in."] if count else []
