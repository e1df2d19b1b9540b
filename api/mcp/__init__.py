"""The Model Context Protocol door, for coding agents. It needs the extra `mcp`."""
