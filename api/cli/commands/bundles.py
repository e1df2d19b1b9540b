"""Sort an epic's questions, and ask a person once for the few that matter."""

import sys
from typing import TYPE_CHECKING, Any

import click

from ....engine import InputError, RefusedError
from ..options import command, json_option, open_base, together
from ..output import answer, print_json, print_lines, tell, wants_json
from ..planning_options import WAITING, issue_option, path, precedent_options, remote_options
from ..views import bundles as views

if TYPE_CHECKING:
    from ....engine.planning.bundles.bundle import Bundle

_in_bundle = together(
    click.argument("folder", type=path, metavar="DIR"), precedent_options, json_option
)


def _open(folder: str, db: str | None, sources: tuple[str, ...]) -> "Bundle":
    return open_base(db, sources).bundle(folder)


@command("new", "bundle new checkout --budget 1")
@click.argument("epic")
@click.option("--in", "folder", type=path, metavar="DIR", help="Default: .harness/features/EPIC.")
@click.option("--stage", default="CLARIFY", metavar="NAME", help="Default: CLARIFY.")
@click.option("--budget", type=click.IntRange(0), metavar="N", help="Interrupts. Default: 2.")
@json_option
def new(epic: str, **options: Any) -> None:
    """Start an empty bundle."""
    answer(open_base().new_bundle(epic, **options).status(), views.status)


@command(
    "add",
    "bundle add .harness/features/checkout 'Store times in UTC?'"
    " --proposed-default Yes --risk-if-wrong low",
    "bundle add .harness/features/checkout --from-map .docs/decision-maps/billing",
    "bundle add .harness/features/checkout --file findings.json",
)
@_in_bundle
@click.argument("question", required=False)
@click.option("--option", "options", multiple=True, metavar="TEXT", help="An answer. Repeatable.")
@click.option("--proposed-default", metavar="TEXT", help="The proposed default.")
@click.option("--risk-if-wrong", metavar="RISK", help="low, medium, high or critical.")
@click.option("--context", metavar="TEXT", help="What it arises from.")
@click.option("--why-now", metavar="TEXT", help="What it blocks.")
@click.option("--deadline", metavar="TEXT", help="By when it is needed.")
@click.option("--irreversible", is_flag=True, default=None, help="A wrong answer is for good.")
@click.option("--regulated", is_flag=True, default=None, help="A regulation wants it confirmed.")
@click.option("--safe-default", is_flag=True, default=None, help="The default is plainly right.")
@click.option("--waits-on", metavar="STAGE", help="The later stage that will tell.")
@click.option("--category", metavar="NAME", help="must_confirm, assumable or deferrable.")
@click.option("--file", type=path, metavar="FILE", help="Add the items of a JSON list.")
@click.option("--from-map", type=path, metavar="DIR", help="Add a map's hitl frontier.")
@issue_option
@remote_options
def add(
    folder: str,
    db: str | None,
    sources: tuple[str, ...],
    file: str | None,
    from_map: str | None,
    **given: Any,
) -> None:
    """Add questions, and classify them.

    With no --category, the stated facts decide. In doubt a person must confirm.
    """
    remote = {name: given.pop(name) for name in ("issue", "repo", "api_url")}
    item = {name: value for name, value in given.items() if value}
    from_a_map = bool(from_map or remote["issue"])
    if [bool(item), bool(file), from_a_map].count(True) != 1:
        hint = "Give a question with its options, or --file, or --from-map, or --map."
        raise InputError("usage", "Exactly one source of questions is needed.", hint)
    bundle = _open(folder, db, sources)
    result = bundle.add_from_map(from_map, **remote) if from_a_map else bundle.add(file or item)
    answer(result, views.status)


@command(
    "reclassify",
    "bundle reclassify .harness/features/checkout DEC-001 assumable --reason 'A flag undoes it.'",
)
@_in_bundle
@click.argument("id")
@click.argument("category")
@click.option("--reason", required=True, metavar="TEXT", help="Why the category changes.")
@click.option("--proposed-default", metavar="TEXT", help="The default, if it needs a new one.")
def reclassify(
    id: str, category: str, reason: str, proposed_default: str | None, **place: Any
) -> None:
    """Make an item must_confirm, assumable or deferrable."""
    result = _open(**place).reclassify(id, category, reason, proposed_default=proposed_default)
    answer(result, views.status)


@command("packet", "bundle packet .harness/features/checkout")
@_in_bundle
def packet(**place: Any) -> int:
    """Build the one packet of questions for a person.

    It costs an interrupt only if it holds a question that was not asked yet. Exits with 3 if the
    budget is spent.
    """
    try:
        result = _open(**place).packet()
    except RefusedError as error:
        if error.code != "budget-spent":
            raise
        print_json(error.to_json()) if wants_json() else print_lines([views.spent(error.message)])
        tell(error.hint, label="hint")
        return WAITING
    if result:
        answer(result, views.packet)
        for gap in views.gaps(result):
            tell(gap)
    else:
        print_json(None) if wants_json() else print_lines(["Nobody needs to be asked."])
    return 0


@command(
    "answer",
    "bundle answer .harness/features/checkout 'DEC-001=A, DEC-002=Keep both' --by product-lead",
    "bundle answer .harness/features/checkout --precedent",
)
@_in_bundle
@click.argument("reply", nargs=-1, metavar="[ANSWERS]")
@click.option("--by", metavar="NAME", help="Who answers. Default: you.")
@click.option("--precedent", is_flag=True, help="Take the answers of decisions in force.")
def answer_items(reply: tuple[str, ...], by: str | None, precedent: bool, **place: Any) -> None:
    """Take a person's answers.

    An answer is an option's letter, `default`, or free text. With no ANSWERS, each question is
    asked at the terminal, or the reply is read from standard input.
    """
    bundle = _open(**place)
    said: str | dict[str, str] = " ".join(reply)
    if not said and not precedent:
        said = views.interview(bundle.status()) if sys.stdin.isatty() else _piped_reply()
    answer(bundle.answer(said, by=by, precedent=precedent), views.status)


def _piped_reply() -> str:
    from ....formats.decoding import decode, read_stream
    from ....ontology.limits import RECORD_BYTES

    return decode(read_stream(sys.stdin.buffer, "<stdin>", RECORD_BYTES), "<stdin>")


@command("status", "bundle status .harness/features/checkout")
@_in_bundle
def status(**place: Any) -> None:
    """Show every item, its precedent, and the budget."""
    answer(_open(**place).status(), views.status)
