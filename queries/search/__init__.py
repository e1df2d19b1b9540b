"""All ranking and resemblance.

The index knows only which entities have a word, and whether in their title. So each ranking has
two steps: bitmaps pick a shortlist, and the shortlist's documents are read and scored. Both use
nothing but the Graph protocol, which is why files, SQLite and PostgreSQL rank alike.
"""
