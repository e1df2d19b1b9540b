"""The `eval`, `prove` and `author` commands."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from ....engine import InputError, KnowledgeBase
from ...pairs import parse_pairs
from ..options import command, db_option, from_option, id_argument, json_option, open_base, reads
from ..output import answer
from ..views import logic


@command(
    "eval",
    "eval refund-route --input amount=250",
    """eval card-challenge --inputs '{"order/total": 80, "fraud/score": 0.2}'""",
    "eval refund-route --batch samples/refunds.csv --csv",
)
@id_argument()
@click.option("--inputs", metavar="JSON", help="The inputs, as one JSON object.")
@click.option("--input", "pairs", metavar="KEY=VALUE", multiple=True, help="One input. Repeatable.")
@click.option(
    "--batch",
    metavar="FILE",
    type=click.Path(readable=False, allow_dash=True),
    help="Answer each line of CSV or JSON Lines. With -, read standard input.",
)
@click.option("--csv", "as_csv", is_flag=True, help="Print a batch's answers as CSV.")
@click.option(
    "--allow-code", metavar="PREFIX", multiple=True, help="Let `code` rules run these modules."
)
@click.option("--llm-url", metavar="URL", help="For `llm` rules. Default: DECISIS_LLM_URL.")
@click.option("--llm-model", metavar="NAME", help="Default: DECISIS_LLM_MODEL.")
@reads
def eval_(
    base: KnowledgeBase,
    id: str,
    inputs: str | None,
    pairs: tuple[str, ...],
    batch: str | None,
    as_csv: bool,
    **permissions: Any,
) -> int:
    """Answer a rule from its inputs, and say which rows fired.

    A batch goes on past an input that fails, and then ends with exit code 2.
    """
    if (inputs or pairs) if batch else as_csv:
        message = "--batch goes with --csv, and neither goes with --inputs or --input."
        raise InputError("usage", message, "See `decisis eval --help`.")
    source = sys.stdin.buffer if batch == "-" else batch
    # What a rule's own code prints is not the answer.
    with redirect_stdout(sys.stderr):
        result: Any = (
            base.evaluate_batch(id, source, **permissions)
            if source
            else base.evaluate(id, _inputs(inputs, pairs), **permissions)
        )
    answer(result, logic.batch_as_csv if as_csv else logic.batch if batch else logic.evaluation)
    return 2 if result.get("failed") else 0


def _inputs(text: str | None, pairs: tuple[str, ...]) -> Any:
    from ....formats.batches import Untyped
    from ....formats.yaml_json import load_json

    given = {} if text is None else load_json(text, "--inputs")
    for key, value in parse_pairs(pairs).items():
        if not isinstance(given, dict):
            break
        if isinstance(value, list) or key in given:
            raise InputError("ambiguous-input", f"{key} is given twice.", "Keep one of the two.")
        given[key] = Untyped(value)
    return given


@command(
    "prove",
    "prove card-challenge",
    "prove refund-route goodwill-refund",
    "prove refund-route --against 1",
)
@id_argument()
@id_argument("other", required=False)
@click.option(
    "--against",
    metavar="TX|TIME|PATH",
    help="Show the inputs that it answers otherwise than it did then, or does in that file.",
)
@click.option("--budget", type=click.IntRange(1), metavar="STEPS", help="Default: 3,000,000.")
@reads
def prove(
    base: KnowledgeBase, id: str, other: str | None, against: str | None, budget: int | None
) -> int:
    """Find a rule's gaps and overlaps, or where two rules disagree.

    Each problem comes with an input that shows it, ready for `eval --inputs`. The exit code is 1
    unless the verdict is proved.
    """
    version = against if against is None or _is_moment(against) else Path(against)
    result = base.prove(id, other, against=version, budget=budget)
    answer(result, lambda proof: logic.proof(proof, against))
    return 0 if result["verdict"] == "proved" else 1


def _is_moment(text: str) -> bool:
    return text.isdecimal() or (text[:4].isdecimal() and not Path(text).exists())


@command("author", "author", "author --yaml --from knowledge")
@click.option("--yaml", "as_yaml", is_flag=True, help="Print YAML and write nothing.")
@db_option
@from_option
@click.option("--actor", metavar="NAME", help="Who writes. Default: DECISIS_ACTOR, else you.")
@json_option
def author(as_yaml: bool, **source: Any) -> None:
    """Write a new rule, guided through seven short phases.

    It shows what exists before you add to it, and tries the rule before anything is written.
    Questions go to standard error, so `decisis author --yaml > rule.yaml` works.
    """
    from ..interview import Interview

    Interview(open_base(or_configured=True, **source)).run(as_yaml)
