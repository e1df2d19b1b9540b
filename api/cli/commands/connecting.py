"""Commands that print a document for another program."""

import json

import click
from click.shell_completion import get_completion_class

from ....engine import KnowledgeBase
from ..options import command, json_option, reads
from ..output import print_json, wants_json, write
from ..progress import end_progress


@command("export", "export", "export --format json", "export --format dmn")
@click.option(
    "--format",
    metavar="FORMAT",
    help="yaml (the default), json, turtle, jsonld, graphml, dot, mermaid, csv or dmn.",
)
@reads
def export(base: KnowledgeBase, format: str | None) -> None:
    """Print the whole knowledge base as one document."""
    document = base.export(format or ("json" if wants_json() else "yaml"))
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


@command("completion", "completion bash")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands and ids.

    Load it from your shell's start-up file: eval "$(decisis completion bash)"
    """
    completer = get_completion_class(shell)
    assert completer
    root = click.get_current_context().find_root().command
    write(completer(root, {}, "decisis", "_DECISIS_COMPLETE").source() + "\n")
