"""The command that runs the server."""

from typing import Any

import click

from ..options import command, db_option, from_option, open_base, record_options
from ..output import tell
from ..progress import end_progress


@command("serve", "serve", "serve --from docs/adr --port 8100")
@click.option("--host", default="127.0.0.1", help="A loopback address. Default: 127.0.0.1.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, help="Default: 8000; 0 takes a free one."
)
@click.option(
    "--allow-code", metavar="PREFIX", multiple=True, help="Let `code` rules run these modules."
)
@db_option
@from_option
@record_options
def serve(host: str, port: int, allow_code: tuple[str, ...], **source: Any) -> None:
    """Serve the HTTP API on this machine."""
    from ...http.server import listen, run

    with listen(host, port) as (listener, url):
        base = open_base(resident=True, **source)
        end_progress()
        if not base.exists():
            tell("There is no store yet. The first write creates it.")
        tell(f"{url} (the API is described at {url}/openapi.json)", label="serving")
        run(base, listener, allow_code)
