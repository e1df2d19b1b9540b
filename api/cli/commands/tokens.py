"""`decisis token` and its subcommands."""

from typing import Any

import click

from ..options import Command, db_option, json_option, open_base, paged
from ..output import answer, print_lines, styled, tell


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
    from ..views.tables import table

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
