"""The logic methods of KnowledgeBase."""

from ..context import Context


class LogicOperations:
    _context: Context
