"""A local HTTP server that stands in for a service which cannot run here."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit


class Request(NamedTuple):
    method: str
    path: str
    query: dict
    headers: Any
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Reply(NamedTuple):
    body: Any = None
    status: int = 200
    headers: dict | None = None


@contextmanager
def stand_in(respond):
    """Serves `respond(Request) -> Reply`. Yields the server, which has `url` and `requests`."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            url = urlsplit(self.path)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = Request(
                self.command, url.path, dict(parse_qsl(url.query)), self.headers, body
            )
            server.requests.append(request)
            reply = respond(request)
            data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            self.send_response(reply.status)
            usual = {"Content-Type": "application/json", "Content-Length": len(data)}
            for name, value in (usual | (reply.headers or {})).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = answer

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def completion(content, finish_reason="stop"):
    """What an OpenAI-compatible endpoint answers."""
    return Reply({"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]})
