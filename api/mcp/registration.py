"""Turning a function of a KnowledgeBase into an MCP tool."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import ValidationError

from ...engine import DecisisError, KnowledgeBase
from ...engine.private_api import freshness_note
from ...ontology.errors import did_you_mean, quote

Tool = Callable[..., Any]
Opener = Callable[[Any, bool], KnowledgeBase]
"""Gives the knowledge base for a call's HTTP request, None on stdio, and whether it writes."""


class StrictServer(MCPServer):
    """Says plainly what is wrong with a call, and rejects unknown arguments.

    The library would ignore `dry_run`, and really write.
    """

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        tools = {tool.name: tool for tool in await self.list_tools()}
        if name not in tools:
            raise ToolError(f"usage: There is no tool {quote(name)}. {did_you_mean(name, tools)}")
        known = tools[name].input_schema["properties"]
        for key in sorted(arguments.keys() - known.keys()):
            raise ToolError(f"usage: Unknown argument {quote(key)}. {did_you_mean(key, known)}")
        try:
            return await super().call_tool(name, arguments, context)
        except ToolError as error:
            # The library wraps both in words of its own, and adds links to pydantic's manual.
            if isinstance(error.__cause__, ValidationError) and type(error) is ToolError:
                raise ToolError(f"usage: {_explained(error.__cause__)}") from None
            if type(error.__cause__) is ToolError:
                raise error.__cause__ from None
            raise


def _explained(error: ValidationError) -> str:
    sentences = {}
    for problem in error.errors():
        argument = problem["loc"][0]
        wrong = f"is {quote(problem['input'])}. {problem['msg']}"
        said = "is missing" if problem["type"] == "missing" else wrong
        sentences.setdefault(argument, f"The argument `{argument}` {said}.")
    return " ".join(sentences.values())


def add_tool(server: MCPServer, function: Tool, open_base: Opener, writes: bool) -> None:
    shape = inspect.signature(function).return_annotation
    has_notes = shape == dict[str, Any] or "notes" in getattr(shape, "__annotations__", ())
    # A forecast has weighed the newer files itself.
    takes_notes = has_notes and not writes and function.__name__ != "check_conflicts"

    @functools.wraps(function)
    def tool(context: Context, **arguments: Any) -> Any:
        try:
            base = open_base(context.request_context.request, writes)
            result = function(base, **arguments)
            if takes_notes and (note := freshness_note(base)):
                result["notes"] = [*result.get("notes", ()), note]
            return result
        except DecisisError as error:
            # Any other exception would reach the agent without its message.
            raise ToolError(f"{error.code}: {error.message} {error.hint}") from None

    signature = inspect.signature(function)
    first, *rest = signature.parameters.values()
    parameters = [first.replace(name="context", annotation=Context), *rest]
    vars(tool)["__signature__"] = signature.replace(parameters=parameters)
    tool.__annotations__ = {"context": Context, **function.__annotations__}
    del tool.__annotations__[first.name]
    hints = ToolAnnotations(
        read_only_hint=not writes, destructive_hint=False, open_world_hint=False
    )
    description = inspect.cleandoc(function.__doc__ or "")
    server.tool(function.__name__.rstrip("_"), description=description, annotations=hints)(tool)
