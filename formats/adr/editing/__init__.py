"""Writes records and their index pages. Nothing here reads or writes a file.

`drafting` and `templates` make a new record. `editor` changes the status, links and tags of an
existing one: it offers an edit in several ways, the most natural first, and the caller keeps the
first that reads back as it was meant. `numbers` renumbers a record. `index_pages` reads a folder's
index, and `index_table` writes it. `decided` tells whether an edit changed what a record decides.
"""
