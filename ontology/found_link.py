"""The JSON shape of evidence. It stands apart since typing_extensions is slow to import."""

from typing_extensions import TypedDict

from .evidence import How


class FoundLink(TypedDict):
    """One found link or value, and the line that it comes from."""

    link: str
    """The link or field that it adds to."""
    target: str
    how: How
    path: str
    line: int
    quote: str
