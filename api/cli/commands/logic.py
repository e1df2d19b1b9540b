"""Commands for logic."""
