"""`decisis author`: the questions of its seven phases. They go to standard error."""

import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, TypeVar

import click

from ...engine import InputError, KnowledgeBase, RefusedError
from ...engine.logic.author import Proposal
from ...formats.display import counted, one_line
from ...formats.yaml_json import dump_yaml, load_yaml
from ...ontology.errors import first_few, quote
from ...ontology.keywords import name_of, parse_keyword, slug
from ...ontology.rules.cells import parse_test
from ...ontology.rules.naming import match
from ...ontology.values import read_text
from ...ontology.vocabulary import TYPES
from .output import answer, end_progress, styled, tell, write
from .views.check import finding_lines
from .views.logic import region
from .views.writes import written

Read = TypeVar("Read")
_MOST_SHOWN = 12
_REGISTERING = {
    "authority": {"kind": "Kind", "statement": "What it requires", "source": "Where it is written"},
    "risk": {"title": "What can go wrong"},
    "realization": {"kind": "Kind, such as service or function"},
}


class Interview:
    def __init__(self, base: KnowledgeBase) -> None:
        end_progress()
        self._base = base
        self._proposal = Proposal(base)
        self._answers: list[str] = []

    def run(self, as_yaml: bool) -> None:
        phases = (
            ("The question", self._question),
            ("Decision or computation", self._decision_or_computation),
            ("Inputs", self._inputs),
            ("Outcomes", self._outcomes),
            ("Authority and risk", self._governance),
            ("Logic and realizations", self._logic_and_realizations),
            ("Dry run", self._dry_run),
        )
        # Some versions of click print a prompt's last character on standard output.
        with redirect_stdout(sys.stderr):
            for number, (title, phase) in enumerate(phases, 1):
                click.echo(f"\n{styled(f'{number}/{len(phases)}  {title}', bold=True)}", err=True)
                phase()
            ending = "yaml" if as_yaml else _choose("Finish with", ("store", "yaml", "nothing"))
        document = self._proposal.document()
        if ending == "store":
            try:
                return answer(self._base.add(document), written)
            except (InputError, RefusedError) as error:
                tell(f"{error.message} Here is the YAML instead.", "warning", "yellow")
        if ending == "nothing":
            raise click.Abort
        return answer({"document": document}, lambda _: write(dump_yaml(document)))

    def _question(self) -> None:
        proposal = self._proposal
        proposal.fields["question"] = question = _ask("Question, in one sentence")
        proposal.domain = domain = _ask("Domain, such as payments", lambda t: slug(name_of(t)))
        _ask(
            "Short name",
            lambda name: proposal.set_id(proposal.keyword(name, f"decision.{domain}")),
            "-".join(slug(question).split("-")[:6]),
        )
        kinds = self._keywords("Sort of decision, such as routing", "decision")
        proposal.fields["aspects"] = [f"domain/{domain}", *kinds]

    def _decision_or_computation(self) -> None:
        _say("A decision picks one of a closed set of answers. A score or a text is a computation.")
        self._answers = _ask("Its possible answers, with commas between", _split, "")
        if not self._proposal.is_decision(self._answers):
            _say("With fewer than two answers it computes a value, so it becomes a computation.")
            self._proposal.become_computation()

    def _inputs(self) -> None:
        key = "inputs" if self._is_rule else "consumes"
        prompt = "What it needs to know, such as refund/amount"
        self._proposal.fields[key] = self._keywords(prompt, self._proposal.domain)

    def _outcomes(self) -> None:
        proposal = self._proposal
        if not self._is_rule:
            proposal.fields["produces"] = self._keywords("What it produces", proposal.domain)
            return
        _list("In use", proposal.known("outcome"))
        outcomes: list[str] = []
        for said in self._answers:
            outcomes.append(self._outcome(said, outcomes))
        proposal.fields["outcomes"] = outcomes
        duplicates = proposal.duplicates()
        for close in duplicates[:3]:
            overlap = f"{close['id']} overlaps by {close['overlap']:.0%}: {close.get('title', '')}"
            tell(one_line(overlap), "warning", "yellow")
        if duplicates and not _confirm("Add yours, rather than extend that one?"):
            raise click.Abort

    def _outcome(self, said: str, taken: list[str]) -> str:
        proposal = self._proposal

        def read(text: str) -> str:
            if (keyword := proposal.keyword(text, "outcome")) in taken:
                raise ValueError(f"{keyword} is one of its outcomes already")
            return keyword

        outcome = proposal.keyword(parse_keyword(said) or slug(said), "outcome")
        if outcome not in taken and (users := proposal.count_users(outcome)):
            _say(f"{outcome} is reused: {counted(users, 'decision')} can yield it.")
            return outcome
        alike = [other for other in proposal.outcomes_like(outcome) if other not in taken]
        _say(
            f"{outcome} would be new" + (f", and is close to {', '.join(alike)}." if alike else ".")
        )
        return _ask(f"Keyword for {said}", read, next(iter(alike), outcome))

    def _governance(self) -> None:
        if not self._is_rule:
            _say("A computation has none: they belong to the decisions that use it.")
            return
        self._links("mandated_by", "authority", "What requires it")
        self._links("mitigates", "risk", "What it guards against")

    def _logic_and_realizations(self) -> None:
        self._logic()
        if self._is_rule:
            self._links("realized_by", "realization", "What carries it out")
            is_live = self._proposal.fields["realized_by"] and _confirm("Is it in force already?")
            self._proposal.fields["status"] = "active" if is_live else "proposed"

    def _logic(self) -> None:
        bodies: dict[str, Callable[[], dict[str, Any]]] = {
            "table": self._table,
            "predicate": self._predicate,
            "llm": lambda: {"instruction": _ask("Instruction for the model")},
            "code": lambda: {"function": _ask("Function, as package.module:name")},
        }
        styles = list(bodies) if self._is_rule else ["table", "code"]
        while (style := _choose("Logic", (*styles, "none"))) != "none":
            try:
                problems = self._proposal.set_logic({"style": style, **bodies[style]()})
            except InputError as error:
                tell(error.message, "error", "red")
                continue
            for problem in problems:
                where = region(problem)
                said = problem["message"] + (f" That is when {where}." if where else "")
                tell(one_line(said), "warning", "yellow")
            if not problems or not _confirm("Enter the logic again?", True):
                return
        self._proposal.fields.pop("logic", None)

    def _table(self) -> dict[str, Any]:
        fields = self._proposal.fields
        _say("A test is such as <= 100, [1..5), gold or not(a, b); - matches anything.")
        rows: list[dict[str, Any]] = []
        while not rows or _confirm("Another row?", True):
            keys = fields.get("inputs") or fields.get("consumes") or ()
            when = {key: _ask(f"Row {len(rows) + 1}, {key}", _cell, "-") for key in keys}
            then = _ask(f"Row {len(rows) + 1} gives", self._result)
            rows.append(
                {"when": {k: cell for k, cell in when.items() if cell != "-"}, "then": then}
            )
        hit = _choose("When rows overlap", ("unique", "first", "priority", "any", "collect"))
        return {"rows": rows} if hit == "unique" else {"hit": hit, "rows": rows}

    def _predicate(self) -> dict[str, Any]:
        fields = self._proposal.fields
        inputs, outcomes = fields["inputs"], fields["outcomes"]
        key = _ask("Input", lambda text: match(text, inputs) or text, next(iter(inputs), None))
        operator = _choose("Test", ("equals", "not-equals", "<", "<=", ">", ">=", "in", "present"))
        logic = {"key": key, "op": operator}
        if operator != "present":
            logic["value"] = _ask("Value", lambda t: _value(f"[{t}]" if operator == "in" else t))
        logic["then"] = then = _ask("If so", self._result, outcomes[0])
        return logic | {
            "else": _ask("If not", self._result, next(o for o in outcomes if o != then))
        }

    def _result(self, text: str) -> Any:
        if not self._is_rule:
            return _value(text)
        outcomes = self._proposal.fields["outcomes"]
        as_first_said = dict(zip(self._answers, outcomes, strict=True))
        if outcome := as_first_said.get(text) or match(text, outcomes):
            return outcome
        raise ValueError(f"Its outcomes are {', '.join(outcomes)}")

    def _links(self, link: str, type_name: str, prompt: str) -> None:
        proposal = self._proposal
        _list(f"Known {TYPES[type_name].plural}", proposal.known(type_name))

        def read(text: str) -> list[tuple[str, bool]]:
            found = [(name, proposal.find(name, type_name)) for name in _split(text)]
            namespace = f"{type_name}.{proposal.domain}"
            return [(id or proposal.keyword(name, namespace), bool(id)) for name, id in found]

        named = _ask(prompt, read, "")
        for id, exists in named:
            if not exists and _confirm(f"{id} is not there yet. Register it too?", True):
                asked = _REGISTERING[type_name].items()
                fields = {key: _field(type_name, key, text) for key, text in asked}
                proposal.companions[id] = (type_name, fields)
        proposal.fields[link] = [id for id, _ in named]

    def _dry_run(self) -> None:
        while True:
            document = self._proposal.document()
            _say(dump_yaml(document))
            try:
                _show(self._base.add(document, dry_run=True)["findings"])
                return _say("It passes. Nothing has been written yet.")
            except RefusedError as error:
                if not any(finding["invariant"].startswith("logic-") for finding in error.findings):
                    raise
                _show(error.findings)
                _say("It would be refused like this, so enter its logic again.")
                self._logic()

    def _keywords(self, prompt: str, namespace: str) -> list[str]:
        def read(text: str) -> list[str]:
            return list(dict.fromkeys(self._proposal.keyword(t, namespace) for t in _split(text)))

        return _ask(prompt, read, "")

    @property
    def _is_rule(self) -> bool:
        return self._proposal.type == "decision"


