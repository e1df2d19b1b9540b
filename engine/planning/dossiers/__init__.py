"""Dossiers: the evidence and the answer for one question, in a DECISION.md file."""
