"""From paths to documents: finding the files, reading them, and mirroring them in a store."""
