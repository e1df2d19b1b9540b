"""One entity's logic, made ready to answer. It knows nothing of the graph."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ...formats.plain import one_line, to_json
from ...ontology.errors import InputError, quote
from ...ontology.rules.domains import Domain
from ...ontology.rules.predicates import holds
from ...ontology.rules.scalars import exact, scalar_json
from ...ontology.rules.tables import Answer, LogicReader, choice_of, table_of
from ...ontology.values import read_data
from .external import Permissions, function_of, model_of
from .matching import Hit, Index, decide, result_of, single_result
from .proofs import name_rows

Values = dict[str, Any]


class Program(NamedTuple):
    domains: Mapping[str, Domain]
    run: Callable[[Values, Values], dict[str, Any]]
    """Takes the inputs in comparable form, and as they were given."""


def program_of(id: str, fields: Mapping[str, Any], permissions: Permissions) -> Program:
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
    index = Index(table)

    def run(values: Values, given: Values) -> dict[str, Any]:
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

    def run(values: Values, given: Values) -> dict[str, Any]:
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

    def run(values: Values, given: Values) -> dict[str, Any]:
        try:
            inputs = read_data(exact({key: given.get(key) for key in domains}))
        except ValueError as error:
            raise InputError("bad-input", f"An input: {error}.", "Correct it.") from None
        said = ask(inputs)
        try:
            answer = reader.answer(read_data(exact(said)))
        except ValueError:
            answer = Answer(None, repr(said), declared=False)
        _require_declared(id, answer)
        return single_result(answer, [])

    return Program(domains, run)


def _require_declared(id: str, answer: Answer) -> None:
    if not answer.declared:
        message = f"{id} yields {quote(answer.value)}, which is not among its outcomes."
        raise InputError("outside-outcomes", message, "Declare it, or correct the logic.")


def _failure(id: str, hit: Hit, shown: str) -> InputError:
    if hit.failure == "gap":
        hint = f"Add a row or a `default`. `decisis prove {id}` finds the gaps."
        return InputError("no-match", f"No row of {id} matches {shown}.", hint)
    rows = [row + 1 for row in hit.rows]
    message = f"In {id}, {name_rows(rows)} match {shown}, which its hit policy forbids."
    return InputError("overlap", message, "Narrow a row, or set `hit: first`.", rows=rows)
