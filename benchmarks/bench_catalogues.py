"""Reading NIST SP 800-53 and computing its coverage, against trestle validating the same file.

`OSCAL_CATALOGUE` names the catalogue, as JSON. It is not part of this repository.
"""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from .measuring import Row, at_most, medians, process, tool

_CHECKOUT = Path(__file__).parents[1]
_TRESTLE = _CHECKOUT / ".venv" / "trestle" / "bin" / "trestle"
_WORK = "An OSCAL catalogue read and covered, against `trestle validate`, whole process"


def run() -> Iterator[Row]:
    if not (given := os.environ.get("OSCAL_CATALOGUE")):
        yield Row(_WORK, "not run: set OSCAL_CATALOGUE to NIST's catalogue in JSON")
        return
    file = Path("catalogs/nist/catalog.json").absolute()
    file.parent.mkdir(parents=True)
    Path(".trestle").mkdir()
    shutil.copy(_CHECKOUT / given, file)
    ours = process(tool("decisis"), "coverage", "--from", file, "--all", "--json")
    theirs = process(_TRESTLE, "validate", "-f", file)
    controls = len(json.loads(ours())["items"])
    assert theirs().startswith(b"VALID")
    work = _WORK.replace("An OSCAL catalogue", f"{controls:,} controls")
    yield at_most(work, *medians([ours, theirs], 5), 1)
