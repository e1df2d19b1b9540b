"""Decision Model and Notation, versions 1.1 to 1.5. `reading` and `writing` load when used."""

import re

SUFFIXES = (".dmn", ".dmn11", ".xml")
OWN_NAMESPACE = "urn:decisis"
"""Attributes in it carry what DMN has no place for, so that an export reads back the same."""
OWN_LOGIC = f"{OWN_NAMESPACE}:logic"
"""The expression language of logic that is no table: its native form, as JSON."""
UNNAMED_ID = re.compile(r"(?:decision|authority)\.(?:definitions|drd)(?=/)")
"""Matches the ids from a model that still has its modeller's default name."""

_NAMESPACE = re.compile(r"omg\.org/spec/DMN/[0-9]{8}(?!/testcase)")


def might_be_dmn(text: str) -> bool:
    return bool(_NAMESPACE.search(text)) and "definitions" in text.lower()


def own(attribute: str) -> str:
    """Returns the full name of an attribute that decisis adds to DMN."""
    return f"{{{OWN_NAMESPACE}}}{attribute}"
