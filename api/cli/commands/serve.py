"""The `serve` and `mcp` commands."""

from functools import partial
from typing import Any

import click

from ....engine import InputError
from ..options import (
    command,
    db_option,
    from_option,
    judge_options,
    open_base,
    record_options,
    together,
)
from ..output import end_progress, tell

_shared = together(
    click.option(
        "--allow-code", metavar="PREFIX", multiple=True, help="Let `code` rules run these modules."
    ),
    db_option,
    from_option,
    record_options,
)


@command("serve", "serve", "serve --from docs/adr --port 8100", "serve --host 0.0.0.0")
@click.option("--host", default="127.0.0.1", help="Default: 127.0.0.1. Any other needs a token.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, help="Default: 8000; 0 takes a free one."
)
@click.option(
    "--query-timeout",
    type=click.FloatRange(0, min_open=True),
    default=30,
    metavar="SECONDS",
    help="How long a query may run, in SPARQL too. Default: 30.",
)
@click.option("--mcp-writes", is_flag=True, help="Let agents at /mcp record decisions.")
@judge_options
@_shared
def serve(
    host: str,
    port: int,
    query_timeout: float,
    mcp_writes: bool,
    allow_code: tuple[str, ...],
    models: dict[str, str],
    **source: Any,
) -> None:
    """Serve the web explorer, the HTTP API, SPARQL and MCP.

    It also tends Slack threads, sends webhooks and judges conflicts, as far as each is set up.
    With --from it follows edits to the files, and takes its tokens from the store.
    """
    from ...http import create_app
    from ...http.server import listen, run
    from ...mcp import INSTALL_HINT, why_unavailable

    keeper = open_base(source["db"])
    with listen(host, port, has_tokens=bool(keeper.tokens()["total"])) as (listener, url):
        base = open_base(resident=True, **source)
        end_progress()
        if not base.exists():
            tell("There is no store yet. The first write creates it; --from PATH serves files.")
        if reason := why_unavailable():
            tell(f"/mcp is not served. {reason} {INSTALL_HINT}")
        app = create_app(
            base,
            tokens=keeper,
            allow_code=allow_code,
            query_timeout=query_timeout,
            mcp_writes=mcp_writes,
        )
        with base.attending(partial(tell, label="warning", colour="yellow"), **models) as duties:
            if duties:
                tell(f"Also attending to: {', '.join(duties)}.")
            tell(f"{url} (the API is described at {url}/docs)", label="serving")
            run(app, listener, models)


@command("mcp", "mcp", "mcp --from . --allow-writes")
@click.option("--allow-writes", is_flag=True, help="Offer the tools that write, too.")
@_shared
def mcp(allow_writes: bool, allow_code: tuple[str, ...], **source: Any) -> None:
    """Serve a coding agent over MCP, on standard input and output.

    An agent can never settle a conflict.
    """
    from ...mcp import INSTALL_HINT, why_unavailable

    if reason := why_unavailable():
        raise InputError("missing-extra", reason, INSTALL_HINT)
    from ...mcp.server import run_on_stdio

    base = open_base(resident=True, or_configured=not allow_writes, remind=True, **source)
    end_progress()
    run_on_stdio(base, allow_writes, allow_code)
