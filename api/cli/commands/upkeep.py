"""The `verify`, `backup` and `copy` commands."""

import click

from ..options import command, db_option, json_option, open_base
from ..output import answer
from ..views import upkeep


@command("verify", "verify", "verify --rebuild")
@click.option("--rebuild", is_flag=True, help="Replace a damaged index. Writers wait meanwhile.")
@db_option
@json_option
def verify(rebuild: bool, db: str | None) -> int:
    """Look for damage in the store, and repair its index.

    Checks the database and the log, and derives every fact and bitmap again from the documents.
    Exits with 1 if any damage is left.
    """
    result = open_base(db).verify(rebuild=rebuild)
    answer(result, upkeep.verified)
    return 0 if result["ok"] else 1


@command("backup", "backup monday.db", "backup backups/latest.db --force")
@click.argument("file", type=click.Path(readable=False))
@click.option("--force", is_flag=True, help="Replace an earlier backup.")
@db_option
@json_option
def backup(file: str, force: bool, db: str | None) -> None:
    """Save the store and its history in one file.

    Others may write meanwhile. FILE is itself a store: read it with --db FILE, and restore it
    with `decisis copy FILE STORE`.
    """
    answer(open_base(db).backup(file, force=force), upkeep.backed_up)


@command("copy", "copy .decisis/store.db moved.db")
@click.argument("source", metavar="FROM", type=click.Path(readable=False))
@click.argument("target", metavar="TO", type=click.Path(readable=False))
@json_option
def copy(source: str, target: str) -> None:
    """Copy a store to or from PostgreSQL, or restore a backup.

    FROM and TO are each a file or postgresql://USER@HOST/DATABASE. TO must be new or empty. It
    gets the history, events and tokens too, or else nothing.
    """
    if not source:
        # An unset variable must not mean the default store.
        raise click.BadParameter("It is empty.", param_hint="FROM")
    answer(open_base(source).copy_to(target), upkeep.copied)
