"""Dossiers: the evidence for one decision, in `decisions/D-NNN-slug/DECISION.md`."""
