"""Formats of other graph tools."""

from typing import Any

GRAPH_WRITERS: dict[str, Any] = {}
