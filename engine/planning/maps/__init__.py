"""Charting a map and working through it, in local files or on GitHub."""
