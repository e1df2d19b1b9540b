"""Read-only questions to a Graph."""
