"""Reads each field of a record from its layout, whatever the markup or dialect.

`titles`, `status`, `dates` and `choices` each read what they are named for. `references` finds what
may refer to another record, and `relations` what is said about it. `front_fields` sorts the keys of
the front matter, and `series` recognises numbered proposals such as PEPs.
"""
