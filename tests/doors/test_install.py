import os
import shutil
import subprocess
import sys

from support import CHECKOUT


def test_the_wheel_holds_everything_and_one_namespace(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    generated = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    shutil.copytree(CHECKOUT, source, ignore=generated)
    install = ["install", "-q", "--no-deps", "--no-build-isolation", "--target", site, source]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, capture_output=True)

    assert {path.name.split("-")[0] for path in site.iterdir()} == {"bin", "decisis"}

    def files(root, rooms):
        found = (file for room in rooms for file in (root / room).rglob("*") if file.is_file())
        return {file.relative_to(root) for file in found if file.suffix != ".pyc"}

    rooms = {file.parent.name for file in source.glob("*/__init__.py")} - {"benchmarks"}
    assert files(site / "decisis", rooms) == files(source, rooms)

    script = "import decisis.api.cli as cli; print(cli.__file__); cli.main()"
    command = [sys.executable, "-c", script, "demo", "tour"]
    shown = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(site)}, text=True)
    assert shown.startswith(str(site))
    assert "Try next" in shown
