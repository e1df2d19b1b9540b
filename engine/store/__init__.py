"""The store: an append-only log of documents and their facts, in SQL."""
