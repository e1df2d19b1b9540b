"""Evaluates, proves and authors the logic of rules."""
