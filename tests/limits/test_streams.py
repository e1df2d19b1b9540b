"""Standard streams that are full, closed or endless, and numbers that are huge."""

import json
import subprocess
import sys

import pytest

from support import DECISIS, installed, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")


@pytest.mark.parametrize(
    ("command", "code", "said"),
    [
        ("show a --from k.yaml --json >/dev/full", 2, "Standard output cannot be written"),
        ("show b --from k.yaml --json >/dev/full", 2, "Nothing is called"),
        ("--help >/dev/full", 2, "No space left"),
        ("add k.yaml >&-", 2, "Standard output is closed"),
        ("add - <&-", 2, "states nothing"),
        ("show a --from k.yaml 2>&-", 0, ""),
        ("show b --from k.yaml 2>/dev/full", 2, ""),
        ("mcp --from k.yaml </dev/zero", 2, "larger than the limit of 16 MB"),
    ],
)
def test_a_broken_stream_gives_a_plain_error(command, code, said, monkeypatch):
    monkeypatch.delenv("DECISIS_DEBUG")
    write("k.yaml", "risks: [{id: risk.t/a}]")
    line = f"ulimit -v 4000000; exec '{DECISIS}' {command}"
    ran = subprocess.run(["sh", "-c", line], capture_output=True, text=True, timeout=120)
    assert (ran.returncode, said in ran.stderr) == (code, True), ran.stderr
    assert not any(word in ran.stderr for word in ("Traceback", "Exception", "internal"))


def test_a_huge_limit_means_all(example):
    ran = installed("suggest-placement", "domain/orders", "--limit", "9" * 20, "--json")
    assert json.loads(ran.out)["total"] > 0
