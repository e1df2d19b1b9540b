"""Reads a DMN file as rules, computations and authorities."""

import json
import re
from pathlib import PurePosixPath
from typing import Any

from ...ontology.documents import Document, Fault, Fields, Origin
from ...ontology.errors import error_at, quote
from ...ontology.keywords import slug
from ...ontology.limits import too_deep
from ...ontology.logic import read_logic
from ...ontology.normalise import normalise
from ...ontology.rules.naming import input_keyword
from ...ontology.rules.scalars import is_expression
from ...ontology.values import KEYWORDS, read_keyword, spelling_key
from ...ontology.vocabulary import TYPES
from ..xml_elements import Element, parse_xml
from . import OWN_LOGIC, feel, own
from .tables import Model, TableReader, as_rule

_VERSION = re.compile(r"omg\.org/spec/DMN/([0-9]{8})")
_DMN_1_1 = "20151101"
_BOXED = (
    *("literalExpression", "context", "invocation", "relation", "list", "functionDefinition"),
    *("conditional", "filter", "for", "some", "every"),
)


def read_dmn(text: str, path: str) -> list[Document]:
    root = parse_xml(text, path)
    version = _VERSION.search(root.namespace)
    if version and version[1] < _DMN_1_1:
        message = f"is older than DMN 1.1: its namespace is {quote(root.namespace)}."
        hint = "Open it in a DMN modeller and save it as DMN 1.1 to 1.5."
        raise error_at(path, root.line, "unsupported-dmn", message, hint)
    if not version or root.name != "definitions":
        message = f"is no DMN model: it starts with {quote(root.name)} in {quote(root.namespace)}."
        raise error_at(path, root.line, "bad-dmn", message, "Give a file of DMN 1.1 to 1.5.")
    return _Reader(root, path).documents()


class _Reader:
    def __init__(self, root: Element, path: str) -> None:
        self._root = root
        self._name = slug(root.get("name") or PurePosixPath(path).stem)
        variables = {
            holder.first("variable").get("name") or holder.get("name"): type_name
            for holder in (*root.all("inputData"), *root.all("decision"))
            for type_name in [holder.first("variable").get("typeRef")]
        }
        variables.pop("", None)
        definitions = {item.get("name"): item for item in root.all("itemDefinition")}
        self._model = Model(path, root.get("expressionLanguage"), definitions, variables)
        self._ids: dict[str, str] = {}
        self._faults: list[Fault] = []
        """Those of the element that is being read."""

    def documents(self) -> list[Document]:
        elements = [*self._root.all("decision"), *self._root.all("knowledgeSource")]
        ids: dict[str, Element] = {}
        documents = []
        element = self._root
        try:
            for element in elements:
                ids[self._new_id(element, ids)] = element
            self._ids = {element.get("id"): id for id, element in ids.items()}
            for id, element in ids.items():
                documents.append(self._document(id, element))
        except RecursionError:  # in JSON that an export of decisis holds
            raise too_deep(self._model.path, element.line) from None
        except (ValueError, TypeError) as error:
            message = f"{quote(_name_of(element))}: {str(error).rstrip('.')}."
            raise self._model.error(element, message, "Correct it in the model.") from None
        return documents

    def _new_id(self, element: Element, taken: dict[str, Element]) -> str:
        kind = "decision" if element.name == "decision" else "authority"
        id = read_keyword(
            element.get(own("id")) or f"{kind}.{self._name}/{slug(_name_of(element))}"
        )
        if id in taken:
            raise ValueError(f"its id {id} is that of the {element.name} at line {taken[id].line}")
        return id

    def _document(self, id: str, element: Element) -> Document:
        self._faults = []
        type_name, fields = (
            self._decision(element) if element.name == "decision" else _authority(element)
        )
        fields = {"title": _name_of(element), **fields}
        if status := element.get(own("status")):
            fields["status"] = TYPES[type_name].fields["status"].kind.read(status)
        table = element.first("decisionTable")
        origin = Origin(self._model.path, element.line, {"logic": table.line} if table.name else {})
        origin = origin._replace(faults=tuple(self._faults))
        return Document(id, type_name, normalise(type_name, fields), origin)

    def _decision(self, element: Element) -> tuple[str, Fields]:
        logic = self._logic(element)
        outcomes = KEYWORDS.read(element.get(own("outcomes")).split())
        if element.first("decisionTable").name and element.get(own("kind")) != "computation":
            logic, outcomes = as_rule(logic) or (logic, [])
        domains = logic.get("domains", {}).items()
        read = [key for key, domain in domains if not is_expression(domain)]
        inputs = KEYWORDS.read([*element.get(own("inputs")).split(), *map(input_keyword, read)])
        authorities = self._targets(element, "authorityRequirement", "requiredAuthority")
        fields = {
            "logic": read_logic(logic) if logic else None,
            "depends_on": self._targets(element, "informationRequirement", "requiredDecision"),
        }
        if outcomes:
            return "decision", fields | {
                "question": element.text_of("question"),
                "rationale": element.text_of("description"),
                "inputs": inputs,
                "outcomes": outcomes,
                "mandated_by": authorities,
            }
        produced = [input_keyword(output["name"]) for output in logic.get("outputs", ())]
        return "realization", fields | {
            "kind": "computation",
            "consumes": inputs,
            "produces": KEYWORDS.read(element.get(own("produces")).split() or produced),
            "relates_to": authorities,
        }

    def _logic(self, element: Element) -> dict[str, Any]:
        variable = element.first("variable").get("name") or _name_of(element)
        if (table := element.first("decisionTable")).name:
            reader = TableReader(table, variable, self._model)
            hint = "It is read as its cells are. Correct its `typeRef`."
            self._faults += (Fault("dmn-type-fits", said, hint, n) for n, said in reader.retyped)
            return reader.logic()
        boxed = next((found[0] for name in _BOXED if (found := element.all(name))), None)
        if boxed is None:
            return {}
        is_literal = boxed.name == "literalExpression"
        language = self._model.language_of(boxed) if is_literal else f"DMN {boxed.name}"
        if language == OWN_LOGIC:
            return read_logic(json.loads(boxed.text_of()))
        logic = {"style": "expression", "text": boxed.text_of() if is_literal else boxed.all_text()}
        named = {} if feel.is_feel(language) else {"language": language}
        return logic | named | {"outputs": [{"name": variable}]}

    def _targets(self, element: Element, requirement: str, required: str) -> list[str]:
        """Returns what an element refers to in this file.

        What another file defines is left out; its value is then an input like any other.
        """
        hrefs = [each.first(required).get("href") for each in element.all(requirement)]
        local = [href.removeprefix(self._root.get("namespace")).removeprefix("#") for href in hrefs]
        return list(dict.fromkeys(self._ids[id] for id in local if id and id in self._ids))


def _authority(element: Element) -> tuple[str, Fields]:
    kind = spelling_key(element.text_of("type"))
    known = TYPES["authority"].fields["kind"].kind.schema["enum"]
    return "authority", {
        "kind": kind if kind in known else None,
        "statement": element.text_of("description"),
        "source": element.get(own("source")) or element.get("locationURI"),
        "revocation_reason": element.get(own("revocation_reason")),
    }


def _name_of(element: Element) -> str:
    return " ".join((element.get("name") or element.get("id") or element.name).split())
