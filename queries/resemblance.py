"""Moved to `search.overlap`."""

from .search.overlap import similar_to_title as resembling

__all__ = ["resembling"]
