"""Adds the explorer's pages to the HTTP application."""

from fastapi import Depends, FastAPI
from fastapi.staticfiles import StaticFiles

from . import api_docs, conflicts, entity, maps, review, search, session
from .rendering import error_page, visiting
from .templating import STATIC

__all__ = ["add_pages", "error_page"]


def add_pages(app: FastAPI) -> None:
    for module in (search, entity, review, conflicts, maps):
        app.include_router(module.router, include_in_schema=False, dependencies=[Depends(visiting)])
    for module in (api_docs, session):
        app.include_router(module.router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
