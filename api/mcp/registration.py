"""Turning a function of a KnowledgeBase into an MCP tool."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from ...engine import DecisisError, KnowledgeBase
from ...engine.doors import freshness_note
from ...ontology.errors import did_you_mean, quote

Tool = Callable[..., Any]
Opener = Callable[[Any, bool], KnowledgeBase]
"""Gives the knowledge base for a call's HTTP request, None on stdio, and whether it writes."""


class StrictServer(MCPServer):
    """Rejects unknown arguments. The library would ignore `dry_run`, and really write."""

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        for tool in (tool for tool in await self.list_tools() if tool.name == name):
            known = tool.input_schema["properties"]
            for key in sorted(arguments.keys() - known.keys()):
                raise ToolError(f"usage: Unknown argument {quote(key)}. {did_you_mean(key, known)}")
        return await super().call_tool(name, arguments, context)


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
