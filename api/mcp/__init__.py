"""The Model Context Protocol door, for coding agents. It needs the extra `mcp`."""

from importlib.metadata import PackageNotFoundError, version

INSTALL_HINT = "Run `pip install 'decisis[mcp]'`."
_OLDEST_MAJOR = 2


def why_unavailable() -> str | None:
    """What keeps MCP from being served, if anything. It imports none of the library."""
    try:
        installed = version("mcp")
    except PackageNotFoundError:
        return "The MCP library is not installed."
    if int(installed.partition(".")[0]) < _OLDEST_MAJOR:
        return (
            f"The MCP library is version {installed}, and decisis needs {_OLDEST_MAJOR} or later."
        )
    return None
