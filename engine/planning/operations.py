"""The planning methods of KnowledgeBase."""

from ..context import Context


class PlanningOperations:
    _context: Context
