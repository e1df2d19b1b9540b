"""Writes. An operation edits a Draft; `path.write` checks the result and commits it."""
