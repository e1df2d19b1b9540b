"""Older libraries, and what Windows does otherwise."""

import io
import sqlite3
import subprocess
import sys
from pathlib import Path, PureWindowsPath

import pytest

from decisis.api.cli.app import run
from decisis.api.cli.output import prepare_streams
from decisis.engine import StoreError
from decisis.engine.store.sqlite import file_uri
from support import DECISIS, rule, write


def test_serve_starts_without_mcp_if_its_library_is_too_old(monkeypatch):
    write("old/mcp/__init__.py", "")
    write("old/mcp-1.9.4.dist-info/METADATA", "Name: mcp\nVersion: 1.9.4\n")
    monkeypatch.setenv("PYTHONPATH", str(Path("old").resolve()))
    said = ""
    with subprocess.Popen(
        [DECISIS, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True
    ) as server:
        while "serving" not in said and (line := server.stderr.readline()):
            said += line
        server.terminate()
    assert "/mcp is not served. The MCP library is version 1.9.4" in said
    assert "serving" in said


def test_an_old_sqlite_is_named(base, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 22, 0))
    with pytest.raises(StoreError, match=r"needs SQLite 3\.25"):
        base.add({"decisions": [rule("a")]})


def test_a_stream_that_translates_line_ends_leaves_csv_alone(base, monkeypatch):
    base.add({"decisions": [rule("a")]})
    raw = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(raw, newline="\r\n"))
    prepare_streams()
    run(["sparql", "SELECT ?x { BIND(1 AS ?x) }", "--format", "csv"])
    assert raw.getvalue() == b"x\r\n1\r\n"


def test_sqlite_takes_the_uri_of_a_windows_share(project):
    # On Linux, //tmp/a is the folder /tmp/a, so a "share" there can really be opened.
    share = PureWindowsPath(f"/{project}/a b.db")
    assert share.drive.startswith("\\\\")
    sqlite3.connect(file_uri(share), uri=True).execute("CREATE TABLE t (x)").connection.close()
    assert Path("a b.db").exists()
