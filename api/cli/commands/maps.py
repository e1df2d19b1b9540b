"""Chart the open questions of an effort, and work through them.

A map is a folder of Markdown files (--local DIR) or a GitHub issue (--map N).
"""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from ....engine import InputError, KnowledgeBase
from ..options import command, imports, json_option, open_base, paged, reads, together
from ..output import answer, write
from ..planning_options import issue_option, path, place_options, remote_options
from ..views import maps as views
from ..views.writes import written

if TYPE_CHECKING:
    from ....engine.planning.maps.decision_map import DecisionMap

_PLACE = ("local", "issue", "repo", "api_url", "degraded")
_degraded = click.option("--degraded", is_flag=True, help="Use no native GitHub relationships.")


class _Number(click.ParamType):
    name = "number"

    def convert(self, value: Any, param: Any, ctx: Any) -> int:
        digits: Any = str(value).strip().removeprefix("#")
        return click.INT.convert(digits, param, ctx)


def _numbers(context: click.Context, option: Any, values: tuple[str, ...]) -> list[int]:
    return [_Number().convert(n, option, context) for v in values for n in v.split(",")]


def _opening(function: Callable[..., Any]) -> Any:
    @functools.wraps(function)
    def opened(**options: Any) -> Any:
        return function(open_base().map(**{name: options.pop(name) for name in _PLACE}), **options)

    return opened


_on_map = together(place_options, _degraded, json_option, _opening)
_number = click.argument("number", type=_Number())
_session = click.option("--session", required=True, metavar="ID", help="The session at work.")
_ticket_options = together(
    click.option(
        "--type", required=True, metavar="TYPE", help="discussion, research, prototype or unblock."
    ),
    click.option(
        "--interaction", required=True, metavar="MODE", help="hitl if it needs a person, else afk."
    ),
    click.option("--question", metavar="TEXT", help="The question in full. Default: the title."),
    click.option(
        "--blocked-by", multiple=True, callback=_numbers, metavar="N,N", help="Its blockers."
    ),
    click.option("--owner", metavar="NAME", help="Who looks after it."),
)


@command("new", "map new Billing --destination 'Invoices go out monthly' --fog 'Tax abroad'")
@click.argument("name")
@click.option("--destination", required=True, metavar="TEXT", help="Where the effort is going.")
@click.option("--note", "notes", multiple=True, metavar="TEXT", help="A note. Repeatable.")
@click.option("--fog", multiple=True, metavar="TEXT", help="What is still unclear. Repeatable.")
@click.option("--out-of-scope", multiple=True, metavar="TEXT", help="WHAT — WHY. Repeatable.")
@click.option("--ttl", metavar="TIME", help="How long a claim holds. Default: 24h.")
@click.option("--local", type=path, metavar="DIR", help="Default: .docs/decision-maps/NAME.")
@click.option("--github", is_flag=True, help="Keep it in GitHub issues.")
@remote_options
@_degraded
@json_option
def new(name: str, destination: str, **options: Any) -> None:
    """Start a map with its five sections."""
    answer(open_base().new_map(name, destination, **options).frontier(), views.overview)


@command("add", "map add 'Which currency?' --type discussion --interaction hitl --blocked-by 1")
@click.argument("title")
@_ticket_options
@_on_map
def add(decision_map: "DecisionMap", title: str, **options: Any) -> None:
    """Add a ticket: one sharp question."""
    answer(decision_map.add(title, **options), views.changed("Added"))


@command("block", "map block 3 --by 1,2")
@_number
@click.option(
    "--by", required=True, multiple=True, callback=_numbers, metavar="N,N", help="The blockers."
)
@_on_map
def block(decision_map: "DecisionMap", number: int, by: list[int]) -> None:
    """Make a ticket wait for others."""
    answer(decision_map.block(number, by), views.changed("Blocked"))


@command("fog", "map fog", "map fog 'Refunds across currencies'")
@click.argument("patches", nargs=-1, metavar="[TEXT]...")
@_on_map
def fog(decision_map: "DecisionMap", patches: tuple[str, ...]) -> None:
    """List the fog, or note what cannot be put as a question yet."""
    answer(decision_map.fog(*patches), views.fog)


@command("graduate", "map graduate 1 'Who files VAT?' --type research --interaction afk")
@click.argument("patch", metavar="FOG")
@click.argument("title")
@_ticket_options
@_on_map
def graduate(decision_map: "DecisionMap", patch: str, title: str, **options: Any) -> None:
    """Turn one patch of fog into a ticket.

    FOG is its number in `map fog`, or words that only it has.
    """
    answer(decision_map.add(title, from_fog=patch, **options), views.changed("Added"))


