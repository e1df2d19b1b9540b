"""Running the application with uvicorn."""

import logging
import queue
import signal
import socket
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from logging.handlers import QueueHandler, QueueListener

import uvicorn
from fastapi import FastAPI

from ...engine import InputError
from .access import is_loopback
from .middleware import ACCESS_LOG

# A cheap request gives up the interpreter dozens of times. Beside an expensive one, it would wait
# Python's default of 5 ms each time to get it back.
_SWITCH_SECONDS = 0.0001
_OPEN_FILES = 65_536


@contextmanager
def listen(host: str, port: int, has_tokens: bool) -> Iterator[tuple[socket.socket, str]]:
    """A listening socket and its URL. Binding first lets a taken port be a plain error."""
    if not (has_tokens or is_loopback(host)):
        message = f"{host} is not a loopback address, and no token exists to keep others out."
        raise InputError("not-loopback", message, "Run `decisis token create NAME` first.")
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


def run(app: FastAPI, listener: socket.socket, models: Mapping[str, str]) -> None:
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=5)
    server = uvicorn.Server(config)
    app.state.models = models
    app.state.is_stopping = lambda: server.should_exit
    log = logging.StreamHandler()
    log.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
    # Written by a thread of its own, since a full pipe would stop the event loop.
    lines: queue.SimpleQueue[logging.LogRecord] = queue.SimpleQueue()
    log_writer = QueueListener(lines, log)
    ACCESS_LOG.addHandler(QueueHandler(lines))
    ACCESS_LOG.setLevel(logging.INFO)
    ACCESS_LOG.propagate = False
    # uvicorn raises the signal again when it has stopped; the caller must still get to clean up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.setswitchinterval(_SWITCH_SECONDS)
    _allow_many_connections()
    log_writer.start()
    with suppress(KeyboardInterrupt):
        server.run([listener])
    log_writer.stop()


def _allow_many_connections() -> None:
    """Raises the limit on open files. The usual 1,024 would let event streams shut others out."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
