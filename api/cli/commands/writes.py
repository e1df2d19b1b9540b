"""The commands that write to the store: `import`, `add`, `remove`, `link` and `tag`."""

import sys
from typing import Any

import click

from ....engine import KnowledgeBase
from ..options import command, edit_option, id_argument, imports, record_options, writes
from ..output import answer
from ..views import writes as views


@command("import", "import docs/adr", "import . --dry-run")
@click.argument("paths", nargs=-1, type=click.Path(readable=False), metavar="[PATH]...")
@click.option(
    "--as",
    "as_",
    metavar="KIND",
    help="Read CSV or xlsx rows as risks, authorities, realizations or decisions.",
)
@click.option(
    "--column",
    "columns",
    metavar="FIELD=HEADER",
    multiple=True,
    help="The column for a field, where its header is not a usual one. Repeatable.",
)
@click.option("--sheet", metavar="NAME", help="The sheet to read. Default: the one that fits.")
@click.option("--date-order", metavar="ORDER", help="day-first or month-first, for 01/02/2025.")
@record_options
@imports
def import_(
    base: KnowledgeBase, paths: tuple[str, ...], columns: tuple[str, ...], **options: Any
) -> int:
    """Mirror files and folders in the store.

    The files stay the owners of what they say: edit them and import again. With no PATH it
    imports what decisis.toml names. It also reads OSCAL, Backstage and Threat Dragon files, and
    with --as, tables. How a table is read is remembered.

    If a file cannot be read, the rest are imported, the store keeps what that file last said, and
    the exit code is 1.
    """
    result = base.import_files(*paths, columns=_headers(columns), **options)
    answer(result, views.imported)
    return 1 if result["unreadable"] else 0


@command("add", "add knowledge/risks.yaml --dry-run")
@click.argument("file", type=click.Path(readable=False, allow_dash=True))
@writes
def add(base: KnowledgeBase, file: str, **options: Any) -> None:
    """Add or replace entities from native YAML or JSON.

    The store owns what is added, and refuses it if it would leave a new error. With - for FILE
    it reads standard input. `decisis schema` gives every key.

    \b
      authorities:
        - id: authority.eu/gdpr
          kind: regulation
          mandates: adr.shop/0007-erase-on-request
      risks:
        - id: risk.shop/data-leak
          mitigated_by: adr.shop/0009-encrypt-backups
      realizations:
        - id: service.shop/eraser
          paths: services/eraser/**
          realizes: adr.shop/0007-erase-on-request
      annotations:
        - target: adr.shop/0009-encrypt-backups
          claims: {backups.cipher: aes-256}
    """
    answer(base.add(sys.stdin.buffer if file == "-" else file, **options), views.written)


@command("link", "link ADR-0002 mandated_by authority.eu/gdpr")
@id_argument("a")
@click.argument("link")
@id_argument("b")
@edit_option
@writes
def link(base: KnowledgeBase, a: str, link: str, b: str, **options: Any) -> None:
    """Link two entities, also those that files own."""
    answer(base.link(a, link, b, **options), views.written)


@command("unlink", "unlink refund-route mitigates refund-fraud --dry-run")
@id_argument("a")
@click.argument("link")
@id_argument("b")
@writes
def unlink(base: KnowledgeBase, a: str, link: str, b: str, **options: Any) -> None:
    """Remove a link."""
    answer(base.unlink(a, link, b, **options), views.written)


@command("tag", "tag ADR-0002 data/personal", "tag ADR-0003 tag/storage --edit --dry-run")
@id_argument()
@click.argument("aspects", nargs=-1, required=True, metavar="ASPECT...")
@edit_option
@writes
def tag(base: KnowledgeBase, id: str, aspects: tuple[str, ...], **options: Any) -> None:
    """Give an entity more aspects."""
    answer(base.tag(id, *aspects, **options), views.written)


@command("untag", "untag refund-route decision/routing --dry-run")
@id_argument()
@click.argument("aspects", nargs=-1, required=True, metavar="ASPECT...")
@writes
def untag(base: KnowledgeBase, id: str, aspects: tuple[str, ...], **options: Any) -> None:
    """Take aspects off an entity."""
    answer(base.untag(id, *aspects, **options), views.written)


@command("remove", "remove refund-worker --dry-run")
@id_argument()
@writes
def remove(base: KnowledgeBase, id: str, **options: Any) -> None:
    """Remove an entity. Its history stays."""
    answer(base.remove(id, **options), views.written)


def _headers(columns: tuple[str, ...]) -> dict[str, str]:
    if malformed := [column for column in columns if "=" not in column]:
        raise click.UsageError(f"--column takes FIELD=HEADER, not {malformed[0]!r}.")
    return {field: header for field, _, header in (column.partition("=") for column in columns)}
