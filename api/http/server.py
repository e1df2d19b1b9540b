"""Running the application with uvicorn."""

import signal
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import uvicorn

from ...engine import InputError, KnowledgeBase
from .app import create_app
from .guards import is_loopback


@contextmanager
def listen(host: str, port: int) -> Iterator[tuple[socket.socket, str]]:
    """A listening socket and its URL. Binding first lets a taken port be a plain error."""
    if not is_loopback(host):
        message = f"{host} is not a loopback address, and the server has no access control."
        raise InputError("not-loopback", message, "Use --host 127.0.0.1.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1_024)
    except OSError as error:
        message = f"Cannot listen on {host} port {port}: {error.strerror}."
        raise InputError("port-unavailable", message, "Choose another with --port.") from None
    with listener:
        # Without this, each small response waits some 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield listener, f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


def run(
    base: KnowledgeBase,
    listener: socket.socket,
    allow_code: Sequence[str],
    models: Mapping[str, str] | None = None,
) -> None:
    app = create_app(base, allow_code=allow_code)
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=5)
    server = uvicorn.Server(config)
    app.state.models = models or {}
    app.state.is_stopping = lambda: server.should_exit
    # uvicorn raises the signal again when it has stopped; the caller must still get to clean up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        server.run([listener])
