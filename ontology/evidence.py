"""Evidence for found links: the line of a file from which decisis derived each one.

A decision keeps its evidence in the field `found`, apart from the links that somebody stated.
`Document.merged` and `Document.links` apply it, so a link lasts exactly as long as its evidence.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, get_args

from .errors import quote
from .values import DATE, INTEGER, KEYWORD, KEYWORDS, LABEL, LABELS, TEXT, Kind, one_of

if TYPE_CHECKING:
    from .found_link import FoundLink

How = Literal["cited", "named", "mentioned", "required", "field", "wording"]
FINDERS: tuple[How, ...] = get_args(How)


FINDABLE: Mapping[str, Kind] = {
    **dict.fromkeys(("realized_by", "cites", "mandated_by", "mitigates", "aspects"), KEYWORDS),
    **dict.fromkeys(("services", "governs"), LABELS),
    **dict.fromkeys(("owner", "domain", "layer"), LABEL),
    "review_by": DATE,
}
"""The links and fields that evidence can add to."""

_PARTS = {
    "link": one_of(*FINDABLE),
    "target": LABEL,
    "how": one_of(*FINDERS),
    "path": TEXT,
    "line": INTEGER,
    "quote": TEXT,
}


def is_path_id(id: str) -> bool:
    """Whether an id is of the kind that the finders give to a file or folder."""
    return id.startswith(("file.", "folder."))


def found_fields(found: Iterable[FoundLink]) -> dict[str, Any]:
    """The links and fields that some evidence gives. For a single value, the first wins."""
    values: dict[str, dict[str, None]] = {}
    for evidence in found:
        values.setdefault(evidence["link"], {})[evidence["target"]] = None
    return {
        name: list(targets) if FINDABLE[name].many else next(iter(targets))
        for name, targets in values.items()
    }


def _read_evidence(written: Any) -> dict[str, Any]:
    if not isinstance(written, Mapping) or written.keys() != _PARTS.keys():
        raise ValueError(f"{quote(written)} is not a mapping of {', '.join(_PARTS)}")
    evidence = {key: kind.read(written[key]) for key, kind in _PARTS.items()}
    kind = FINDABLE[evidence["link"]]
    if kind in (KEYWORDS, DATE):
        evidence["target"] = (DATE if kind is DATE else KEYWORD).read(evidence["target"])
    elif not evidence["target"]:
        raise ValueError("its target is empty")
    return evidence


def _read_found(written: Any) -> list[dict[str, Any]]:
    return [_read_evidence(each) for each in (written if isinstance(written, list) else [written])]


FOUND = Kind(
    "data",
    _read_found,
    {
        "type": "array",
        "items": {
            "title": "FoundLink",
            "type": "object",
            "required": list(_PARTS),
            "properties": {key: kind.schema for key, kind in _PARTS.items()},
            "additionalProperties": False,
        },
    },
)
