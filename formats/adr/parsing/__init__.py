"""Turns the text of a file into parsed records: one, several or none.

`parsed` parses one record. `logs` splits a file of many, and `header_files` joins a record that is
kept in two files. `detect` decides which of these a file is, or why it is no record.
"""
