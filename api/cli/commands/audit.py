"""The commands of an audit: `coverage`, `except` and `unexcept`."""

from typing import Any

import click

from ....engine import KnowledgeBase
from ....ontology.vocabulary import EXCEPTIONS
from ..options import command, id_argument, on_option, paged, reads, writes
from ..output import answer, wants_json, write
from ..views import coverage as views
from ..views.writes import written


@command(
    "coverage",
    "coverage",
    "coverage --where risks --gaps",
    "coverage --by owner --on 2025-03-01",
)
@click.option(
    "--where", metavar="QUERY", help="A condition, such as baseline/moderate, or a query."
)
@click.option("--gaps", is_flag=True, help="List only what is open.")
@click.option("--suggest", is_flag=True, help="Rank the decisions that may answer what is open.")
@click.option(
    "--by",
    type=click.Choice(["family", "owner"]),
    default="family",
    help="How to group the totals. Default: family.",
)
@click.option("--csv", is_flag=True, help="Print every chain of evidence as CSV.")
@on_option
@paged()
@reads
def coverage(base: KnowledgeBase, csv: bool, **options: Any) -> None:
    """Show how far decisions answer the authorities and risks.

    An entry is realized if a decision in force answers it and has a realization that is not
    known to be missing; decided if the decision has none; excepted; or open.
    """
    if not csv:
        answer(base.coverage(**options), views.coverage)
        return
    if wants_json():
        raise click.UsageError("--csv and --json exclude each other.")
    from ....formats.catalogues.coverage_csv import write_coverage

    options["limit"] = None
    result = base.coverage(**options)
    answer(result, lambda result: write(write_coverage(result["items"])))


@command(
    "except",
    "except gdpr inherited --reason 'The group answers for it.' --owner legal "
    "--expires 2099-12-31 --dry-run",
)
@id_argument()
@click.argument("kind", type=click.Choice(EXCEPTIONS, case_sensitive=False))
@click.option("--reason", required=True, help="Why it needs no decision.")
@click.option("--owner", required=True, help="Who answers for the exception.")
@click.option("--expires", required=True, metavar="DATE", help="The exception's last day.")
@writes
def except_(base: KnowledgeBase, id: str, **options: Any) -> None:
    """Say that a control or a risk needs no decision.

    The exception of a family covers its controls, and that of a control its enhancements.
    """
    answer(base.except_(id, **options), written)


@command("unexcept", "unexcept gdpr --dry-run")
@id_argument()
@writes
def unexcept(base: KnowledgeBase, id: str, **options: Any) -> None:
    """Take an exception back."""
    answer(base.unexcept(id, **options), written)
