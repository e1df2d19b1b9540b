"""What the explorer's pages and a published site read, beyond the public operations."""
