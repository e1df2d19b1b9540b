"""The command that runs the server."""

from functools import partial
from typing import Any

import click

from ..judge_options import judge_options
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
@judge_options
@db_option
@from_option
@record_options
def serve(
    host: str, port: int, allow_code: tuple[str, ...], models: dict[str, str], **source: Any
) -> None:
    """Serve the HTTP API on this machine.

    It also tends Slack threads, sends webhooks and judges conflicts, as far as each is set up.
    """
    from ...http.server import listen, run

    with listen(host, port) as (listener, url):
        base = open_base(resident=True, **source)
        end_progress()
        if not base.exists():
            tell("There is no store yet. The first write creates it.")
        with base.attending(partial(tell, label="warning", colour="yellow"), **models) as duties:
            if duties:
                tell(f"Also attending to: {', '.join(duties)}.")
            tell(f"{url} (the API is described at {url}/openapi.json)", label="serving")
            run(base, listener, allow_code, models)
