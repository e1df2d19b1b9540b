"""Runs git, and asks it about a repository: its name, its commits and what has changed."""

import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Collection
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ...ontology.errors import InputError, quote
from .project import git_root

STAGED = "the index"
"""Stands for what is staged wherever a ref is taken. No real ref has a space."""
OLDEST_VERSION = (2, 30)
FAILED = "git-failed"
_ORIGIN_URL = re.compile(r'^\[remote "origin"\][^\[]*?^\s*url\s*=\s*(.+)$', re.MULTILINE)
_REMOTE = re.compile(
    r"(?:(https?|ssh|git)://)?(?:[^/]*@)?([\w-]+(?:\.[\w-]+)*)(?(1)(:\d+)?/|:(?!//))([\w./~%+-]+)"
)
_PARTIAL = re.compile(r"^\s*(?:promisor\s*=\s*true|partialclone\s*=)", re.I | re.M)
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_NAMED_FILE = re.compile(rb"(?:^|\0)(?:mailmap\.|core\.attributes|core\.excludes)file\n([^\0]+)")
_OWN_FILES = ("shallow", "info/grafts", "info/attributes", "info/exclude")

_failures = 0


class RemoteAddress(NamedTuple):
    scheme: str
    host: str
    port: str
    """With its colon, or empty."""
    path: str


def run(
    root: Path, *arguments: str, input: bytes | None = None, accept: Collection[int] = (0,)
) -> bytes:
    """Runs git and returns its output. It never fetches, and changes no file, ref or index entry.

    It never fetches, and changes no file, ref or index entry.
    """
    global _failures
    command = [*_command(root), "-c", "protocol.allow=never", *arguments]
    environment = _environment() | {"GIT_NO_LAZY_FETCH": "1"}
    try:
        done = subprocess.run(
            command, input=input or b"", capture_output=True, env=environment, check=False
        )
    except (OSError, ValueError) as error:
        _failures += 1
        raise InputError(FAILED, f"git cannot be run: {error}.", "Install git.") from None
    if done.returncode not in accept:
        _failures += 1
        _require_version(root)
        message = f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}"
        raise InputError(FAILED, message, "Check the repository with `git status`.")
    return done.stdout


def failure_count() -> int:
    """Returns how often git has failed in this process.

    What came of a failure must not be remembered.
    """
    return _failures


def digest(value: object) -> str:
    return hashlib.blake2b(ascii(value).encode(), digest_size=16).hexdigest()


def setup_digest(root: Path) -> str | None:
    """Stands for all that bears on what git says about a commit. None if that cannot be told."""
    try:
        config = run(root, "config", "--list", "-z")
        replaced = run(root, "for-each-ref", "refs/replace")
    except InputError:
        return None
    if b"mailmap.blob\n" in config or b"attr.tree\n" in config:
        return None
    own = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git")
    files = [root / ".mailmap", own / "attributes", own / "ignore", Path("/etc/gitattributes")]
    files += (git_folder(root) / name for name in _OWN_FILES)
    files += (Path(os.fsdecode(name)) for name in _NAMED_FILE.findall(config))
    contents = {}
    for file in files:
        with suppress(OSError, RuntimeError):
            contents[str(file)] = (root / file.expanduser()).read_bytes()
    program = shutil.which("git")
    installed = program and Path(program).stat().st_ctime_ns
    variables = sorted(item for item in os.environ.items() if item[0].startswith("GIT_"))
    return digest((config, replaced, contents, installed, variables))


def state_digest(root: Path) -> str | None:
    """Stands for the set-up, the last commit, the index and the names of the untracked files."""
    with suppress(InputError):
        if setup := setup_digest(root):
            listed = run(root, "ls-files", "-v", "-z", "--stage", "--others", "--exclude-standard")
            return digest((setup, find_commit(root, "HEAD"), hashlib.blake2b(listed).digest()))
    return None


def _require_version(root: Path) -> None:
    """Refuses a git that is too old.

    An old git fails on options that it does not know, so its version is asked only then.
    """
    said = subprocess.run([*_command(root), "version"], capture_output=True, check=False).stdout
    found = re.search(rb"(\d+)\.(\d+)", said)
    if found and (int(found[1]), int(found[2])) < OLDEST_VERSION:
        message = "decisis needs git {}.{} or later".format(*OLDEST_VERSION)
        raise InputError(FAILED, f"{message}, and this is {found[0].decode()}.", "Upgrade git.")


