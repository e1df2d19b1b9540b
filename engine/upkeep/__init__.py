"""Looking after a store: verifying, backing up and moving it."""
