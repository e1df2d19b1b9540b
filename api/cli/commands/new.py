"""The commands that create or rename files: `init`, `new`, `renumber` and `index`."""

from typing import Any

import click

from ..options import (
    command,
    db_option,
    from_option,
    id_argument,
    json_option,
    open_base,
    record_options,
    together,
)
from ..output import answer
from ..views import new as views

_dry_run = click.option("--dry-run", is_flag=True, help="Print the file instead of writing it.")
_print_diff = click.option("--dry-run", is_flag=True, help="Print the diff, and write nothing.")
_files = together(db_option, from_option, record_options, json_option)


@command("init", "init --dry-run")
@_dry_run
@json_option
def init(dry_run: bool) -> None:
    """Find this project's decisions and write decisis.toml.

    After that, `check` and `import` need no arguments.
    """
    answer(open_base().init(dry_run=dry_run), lambda result: views.settings(result, dry_run))


@command(
    "new",
    "new 'Keep invoices in PostgreSQL'",
    "new 'Keep orders in CockroachDB' --supersedes ADR-0003 --dry-run",
)
@click.argument("title")
@click.option(
    "--in", "folder", type=click.Path(file_okay=False), help="The folder, if there are several."
)
@click.option("--supersedes", metavar="ID", multiple=True, help="What it replaces. Repeatable.")
@_dry_run
@_files
def new(
    title: str, folder: str | None, supersedes: tuple[str, ...], dry_run: bool, **source: Any
) -> None:
    """Start the next record in its folder's own style.

    Shows similar decisions first, since the question may have been settled before. A record
    that it supersedes is marked when you run `decisis activate --edit` on the new one.
    """
    base = open_base(**source)
    result = base.new_record(title, folder=folder, supersedes=supersedes, dry_run=dry_run)
    answer(result, lambda _: views.record(result, dry_run))


@command("renumber", "renumber docs/adr/0003-keep-orders-in-postgresql.md --dry-run")
@id_argument()
@click.option(
    "--to", type=click.IntRange(0, 9_999_999), metavar="N", help="Default: the next free number."
)
@_print_diff
@_files
def renumber(id: str, to: int | None, dry_run: bool, **source: Any) -> None:
    """Give a record another number, and update the references to it.

    Where two records share a number, name the newer one by its file.
    """
    answer(open_base(**source).renumber(id, to=to, dry_run=dry_run), views.renumbered)


@command("index", "index --dry-run", "index --from docs/adr")
@click.option("--check", is_flag=True, help="Write nothing, and exit with 1 if a table is stale.")
@_print_diff
@_files
def index(check: bool, dry_run: bool, **source: Any) -> int:
    """Write a table of the records in their folder's README or index.

    The table stands between two markers, and the rest of the page is left alone.
    """
    result = open_base(**source).index(check=check, dry_run=dry_run)
    answer(result, views.indexed)
    return 0 if result["ok"] else 1
