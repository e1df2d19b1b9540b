"""Evaluates a rule on inputs that are given, or that come from the rules it depends on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from pyroaring import BitMap

from ...formats.batches import Untyped, shown
from ...formats.display import one_line, to_json
from ...ontology import facts
from ...ontology.deadline import check_deadline
from ...ontology.documents import Fields
from ...ontology.errors import DecisisError, InputError, nearest, quote
from ...ontology.keywords import name_of
from ...ontology.limits import NESTING
from ...ontology.rules.domains import Domain
from ...ontology.rules.naming import fitting
from ...ontology.rules.predicates import holds
from ...ontology.rules.scalars import LONG_NUMBER, exact, scalar_json
from ...ontology.rules.tables import LogicReader, RowResult, choice_of, table_of
from ...ontology.values import read_data
from ...queries.graph import Graph, edges, marked, reachable
from .external import Permissions, function_of, model_of
from .matching import Firing, RowIndex, decide, result_of, single_result
from .problems import name_rows

if TYPE_CHECKING:
    from .results import Batch, BatchAnswer, BatchFailure, Decided, Evaluation

Values = dict[str, Any]
_SELF_CONTAINED = ("predicate", "table")
"""The styles of logic that need neither a model nor permission to run code."""


class Program(NamedTuple):
    """One entity's logic, compiled to answer. It knows nothing of the graph."""

    domains: Mapping[str, Domain]
    run: Callable[[Values, Values], Decided]
    """Takes the inputs in comparable form, and as they were given."""


