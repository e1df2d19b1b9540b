"""The finders, which derive links from records, code and git, and the checks on drift.

`scanner` notes what one record says while it is read. `linker` then resolves those notes against
the repository and the other documents, and searches the code for citations.
"""
