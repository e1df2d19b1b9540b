"""A real PostgreSQL server in a temporary folder, and a line to it that can be cut."""

import os
import select
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import psycopg
import pytest

PASSWORD = "tops3cret"


def find_programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    return initdb and Path(initdb).resolve().parent


class Server:
    def __init__(self, programs, folder):
        self.folder = folder
        self._programs = programs
        self._schemas = count(1)
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def create(self):
        (self.folder / "password").write_text(PASSWORD)
        (self.folder / "password").chmod(0o644)
        options = "-D data -U owner --pwfile password -A scram-sha-256 -E UTF8 --locale C --no-sync"
        self._run(self._programs / "initdb", *options.split())

    def start(self, under=(), fsync="off"):
        # Tests kill only processes, never the machine, so the page cache is durable enough.
        settings = f"-p {self.port} -h 127.0.0.1 -c unix_socket_directories= -c fsync={fsync}"
        self._run(
            *under, self._programs / "pg_ctl", "-D", "data", "-l", "log", "-o", settings, "start"
        )

    def stop(self, mode="immediate"):
        """`immediate` is a crash: the next start recovers from the server's log."""
        self._run(self._programs / "pg_ctl", "-D", "data", "-m", mode, "stop")

    @contextmanager
    def stopped(self, mode="immediate"):
        self.stop(mode)
        try:
            yield
        finally:
            self.start()

    def url(self, database="postgres", user="owner", password=PASSWORD):
        return f"postgresql://{user}:{password}@127.0.0.1:{self.port}/{database}"

    def new_store(self):
        return f"{self.url()}?schema=store_{next(self._schemas)}"

    def sql(self, statement, database="postgres"):
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.description and cursor.fetchall()

    def _run(self, *command):
        done = subprocess.run(command, cwd=self.folder, user=self._user, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()


@contextmanager
def running_server(config, under=()):
    """`under` is a command that the server is started by, in its folder."""
    if not (programs := find_programs()):
        give_up = pytest.fail if config.getoption("--require-postgresql") else pytest.skip
        give_up("PostgreSQL's server is not installed (on Debian: apt-get install postgresql)")
    with tempfile.TemporaryDirectory(prefix="decisis-postgres-") as folder:
        server = Server(programs, Path(folder))
        server.create()
        server.start(under)
        try:
            yield server
        finally:
            server.stop()


class Line:
    """Relays to a server. Once `cut_at` is set, the next message that holds it ends the call."""

    def __init__(self, server):
        self.cut_at = None
        self.flowing = threading.Event()
        """Cleared, the line stays open but passes nothing on, like a server that hangs."""
        self.flowing.set()
        self.delivers = False
        """Whether that message still reaches the server, so that only its answer is lost."""
        self.after_cut = lambda: None
        self._server = server
        self._listener = socket.create_server(("127.0.0.1", 0))
        threading.Thread(target=self._accept, daemon=True).start()

    def to(self, url):
        return url.replace(f":{self._server.port}/", f":{self._listener.getsockname()[1]}/")

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._relay, args=(client,), daemon=True).start()

    def _relay(self, client):
        address = ("127.0.0.1", self._server.port)
        with suppress(OSError), client, socket.create_connection(address) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                sender = select.select([client, server], [], [])[0][0]
                if not (data := sender.recv(65_536)):
                    return
                self.flowing.wait()
                if sender is client and self.cut_at and self.cut_at in data:
                    self.cut_at = None
                    if self.delivers:
                        server.sendall(data)
                        server.recv(65_536)
                    self.after_cut()
                    return
                (server if sender is client else client).sendall(data)
