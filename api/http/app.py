"""The FastAPI application."""

from collections.abc import Sequence
from importlib.metadata import version

from fastapi import Depends, FastAPI, Response
from fastapi.responses import JSONResponse
from typing_extensions import TypedDict

from ...engine import KnowledgeBase, NotFoundError
from ...engine.private_api import following_backlog, following_edits
from ..mcp import INSTALL_HINT, why_unavailable
from . import conflicts, exchange, logic, planning, reading, writing
from .access import Authenticate
from .budget import EnforceDeadline, Lanes, QueueInLanes
from .feed import Feed
from .middleware import LimitBody, SecurityHeadersAndLog
from .openapi import describe
from .parameters import refuse_unknown_parameters
from .problems import PROBLEMS, handle_errors

ROUTERS = tuple(m.router for m in (reading, writing, conflicts, logic, planning, exchange))


class Health(TypedDict):
    status: str


def create_app(
    base: KnowledgeBase,
    *,
    tokens: KnowledgeBase | None = None,
    allow_code: Sequence[str] = (),
    query_timeout: float = 30,
    mcp_writes: bool = False,
) -> FastAPI:
    """The API and the pages over `base`.

    `tokens` is the store whose tokens admit callers, if that is not `base`. While it has none,
    only requests addressed to this machine are answered. `allow_code` lists the module prefixes
    that rules of style `code` may run. `mcp_writes` lets agents at /mcp record decisions.
    """
    from ..web.routes import add_pages, error_page

    app = FastAPI(
        title="decisis",
        summary="Decisions, and the authorities, risks and realizations they are linked to.",
        version=version("decisis"),
        # The stock pages load their scripts from other hosts.
        docs_url=None,
        redoc_url=None,
        # The stock route would build the document on the event loop.
        openapi_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.base = base
    app.state.current = following_edits(base)
    app.state.tokens = tokens or base
    app.state.unimported_files = following_backlog()
    app.state.lanes = Lanes()
    app.state.feed = Feed(base, app.state.tokens, app.state)
    app.state.allow_code = tuple(allow_code)
    app.state.query_timeout = query_timeout
    for router in ROUTERS:
        app.include_router(
            router,
            prefix="/v1",
            responses=PROBLEMS,
            dependencies=[Depends(refuse_unknown_parameters)],
        )
    app.include_router(exchange.protocol, responses=PROBLEMS)
    _add_mcp(app, mcp_writes)

    @app.get("/healthz", tags=["server"])
    async def health() -> Health:
        """Answers while the server is up."""
        return {"status": "ok"}

    @app.get("/openapi.json", include_in_schema=False)
    def openapi() -> Response:
        return JSONResponse(app.openapi())

    add_pages(app)
    handle_errors(app, error_page)
    describe(app, Inputs=logic.Inputs.model_json_schema())
    # The last one added is the first to see a request.
    app.add_middleware(QueueInLanes, lanes=app.state.lanes)
    app.add_middleware(LimitBody)
    app.add_middleware(Authenticate, token_store=app.state.tokens, lanes=app.state.lanes)
    app.add_middleware(EnforceDeadline, seconds=query_timeout, error_page=error_page)
    app.add_middleware(SecurityHeadersAndLog)
    return app


def _add_mcp(app: FastAPI, writes: bool) -> None:
    if not (reason := why_unavailable()):
        from ..mcp.server import mount

        mount(app, writes)
        return

    @app.post("/mcp", include_in_schema=False)
    async def absent() -> None:
        message = f"This server does not speak MCP. {reason}"
        raise NotFoundError("missing-extra", message, INSTALL_HINT)
