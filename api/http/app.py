"""The FastAPI application."""

from importlib.metadata import version

from fastapi import FastAPI

from ...engine import KnowledgeBase
from . import exchange, reading, writing
from .guards import LimitBody, LocalOnly
from .problems import PROBLEMS, describe_problems, handle_errors

ROUTERS = (reading.router, writing.router, exchange.router)


def create_app(base: KnowledgeBase) -> FastAPI:
    """The API over `base`. It answers only requests that are addressed to this machine."""
    app = FastAPI(
        title="decisis",
        summary="Decisions, and the authorities, risks and realizations they are linked to.",
        version=version("decisis"),
        # The stock pages load their scripts from other hosts.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.base = base
    for router in ROUTERS:
        app.include_router(router, prefix="/v1", responses=PROBLEMS)
    app.include_router(exchange.protocol, responses=PROBLEMS)
    handle_errors(app)
    app.add_middleware(LimitBody)
    app.add_middleware(LocalOnly)

    @app.get("/healthz", tags=["server"])
    async def health() -> dict[str, str]:
        """Answers while the server is up."""
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def home() -> dict[str, str]:
        return {"name": "decisis", "api": "/v1", "openapi": "/openapi.json"}

    describe_problems(app)
    return app
