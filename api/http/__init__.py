"""The HTTP door: the commands' JSON under /v1."""

from .app import create_app

__all__ = ["create_app"]
