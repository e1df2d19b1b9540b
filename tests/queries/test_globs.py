import random
import subprocess

import pytest

from decisis.queries.globs import Globs, PathIndex
from support import DECISIS, git, write

NAMES = ["a", "b", "ab", "a.py", "[x]"]
PARTS = ["a", "b", "*", "**", "a*", "*b", "?", "[ab]", "[!a]", "[^b]*", "*.py", r"\[x]"]


def test_patterns_mean_what_they_mean_to_git():
    rng, expected = random.Random(3), {}
    git("init")
    for case in range(400):
        pattern = rng.choice(["", "/"]) + "/".join(rng.choices(PARTS, k=rng.randint(1, 3)))
        pattern += rng.choice(["", "", "/"])
        write(f"{case}/.gitignore", pattern)
        paths = ["/".join(rng.choices(NAMES, k=rng.randint(1, 4))) for _ in range(8)]
        included = PathIndex(paths).matching(Globs([pattern]))
        assert set(included) == set(filter(Globs([pattern]).matches, paths))
        expected |= {f"{case}/{path}": path in included for path in paths}
    ignored = set(git("check-ignore", *expected).split())
    assert 300 < len(ignored) < 2_000
    assert ignored == {path for path, is_ignored in expected.items() if is_ignored}


@pytest.mark.parametrize(
    ("patterns", "path", "included"),
    [
        (["src/", "!src/gen/"], "src/gen/a.py", False),
        (["src/**", "!*.md"], "src/a.md", False),
        (["!*.md", "src/**"], "src/a.md", True),
        (["*", "!*/"], "src/a.py", True),
        (["src/"], "src/", True),
        (["src/"], "src", False),
        (["# a", "", "/", "a\\"], "a", False),
    ],
)
def test_later_patterns_overrule_earlier_ones(patterns, path, included):
    assert Globs(patterns).matches(path) is included


@pytest.mark.parametrize(
    ("pattern", "path"), [("*a" * 12 + "*b", "a" * 60), ("**/a/" * 12 + "b", "a/" * 60 + "a")]
)
def test_no_pattern_takes_exponential_time(pattern, path):
    decision = f"{{id: decision.t/a, form: choice, status: active, governs: ['{pattern}']}}"
    write("k.yaml", f"decisions: [{decision}]")
    write(".gitignore", pattern)
    write(path, "")
    command = [DECISIS, "governs", path, "--from", ".", "--json"]
    assert b'"total":0' in subprocess.check_output(command, timeout=60).replace(b" ", b"")
