"""`python -m benchmarks [NAME...]` runs the named benchmarks, or all of them."""

import compileall
import os
import pkgutil
import platform
import sys
import tempfile
from contextlib import chdir
from importlib import import_module
from pathlib import Path

from .measuring import ROOMS, print_table


def main(names: list[str]) -> int:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    known = [module.name[6:] for module in modules if module.name.startswith("bench_")]
    if unknown := set(names) - set(known):
        sys.exit(f"No benchmark {', '.join(unknown)}. There are: {', '.join(known)}.")
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    # An installed package has its byte code, as the peers do; an editable one may not.
    for room in ROOMS:
        compileall.compile_dir(room, quiet=1)
    met = True
    for name in names or known:
        module = import_module(f".bench_{name}", __package__)
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            rows = list(module.run())
        print_table(name, rows)
        met = met and all(row.met for row in rows)
    return 0 if met else 1


sys.exit(main(sys.argv[1:]))
