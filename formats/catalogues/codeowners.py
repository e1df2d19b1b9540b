"""Parses a CODEOWNERS file, in GitHub's dialect or GitLab's."""

import re
from typing import NamedTuple

NAME = "CODEOWNERS"
USUAL_PLACES = (f".github/{NAME}", NAME, f"docs/{NAME}", f".gitlab/{NAME}")
"""From a repository's root. The first that exists is the one that counts."""

_SECTION = re.compile(r"\^?\[([^\]]+)\](?:\[[0-9]*\])?(?:\s+(.*))?")
_RULE = re.compile(r"((?:\\.|[^\s\\])+)(.*)")
_OWNER = re.compile(r"@@?[\w.-]+(?:/[\w.-]+)*|[^@\s#]+@[^@\s]+")


class OwnerRule(NamedTuple):
    pattern: str
    """In .gitignore's syntax, without a leading `!`."""
    owners: tuple[str, ...]
    section: str
    excludes: bool
    line: int
    text: str


class CodeOwners(NamedTuple):
    rules: list[OwnerRule]
    bad_lines: list[int]
    """Those that the code host skips too."""


def parse_codeowners(text: str, on_gitlab: bool) -> CodeOwners:
    """Parses a CODEOWNERS file. A file with sections is GitLab's, wherever it lies."""
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1)]
    lines = [(number, line) for number, line in lines if line and not line.startswith("#")]
    on_gitlab = on_gitlab or any(_SECTION.fullmatch(line) for _, line in lines)
    parsed = CodeOwners([], [])
    section, defaults = "", ()
    for number, line in lines:
        if heading := _SECTION.fullmatch(line):
            section, defaults = heading[1].casefold(), _owners(heading[2] or "")
        elif (match := _RULE.fullmatch(line)) and on_gitlab:
            pattern, excludes = match[1].removeprefix("!"), match[1].startswith("!")
            # GitLab finds a relative path at any depth.
            pattern = pattern if pattern.startswith("/") else f"**/{pattern}"
            owners = _owners(match[2]) or defaults
            parsed.rules.append(OwnerRule(pattern, owners, section, excludes, number, line))
        elif match and _is_valid_on_github(match[1], written := match[2].partition("#")[0]):
            parsed.rules.append(OwnerRule(match[1], _owners(written), "", False, number, line))
        else:
            parsed.bad_lines.append(number)
    return parsed


def _owners(text: str) -> tuple[str, ...]:
    return tuple(filter(_OWNER.fullmatch, text.split()))


def _is_valid_on_github(pattern: str, owners: str) -> bool:
    is_supported = not pattern.startswith(("!", "\\#")) and "[" not in pattern
    return is_supported and len(_owners(owners)) == len(owners.split())
