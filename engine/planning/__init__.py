"""The road to a decision: maps, bundles and dossiers, worked on in their own files."""