class Evaluator:
    """A rule or computation as a function of its inputs. It no longer needs the store."""

    def __init__(self, id: str, fields: Fields, permissions: Permissions) -> None:
        self.id = id
        self._fields = fields
        self._permissions = permissions
        self._needs: list[Evaluator] = []

    @classmethod
    def of(cls, graph: Graph, node: int, permissions: Permissions) -> Evaluator:
        evaluator = cls._linked(graph, node, permissions)
        _ = evaluator._program  # what cannot run says so now, not once for every input
        return evaluator

    @classmethod
    def _linked(cls, graph: Graph, node: int, permissions: Permissions) -> Evaluator:
        start = BitMap([node])
        nodes = start | reachable(graph, "depends_on", start) & marked(graph, facts.LOGIC)
        found = graph.documents(nodes).items()
        made = {n: cls(document.id, document.merged(), permissions) for n, document in found}
        for dependent, needs in edges(graph, "depends_on", nodes).items():
            made[dependent]._needs = [made[need] for need in needs if need in made]
        return made[node]

    def __call__(self, inputs: Mapping[str, Any]) -> Evaluation:
        if type(inputs) is not dict and not isinstance(inputs, Mapping):
            message = f"The inputs must be a mapping of names to values, not {quote(inputs)}."
            raise InputError("bad-input", message, 'Write them as {"amount": 120}.')
        program = self._program
        if inputs.keys() == program.domains.keys():
            return self._run(program, dict(inputs))
        call = _Call(dict(_flattened(inputs)))
        result = self._answer(call, ())
        if required := [done for id, done in call.results.items() if id != self.id]:
            result["required"] = [*required]
        if ignored := [quote(name) for name in inputs if not call.has_used(str(name))]:
            result["notes"] = [f"Not read by {self.id}: {', '.join(ignored)}."]
        return result

    def each(self, records: Iterable[tuple[int, Mapping[str, Any]]]) -> Batch:
        """Answers numbered inputs. One that fails has `error`, and the rest still run."""
        items: list[BatchAnswer | BatchFailure] = []
        for line, inputs in records:
            check_deadline()
            try:
                answer = self(inputs)
                answer.pop("notes", None)
                items.append({"line": line, "inputs": shown(inputs), **answer})
            except DecisisError as error:
                failure = error.to_json()["error"]
                items.append({"line": line, "inputs": shown(inputs), "error": failure})
        failed = sum("error" in item for item in items)
        return {"items": items, "total": len(items), "next_cursor": None, "failed": failed}

    def reads(self, name: str) -> bool:
        """Whether it, or a rule that it depends on, has an input of this name."""
        rules: list[Evaluator] = [self]
        for rule in rules:
            rules += (need for need in rule._needs if need not in rules)
            logic = rule._fields["logic"]
            if rule is self or logic["style"] in _SELF_CONTAINED:
                with suppress(DecisisError):
                    if fitting(name, rule._program.domains):
                        return True
        return False

    @cached_property
    def _program(self) -> Program:
        return _compile(self.id, self._fields, self._permissions)

    def _answer(self, call: _Call, path: tuple[str, ...]) -> Evaluation:
        if self.id in path or len(path) > NESTING:
            message = f"{' needs '.join([*path, self.id])}, which is a cycle or too long a chain."
            raise InputError("dependency-cycle", message, "Give one of these values as an input.")
        if self.id not in call.results:
            program = self._program
            given = call.take(program.domains)
            for key, domain in program.domains.items():
                if key not in given:
                    given[key] = self._obtain(key, domain, call, (*path, self.id))
            call.results[self.id] = self._run(program, given)
        return call.results[self.id]

    def _obtain(self, key: str, domain: Domain, call: _Call, path: tuple[str, ...]) -> Any:
        offers = [(need, pick) for need in self._needs if (pick := need._offer(key))]
        if len(offers) > 1:
            message = f"{key} could come from {' or '.join(need.id for need, _ in offers)}."
            raise InputError("ambiguous-input", message, "Give it as an input, or rename one.")
        if offers:
            need, pick = offers[0]
            return pick(need._answer(call, path)["value"])
        if domain.optional:
            return None
        hint = f"Give it, as in --input {name_of(key)}=VALUE."
        if close := nearest(name_of(key), [n for n in call.given if not call.has_used(n)], 1):
            hint = f"Is {quote(close[0])} meant for it?"
        raise InputError("missing-input", f"{self.id} needs the input {key}.", hint)

    def _offer(self, key: str) -> Callable[[Any], Any] | None:
        """How its value gives the input `key` of a dependent, if it does."""
        fields = self._fields
        own = [name_of(self.id), *filter(None, [fields.get("title")])]
        columns = [o["name"] for o in fields["logic"].get("outputs", ()) if o.get("name")]
        if len(columns) < 2:
            names = [*own, *columns, *fields.get("produces", ())]
            return (lambda value: value) if fitting(key, names) else None
        for column in columns:
            if fitting(key, [column, *(f"{name}.{column}" for name in own)]):
                return lambda value, name=column: value.get(name) if type(value) is dict else value
        return None

    def _run(self, program: Program, given: dict[str, Any]) -> Evaluation:
        values = {}
        for key, domain in program.domains.items():
            try:
                if type(given[key]) is Untyped:
                    given[key] = given[key].as_json(domain)
                values[key] = domain.read(given[key])
            except ValueError as error:
                joint = " " if str(error).startswith("must") else ": "
                message = f"The input {key} of {self.id}{joint}{error}."
                raise InputError("bad-input", message, "Correct the value.") from None
        return {"id": self.id, **program.run(values, given)}


def needed_inputs(graph: Graph, node: int) -> dict[str, tuple[Domain, str]]:
    """Returns the inputs that no rule supplies, each with its domain and the rule that reads it."""
    needed: dict[str, tuple[Domain, str]] = {}
    rules = [Evaluator._linked(graph, node, Permissions())]
    for rule in rules:
        for key, domain in _domains(rule).items():
            suppliers = [need for need in rule._needs if need._offer(key)]
            if len(suppliers) == 1 and suppliers[0]._fields["logic"]["style"] in _SELF_CONTAINED:
                rules += (supplier for supplier in suppliers if supplier not in rules)
            else:
                needed.setdefault(key, (domain, rule.id))
    return needed


def _domains(rule: Evaluator) -> Mapping[str, Domain]:
    """Returns the domains of a rule's inputs, or only their names if it cannot be compiled here."""
    fields = rule._fields
    if fields["logic"]["style"] in _SELF_CONTAINED:
        with suppress(DecisisError):
            return rule._program.domains
    return dict.fromkeys(fields.get("inputs") or fields.get("consumes") or ["input"], Domain())


