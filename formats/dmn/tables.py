"""Converts a DMN decision table to native logic."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ...ontology.errors import InputError, error_at, quote
from ...ontology.keywords import parse_keyword, slug
from ...ontology.rules.domains import TYPE_NAMES, read_domain
from ...ontology.rules.naming import input_keyword
from ...ontology.rules.scalars import is_expression
from ...ontology.rules.tables import AGGREGATES, HIT, LogicReader, RowResult, expressions_in
from ...ontology.rules.unary import ANYTHING
from ..xml_elements import Element
from . import feel, own


class Model(NamedTuple):
    """What the decisions of one file share."""

    path: str
    language: str
    item_definitions: dict[str, Element]
    variables: dict[str, str]
    """The type of each input and decision, by name."""

    def language_of(self, element: Element) -> str:
        return element.get("expressionLanguage") or self.language

    def error(self, element: Element, message: str, hint: str) -> InputError:
        return error_at(self.path, element.line, "bad-dmn", message, hint)

    def domain(self, type_name: str, allowed: Element) -> dict[str, Any]:
        """Derives a domain from a type, through its item definitions, and the values allowed."""
        seen = set()
        while (name := type_name.rpartition(":")[2]) in self.item_definitions and name not in seen:
            seen.add(name)
            definition = self.item_definitions[name]
            if definition.get("isCollection") == "true":
                break
            allowed = allowed if allowed.text_of() else definition.first("allowedValues")
            type_name = definition.text_of("typeRef")
        domain: dict[str, Any] = {"type": TYPE_NAMES[name]} if name in TYPE_NAMES else {}
        text, language = allowed.text_of(), self.language_of(allowed)
        if (test := feel.simple_test(text, language)) is ANYTHING:
            return domain
        if test is None:
            return domain | feel.expression(text, language)
        if test.type != read_domain(domain).type:
            domain = {"type": test.type} if test.type else {}
        values = feel.listed_values(test)
        return domain | ({"values": values} if values else {"range": text})


class TableReader:
    def __init__(self, table: Element, name: str, model: Model) -> None:
        self._table = table
        self._name = name
        self._model = model
        self._domains: dict[str, dict[str, Any]] = {}
        self._types: dict[str, str | None] = {}
        self._spellings: dict[str, set[str]] = {}
        self.retyped: list[tuple[int, str]] = []
        """The line of each column whose declared type its cells belie, and what was done."""
        self._keys = [self._input(*numbered) for numbered in enumerate(table.all("input"), 1)]
        self._outputs = list(self._read_outputs())

    def logic(self) -> dict[str, Any]:
        """Returns the logic with each row's result as its value, as a computation has it."""
        rules = enumerate(self._table.all("rule"), 1)
        logic = {
            "style": "table",
            "hit": self._hit(),
            "domains": self._domains,
            "outputs": self._outputs,
            "rows": [self._row(number, rule) for number, rule in rules],
        }
        defaults = [output.first("defaultOutputEntry") for output in self._table.all("output")]
        if any(default.text_of() for default in defaults):
            logic["default"] = self._result(defaults)
        return logic

    def _hit(self) -> str:
        policy = self._table.get("hitPolicy") or "unique"
        if policy.lower() == "collect":
            policy = f"{policy} {self._table.get('aggregation')}".strip()
        try:
            return HIT.read(policy)
        except ValueError:
            message = f"{quote(self._name)} has the unknown hit policy {quote(policy)}."
            raise self._model.error(self._table, message, "Choose one of DMN's.") from None

    def _input(self, number: int, clause: Element) -> str:
        model, source = self._model, clause.first("inputExpression")
        text, language = source.text_of(), model.language_of(source)
        key = clause.get(own("key")) or text
        type_name = source.get("typeRef") or model.variables.get(text, "")
        domain = model.domain(type_name, clause.first("inputValues"))
        domain = self._as_cells_have_it(domain, clause, "inputEntry", number - 1)
        domain |= json.loads(clause.get(own("domain")) or "{}")
        # DMN tells `age` from `Age`, and a keyword does not.
        clashes = self._spellings.get(input_keyword(key), set()) - {key}
        if clashes or not (clause.get(own("key")) or feel.is_name(text, model.variables)):
            key, domain = f"column {number}", domain | feel.expression(text, language)
        self._spellings.setdefault(input_keyword(key), set()).add(key)
        self._domains[key] = domain | self._domains.get(key, {})
        self._types[key] = read_domain(self._domains[key]).type
        return key

    def _read_outputs(self) -> Iterator[dict[str, Any]]:
        clauses = self._table.all("output")
        names = [clause.get("name") or clause.get("label") for clause in clauses]
        if not names or (len(names) > 1 and len(set(names) - {""}) < len(names)):
            message = f"{quote(self._name)} needs one output, or several with distinct names."
            raise self._model.error(self._table, message, "Give each output its own name.")
        for column, (clause, name) in enumerate(zip(clauses, names, strict=True)):
            domain = self._model.domain(clause.get("typeRef"), clause.first("outputValues"))
            domain = self._as_cells_have_it(domain, clause, "outputEntry", column)
            yield {"name": name or self._name, **domain}

    def _as_cells_have_it(
        self, domain: dict[str, Any], clause: Element, tag: str, column: int
    ) -> dict[str, Any]:
        """Modellers start each column as a string, and people leave it so above numbers."""
        if domain != {"type": "text"}:
            return domain
        rows = (rule.all(tag) for rule in self._table.all("rule"))
        cells = [entry for entries in rows for entry in entries[column : column + 1]]
        tests = (feel.simple_test(cell.text_of(), self._model.language_of(cell)) for cell in cells)
        types = {test.type for test in tests if test and test.type}
        if len(types) != 1 or types == {"text"}:
            return domain
        (found,) = types
        name = (
            clause.get("label") or clause.get("name") or clause.first("inputExpression").text_of()
        )
        message = f"The column {quote(name)} is declared a string, but each cell is a {found}."
        self.retyped.append((clause.line, message))
        return {"type": found}

    def _row(self, number: int, rule: Element) -> dict[str, Any]:
        entries, results = rule.all("inputEntry"), rule.all("outputEntry")
        if (len(entries), len(results)) != (len(self._keys), len(self._outputs)):
            message = (
                f"row {number} of {quote(self._name)} has {len(entries)} input and {len(results)} "
                f"output entries, but its table has {len(self._keys)} and {len(self._outputs)}."
            )
            raise self._model.error(rule, message, "Give it one entry for each column.")
        cells: dict[str, list[Any]] = {}
        for key, entry in zip(self._keys, entries, strict=True):
            if (cell := self._cell(key, entry)) is not None:
                cells.setdefault(key, []).append(cell)
        when = {
            key: parts[0] if len(parts) == 1 else {"all": parts} for key, parts in cells.items()
        }
        note = rule.text_of("description") or rule.first("annotationEntry").text_of()
        return {"when": when, "then": self._result(results), **({"note": note} if note else {})}

    def _cell(self, key: str, entry: Element) -> Any:
        text, language = entry.text_of(), self._model.language_of(entry)
        test = feel.simple_test(text, language)
        if test is ANYTHING:
            return None
        if test is not None:
            self._types[key] = self._types[key] or test.type
            if test.type in (None, self._types[key]):
                return text
        return feel.expression(text, language)

    def _result(self, entries: Sequence[Element]) -> Any:
        values = [feel.read_result(e.text_of(), self._model.language_of(e)) for e in entries]
        if len(values) == 1:
            return values[0]
        return {output["name"]: value for output, value in zip(self._outputs, values, strict=True)}