@contextmanager
def _answering(prompt: str) -> Iterator[None]:
    """click takes the end of input for Ctrl-C, but a script that ran short has made a mistake."""
    try:
        yield
    except click.Abort as abort:
        click.echo(err=True)
        if not isinstance(abort.__context__, EOFError):
            raise
        message = f"The input ended at {quote(one_line(prompt))}. Nothing was written."
        hint = "Give one line for each question; an empty line takes the default."
        raise InputError("input-ended", message, hint) from None


def _ask(prompt: str, read: Callable[[str], Read] = str, default: str | None = None) -> Read:
    """Asks until `read` takes the answer."""
    while True:
        label = f"  {one_line(prompt)}"
        if default == "":
            label += " (optional)"
        with _answering(prompt):
            text = click.prompt(label, default, show_default=bool(default), err=True)
        try:
            if (text := read_text(text).strip()) or default is not None:
                return read(text)
        except InputError as error:
            tell(f"{error.message} {error.hint}", "error", "red")
        except ValueError as error:
            tell(str(error), "error", "red")


def _choose(prompt: str, choices: tuple[str, ...]) -> str:
    options = click.Choice(choices, case_sensitive=False)
    with _answering(prompt):
        return click.prompt(f"  {prompt}", choices[0], type=options, err=True)


def _confirm(prompt: str, default: bool = False) -> bool:
    with _answering(prompt):
        return click.confirm(f"  {one_line(prompt)}", default, err=True)


def _field(type_name: str, key: str, prompt: str) -> str:
    kind = TYPES[type_name].fields[key].kind
    if choices := kind.schema.get("enum"):
        return _choose(prompt, tuple(choices))
    return _ask(prompt, kind.read, "")


def _cell(text: str) -> str:
    parse_test(text)
    return text or "-"


def _value(text: str) -> Any:
    return next(iter(load_yaml(text, "The value")), None)


def _split(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))


def _say(text: str) -> None:
    for line in text.splitlines():
        click.echo(styled(f"  {line}", dim=True), err=True)


def _list(heading: str, ids: list[str]) -> None:
    if ids:
        text = f"{heading}: {first_few(ids, _MOST_SHOWN)}"
        _say(textwrap.fill(text, 76, subsequent_indent="  ", break_on_hyphens=False))


def _show(findings: list[Any]) -> None:
    for line in finding_lines(findings, verbose=False):
        click.echo(line, err=True)
