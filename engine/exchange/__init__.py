"""Handing the graph to other tools, and asking it in their terms."""
