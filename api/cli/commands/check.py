"""The `check`, `invariants` and `aspect-anomalies` commands."""

from functools import partial
from typing import Any

import click

from ....engine import InputError, KnowledgeBase
from ....engine.core.git import STAGED
from ....engine.private_api import configured_paths, has_imported
from ..options import command, json_option, open_base, paged, reads, source_options
from ..output import JSON, answer, wants_json, write
from ..views import check as views


@command(
    "check",
    "check docs/adr",
    "check --strict --verbose",
    "check --format sarif",
    "check --since main --format github",
    "check --since main --format markdown",
)
@click.argument("paths", nargs=-1, type=click.Path(readable=False), metavar="[PATH]...")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--only", metavar="INVARIANT", multiple=True, help="Check just this. Repeatable.")
@click.option("--since", metavar="GIT_REF", help="Report only what this branch adds to the ref.")
@click.option("--staged", is_flag=True, help="Check the files as the next commit would have them.")
@click.option(
    "--fail-on-loosening", is_flag=True, help="With --since: fail if decisis.toml is made looser."
)
@click.option(
    "--format",
    type=click.Choice(
        ["text", "json", "sarif", "github", "junit", "markdown"], case_sensitive=False
    ),
    default="text",
    help="Default: text.",
)
@click.option("--verbose", "-v", is_flag=True, help="List everything, `info` findings too.")
@source_options
@json_option
def check(
    paths: tuple[str, ...],
    strict: bool,
    only: tuple[str, ...],
    since: str | None,
    staged: bool,
    fail_on_loosening: bool,
    format: str,
    verbose: bool,
    **source: Any,
) -> int:
    """Check the invariants on files, folders or the store.

    With no PATH it checks the store together with the project's files as they are now; failing
    those, whatever it finds in the project. --db checks the store alone.

    Exits with 1 on an error, and with 2 if there was nothing to check.

    To add a rule of your own or waive a finding, see `decisis invariants --help`.
    """
    if format == "json":
        click.get_current_context().meta[JSON] = True
    if staged:
        if source["at"]:
            raise InputError("usage", "--staged and --at name different files.", "Leave one out.")
        source["at"] = STAGED
    try:
        base, with_files = _subject([*paths, *source.pop("sources")], **source)
        report = base.check(
            strict=strict,
            only=only,
            since=since,
            with_files=with_files,
            fail_on_loosening=fail_on_loosening,
        )
    except InputError as error:
        if not (staged and error.code == "nothing-found"):
            raise
        # A hook must not keep a repository from its first commits.
        nothing = {
            "ok": True,
            "strict": strict,
            "checked": 0,
            "findings": [],
            "waived": [],
            "skipped": [],
        }
        answer(nothing, lambda _: write("No decision is staged or committed yet.\n"))
        return 0
    if format == "text" or wants_json():
        answer(report, partial(_text, verbose=verbose))
    else:
        answer(report, lambda _: write(base.format_report(report, format)))
    return 0 if report["ok"] else 1


def _text(report: Any, verbose: bool) -> None:
    if "since" in report:
        from ..views.branch import changes

        changes(report, verbose)
    views.report(report, verbose)


def _subject(paths: list[str], db: str | None, as_of: str | None, **reading: Any) -> Any:
    """What to check, and whether the project's files are laid over it."""
    files: dict[str, Any] = reading | {"report_malformed": True}
    if paths or db or as_of:
        return open_base(db, paths, as_of, remind=True, **(files if paths else reading)), False
    base = open_base()
    if base.exists() and not any(reading.values()):
        return base, bool(configured_paths(base)) or has_imported(base)
    return open_base(sources=configured_paths(base) or [base.root], **files), False


@command("invariants", "invariants")
@paged(None)
@source_options
@json_option
def invariants(limit: int | None, cursor: str | None, **source: Any) -> None:
    """List what `check` checks, your own rules included.

    In decisis.toml, add a rule as a query that must find nothing, change a severity, or accept a
    finding for a while:

    \b
      [[invariants]]
      name = "reviews-are-planned"
      forbid = "decisions where in force and not has review_by"
      message = "It has no review date."

    \b
      [severity]
      choice-names-alternatives = "off"  # or error, warning, info

    \b
      [[waivers]]
      invariant = "reviews-are-planned"
      entity = "ADR-0007"                # or path = "docs/old/*"
      reason = "It goes with the old shop."
      owner = "platform team"
      expires = 2030-01-31
    """
    answer(open_base(**source).invariants(limit=limit, cursor=cursor), views.invariants)


@command("aspect-anomalies", "aspect-anomalies")
@reads
def aspect_anomalies(base: KnowledgeBase) -> None:
    """Find near-duplicate keywords, and those used once."""
    answer(base.aspect_anomalies(), views.anomalies)
