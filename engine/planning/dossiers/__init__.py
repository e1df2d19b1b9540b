"""Starting dossiers, checking them, and moving them through their lifecycle."""
