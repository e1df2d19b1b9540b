"""The files on the road to a decision: maps, bundles and dossiers. Nothing here touches a disk."""
