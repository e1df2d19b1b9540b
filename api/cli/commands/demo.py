"""The `demo` command, which runs real commands on a copy of the example."""

import io
import json
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any

import click

from .... import data
from ....engine import DecisisError, InputError
from ....engine.core import git
from ..app import run
from ..options import command, json_option
from ..output import print_json, print_lines, styled, wants_json

# What each step shows, its command, and the exit code that it is meant to have.
STEPS = (
    ("Load Larkspur Outfitters, a made-up shop: ADRs, YAML files and a little code.", "import", 0),
    ("Check it. Some problems were planted.", "check", 1),
    ("Which decisions rule this file, and why?", "governs services/checkout/orders.py", 0),
    (
        "Ask across domains: which decisions in force rest on a regulation?",
        "query 'decisions where in force and mandated_by (authorities where kind = regulation)'",
        0,
    ),
    (
        "Before writing a new refund rule, see whether it exists.",
        "suggest-placement domain/payments decision/routing outcome/refer outcome/reject --limit 3",
        0,
    ),
    (
        "Payments and support each have a refund rule. Do they agree?",
        "prove refund-route goodwill-refund",
        1,
    ),
    ("What if the refund policy were withdrawn?", "revoke refund-policy --dry-run", 0),
)
NEXT = (
    "why refund-route",
    "eval refund-route --input amount=150",
    "aspect-anomalies",
    "impact gdpr",
    "query 'decisions where in force on 2024-06-01 | count by domain'",
    "serve",
)


def _run_demo(folder: Path | None) -> None:
    folder = _copy_example(folder)
    as_json = wants_json()
    with _inside(folder):
        steps = [_run_step(*step, as_json=as_json) for step in STEPS]
    if as_json:
        print_json({"folder": str(folder), "steps": steps, "next": [f"decisis {n}" for n in NEXT]})
        return
    lines = [f"cd {shlex.quote(str(folder))}", *(f"decisis {line}" for line in NEXT)]
    if not shutil.which("decisis"):
        lines.insert(0, f"export PATH={shlex.quote(str(Path(sys.executable).parent))}:$PATH")
    print_lines(["", styled("Try next:", bold=True), *(styled(f"  {line}") for line in lines)])
    print_lines(["", styled("Then on a folder of your own, which it only reads:", bold=True)])
    print_lines(["  decisis check path/to/docs/adr"])


def _copy_example(folder: Path | None) -> Path:
    folder = folder or Path(tempfile.mkdtemp(prefix="decisis-demo-"))
    if folder.exists() and any(folder.iterdir()):
        raise InputError("file-exists", f"{folder} is not empty.", "Name a new folder, or none.")
    example = Path(data.__file__).with_name("larkspur")
    for source in example.rglob("*.*"):
        if source.suffix in (".csv", ".md", ".py", ".toml", ".yaml"):
            copy = folder / source.relative_to(example)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
    # Code is searched only in a git repository. Without git the demo just shows less.
    with suppress(InputError):
        git.run(folder, "init", "--quiet")
    return folder.resolve()


@contextmanager
def _inside(folder: Path) -> Iterator[None]:
    """Runs in the folder, with the demo's own store in place of the user's."""
    outer = os.environ.get("DECISIS_DB")
    os.environ["DECISIS_DB"] = str(folder / ".decisis" / "store.db")
    try:
        with chdir(folder):
            yield
    finally:
        del os.environ["DECISIS_DB"]
        os.environ.update({} if outer is None else {"DECISIS_DB": outer})


def _run_step(caption: str, line: str, expected: int, as_json: bool) -> dict[str, Any]:
    captured = io.StringIO()
    if as_json:
        with redirect_stdout(captured):
            code = run([*shlex.split(line), "--json"])
    else:
        print_lines(["", styled(caption, bold=True), styled(f"$ decisis {line}", fg="cyan")])
        code = run(shlex.split(line))
    if code != expected:
        message = f"`decisis {line}` ended with exit code {code}. {captured.getvalue()}"
        raise DecisisError("demo-failed", message, "Check that the demo's folder can be written.")
    return {"command": f"decisis {line}", "result": json.loads(captured.getvalue() or "null")}


@command("demo", "demo")
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
@json_option
def demo(folder: Path | None) -> None:
    """See decisis at work on a made-up company.

    Copies the example into FOLDER, by default a new temporary one, and loads it into a store there.
    """
    _run_demo(folder)
