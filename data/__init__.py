"""The example knowledge base."""
