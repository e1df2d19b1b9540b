"""Text to documents and back. Nothing here touches a store."""
