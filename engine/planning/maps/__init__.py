"""Decision maps: open questions as tickets, in local files or on GitHub."""
