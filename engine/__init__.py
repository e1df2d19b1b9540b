"""The Python interface of decisis."""

from ..ontology.errors import (
    DecisisError,
    InputError,
    NotFoundError,
    RefusedError,
    ServiceError,
    StoreError,
)
from .knowledge_base import KnowledgeBase

__all__ = [
    "DecisisError",
    "InputError",
    "KnowledgeBase",
    "NotFoundError",
    "RefusedError",
    "ServiceError",
    "StoreError",
]
