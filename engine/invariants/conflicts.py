"""Invariants on conflicts."""
