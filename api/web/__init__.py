"""The web explorer: pages rendered on the server, with one stylesheet and one small script."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from . import api_docs, conflicts, entity, maps, review, search, session
from .rendering import error_page

__all__ = ["add_pages", "error_page"]


def add_pages(app: FastAPI) -> None:
    for module in (search, entity, review, conflicts, maps, api_docs, session):
        app.include_router(module.router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
