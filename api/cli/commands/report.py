"""The `report` command."""

from pathlib import Path

import click

from ....engine import KnowledgeBase
from ....engine.core.outputs import write_output
from ....engine.private_api import freshness_note
from ..options import command, reads_with_own_notes
from ..output import answer, print_lines, styled, write


@command("report", "report", "report --on 2025-01-01 january.html")
@click.argument("file", required=False, type=click.Path(dir_okay=False, allow_dash=True))
@click.option("--on", metavar="DATE", help="Count the decisions in force on this date.")
@click.option("--where", metavar="QUERY", help="Cover only these, such as baseline/moderate.")
@reads_with_own_notes
def report(base: KnowledgeBase, file: str | None, on: str | None, where: str | None) -> None:
    """Write the reviewer's view as one HTML file.

    FILE is decisis-report.html unless given; - prints it. It needs no server and loads nothing.
    It replaces an earlier report, and no other file.
    """
    from ...web.report import REPORT_FILE, render_report

    notes = [note] if (note := freshness_note(base)) else []
    html, name = render_report(base, on, notes, where), file or REPORT_FILE
    if name == "-":
        answer({"html": html, "notes": notes}, lambda _: write(html))
        return
    write_output(Path(name), html, "report")
    written = {"path": name, "notes": notes}
    answer(written, lambda _: print_lines([styled(f"Wrote {name}", bold=True)]))
