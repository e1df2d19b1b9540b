"""Invariants on logic."""