@command("exclude", "map exclude Dunning --reason 'Another team owns it.'")
@click.argument("what", metavar="TEXT")
@click.option("--reason", required=True, metavar="TEXT", help="Why it is left out.")
@_on_map
def exclude(decision_map: "DecisionMap", what: str, reason: str) -> None:
    """Put something out of scope, with the reason.

    For a ticket, use `map close --as out-of-scope`.
    """
    answer(decision_map.exclude(what, reason), views.excluded(what))


@command(
    "claim",
    "map claim --local .docs/decision-maps/billing 1 --session agent-7",
    "map claim --session agent-7 --afk",
)
@click.argument("number", type=_Number(), required=False)
@_session
@click.option("--afk", is_flag=True, help="With no NUMBER: the first that needs no person.")
@click.option("--owner", metavar="NAME", help="The visible owner. Default: you.")
@click.option("--reason", metavar="TEXT", help="Why a stale claim is pre-empted.")
@_on_map
def claim(
    decision_map: "DecisionMap", number: int | None, session: str, afk: bool, **options: Any
) -> None:
    """Claim a ticket before working on it, by default the frontier's first.

    Exits with 0 for the one session that wins, and with 1 for every other.
    """
    if number is None:
        result = decision_map.claim_next(session, afk=afk, **options)
    elif afk:
        raise InputError("usage", "--afk picks a ticket, and so does NUMBER.", "Leave one out.")
    else:
        result = decision_map.claim(number, session, **options)
    answer(result, views.changed("Claimed"))


@command("release", "map release 1 --session agent-7")
@_number
@_session
@_on_map
def release(decision_map: "DecisionMap", number: int, session: str) -> None:
    """Give up your claim on a ticket."""
    answer(decision_map.release(number, session), views.changed("Released"))


@command(
    "close",
    "map close 1 --session agent-7 --answer 'Euros only.' --by finance-lead",
    "map close 2 --as out-of-scope --answer 'Another team owns dunning.'",
)
@_number
@click.option("--answer", "said", required=True, metavar="TEXT", help="The decision or evidence.")
@click.option(
    "--as",
    "closure",
    default="resolved",
    metavar="PATH",
    help="resolved (the default), out-of-scope or invalidated.",
)
@click.option("--session", metavar="ID", help="The session that holds the claim.")
@click.option("--by", metavar="NAME", help="The person who answered. A hitl ticket needs one.")
@click.option("--gist", metavar="TEXT", help="For the map's pointer. Default: the answer's start.")
@_on_map
def close(decision_map: "DecisionMap", number: int, said: str, **options: Any) -> None:
    """Close one ticket, and point to it from the map."""
    answer(decision_map.close(number, said, **options), views.changed("Closed"))


@command(
    "frontier", "map frontier --local .docs/decision-maps/billing --afk", "map frontier --map 42"
)
@click.option("--afk", is_flag=True, help="List only the tickets that need no person.")
@_on_map
def frontier(decision_map: "DecisionMap", afk: bool) -> None:
    """Show the map's state and the tickets that can be claimed."""
    answer(decision_map.frontier(afk=afk), views.overview)


@command("verify", "map verify", "map verify --repair")
@click.option("--repair", is_flag=True, help="Mend pointers, the index and leftover locks.")
@_on_map
def verify(decision_map: "DecisionMap", repair: bool) -> int:
    """Check the map against its tickets.

    Exits with 1 while an error or a warning is left.
    """
    report = decision_map.verify(repair=repair)
    answer(report, views.verified)
    return 0 if report["ok"] else 1


@command("graph", "map graph", "map graph --format dot")
@click.option("--format", default="mermaid", metavar="NAME", help="mermaid (the default) or dot.")
@_on_map
def graph(decision_map: "DecisionMap", format: str) -> None:
    """Draw the tickets, their blockers and the fog."""
    result = {"format": format, "diagram": decision_map.graph(format)}
    answer(result, lambda _: write(result["diagram"]))


@command("import", "map import --map 42")
@issue_option
@remote_options
@_degraded
@imports
def import_(base: KnowledgeBase, message: str | None, dry_run: bool, **place: Any) -> None:
    """Copy a map from GitHub into the store.

    Run it after `decisis import`, and it links the bundles and dossiers that came from its tickets.
    """
    if place["issue"] is None:
        hint = "Give --map N. `decisis import` reads a local one."
        raise InputError("usage", "No map on GitHub is named.", hint)
    answer(base.map(**place).import_(message=message, dry_run=dry_run), written)


@command("list", "map list", "map list --from .")
@click.option("--afk", is_flag=True, help="Count only the tickets that need no person.")
@paged()
@reads
def list_maps(base: KnowledgeBase, **options: Any) -> None:
    """List the imported maps with their states."""
    answer(base.maps(**options), views.maps)


@command("pending", "map pending", "map pending --from .")
@paged()
@reads
def pending(base: KnowledgeBase, **page: Any) -> None:
    """List the imported questions that wait for a person."""
    answer(base.pending(**page), views.pending)
