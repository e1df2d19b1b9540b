"""The doors. They call KnowledgeBase and hold no rules of their own."""
