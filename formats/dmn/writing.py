"""Writes rules, computations and their authorities as one DMN 1.3 model of decision tables."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ...ontology.documents import Document, Fields
from ...ontology.errors import InputError
from ...ontology.keywords import name_of
from ...ontology.rules.cells import cell_parts, read_test
from ...ontology.rules.domains import Domain, read_domain, spelled_out
from ...ontology.rules.scalars import EXPRESSION, as_number, is_expression
from ...ontology.rules.tables import LogicReader, Table, table_of
from ...ontology.rules.unary import write_test
from ...ontology.vocabulary import LINKS
from ..display import printable
from . import OWN_LOGIC, OWN_NAMESPACE, feel
from .feel import is_name

_DMN = "https://www.omg.org/spec/DMN/20191111/MODEL/"
_WITH_ID = (
    *("decisionTable", "input", "inputExpression", "output", "rule", "inputEntry", "outputEntry"),
    "literalExpression",
)


def write_dmn(documents: Iterable[Document]) -> str:
    return _Writer(list(documents)).text()


def _is_exported(document: Document) -> bool:
    if document.type == "realization":
        return "logic" in document.fields or document.fields.get("kind") == "computation"
    return document.type == "decision" and document.fields.get("form") == "rule"


class _Writer:
    def __init__(self, documents: list[Document]) -> None:
        self._decisions = {d.id: d for d in documents if _is_exported(d)}
        self._links = defaultdict[tuple[str, str], dict[str, None]](dict)
        for document in documents:
            for link, target in document.links():
                self._links[document.id, link][target] = None
                self._links[target, LINKS[link].inverse][document.id] = None
        cited = {target for id in self._decisions for target in self._cited_by(id)}
        self._authorities = {d.id: d for d in documents if d.type == "authority" and d.id in cited}
        both = self._decisions | self._authorities
        self._xml_ids = {id: f"{_ascii_name(id)}_{at}" for at, id in enumerate(both, 1)}
        names = {id: d.fields.get("title") or name_of(id) for id, d in both.items()}
        counts = Counter(names.values())
        self._names = {id: name if counts[name] == 1 else id for id, name in names.items()}
        self._input_data: dict[str, Element] = {}

    def text(self) -> str:
        if not self._decisions:
            hint = "DMN holds rules and computations. Export choices as yaml or json."
            raise InputError("nothing-found", "There is no rule or computation to export.", hint)
        attributes = {"xmlns": _DMN, "xmlns:decisis": OWN_NAMESPACE, "id": "decisis"}
        root = Element("definitions", attributes, name="decisis", namespace=OWN_NAMESPACE)
        root.extend([self._decision(document) for document in self._decisions.values()])
        root.extend(self._input_data.values())
        root.extend([self._source(document) for document in self._authorities.values()])
        indent(root)
        # XML has no way to write most control characters, not even as references.
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{printable(tostring(root, "unicode"))}\n'

    def _decision(self, document: Document) -> Element:
        id, fields = document.id, document.merged()
        element = self._element("decision", document)
        _add_texts(element, description=fields.get("rationale"), question=fields.get("question"))
        outputs = fields.get("logic", {}).get("outputs", ())
        body = _body(fields)
        is_table = body is not None and body.tag == "decisionTable"
        named_apart = not is_table and len(outputs) == 1 and outputs[0].get("name")
        SubElement(element, "variable", name=str(named_apart or self._names[id]))
        own = {
            "inputs": fields.get("inputs") or fields.get("consumes"),
            "produces": fields.get("produces"),
            "outcomes": None if is_table else fields.get("outcomes"),
            "kind": ["computation"] if document.type == "realization" else None,
        }
        element.attrib |= {f"decisis:{key}": " ".join(words) for key, words in own.items() if words}
        needs = [need for need in self._links[id, "depends_on"] if need in self._decisions]
        for need in needs:
            _require(element, "informationRequirement", "requiredDecision", self._xml_ids[need])
        for data in self._inputs_of(body, needs) if body is not None else ():
            _require(element, "informationRequirement", "requiredInput", data.attrib["id"])
        for source in filter(self._authorities.__contains__, self._cited_by(id)):
            _require(element, "authorityRequirement", "requiredAuthority", self._xml_ids[source])
        if body is not None:
            element.append(body)
        # DMN leaves these ids optional, but engines such as SpiffWorkflow and Camunda need them.
        parts = (part for part in element.iter() if part.tag in _WITH_ID)
        for number, part in enumerate(parts, 1):
            part.set("id", f"{self._xml_ids[id]}_{part.tag}_{number}")
        return element

    def _inputs_of(self, body: Element, needs: list[str]) -> list[Element]:
        supplied = {self._names[need] for need in needs}
        for need in needs:
            outputs = self._decisions[need].fields.get("logic", {}).get("outputs", ())
            supplied |= {str(output.get("name")) for output in outputs}
        roots = {}
        for source in body.iterfind("input/inputExpression"):
            root, dot, _ = source.findtext("text", "").partition(".")
            if is_name(root) and root not in supplied:
                roots[root] = "Any" if dot else source.get("typeRef", "Any")
        for root in (root for root in roots if root not in self._input_data):
            data = Element("inputData", id=f"input_{len(self._input_data) + 1}", name=root)
            SubElement(data, "variable", name=root, typeRef=roots[root])
            self._input_data[root] = data
        return [self._input_data[root] for root in roots]

    def _source(self, document: Document) -> Element:
        fields, element = document.fields, self._element("knowledgeSource", document)
        for key in ("source", "revocation_reason"):
            if key in fields:
                element.set(f"decisis:{key}", fields[key])
        _add_texts(element, description=fields.get("statement"), type=fields.get("kind"))
        return element

    def _element(self, tag: str, document: Document) -> Element:
        id = document.id
        element = Element(tag, {"id": self._xml_ids[id], "name": self._names[id], "decisis:id": id})
        # DMN has no place for a reason, and a status that needs one would come back as an error.
        if document.fields.get("status") in ("active", "rejected", "revoked"):
            element.set("decisis:status", document.fields["status"])
        return element

    def _cited_by(self, id: str) -> Mapping[str, None]:
        is_rule = self._decisions[id].type == "decision"
        return self._links[id, "mandated_by" if is_rule else "relates_to"]


def _body(fields: Fields) -> Element | None:
    if "logic" not in fields:
        return None
    logic = fields["logic"]
    if logic["style"] == "expression":
        language, text = logic.get("language"), logic["text"]
    else:
        try:
            return lay_out(fields)
        except ValueError:
            language, text = OWN_LOGIC, json.dumps(logic)
    element = Element("literalExpression", {"expressionLanguage": language} if language else {})
    SubElement(element, "text").text = text
    return element


def _add_texts(parent: Element, **texts: str | None) -> None:
    for tag, text in texts.items():
        if text:
            SubElement(parent, tag).text = text


def _require(decision: Element, requirement: str, required: str, id: str) -> None:
    SubElement(SubElement(decision, requirement), required, href=f"#{id}")


def _ascii_name(id: str) -> str:
    return "_" + re.sub(r"[^a-z0-9]+", "_", name_of(id))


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
    """Returns one column for each key if all results are mappings alike, else one for the whole."""
    answers = [*(row.answer for row in table.rows), table.default]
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
