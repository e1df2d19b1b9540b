"""Rules, computations and their authorities as one DMN 1.3 model, which most tools read."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ...ontology.documents import Document, Fields
from ...ontology.errors import InputError
from ...ontology.keywords import name_of
from ...ontology.vocabulary import LINKS
from ..plain import printable
from . import OWN_LOGIC, OWN_NAMESPACE
from .feel import is_name
from .laying_out import lay_out

_DMN = "https://www.omg.org/spec/DMN/20191111/MODEL/"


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
        element.extend([] if body is None else [body])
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
