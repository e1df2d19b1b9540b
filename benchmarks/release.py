"""The last release and this checkout, installed in the same way so that they can be compared.

process(last_release().decisis, "check", ".")
process(checkout().python, "-c", "import decisis.engine")
"""

import atexit
import compileall
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from functools import cache
from pathlib import Path
from typing import NamedTuple

RELEASE = "3a52d6c"
_ROOT = Path(__file__).parents[1]
_PACKAGES = ("api", "connectors", "data", "engine", "formats", "ontology", "queries")
_COMMAND = """#!{python}
import sys
from decisis.api.cli import main
sys.exit(main())
"""


class Installation(NamedTuple):
    """The paths of two programs. Both use the other packages of the running Python."""

    python: str
    decisis: str


@cache
def last_release() -> Installation:
    """Taken from git history. Give it stores of its own, for it cannot open a newer format."""
    installation, package = _empty_installation()
    archive = subprocess.run(
        ["git", "archive", RELEASE, *_PACKAGES], cwd=_ROOT, capture_output=True
    )
    if archive.returncode:
        sys.exit(f"Commit {RELEASE} is not in this clone. Run `git fetch --unshallow`.")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=package, check=True)
    compileall.compile_dir(package, quiet=1)
    return installation


@cache
def checkout() -> Installation:
    """The working tree, without the start-up hook of an editable install."""
    installation, package = _empty_installation()
    for name in _PACKAGES:
        shutil.copytree(_ROOT / name, package / name)
    compileall.compile_dir(package, quiet=1)
    return installation


def _empty_installation() -> tuple[Installation, Path]:
    """A virtual environment that lasts until exit, and the folder for its `decisis` package."""
    folder = Path(tempfile.mkdtemp(prefix="decisis-bench-"))
    atexit.register(shutil.rmtree, folder)
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    (packages / "decisis").mkdir()
    python, command = folder / "bin/python", folder / "bin/decisis"
    command.write_text(_COMMAND.format(python=python))
    command.chmod(0o755)
    return Installation(str(python), str(command)), packages / "decisis"