def as_rule(logic: dict[str, Any]) -> tuple[dict[str, Any], list[str]] | None:
    """Returns the same logic with outcomes for its results, and those outcomes.

    None if it computes.
    """
    results = [row["then"] for row in logic["rows"]]
    if "default" in logic:
        results.append(logic["default"])
    only_results = {"rows": [{"then": result} for result in results]}
    if logic["hit"] in AGGREGATES or any(expressions_in(only_results)):
        return None
    outputs, reader = logic["outputs"], LogicReader({"logic": logic})
    listed = outputs[0].get("values", []) if len(outputs) == 1 else []
    answers = {answer.identity: answer for answer in map(reader.answer, [*listed, *results])}
    ranked = sorted(answers.values(), key=lambda answer: (not answer.declared, answer.rank))
    names = _outcome_names(ranked)
    outcomes = [names[answer.identity] for answer in ranked if answer.declared]
    if len(outcomes) < 2:
        return None

    def name(result: Any) -> str:
        return names[RowResult(None, result).identity]

    rule = logic | {"rows": [row | {"then": name(row["then"])} for row in logic["rows"]]}
    if "default" in logic:
        rule["default"] = name(logic["default"])
    if values := {name(a.value): a.value for a in ranked if name(a.value) != a.value}:
        rule["values"] = values
    return rule, outcomes


def _outcome_names(answers: Sequence[RowResult]) -> dict[Any, str]:
    names: dict[Any, str] = {}
    taken, numbers = set(), Counter[str]()
    for answer in answers:
        value = answer.value
        is_keyword = isinstance(value, str) and parse_keyword(value) == value
        name = stem = value if is_keyword else f"outcome/{slug(_words(value))}"
        while name in taken:
            numbers[stem] += 1
            name = f"{stem}-{numbers[stem] + 1}"
        names[answer.identity] = name
        taken.add(name)
    return names


def _words(value: Any) -> str:
    if isinstance(value, dict) and not is_expression(value):
        return " ".join(_words(part) for part in value.values() if part is not None) or "none"
    if isinstance(value, str):
        return value
    return "none" if value is None else json.dumps(value).replace("-", "minus ")
