"""Native logic laid out as a DMN decision table."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from ...ontology.documents import Fields
from ...ontology.rules.cells import cell_parts, read_test
from ...ontology.rules.domains import Domain, read_domain, spelled_out
from ...ontology.rules.scalars import EXPRESSION, as_number, is_expression
from ...ontology.rules.tables import LogicReader, Table, table_of
from ...ontology.rules.unary import write_test
from . import feel

Cells = Mapping[str, Sequence[Any]]
"""For each input, a row's tests: as text, or marked as expressions."""

_TYPE_REFS = {"number": "number", "text": "string", "boolean": "boolean", "date": "date"}


def lay_out(fields: Fields) -> Element:
    """Raises ValueError if the logic is no table and cannot be made one."""
    logic, reader = fields["logic"], LogicReader(fields)
    if logic["style"] == "table":
        table = reader.table()
        cells = [_written_cells(row, reader) for row in logic["rows"]]
    else:
        table = table_of(fields)
        cells = [_derived_cells(row.tests, table) for row in table.rows]
    policy, _, aggregation = table.hit.upper().partition("COLLECT ")
    element = Element("decisionTable", hitPolicy=policy or "COLLECT")
    if aggregation:
        element.set("aggregation", aggregation)
    declared = {reader.key_of(k): spelled_out(d) for k, d in logic.get("domains", {}).items()}
    # Several tests on one input take a column each.
    widths = {k: max([1, *(len(row.get(k, ())) for row in cells)]) for k in table.domains}
    for key, domain in table.domains.items():
        element.extend(_input(key, domain, declared.get(key, {})) for _ in range(widths[key]))
    outputs = logic.get("outputs") or _implied_outputs(table, reader)
    element.extend(_output(output, outputs, table) for output in outputs)
    order = range(len(table.rows))
    # Where no column declares the order of priority, the order of the rows must carry it.
    is_ranked = any("values" in output for output in outputs)
    for row in order if is_ranked else table.in_rank_order(order):
        rule = SubElement(element, "rule")
        if not table.from_predicate and (note := logic["rows"][row].get("note")):
            SubElement(rule, "description").text = str(note)
        for key, width in widths.items():
            for cell in [*cells[row].get(key, ()), *["-"] * width][:width]:
                _entry(rule, "inputEntry", cell)
        for output in outputs:
            _result(rule, "outputEntry", table.rows[row].answer.value, output, outputs)
    return element


def variable_name(key: str) -> str:
    if feel.is_name(key):
        return key
    name = re.sub(r"\W+", "_", key)
    return name if feel.is_name(name) else f"_{name}"


def _written_cells(row: Mapping[str, Any], reader: LogicReader) -> Cells:
    cells = defaultdict(list)
    for name, cell in (row.get("when") or {}).items():
        for part in cell_parts(cell):
            written = part if is_expression(part) else write_test(read_test(part))
            cells[reader.key_of(name)].append(written)
    return cells


def _derived_cells(tests: Any, table: Table) -> Cells:
    cells = defaultdict(list)
    for key, test in tests:
        cells[key].append(write_test(test._replace(names_null=table.domains[key].nullable)))
    return cells


def _input(key: str, domain: Domain, declared: Mapping[str, Any]) -> Element:
    clause = Element("input", label=key)
    name = variable_name(key)
    source = _entry(clause, "inputExpression", declared if is_expression(declared) else name)
    if name != key:
        clause.set("decisis:key", key)
    if domain.type:
        source.set("typeRef", _TYPE_REFS[domain.type])
    if domain.limits:
        _entry(clause, "inputValues", write_test(domain.limits[-1]))
    beyond_dmn = dict(declared) if len(domain.limits) > 1 else {}
    beyond_dmn |= {"type": "integer"} if domain.whole else {}
    beyond_dmn |= {"optional": True} if domain.optional else {}
    if beyond_dmn:
        clause.set("decisis:domain", json.dumps(beyond_dmn))
    return clause


def _implied_outputs(table: Table, reader: LogicReader) -> list[dict[str, Any]]:
    """One column for each key if all results are mappings alike, else one for the whole."""
    answers = [row.answer for row in table.rows] + [table.default] * bool(table.default)
    results = [answer.value for answer in answers if answer]
    shapes = {tuple(result) if isinstance(result, dict) else () for result in results}
    if len(shapes) == 1 and len(keys := shapes.pop()) > 1:
        return [{"name": key} for key in keys]
    values = [reader.answer(outcome).value for outcome in table.outcomes]
    if values and all(isinstance(value, str) for value in values):
        return [{"type": "text", "values": values}]
    is_numeric = results and all(as_number(result) is not None for result in results)
    return [{"type": "number"} if is_numeric else {}]


def _output(output: Mapping[str, Any], outputs: Sequence[Any], table: Table) -> Element:
    clause = Element("output", {"name": str(output["name"])} if "name" in output else {})
    domain = read_domain({key: value for key, value in output.items() if key != "name"})
    if domain.type:
        clause.set("typeRef", _TYPE_REFS[domain.type])
    if is_expression(output) or domain.limits:
        allowed = output if is_expression(output) else write_test(domain.limits[-1])
        _entry(clause, "outputValues", allowed)
    if table.default:
        _result(clause, "defaultOutputEntry", table.default.value, output, outputs)
    return clause


def _result(
    parent: Element, tag: str, result: Any, output: Mapping[str, Any], outputs: Sequence[Any]
) -> None:
    is_split = len(outputs) > 1 and isinstance(result, dict)
    value = result.get(output.get("name")) if is_split else result
    written = value if is_expression(value) else feel.write_result(value, output.get("type"))
    _entry(parent, tag, written)


def _entry(parent: Element, tag: str, content: Any) -> Element:
    entry = SubElement(parent, tag)
    if is_expression(content):
        if "language" in content:
            entry.set("expressionLanguage", str(content["language"]))
        content = str(content[EXPRESSION])
    SubElement(entry, "text").text = content
    return entry
