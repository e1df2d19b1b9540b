"""Invariants: what must hold in a knowledge base. `registry` lists them all."""
