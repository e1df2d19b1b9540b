"""Writes. An operation edits a Draft; `transaction.write` checks the result and commits it."""
