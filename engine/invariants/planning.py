"""Invariants on planning."""
