"""The `init` and `new` commands, which create files."""

import click

from ..options import command, json_option, open_base
from ..output import answer
from ..views import new as views

_dry_run = click.option("--dry-run", is_flag=True, help="Print the file instead of writing it.")


@command("init", "init --dry-run")
@_dry_run
@json_option
def init(dry_run: bool) -> None:
    """Find this project's decisions and write decisis.toml.

    After that, `check` and `import` need no arguments.
    """
    answer(open_base().init(dry_run=dry_run), lambda result: views.settings(result, dry_run))


@command("new", "new 'Keep invoices in PostgreSQL'")
@click.argument("title")
@click.option(
    "--in", "folder", type=click.Path(file_okay=False), help="The folder, if there are several."
)
@_dry_run
@json_option
def new(title: str, folder: str | None, dry_run: bool) -> None:
    """Start the next record in its folder's own style.

    Shows similar decisions first, since the question may have been settled before.
    """
    result = open_base().new_record(title, folder=folder, dry_run=dry_run)
    answer(result, lambda _: views.record(result, dry_run))