def object_reader(root: Path) -> subprocess.Popen[bytes]:
    """Starts a `git cat-file --batch`. In a partial clone, git fetches the objects that it lacks.

    In a partial clone, git fetches the objects that it lacks.
    """
    return subprocess.Popen(
        [*_command(root), "cat-file", "--batch"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=_environment(),
    )


def _command(root: Path) -> list[str]:
    return ["git", "-C", str(root), "-c", "core.fsmonitor=false"]


def _environment() -> dict[str, str]:
    return os.environ | {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0"}


def git_folder(root: Path) -> Path:
    """Returns where a repository keeps its config, also for a worktree or submodule."""
    folder = root / ".git"
    with suppress(OSError, ValueError):
        folder = root / folder.read_text(encoding="utf-8").removeprefix("gitdir:").strip()
        folder /= (folder / "commondir").read_text(encoding="utf-8").strip()
    return folder


def _config(root: Path) -> str:
    with suppress(OSError):
        return (git_folder(root) / "config").read_text(encoding="utf-8", errors="replace")
    return ""


def origin_url(root: Path) -> str | None:
    url = _ORIGIN_URL.search(_config(root))
    return url[1].strip().strip('"') if url else None


def origin(root: Path) -> RemoteAddress | None:
    """Returns the parts of `origin`'s address, or None if it is on no host."""
    if not (found := _REMOTE.fullmatch(origin_url(root) or "")):
        return None
    scheme, host, port, path = found.groups("")
    return RemoteAddress(scheme, host, port, path.strip("/").removesuffix(".git"))


def repository_name(root: Path) -> str:
    """Returns the name that its `origin` has, which every clone shares; else its folder's."""
    if url := origin_url(root):
        path = url.removesuffix("/").removesuffix(".git").rstrip("/\\")
        return re.split(r"[/:\\]", path)[-1] or root.name
    return root.name


def is_shallow(root: Path) -> bool:
    """Whether the clone lacks old commits."""
    return (git_folder(root) / "shallow").exists()


def is_partial(root: Path) -> bool:
    """Whether the clone may lack old versions of files."""
    return bool(_PARTIAL.search(_config(root)))


def repository_of(path: Path) -> Path:
    if root := git_root(path):
        return root
    message = f"{path} is not in a git repository."
    raise InputError("no-repository", message, "--since, --changed and --at work inside one.")


def superproject(root: Path) -> Path | None:
    """Returns the repository that has this one as a submodule."""
    if not git_root(root.parent):
        return None
    found = run(root, "rev-parse", "--show-superproject-working-tree").rstrip(b"\n")
    return Path(os.fsdecode(found)) if found else None


def find_commit(root: Path, ref: str) -> str | None:
    arguments = ("--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    found = run(root, "rev-parse", *arguments, accept=(0, 1)).decode().strip()
    if not found:
        _require_version(root)
    return found or None


def is_unborn(root: Path) -> bool:
    """Whether the branch has no commit yet."""
    return find_commit(root, "HEAD") is None


def _staged_commit(root: Path) -> str:
    """Returns a commit of what is staged. As with `git stash create`, no ref leads to it."""
    tree = run(root, "write-tree").decode().strip()
    parent = [] if is_unborn(root) else ["-p", "HEAD"]
    author = ["-c", "user.name=decisis", "-c", "user.email=decisis@localhost"]
    return run(root, *author, "commit-tree", *parent, "-m", "Staged", tree).decode().strip()


def commit_at(root: Path, moment: str) -> str:
    """Finds the commit that a ref names, or this branch's last by the end of a day (UTC)."""
    if moment == STAGED:
        return _staged_commit(root)
    if not _DATE.fullmatch(moment) or find_commit(root, moment):
        return _require_commit(root, moment)
    try:
        end = f"--before={date.fromisoformat(moment)}T23:59:59Z"
    except ValueError:
        raise InputError("bad-value", f"{moment} is no date.", "Write it as 2025-03-01.") from None
    # git reads no year outside these, and would take such a date for today.
    end = min(end, "--before=2099-12-31T23:59:59Z")
    if moment >= "1970" and (
        found := run(root, "rev-list", "-1", "--first-parent", end, "HEAD", "--")
    ):
        return found.decode().strip()
    message = f"The repository {root.name} has no commit from {moment} or earlier."
    hint = (
        "It is a shallow clone: run `git fetch --unshallow`."
        if is_shallow(root)
        else "Give a later date."
    )
    raise InputError("unknown-ref", message, hint)


def fork_point(root: Path, ref: str, notes: list[str], head: str = "HEAD") -> str:
    """Returns where this branch left `ref`.

    If git cannot tell, `ref` itself, with a note that says so.
    """
    commit = _require_commit(root, ref)
    if base := run(root, "merge-base", commit, head, accept=(0, 1, 128)):
        return base.decode().strip()
    note = (
        f"This clone of {root.name} has no merge base with {ref}, so the files are compared with "
        f"{ref} as it is now. What changed there since this branch left it counts as this branch's."
    )
    notes.append(f"{note} Run `git fetch --unshallow` first." if is_shallow(root) else note)
    return commit


def changed_files(start: Path, ref: str, notes: list[str]) -> list[Path]:
    """Lists what has changed since this branch left `ref`, uncommitted work included."""
    root = repository_of(start)
    listed = run(
        root, "diff", "--name-only", "--no-renames", "-z", fork_point(root, ref, notes), "--"
    )
    listed += run(root, "ls-files", "--others", "--exclude-standard", "-z")
    names = {name.decode(errors="replace") for name in listed.split(b"\0") if name}
    return [root / name for name in sorted(names)]


def _require_commit(root: Path, ref: str) -> str:
    if commit := find_commit(root, ref):
        return commit
    message = f"The repository {root.name} has no commit {quote(ref)}."
    hint = "Check the name. In CI, fetch it first: a shallow clone lacks other branches."
    raise InputError("unknown-ref", message, hint)
