"""Importing a library that only an extra installs."""

from importlib import import_module
from typing import Any

from ..ontology.errors import InputError


def optional(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        message = f"This needs {module}, which is not installed."
        hint = f"Run `pip install 'decisis[{extra}]'`."
        raise InputError("missing-extra", message, hint) from None
