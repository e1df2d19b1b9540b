"""The `stats` and `sparql` commands, which read the graph as a whole."""

import sys

import click

from ....engine import KnowledgeBase
from ....engine.exchange.operations import SPARQL_SECONDS
from ..options import command, reads
from ..output import answer
from ..views import sparql as views
from ..views.stats import stats as stats_view


@command(
    "sparql",
    "sparql 'SELECT ?risk ?label { ?risk a d:Risk ; rdfs:label ?label }'",
    "sparql 'DESCRIBE <urn:decisis:authority.eu/gdpr>' --format jsonld",
)
@click.argument("text")
@click.option(
    "--format",
    metavar="FORMAT",
    help="json, xml, csv or tsv for rows; turtle, ntriples, jsonld or xml for triples.",
)
@click.option(
    "--timeout",
    type=float,
    default=SPARQL_SECONDS,
    metavar="SECONDS",
    help=f"Stop the query after this long. Default: {SPARQL_SECONDS:g}.",
)
@reads
def sparql(base: KnowledgeBase, text: str, format: str | None, timeout: float) -> None:
    """Run a SPARQL query on the RDF export.

    TEXT is the query, or - for standard input. The prefix d: and the usual ones need no
    declaring. FROM, SERVICE and updates are refused.
    """
    if text == "-":
        text = _standard_input()
    answer(base.sparql(text, timeout=timeout), lambda result: views.sparql(result, format))


def _standard_input() -> str:
    from ....formats.decoding import decode, read_stream
    from ....ontology.limits import MB

    return decode(read_stream(sys.stdin.buffer, "<stdin>", MB), "<stdin>")


@command("stats", "stats", "stats --limit 3 --json")
@click.option(
    "--limit",
    type=click.IntRange(0),
    default=10,
    metavar="N",
    help="How many to show in each list. Default: 10.",
)
@reads
def stats(base: KnowledgeBase, limit: int) -> None:
    """Show counts, orphans, islands, and what most rests on.

    An orphan is linked to nothing. An island is a linked group apart from the largest.
    """
    answer(base.stats(limit=limit), stats_view)
