"""The web explorer, served or published: pages made from templates, stylesheets and a script."""

from typing import Any


def __getattr__(name: str) -> Any:
    # The routes need FastAPI, which `publish` and `report` should not wait for.
    if name not in ("add_pages", "error_page"):
        raise AttributeError(name)
    from . import routes

    return getattr(routes, name)
