"""Keep the evidence for a decision, and hand it to a person when evidence cannot decide."""

from functools import partial
from typing import Any

import click

from ....engine import RefusedError
from ..options import command, json_option, open_base, paged, together
from ..output import answer, print_json, print_lines, styled, tell, wants_json
from ..planning_options import WAITING, path, place_options, precedent_options
from ..views import dossiers as views
from ..views.check import report as check_report

_in_folder = together(
    click.option("--in", "folder", type=path, metavar="DIR", help="Default: decisions."),
    json_option,
)
_name = click.argument("name", metavar="DOSSIER")


def _told(result: Any) -> int:
    answer(result, views.dossier)
    return WAITING if result["status"] == "awaiting-user" else 0


@command(
    "new",
    "dossier new 'What format should tokens use?' --origin 'INTERFACES§5.2'",
    "dossier new --ticket 3 --research research.json",
    "dossier new --bundle .harness/features/checkout --item DEC-001",
)
@click.argument("question", required=False)
@click.option("--origin", metavar="ARTIFACT§SECTION", help="Where the question stands.")
@click.option("--source", type=path, metavar="FILE", help="The artifact, if it has another name.")
@click.option("--cite", multiple=True, type=path, help="An input that must exist.")
@click.option("--research", type=path, metavar="FILE", help="Write it whole, from JSON or YAML.")
@click.option("--slug", metavar="WORDS", help="Default: words of the question.")
@click.option("--supersedes", multiple=True, metavar="DOSSIER", help="One that it replaces.")
@click.option("--ticket", type=click.IntRange(0), metavar="N", help="Start from a map's ticket.")
@place_options
@click.option("--bundle", type=path, metavar="DIR", help="The bundle of --item.")
@click.option("--item", metavar="ID", help="Start from a bundle's item.")
@precedent_options
@_in_folder
def new(folder: str | None, db: str | None, sources: tuple[str, ...], **options: Any) -> int:
    """Start the next dossier, unless the question has one.

    \b
    The research may have these keys:
      questions       [{origin, text}], for a batch
      title, kind, status, context, decision, rationale, recommendation, depends_on
      options         [{name, description, pros, cons, tradeoff}]
      evidence        web: [{query, summary, url}]
                      codebase: [{search, location, excerpt, implication}]
                      runtime: [{toolchain, command, output, implication, files}]
                      prior_decisions: [{id, relevance, quote}]
      implications    [{artifact, section, change}], or [] if nothing changes
      reversal_cost, reversal_reasoning, open_questions

    Research with no `decision` is handed to a person. Exits with 1 for a duplicate, and with 3
    while a person's answer is awaited.
    """
    try:
        return _told(open_base(db, sources).dossiers(folder).new(**options))
    except RefusedError as error:
        if "see" not in error.details:
            raise
        print_json(error.to_json()) if wants_json() else print_lines([styled(error.message)])
        tell(error.hint, label="hint")
        return WAITING if error.code == "awaiting-user" else 1


@command("lint", "dossier lint", "dossier lint decisions/D-001-token-format --strict")
@click.argument("paths", nargs=-1, type=path, metavar="[PATH]...")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@json_option
def lint(paths: tuple[str, ...], strict: bool) -> int:
    """Check dossiers against their checklist."""
    report = open_base().lint_dossiers(*paths, strict=strict)
    answer(report, partial(check_report, verbose=True))
    return 0 if report["ok"] else 1


@command("ask", "dossier ask D-001 --recommendation 'B, since it needs no new library'")
@_name
@click.option("--recommendation", metavar="TEXT", help="Your lean, as advice only.")
@click.option("--depends-on", metavar="TEXT", help="A question that must be decided first.")
@_in_folder
def ask(name: str, folder: str | None, **options: Any) -> int:
    """Hand a proposed dossier to a person.

    Exits with 3, since their answer is then awaited.
    """
    return _told(open_base().dossiers(folder).ask(name, **options))


@command(
    "answer", "dossier answer D-001 'B — smaller tokens' --by api-lead", "dossier answer D-002"
)
@_name
@click.argument("response", required=False)
@click.option("--by", metavar="NAME", help="Who answers. Default: you.")
@_in_folder
def answer_dossier(name: str, response: str | None, by: str | None, folder: str | None) -> int:
    """Accept a dossier on a person's answer.

    With no RESPONSE it completes a file in which they have set `user_response`.
    """
    return _told(open_base().dossiers(folder).answer(name, response, by=by))


@command("accept", "dossier accept D-001")
@_name
@_in_folder
def accept(name: str, folder: str | None) -> int:
    """Accept a proposed dossier on its evidence."""
    return _told(open_base().dossiers(folder).accept(name))


@command("supersede", "dossier supersede D-001 --by D-004 --reason 'Tokens grew too large'")
@_name
@click.option("--by", required=True, metavar="DOSSIER", help="Its successor.")
@click.option("--reason", metavar="TEXT", help="Why it is replaced.")
@_in_folder
def supersede(name: str, by: str, reason: str | None, folder: str | None) -> None:
    """Replace one dossier by another, in both files."""
    answer(open_base().dossiers(folder).supersede(name, by, reason), views.dossier)


@command("abandon", "dossier abandon D-002 --reason 'The feature was dropped'")
@_name
@click.option("--reason", required=True, metavar="TEXT", help="Why it no longer matters.")
@_in_folder
def abandon(name: str, reason: str, folder: str | None) -> int:
    """End a dossier whose question no longer matters."""
    return _told(open_base().dossiers(folder).abandon(name, reason))


@command("pending", "dossier pending")
@paged()
@_in_folder
def pending(folder: str | None, **page: Any) -> None:
    """List the dossiers that are not settled, and what each needs."""
    answer(open_base().dossiers(folder).pending(**page), views.pending)
