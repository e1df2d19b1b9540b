"""The conflicts methods of KnowledgeBase."""

from ..context import Context


class ConflictOperations:
    _context: Context
