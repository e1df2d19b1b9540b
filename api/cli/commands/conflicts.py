"""Commands for conflicts."""
