"""What can be said: keywords, entity types, links, lifecycle and errors.

The entity models load on first use, so that a read does not pay for importing pydantic.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .models import Annotation, Authority, Decision, Outcome, Realization, Risk

__all__ = [
    "Annotation",
    "Authority",
    "Decision",
    "Outcome",
    "Realization",
    "Risk",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import models

    return getattr(models, name)
