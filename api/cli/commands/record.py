"""The `record`, `check-conflicts`, `list` and `events` commands."""

import time
from functools import partial
from typing import Any

import click

from ....engine import InputError, KnowledgeBase
from ....formats.display import to_json
from ....ontology.errors import quote
from ....ontology.vocabulary import DECISION_KINDS, LAYERS
from ..options import Decorator, command, paged, reads, reads_with_own_notes, together, writes
from ..output import answer, tell, wants_json
from ..views import conflicts as views

_FOLLOW_SECONDS = 0.25


def _claims(context: click.Context, option: click.Parameter, pairs: list[str]) -> dict[str, str]:
    claims: dict[str, str] = {}
    for pair in pairs:
        key, _, value = pair.partition("=")
        if claims.setdefault(key, value) != value:
            raise InputError("usage", f"The claim {quote(key)} has two values.", "Give it one.")
    return claims


def _scope(required: bool) -> Decorator:
    option = partial(click.option, required=required)
    return together(
        option("--type", metavar="KIND", help=f"{', '.join(DECISION_KINDS)}."),
        option("--domain", metavar="NAME", help="The area it belongs to."),
        option("--layer", metavar="LAYER", help=f"{', '.join(LAYERS)}."),
    )


_entry = together(
    click.option(
        "--services",
        metavar="A,B",
        multiple=True,
        callback=lambda context, option, given: ",".join(given),
        help="The services it covers. Default: the whole platform.",
    ),
    click.option("--summary", required=True, help="What is decided, in one line."),
    click.option(
        "--claim",
        "claims",
        metavar="KEY=VALUE",
        multiple=True,
        callback=_claims,
        help="A value that it fixes. Another value elsewhere is a proved conflict. Repeatable.",
    ),
    click.option("--supersedes", metavar="ID", help="The decision that it replaces."),
)


@command(
    "record",
    "record --type DESIGN_PATTERN --domain search --layer design --services catalogue"
    " --summary 'Index products nightly' --rationale 'Stock is read live anyway.'",
)
@_scope(required=True)
@_entry
@click.option("--rationale", required=True, help="Why.")
@click.option("--wait", is_flag=True, help="While it is held, wait for replies, in Slack too.")
@click.option("--timeout", type=float, metavar="SECONDS", help="Wait no longer than this.")
@writes
def record(base: KnowledgeBase, **options: Any) -> int:
    """Record a decision, unless a conflict holds it back.

    Exits 3 while it is held, and 1 if a wait ends with it not active.
    """
    result = base.record(notify=tell, **options)
    answer(result, views.recorded)
    return 3 if result["held"] else int(result["status"] != "active")


@command(
    "check-conflicts",
    "check-conflicts --summary 'Keep orders in MySQL'",
    "check-conflicts --type TECH_STACK_CHOICE --domain orders --layer architecture"
    " --summary 'Keep orders in MongoDB' --claim orders.datastore=mongodb",
)
@_scope(required=False)
@_entry
@paged()
@reads_with_own_notes
def check_conflicts(base: KnowledgeBase, **options: Any) -> None:
    """Show the conflicts that a decision would meet. A summary is enough."""
    answer(base.check_conflicts(**options), views.forecast)


@command("list", "list", "list --domain payments --status active")
@click.option("--domain", metavar="NAME", help="Only this domain.")
@click.option("--layer", metavar="LAYER", help="Only this layer.")
@click.option("--type", metavar="KIND", help="Only this kind.")
@click.option("--service", metavar="NAME", help="Only those that name this service.")
@click.option(
    "--status",
    metavar="STATUS",
    help="A lifecycle status; held; or open, resolved or dismissed for those with such a conflict.",
)
@paged(20)
@reads
def list_decisions(base: KnowledgeBase, **options: Any) -> None:
    """List decisions, newest first, with their conflicts."""
    answer(base.decisions(**options), views.decisions)


@command("events", "events", "events --after 12 --json")
@click.option("--after", type=click.IntRange(0), default=0, metavar="SEQ", help="Only later ones.")
@click.option("--follow", is_flag=True, help="Go on as they come. With --json, one to a line.")
@paged()
@reads
def events(base: KnowledgeBase, after: int, follow: bool, **page: Any) -> None:
    """List each change of a conflict's status, in order."""
    if not follow:
        answer(base.events(after, **page), views.events)
        return
    line = to_json if wants_json() else views.event_line
    read = partial(base.events, limit=1_000, cursor=page["cursor"])
    while True:
        items = read(after)["items"]
        for event in items:
            # Unlike `print_lines`, this ends the command once its reader has gone.
            click.echo(line(event))
            after = event["seq"]
        if not items:
            time.sleep(_FOLLOW_SECONDS)
