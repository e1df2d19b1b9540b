"""The query language: text to a typed tree (`parser`), and the tree to an answer (`planner`)."""
