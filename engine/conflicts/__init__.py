"""Conflicts between decisions: finding them, holding a decision back, and settling them."""
