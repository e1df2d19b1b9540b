"""The `export`, `schema` and `vocabulary` commands, which print a document for a program."""

import json

import click

from ....engine import KnowledgeBase
from ...pairs import parse_pairs
from ..options import command, json_option, reads
from ..output import end_progress, print_json, wants_json, write


@command(
    "export",
    "export",
    "export --format json",
    "export --format dmn",
    "export --query 'decisions where domain/payments' --format mermaid",
)
@click.option(
    "--format",
    metavar="FORMAT",
    help="yaml (the default), json, turtle, jsonld, graphml, dot, mermaid, csv, edn, dmn, oscal.",
)
@click.option("--query", metavar="TEXT", help="Only what this finds, and the links between that.")
@click.option("--param", "params", metavar="KEY=VALUE", multiple=True, help="Give $KEY a value.")
@reads
def export(
    base: KnowledgeBase, format: str | None, query: str | None, params: tuple[str, ...]
) -> None:
    """Print the knowledge base, or a part of it, as one document."""
    chosen = format or ("json" if wants_json() else "yaml")
    document = base.export(chosen, query=query, params=parse_pairs(params))
    end_progress()
    if wants_json() and not _is_json(document):
        print_json({"format": format, "document": document})
    else:
        write(document)


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


@command("schema", "schema")
@json_option
def schema() -> None:
    """Print the JSON Schema of native files, for editors."""
    from ....ontology.models import json_schema

    write(json.dumps(json_schema(), indent=2) + "\n")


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
