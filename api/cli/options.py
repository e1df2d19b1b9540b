"""The options that commands share, and opening the knowledge base that they describe."""

import functools
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from ...engine import DecisisError, InputError, KnowledgeBase
from ...engine.private_api import configured_paths, freshness_note, reads_files
from .output import JSON, start_progress, tell

Decorator = Callable[[Callable[..., Any]], Any]
_RANGE = re.compile(r"\s*\[(?:\d+<=)?x[<>]=?[\d.]+\]$")


class Command(click.Command):
    """A command whose help ends in examples, printed as they are written."""

    def __init__(self, *arguments: Any, examples: Sequence[str] = (), **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.examples = examples

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Without click's notes on ranges, such as [x>=0], which only an error need give."""
        records = filter(None, (option.get_help_record(ctx) for option in self.get_params(ctx)))
        with formatter.section("Options"):
            formatter.write_dl([(name, _RANGE.sub("", text)) for name, text in records])
        if isinstance(self, click.Group):
            self.format_commands(ctx, formatter)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples"):
            for example in self.examples:
                formatter.write(f"  decisis {example}\n")


def command(name: str, *examples: str) -> Decorator:
    return click.command(name, cls=Command, examples=examples)


def together(*decorators: Decorator) -> Decorator:
    return lambda function: functools.reduce(lambda f, d: d(f), reversed(decorators), function)


def _remember_json(context: click.Context, option: click.Parameter, value: bool) -> None:
    context.meta[JSON] = value


def _complete_id(context: click.Context, argument: click.Parameter, typed: str) -> list[str]:
    query = "entities where id >= $typed and id < $end | limit 200 | select id"
    try:
        with KnowledgeBase(context.params.get("db")) as base:
            found = base.query(query, {"typed": typed, "end": typed + "\U0010ffff"}, limit=None)
    except DecisisError:
        return []
    return [row["id"] for row in found["items"]]


def id_argument(name: str = "id", **options: Any) -> Decorator:
    return click.argument(name, shell_complete=_complete_id, **options)


json_option = click.option(
    "--json", is_flag=True, expose_value=False, callback=_remember_json, help="Print JSON."
)
db_option = click.option(
    "--db",
    metavar="PATH|URL",
    type=click.Path(readable=False),
    help="The store: a file or a postgresql:// URL. "
    "Default: DECISIS_DB, else the nearest .decisis/store.db.",
)
record_options = together(
    click.option("--collection", metavar="NAME", help="Name the records' folder in their ids."),
    click.option(
        "--assume-status", metavar="STATUS", help="The status of records that state none."
    ),
)
select_option = click.option(
    "--select", metavar="FIELDS", multiple=True, help="Show only these fields, as in id,title."
)
on_option = click.option("--on", metavar="DATE", help="Only the decisions in force on this date.")
_from = functools.partial(
    click.option,
    "--from",
    "sources",
    metavar="PATH",
    multiple=True,
    type=click.Path(readable=False),
)
from_option = _from(help="Read these files or folders instead of a store. Repeatable.")
source_options = together(
    db_option,
    from_option,
    click.option("--as-of", metavar="TX|TIME", help="Read what the store held then."),
    click.option("--at", metavar="GIT_REF|DATE", help="Read the files as git had them then."),
    record_options,
)


def open_base(
    db: str | None = None,
    sources: Sequence[str | Path] = (),
    as_of: str | None = None,
    or_configured: bool = False,
    remind: bool = False,
    resident: bool = False,
    actor: str | None = None,
    **reading: Any,
) -> KnowledgeBase:
    """`or_configured` reads the files in decisis.toml while there is no store.

    `remind` says so if there is one, but the files are newer.
    """
    progress = start_progress()
    if sources:
        base = KnowledgeBase.from_files(*sources, progress=progress, **reading)
    else:
        base = KnowledgeBase(db, actor=actor, progress=progress, resident=resident)
        click.get_current_context().call_on_close(base.close)
        if reading.get("at") is not None:
            if db or as_of:
                message = "--at reads files from git, and no store."
                raise InputError("usage", message, "For what a store held, use --as-of alone.")
            paths = configured_paths(base) or [base.root]
            base = KnowledgeBase.from_files(*paths, progress=progress, **reading)
        elif or_configured and not (db or as_of) and configured_paths(base) and not base.exists():
            base = KnowledgeBase.from_files(progress=progress, **reading)
        elif any(reading.values()):
            message = "--collection and --assume-status apply to files, and none are being read."
            raise InputError("usage", message, "Add --from PATH, or give them to `import`.")
        elif remind and as_of is None and base.exists():
            tell(freshness_note(base) or "")
    if reads_files(base) and not reading.get("report_malformed"):  # `check` has findings for them
        tell(freshness_note(base) or "", "warning", "yellow")
    return base if as_of is None else _in_the_past(base, as_of)


def _in_the_past(base: KnowledgeBase, as_of: str) -> KnowledgeBase:
    """A date before the first import is nearly always meant by the decisions' own clock."""
    then = base.as_of(as_of)
    if not as_of.strip().isdecimal() and not then.by_aspect("type/decision", limit=0)["total"]:
        tell(
            "The store held no decision at that time. For what was in force by the decisions' "
            f"own dates, use: decisis search --on {as_of.strip()[:10]}"
        )
    return then


def _opening(names: Sequence[str], **fixed: Any) -> Decorator:
    """Replaces the named options by the knowledge base they open, as the first argument."""

    def decorate(function: Callable[..., Any]) -> Any:
        @functools.wraps(function)
        def opened(**options: Any) -> Any:
            is_dry_run = bool(options.get("dry_run")) and "sources" in names
            given: dict[str, Any] = {"or_configured": is_dry_run and not options.get("edit")}
            given |= fixed
            return function(open_base(**{n: options.pop(n) for n in names}, **given), **options)

        return opened

    return decorate


_SOURCE_NAMES = ("db", "sources", "as_of", "at", "collection", "assume_status")
reads = together(
    source_options, json_option, _opening(_SOURCE_NAMES, or_configured=True, remind=True)
)
reads_with_own_notes = together(
    source_options, json_option, _opening(_SOURCE_NAMES, or_configured=True)
)
"""For a read whose own result deals with files that are newer than the store."""
write_options = together(
    db_option,
    click.option("--dry-run", is_flag=True, help="Show what would happen, and write nothing."),
    click.option("--message", "-m", metavar="TEXT", help="Say why, for the history."),
    click.option("--actor", metavar="NAME", help="Who writes. Default: DECISIS_ACTOR, else you."),
    json_option,
)
imports = together(write_options, _opening(("db", "actor")))
writes = together(
    write_options,
    _from(help="With --dry-run or --edit: use these files instead of a store. Repeatable."),
    record_options,
    _opening(("db", "actor", "sources", "collection", "assume_status")),
)
edit_option = click.option(
    "--edit", is_flag=True, help="Change the file that states it. With --dry-run, print the diff."
)


def paged(default: int | None = 50) -> Decorator:
    """Adds --limit, --cursor and --all, and passes on `limit` and `cursor`."""

    def without_all(function: Callable[..., Any]) -> Any:
        @functools.wraps(function)
        def call(*arguments: Any, everything: bool, limit: int, **options: Any) -> Any:
            return function(*arguments, limit=None if everything else limit, **options)

        return call

    return together(
        click.option(
            "--limit",
            type=click.IntRange(0),
            default=default,
            metavar="N",
            help=f"How many to show. Default: {default or 'all'}.",
        ),
        click.option("--cursor", help="Go on from where the page before ended."),
        click.option("--all", "everything", is_flag=True, help="Show all."),
        without_all,
    )


_MODEL_OPTIONS = ("llm_url", "llm_model", "embedding_model", "nli_model")


def _as_models(function: Callable[..., Any]) -> Any:
    @functools.wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        models = {name: options.pop(name) for name in _MODEL_OPTIONS}
        return function(*arguments, models=models, **options)

    return call


embedding_option = click.option(
    "--embedding-model",
    metavar="NAME|DIR",
    help="A local ONNX embedding model. Default: DECISIS_EMBEDDING_MODEL.",
)
judge_options = together(
    click.option(
        "--llm-url", metavar="URL", help="An OpenAI-compatible endpoint. Default: DECISIS_LLM_URL."
    ),
    click.option("--llm-model", metavar="NAME", help="Its model. Default: DECISIS_LLM_MODEL."),
    embedding_option,
    click.option(
        "--nli-model", metavar="NAME|DIR", help="A local NLI model. Default: DECISIS_NLI_MODEL."
    ),
    _as_models,
)
"""Passes on `models`."""
