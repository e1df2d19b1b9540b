"""The Python interface of decisis: the names in `__all__`, and nothing in the modules below."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..ontology.errors import (
    DecisisError,
    InputError,
    NotFoundError,
    RefusedError,
    ServiceError,
    StoreError,
)
from .knowledge_base import KnowledgeBase

if TYPE_CHECKING:
    from .planning.bundles.bundle import Bundle
    from .planning.dossiers.dossiers import Dossiers
    from .planning.maps.decision_map import DecisionMap

__all__ = [
    "Bundle",
    "DecisionMap",
    "DecisisError",
    "Dossiers",
    "InputError",
    "KnowledgeBase",
    "NotFoundError",
    "RefusedError",
    "ServiceError",
    "StoreError",
]

# These load on first use, so that a read does not pay for them.
_PLANNING = {
    "Bundle": "bundles.bundle",
    "DecisionMap": "maps.decision_map",
    "Dossiers": "dossiers.dossiers",
}


def __getattr__(name: str) -> Any:
    if name not in _PLANNING:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".planning.{_PLANNING[name]}", __name__), name)
