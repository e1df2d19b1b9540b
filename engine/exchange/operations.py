"""The methods of KnowledgeBase that hand its graph to other tools."""

from ..context import Context


class ExchangeOperations:
    _context: Context
