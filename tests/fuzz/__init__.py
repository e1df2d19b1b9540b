"""Fuzzing of the parsers. `make fuzz` runs it; docs/limits.md gives the method."""