class _Call:
    """One evaluation: what was given, what of it was read, and what has been answered."""

    def __init__(self, given: dict[str, Any]) -> None:
        self.given = given
        self.results: dict[str, Evaluation] = {}
        self._used: set[str] = set()

    def has_used(self, name: str) -> bool:
        return any(used == name or used.startswith(f"{name}.") for used in self._used)

    def take(self, keys: Iterable[str]) -> dict[str, Any]:
        sources: dict[str, str] = {}
        for name in self.given:
            found = fitting(name, keys)
            if len(found) > 1:
                message = f"The input {quote(name)} is ambiguous: it fits {' and '.join(found)}."
                raise InputError("ambiguous-input", message, "Give its whole keyword.")
            if found and sources.setdefault(found[0], name) != name:
                message = f"{found[0]} is given twice: as {sources[found[0]]} and as {name}."
                raise InputError("ambiguous-input", message, "Keep one of the two.")
        self._used.update(sources.values())
        return {key: self.given[name] for key, name in sources.items()}


def _flattened(inputs: Mapping[Any, Any], path: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    """DMN reads `claim.type` from `{"claim": {"type": ...}}`."""
    for name, value in inputs.items():
        yield ".".join((*path, str(name))), value
        if isinstance(value, Mapping) and LONG_NUMBER not in value and len(path) < NESTING:
            yield from _flattened(value, (*path, str(name)))


def _compile(id: str, fields: Mapping[str, Any], permissions: Permissions) -> Program:
    if "logic" not in fields:
        hint = "Give it `logic`: a predicate, a table, an instruction for a model, or a function."
        raise InputError("no-logic", f"{id} has no logic to run.", hint)
    style = fields["logic"]["style"]
    try:
        if style in ("llm", "code"):
            return _delegated(id, fields, permissions)
        return _predicate(id, fields) if style == "predicate" else _table(id, fields)
    except ValueError as error:
        hint = "Mend its logic. If another rule needs its value, give that value as an input."
        raise InputError("unsupported-logic", f"{id} cannot be run: {error}.", hint) from None


def _table(id: str, fields: Mapping[str, Any]) -> Program:
    table = table_of(fields)
    index = RowIndex(table)

    def run(values: Values, given: Values) -> Decided:
        hit = decide(table, index.matching(values))
        if hit.failure:
            shown = {k: scalar_json(table.domains[k].type, value) for k, value in values.items()}
            raise _failure(id, hit, one_line(to_json(shown), 400))
        for answer in hit.answers:
            _require_declared(id, answer)
        return result_of(table, hit)

    return Program(table.domains, run)


def _predicate(id: str, fields: Mapping[str, Any]) -> Program:
    choice = choice_of(fields)

    def run(values: Values, given: Values) -> Decided:
        answer = choice.then if holds(choice.predicate, values) else choice.otherwise
        _require_declared(id, answer)
        return single_result(answer, [])

    return Program(choice.domains, run)


def _delegated(id: str, fields: Mapping[str, Any], permissions: Permissions) -> Program:
    logic, reader = fields["logic"], LogicReader(fields)
    if logic["style"] == "code":
        ask = function_of(id, logic["function"], permissions)
    else:
        ask = model_of(id, fields, permissions)
    declared = fields.get("inputs") or fields.get("consumes") or ()
    domains = {reader.key_of(key): Domain(nullable=True) for key in declared} | reader.domains

    def run(values: Values, given: Values) -> Decided:
        try:
            inputs = read_data(exact({key: given.get(key) for key in domains}))
        except ValueError as error:
            raise InputError("bad-input", f"An input: {error}.", "Correct it.") from None
        said = ask(inputs)
        try:
            answer = reader.answer(read_data(exact(said)))
        except ValueError:
            answer = RowResult(None, repr(said), declared=False)
        _require_declared(id, answer)
        return single_result(answer, [])

    return Program(domains, run)


def _require_declared(id: str, answer: RowResult) -> None:
    if not answer.declared:
        message = f"{id} yields {quote(answer.value)}, which is not among its outcomes."
        raise InputError("outside-outcomes", message, "Declare it, or correct the logic.")


def _failure(id: str, hit: Firing, shown: str) -> InputError:
    if hit.failure == "gap":
        hint = f"Add a row or a `default`. `decisis prove {id}` finds the gaps."
        return InputError("no-match", f"No row of {id} matches {shown}.", hint)
    rows = [row + 1 for row in hit.rows]
    message = f"In {id}, {name_rows(rows)} match {shown}, which its hit policy forbids."
    return InputError("overlap", message, "Narrow a row, or set `hit: first`.", rows=rows)
