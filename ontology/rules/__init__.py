"""What a rule's `logic` means: its cells, its inputs, and the table that they make up.

Like the readers in `values`, everything here raises ValueError with a message fit to show.
"""
