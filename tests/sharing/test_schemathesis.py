"""Requests made up from the OpenAPI description get no 500, and answers that fit it."""

import subprocess
from pathlib import Path

from support import DECISIS, serving
from support.gate import hold

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_no_route_breaks_or_breaks_its_schema(example):
    hold(example)
    # Real names among the made-up ones, so that routes get past "unknown id".
    Path("schemathesis.toml").write_text(
        '[dictionaries.ids]\nvalues = ["refund-route", "gdpr", "3", "use-mongodb"]\n'
        '[parameters]\n"path.id" = {dictionary = "ids", probability = 0.7}\n"query.wait" = 0\n'
    )
    with serving() as server:
        command = [
            Path(DECISIS).with_name("schemathesis"),
            "run",
            f"{server.base_url}/openapi.json",
        ]
        command += ["--checks", CHECKS, "--phases", "fuzzing", "--max-examples", "8", "--seed", "1"]
        command += ["--exclude-path", "/v1/events", "--generation-database", "none", "--no-color"]
        done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
