"""The commands that find entities: `query`, `show`, `by-aspect` and `governs`."""

import shlex
from typing import Any

import click

from ....engine import InputError, KnowledgeBase
from ...pairs import parse_pairs
from ..options import Command, command, id_argument, paged, reads, select_option
from ..output import answer, write
from ..views import query as views
from ..views.governs import governing


class _QueryCommand(Command):
    """Sends those who give `query` the filters of `list` there."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        given = shlex.join(args)
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            if error.option_name not in ("--domain", "--layer", "--type", "--service", "--status"):
                raise
            message = f"`query` takes the query language, and has no {error.option_name}."
            raise InputError("usage", message, f"`list` has it: decisis list {given}") from None


@click.command(
    "query",
    cls=_QueryCommand,
    examples=(
        "query 'decisions where outcome/reject and not status/retired'",
        "query 'decisions where mandated_by (authorities where kind = regulation)'",
        "query 'decisions where in force | count by domain, year(date)'",
        "query 'decisions where date > today - 6 months | select title, mandated_by.title'",
        "query 'decisions where date >= $since | sort date desc' --param since=2025-01-01",
    ),
)
@click.argument("text")
@click.option(
    "--param",
    "params",
    metavar="KEY=VALUE",
    multiple=True,
    help="Give $KEY a value.",
)
@click.option("--explain", is_flag=True, help="Also show the plan, with the count at each step.")
@paged()
@reads
def query(base: KnowledgeBase, text: str, params: tuple[str, ...], **options: Any) -> None:
    """Ask a question in the query language.

    A query starts from a type (decisions, authorities, risks, realizations, outcomes, entities),
    an id or a @saved query. It narrows with `where`, and pipes through steps: a link, where,
    sort, limit, select, count.
    """
    answer(base.query(text, parse_pairs(params), **options), views.query_result)


@command("show", "show refund-route", "show ADR-0003 --from docs/adr")
@id_argument()
@click.option("--body", is_flag=True, help="Also print a record's whole text.")
@reads
def show(base: KnowledgeBase, id: str, body: bool) -> None:
    """Show one entity with its links.

    ID is an id, its name part, a record's number, its file or its exact title. Where several
    collections have that number, name one too: billing/7.
    """
    answer(base.show(id), lambda entity: views.details(entity, body))


@command("by-aspect", "by-aspect outcome/reject", "by-aspect data/personal --not status/retired")
@click.argument("aspects", nargs=-1, required=True, metavar="ASPECT...")
@click.option("--not", "without", metavar="ASPECT", multiple=True, help="Leave out what has it.")
@select_option
@paged()
@reads
def by_aspect(base: KnowledgeBase, aspects: tuple[str, ...], **options: Any) -> None:
    """List the entities that have all these aspects."""
    view = views.rows if options["select"] else views.listing
    answer(base.by_aspect(*aspects, **options), view)


@command(
    "governs",
    "governs services/refunds/worker.py",
    "governs services/checkout/cart.py --budget 600",
    "governs --changed main",
)
@click.argument("files", nargs=-1, type=click.Path(readable=False), metavar="[FILE]...")
@click.option("--changed", metavar="GIT_REF", help="Also the files that this branch changed.")
@click.option("--budget", type=int, metavar="N", help="Print a brief of at most N characters.")
@paged()
@reads
def governs(base: KnowledgeBase, files: tuple[str, ...], **options: Any) -> None:
    """List the decisions in force for these files or folders, and why each applies.

    It also names those that are tied to the files, but have ended or may not be in force.
    """
    result = base.governs(*files, **options)
    answer(result, (lambda found: write(found["brief"])) if "brief" in result else governing)
