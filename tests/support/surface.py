"""Everything that callers may rely on, read from the product itself.

`python tests/support/surface.py` writes it to tests/doors/surface.txt, unless something is gone.
It also rewrites the type declarations that follow the vocabulary.
"""

import asyncio
import inspect
import os
import sys
from importlib import import_module
from pathlib import Path

import click
from pydantic import BaseModel
from typing_extensions import is_typeddict

from decisis.api.cli.app import decisis
from decisis.api.http import create_app
from decisis.api.mcp import graph_tools, planning_tools
from decisis.api.mcp.server import build_server
from decisis.engine import KnowledgeBase

FILE = Path(__file__).parents[1] / "doors" / "surface.txt"
MODULES = ("decisis.engine", "decisis.ontology", "decisis.api.http")


def python():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            thing = getattr(module, name)
            if inspect.isfunction(thing):
                yield f"{module.__name__}.{name}", _parameters(thing)
            elif is_typeddict(thing):
                yield f"{module.__name__}.{name}", list(thing.__annotations__)
            elif issubclass(thing, BaseModel):
                yield f"{module.__name__}.{name}", list(thing.model_fields)
            else:
                bases = [
                    f"is:{base.__name__}" for base in thing.__bases__ if issubclass(base, Exception)
                ]
                yield (
                    f"{module.__name__}.{name}",
                    _parameters(thing) if thing is KnowledgeBase else bases,
                )
                yield from _members(thing)


def _members(owner):
    for name, member in inspect.getmembers(owner):
        if not (name.startswith("_") or hasattr(Exception, name)):
            yield f"{owner.__name__}.{name}", _parameters(member) if callable(member) else []


def _parameters(function):
    """A position counts where a caller can use it, and so does a default."""
    given = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    return [
        f"{position}:" * (p.kind is p.POSITIONAL_OR_KEYWORD)
        + str(p.replace(annotation=p.empty)).replace(" ", "")
        for position, p in enumerate(given, 1)
    ]


def commands(command=decisis, name="decisis"):
    places = [p for p in command.params if isinstance(p, click.Argument)]
    flags = [flag for p in command.params if p not in places for flag in p.opts]
    yield name, [*(f"ARG{position}" for position in range(1, len(places) + 1)), *flags]
    if isinstance(command, click.Group):
        context = click.Context(command)
        for part in command.list_commands(context):
            yield from commands(command.get_command(context, part), f"{name} {part}")


def openapi():
    return create_app(KnowledgeBase(os.devnull)).openapi()


def http():
    described = openapi()
    for path, operations in sorted(described["paths"].items()):
        for method, operation in operations.items():
            names = [parameter["name"] for parameter in operation.get("parameters", ())]
            yield f"{method.upper()} {path}", [f"as:{operation['operationId']}", *names]
    for name, schema in described["components"]["schemas"].items():
        yield f"JSON {name}", list(schema["properties"])


def mcp():
    server = build_server(None, (graph_tools, planning_tools), True, ())
    for tool in sorted(asyncio.run(server.list_tools()), key=lambda tool: tool.name):
        yield f"tool {tool.name}", list(tool.input_schema["properties"])
    for prompt in asyncio.run(server.list_prompts()):
        yield f"prompt {prompt.name}", [argument.name for argument in prompt.arguments]


def text():
    doors = (python(), commands(), http(), mcp())
    return "\n".join(
        "".join(f"{n} | {' '.join(w)}".rstrip() + "\n" for n, w in door) for door in doors
    )


def gone(before, now):
    def promises(listing):
        lines = (line.partition(" |") for line in listing.splitlines() if line)
        return {
            f"{name} {word}".strip() for name, _, words in lines for word in ["", *words.split()]
        }

    kept = promises(now)
    # A required argument may become optional.
    kept |= {promise.partition("=")[0] for promise in kept}
    return sorted(promises(before) - kept)


if __name__ == "__main__":
    import declarations

    if declarations.rewrite():
        # The classes that this process has loaded are stale.
        os.execv(sys.executable, [sys.executable, *sys.argv])
    if lost := gone(FILE.read_text(), now := text()):
        sys.exit("Callers rely on these, and they are gone:\n" + "\n".join(lost))
    FILE.write_text(now)
