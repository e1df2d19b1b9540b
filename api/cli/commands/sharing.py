"""Commands for sharing the knowledge base with other people."""

import os
from pathlib import Path
from typing import Any

import click

from ....engine import DecisisError, KnowledgeBase
from ....engine.doors import configured_paths, has_imported
from ....formats.plain import counted
from ....ontology.errors import error_at
from ..options import Command, command, db_option, json_option, open_base, paged, reads
from ..output import answer, print_lines, styled, tell, write


@click.group("token")
def token() -> None:
    """Make, list and revoke the server's tokens.

    Once a token exists, the server asks every caller for one.
    """


@token.command("create", cls=Command, examples=["token create billing-bot --role author"])
@click.argument("owner")
@click.option(
    "--role",
    type=click.Choice(["reader", "author", "reviewer"], case_sensitive=False),
    default="reader",
    help="An author may also write; a reviewer may also close conflicts. Default: reader.",
)
@db_option
@json_option
def create(owner: str, role: str, db: str | None) -> None:
    """Make a token for OWNER, whom the history will name."""

    def view(made: Any) -> None:
        print_lines([made["token"]])
        tell(f"This is the {role} token {made['id']}. It cannot be shown again.")

    answer(open_base(db).create_token(owner, role), view)


@token.command("list", cls=Command, examples=["token list"])
@paged()
@db_option
@json_option
def list_(db: str | None, **paging: Any) -> None:
    """List the tokens, without their secrets."""
    from ..views.drawing import table

    def view(page: Any) -> None:
        rows = [
            (t["id"], t["owner"], t["role"], t["created"][:10], (t["revoked"] or "")[:10])
            for t in page["items"]
        ]
        table(("id", "owner", "role", "created", "revoked"), rows)
        print_lines([] if rows else ["There is no token, so the server answers this machine only."])

    answer(open_base(db).tokens(**paging), view)


@token.command("revoke", cls=Command, examples=["token revoke billing-bot"])
@click.argument("id")
@db_option
@json_option
def revoke(id: str, db: str | None) -> None:
    """End a token, named by its id or its owner."""
    revoked = open_base(db).revoke_token(id)
    answer(
        revoked, lambda _: print_lines([styled("Revoked {id}, {owner}'s token.".format(**revoked))])
    )


@command("report", "report", "report --on 2025-01-01 january.html")
@click.argument("file", required=False, type=click.Path(dir_okay=False, allow_dash=True))
@click.option("--on", metavar="DATE", help="Count the decisions in force on this date.")
@reads
def report(base: KnowledgeBase, file: str | None, on: str | None) -> None:
    """Write the reviewer's view as one HTML file.

    FILE is decisis-report.html unless given; - prints it. It needs no server and loads nothing.
    """
    from ...web.report import REPORT_FILE, render_report

    is_present = not click.get_current_context().params["as_of"]
    notes = _unimported(base) if is_present else []
    html, name = render_report(base, on, notes), file or REPORT_FILE
    if name == "-":
        answer({"html": html, "notes": notes}, lambda _: write(html))
        return
    draft = Path(f"{name}.{os.getpid()}.tmp")
    try:
        draft.write_text(html, encoding="utf-8")
        draft.replace(name)
    except OSError as error:
        draft.unlink(missing_ok=True)
        message = f"cannot be written: {error.strerror}."
        raise error_at(name, None, "unwritable-file", message, "Check the folder.") from None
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
