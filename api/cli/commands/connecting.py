"""Commands that hand the knowledge base to other programs."""

import json
from typing import Any

import click
from click.shell_completion import get_completion_class

from ....engine import KnowledgeBase
from ..options import command, db_option, from_option, json_option, open_base, reads, record_options
from ..output import print_json, tell, wants_json, write
from ..progress import end_progress


@command("serve", "serve", "serve --from docs/adr --port 8100")
@click.option("--host", default="127.0.0.1", help="A loopback address. Default: 127.0.0.1.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, help="Default: 8000; 0 takes a free one."
)
@db_option
@from_option
@record_options
def serve(host: str, port: int, **source: Any) -> None:
    """Serve the HTTP API on this machine."""
    from ...http.server import listen, run

    with listen(host, port) as (listener, url):
        base = open_base(resident=True, **source)
        end_progress()
        if not base.exists():
            tell("There is no store yet. The first write creates it.")
        tell(f"{url} (the API is described at {url}/openapi.json)", label="serving")
        run(base, listener)


@command("export", "export", "export --format json")
@click.option("--format", metavar="FORMAT", help="yaml (the default) or json.")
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
