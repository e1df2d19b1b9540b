"""Commands that see the graph as a whole."""

import sys

import click

from ....engine import KnowledgeBase
from ....engine.exchange.operations import SPARQL_SECONDS
from ..options import command, json_option, reads
from ..output import answer, print_json, wants_json, write
from ..views import exchange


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
    answer(base.stats(limit=limit), exchange.stats)


@command(
    "sparql",
    "sparql 'SELECT ?risk ?label { ?risk a d:Risk ; rdfs:label ?label }'",
    "sparql 'DESCRIBE <urn:decisis:authority.eu/gdpr>' --format jsonld",
)
@click.argument("text")
@click.option(
    "--format",
    metavar="FORMAT",
    help="json, xml, csv or tsv for rows; turtle, ntriples or jsonld for triples.",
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
    answer(base.sparql(text, timeout=timeout), lambda result: exchange.sparql(result, format))


def _standard_input() -> str:
    from ....formats.decoding import decode, read_stream
    from ....ontology.limits import MB

    return decode(read_stream(sys.stdin.buffer, "<stdin>", MB), "<stdin>")


@command("vocabulary", "vocabulary", "vocabulary --shapes")
@click.option("--shapes", is_flag=True, help="Print the SHACL shapes instead.")
@json_option
def vocabulary(shapes: bool) -> None:
    """Print the OWL vocabulary or SHACL shapes, as Turtle."""
    from ....formats.rdf.owl import write_vocabulary
    from ....formats.rdf.shapes import write_shapes

    document = write_shapes() if shapes else write_vocabulary()
    if wants_json():
        print_json({"format": "turtle", "document": document})
    else:
        write(document)
