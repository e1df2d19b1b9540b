"""The `completion` command."""

import click
from click.shell_completion import get_completion_class

from ..options import command
from ..output import write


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
